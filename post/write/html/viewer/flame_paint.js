// Draws the cells of a flame graph that are in sight and at least a pixel wide.

import { fitLabel } from '../../svg/viewer/label.js';
import { timePerCall } from './describe.js';
import { shareInterval } from './share.js';

/** @import { App } from './app.js' */
/** @import { Cell } from './cells.js' */

/**
 * @typedef {object} Sight
 * @property {number} left in weight
 * @property {number} right
 * @property {number} top in pixels
 * @property {number} width
 * @property {number} height
 */

export const ROW_HEIGHT = 20;
const LABEL_PADDING = 4;
const HEAT_STEPS = 8;

/** Below this width a frame is too narrow for its marks to be seen. */
const MARKED_WIDTH = 3;

/** Waits are drawn when they are at least this share of all time. */
const LEAST_WAIT_SHARE = 0.01;

/**
 * The kinds of wait that frames show as a part of their width.
 * @param {App} app
 */
export function drawnWaits({ profile, weight, state }) {
  if (weight.metric !== 'time' || state.get('heat')) return [];
  const least = Math.max(1, LEAST_WAIT_SHARE * profile.whole('time'));
  return ['blocked', 'preempted'].filter((metric) => profile.whole(metric) >= least);
}

/** @type {(context: CanvasRenderingContext2D, colour: string) => CanvasPattern | string} */
export function hatching(context, colour) {
  const tile = Object.assign(document.createElement('canvas'), { width: 7, height: 7 });
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
  pen.stroke(new Path2D('M-1 8L8-1M-1 1L1-1M6 8L8 6'));
  return context.createPattern(tile, 'repeat') ?? colour;
}

export class FlamePainter {
  /**
   * @param {App} app
   * @param {CanvasRenderingContext2D} context
   * @param {Sight} sight
   */
  constructor(app, context, sight) {
    this.context = context;
    this.sight = sight;
    this.scale = sight.width / (sight.right - sight.left);
    this.palette = app.palette;
    this.matches = app.matches;
    this.selectedFrame = app.selectedFrame;
    this.byHeat = app.showsHeat;
    this.waits = drawnWaits(app);
    this.hatching = hatching(context, this.palette.get('hatch'));
    context.font = `12px ${this.palette.get('mono')}`;
    context.textBaseline = 'middle';
    this.columnWidth = context.measureText('M').width;
  }

  /** @param {Cell} cell its part that is in sight */
  boxOf({ offset, weight, depth }) {
    const x = Math.round(Math.max(0, (offset - this.sight.left) * this.scale));
    const end = Math.round(Math.min(this.sight.width, (offset + weight - this.sight.left) * this.scale));
    return { x, y: depth * ROW_HEIGHT - this.sight.top, width: Math.max(1, end - x - 1) };
  }

  /** @param {Cell} cell */
  colourOf(cell) {
    const { profile } = cell.shape;
    if (this.matches && !this.matches.frames[cell.frame]) return this.palette.get('dimmed');
    if (!this.byHeat) {
      const isUninstrumented = !cell.isCaller && profile.isFunction(cell.frame) && cell.own.uninstrumented;
      return isUninstrumented ? this.palette.get('uninstrumented') : this.palette.ofFrame(profile.frames, cell.frame);
    }
    const ns = timePerCall(cell);
    if (ns === null) return this.palette.get('c99');
    return this.palette.get(`t${Math.min(HEAT_STEPS - 1, Math.max(0, Math.floor(Math.log10(ns)) - 1))}`);
  }

  /** @type {(cell: Cell, box: { x: number, y: number, width: number }) => void} */
  paintMarks(cell, { x, y, width }) {
    const { context } = this;
    let end = x + width;
    for (const wait of this.waits) {
      const part = Math.round((width * cell.sum.amount(wait)) / cell.weight);
      context.fillStyle = this.palette.get(wait);
      if (part) context.fillRect((end -= part), y, part, ROW_HEIGHT - 1);
    }
    if (shareInterval(cell.sum, cell.shape.metric)?.uncertain) {
      context.fillStyle = this.hatching;
      context.fillRect(x, y, width, ROW_HEIGHT - 1);
    }
    if (cell.calls !== null && cell.own.amount('open')) this.outline(cell, 'frame-ink', 1, [3, 2]);
  }

