// Colours and labels the cells of a profile's flame graph.

import { fitLabel } from '../../core/label.js';
import { BoxPainter, ROW_HEIGHT } from '../page/box_paint.js';
import { timePerCall } from './describe.js';
import { shareInterval } from '../model/share.js';

/** @import { App } from './app.js' */
/** @import { Sight } from '../page/box_paint.js' */
/** @import { Cell } from '../model/cells.js' */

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

/** @extends {BoxPainter<Cell>} */
export class FlamePainter extends BoxPainter {
  /**
   * @param {App} app
   * @param {CanvasRenderingContext2D} context
   * @param {Sight} sight
   */
  constructor(app, context, sight) {
    super(app.palette, context, sight);
    this.matches = app.matches;
    this.selectedFrame = app.selectedFrame;
    this.byHeat = app.showsHeat;
    this.waits = drawnWaits(app);
    this.hatching = hatching(context, this.palette.get('hatch'));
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

  /**
   * Returns the width that is left for the known time.
   * @type {(cell: Cell, box: { x: number, y: number, width: number }) => number}
   */
  paintUnknown(cell, { x, y, width }) {
    const { context, palette } = this;
    const [part, end, middle] = [Math.round((width * cell.unknown) / cell.weight), x + width, y + (ROW_HEIGHT - 1) / 2];
    context.fillStyle = palette.get('unknown');
    context.fillRect(end - part, y, part, ROW_HEIGHT - 1);
    let chevrons = '';
    for (let tip = end - 3; tip - 4 > end - part; tip -= 10) chevrons += `M${tip - 4} ${middle - 5}l4 5-4 5`;
    Object.assign(context, { strokeStyle: palette.get('chevron'), lineWidth: 1.5 });
    context.setLineDash([]);
    context.stroke(new Path2D(chevrons));
    const isHere = !cell.isCaller && !cell.shape.profile.isHeading(cell.frame) && cell.own.amount('lastSeen');
    context.fillStyle = palette.get('last-seen');
    if (isHere) context.fill(new Path2D(`M${end} ${middle}l-12-7v14z`));
    return width - part;
  }

  /** @type {(cell: Cell, box: { x: number, y: number, width: number }) => void} */
  paintMarks(cell, box) {
    const { context } = this;
    const { x, y } = box;
    const width = cell.unknown ? this.paintUnknown(cell, box) : box.width;
    let end = x + width;
    for (const wait of this.waits) {
      const part = Math.round((width * cell.sum.amount(wait)) / (cell.weight - cell.unknown));
      context.fillStyle = this.palette.get(wait);
      if (part) context.fillRect((end -= part), y, part, ROW_HEIGHT - 1);
    }
    if (shareInterval(cell.sum, cell.shape.metric)?.uncertain) {
      context.fillStyle = this.hatching;
      context.fillRect(x, y, width, ROW_HEIGHT - 1);
    }
    if (cell.calls !== null && cell.own.amount('open')) this.outline(cell, 'frame-ink', 1, [3, 2]);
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

    const name = profile.nameOf(cell.frame);
    const shortName = profile.isHeading(cell.frame) ? name : profile.frames.shortName[cell.frame];
    const ink = isDimmed ? 'dimmed-ink' : 'frame-ink';
    this.label(box, ink, 2, (columns) => fitLabel({ symbol: { name, shortName }, calls: cell.calls }, columns));
  }

  /** @param {Cell} cell */
  holdsMatch({ frame, nodes, shape }) {
    if (!this.matches) return false;
    if (shape.direction !== 'callees') return this.matches.frames[frame] !== 0;
    for (let i = 0; i < nodes.length; i++) if (this.matches.leading[nodes[i]]) return true;
    return false;
  }
}
