// Colours and labels the cells of a profile's flame graph.

import { clamp } from '../../core/dom.js';
import { fitLabel } from '../../core/label.js';
import { shareInterval } from '../model/share.js';
import { BoxPainter, ROW_HEIGHT } from '../page/box_paint.js';
import { timePerCall } from './describe.js';

/** @import { Cell } from '../model/cells.js' */
/** @import { Sight } from '../page/box_paint.js' */
/** @import { Pen } from '../page/canvas.js' */
/** @import { App } from './app.js' */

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

/** @extends {BoxPainter<Cell>} */
export class FlamePainter extends BoxPainter {
  /**
   * @param {App} app
   * @param {Pen} pen
   * @param {Sight} sight
   */
  constructor(app, pen, sight) {
    super(pen, sight);
    this.matches = app.matches;
    this.selectedFrame = app.selectedFrame;
    this.byHeat = app.showsHeat;
    this.waits = drawnWaits(app);
    this.hatching = pen.hatching('hatch');
  }

  /** @param {Cell} cell */
  colourOf(cell) {
    const { profile } = cell.shape;
    if (!this.byHeat) {
      const isUninstrumented = !cell.isCaller && profile.isFunction(cell.frame) && cell.own.uninstrumented;
      return isUninstrumented ? 'uninstrumented' : `c${profile.frames.colour[cell.frame]}`;
    }
    const ns = timePerCall(cell);
    return ns === null ? 'c99' : `t${clamp(Math.floor(Math.log10(ns)) - 1, 0, HEAT_STEPS - 1)}`;
  }

  /**
   * Returns the width that is left for the known time.
   * @type {(cell: Cell, box: { x: number, y: number, width: number }) => number}
   */
  paintUnknown(cell, { x, y, width }) {
    const { pen } = this;
    const [part, end, middle] = [Math.round((width * cell.unknown) / cell.weight), x + width, y + (ROW_HEIGHT - 1) / 2];
    this.fillBox('unknown', { x: end - part, y, width: part });
    let chevrons = '';
    for (let tip = end - 3; tip - 4 > end - part; tip -= 10) chevrons += `M${tip - 4} ${middle - 5}l4 5-4 5`;
    pen.stroke('chevron', 1.5).stroke(new Path2D(chevrons));
    const isHere = !cell.isCaller && !cell.shape.profile.isHeading(cell.frame) && cell.own.amount('lastSeen');
    if (isHere) pen.fill('last-seen').fill(new Path2D(`M${end} ${middle}l-12-7v14z`));
    return width - part;
  }

  /** @type {(cell: Cell, box: { x: number, y: number, width: number }) => void} */
  paintMarks(cell, box) {
    const { x, y } = box;
    const width = cell.unknown ? this.paintUnknown(cell, box) : box.width;
    let end = x + width;
    for (const wait of this.waits) {
      const part = Math.round((width * cell.sum.amount(wait)) / (cell.weight - cell.unknown));
      if (part) this.fillBox(wait, { x: (end -= part), y, width: part });
    }
    if (shareInterval(cell.sum, cell.shape.metric)?.uncertain) this.fillBox(this.hatching, { x, y, width });
    if (cell.calls !== null && cell.own.amount('open')) this.outline(cell, 'frame-ink', 1, [3, 2]);
  }

  /** @param {Cell} cell */
  paintCell(cell) {
    const { profile } = cell.shape;
    const box = this.boxOf(cell);
    const isDimmed = this.matches && !this.matches.frames[cell.frame];
    this.fillBox(isDimmed ? 'dimmed' : this.colourOf(cell), box);
    if (box.width >= MARKED_WIDTH && !isDimmed) this.paintMarks(cell, box);
    if (cell.frame === this.selectedFrame) this.outline(cell, 'selected', 1);

    const name = profile.nameOf(cell.frame);
    const shortName = profile.isHeading(cell.frame) ? name : profile.frames.shortName[cell.frame];
    const ink = isDimmed ? 'dimmed-ink' : 'frame-ink';
    this.label(box, ink, 2, (columns) => fitLabel({ name, shortName }, cell.calls, columns));
  }

  /** @param {Cell} cell */
  holdsMatch({ frame, nodes, shape }) {
    if (!this.matches) return false;
    if (shape.direction !== 'callees') return this.matches.frames[frame] !== 0;
    for (let i = 0; i < nodes.length; i++) if (this.matches.leading[nodes[i]]) return true;
    return false;
  }
}