  /** @type {(cell: Cell, colour: string, thickness: number, dashes?: number[]) => void} */
  outline(cell, colour, thickness, dashes = []) {
    const { x, y, width } = this.boxOf(cell);
    if (x >= this.sight.width || cell.offset + cell.weight <= this.sight.left) return;
    Object.assign(this.context, { strokeStyle: this.palette.get(colour), lineWidth: thickness });
    this.context.setLineDash(dashes);
    const inset = thickness / 2;
    this.context.strokeRect(x + inset, y + inset, Math.max(0, width - thickness), ROW_HEIGHT - 1 - thickness);
  }

  /** @param {Cell} cell */
  paintCell(cell) {
    const { context } = this;
    const { profile } = cell.shape;
    const box = this.boxOf(cell);
    const isDimmed = this.matches && !this.matches.frames[cell.frame];
    context.fillStyle = this.colourOf(cell);
    context.fillRect(box.x, box.y, box.width, ROW_HEIGHT - 1);
    if (box.width >= MARKED_WIDTH && !isDimmed) this.paintMarks(cell, box);
    if (cell.frame === this.selectedFrame) this.outline(cell, 'selected', 1);

    const columns = Math.floor((box.width - LABEL_PADDING - 1) / this.columnWidth);
    if (columns < 2) return;
    const name = profile.nameOf(cell.frame);
    const shortName = profile.isHeading(cell.frame) ? name : profile.frames.shortName[cell.frame];
    context.fillStyle = this.palette.get(isDimmed ? 'dimmed-ink' : 'frame-ink');
    const label = fitLabel({ symbol: { name, shortName }, calls: cell.calls }, columns);
    context.fillText(label, box.x + LABEL_PADDING, box.y + ROW_HEIGHT / 2, box.width - LABEL_PADDING);
  }

  /**
   * One strip stands for a run of siblings that are each narrower than a pixel.
   * @type {(first: Cell, last: Cell, holdsMatch: boolean) => void}
   */
  paintNarrow(first, last, holdsMatch) {
    const weight = last.offset + last.weight - first.offset;
    if (weight * this.scale < 1 && !holdsMatch) return;
    const { x, y, width } = this.boxOf(/** @type {Cell} */ ({ offset: first.offset, weight, depth: first.depth }));
    this.context.fillStyle = this.palette.get(holdsMatch ? 'accent' : 'narrow');
    this.context.fillRect(x, y, width, ROW_HEIGHT - 1);
  }

  /** @param {Cell} cell */
  holdsMatch({ frame, nodes, shape }) {
    if (!this.matches) return false;
    if (shape.direction !== 'callees') return this.matches.frames[frame] !== 0;
    for (let i = 0; i < nodes.length; i++) if (this.matches.leading[nodes[i]]) return true;
    return false;
  }

  /**
   * Returns how many rows are known to be there: those in sight, and a screenful more.
   * @param {Cell} root
   */
  paint(root) {
    const { left, right, top, height } = this.sight;
    const [firstRow, lastRow] = [Math.floor(top / ROW_HEIGHT), (top + height) / ROW_HEIGHT];
    let rows = 0;
    for (const pending = root.weight ? [root] : []; pending.length; ) {
      const cell = /** @type {Cell} */ (pending.pop());
      rows = Math.max(rows, cell.depth + 1);
      if (cell.depth >= firstRow && cell.depth <= lastRow) this.paintCell(cell);
      if (cell.depth > lastRow + height / ROW_HEIGHT) continue;
      const { children } = cell;
      for (let i = 0; i < children.length && children[i].offset < right; i++) {
        const first = children[i];
        if (first.offset + first.weight <= left) continue;
        if (first.weight * this.scale >= 1) {
          pending.push(first);
          continue;
        }
        const holdsMatch = this.holdsMatch(first);
        /** @type {(next: Cell | undefined) => boolean} */
        const joins = (next) => !!next && next.weight * this.scale < 1 && this.holdsMatch(next) === holdsMatch;
        while (joins(children[i + 1])) i++;
        rows = Math.max(rows, first.depth + 1);
        this.paintNarrow(first, children[i], holdsMatch);
      }
    }
    return rows;
  }
}
