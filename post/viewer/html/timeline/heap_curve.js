// Plots live bytes over the span of time that the timeline shows.

import { make } from '../../core/dom.js';
import { formatSize } from '../../core/numbers.js';
import { showTooltip } from '../../core/tooltip.js';
import { levelBetween } from '../model/heaps.js';
import { makeCanvas, Pen } from '../page/canvas.js';
import { trackHover } from '../page/gestures.js';
import { formatInstant } from './axis.js';
import { paintGrid, paintRules, TimeCanvas } from './time_canvas.js';

/** @import { Description, Fact } from '../../core/tooltip.js' */
/** @import { Curve } from '../model/heaps.js' */
/** @import { TimeWindow } from './time_window.js' */

/** @typedef {ReturnType<typeof levelBetween>[]} Levels one for each pixel */
/** @typedef {(bytes: number) => number} ByteScale */

const CURVE_HEADROOM = 6;
const CURVE_GRID_PIXELS = 30;
const CURVES_LISTED = 6;

/** @type {(levels: Levels, yOf: ByteScale) => [area: Path2D, line: Path2D]} */
function outlineLevels(levels, yOf) {
  const [area, line] = [new Path2D(), new Path2D()];
  levels.forEach((level, x) => {
    if (!level) return;
    const y = yOf(level.greatest);
    area.rect(x, y, 1, yOf(0) - y);
    line[levels[x - 1] ? 'lineTo' : 'moveTo'](x, y);
    line.lineTo(x + 1, y);
  });
  return [area, line];
}

export class HeapCurve extends TimeCanvas {
  /** @param {TimeWindow} time */
  constructor(time) {
    super(time, makeCanvas('Live bytes over time', { id: 'live-bytes' }));
    this.element = make('div', { className: 'curve' }, this.canvas);
    this.hover = trackHover(this.app, this.canvas);
  }

  /** @type {(at: number, curves: Curve[], pixel: number) => Description | null} */
  describe(at, curves, pixel) {
    const found = curves
      .flatMap((curve) => {
        const level = levelBetween(curve, at, at + pixel);
        return level ? [{ pid: curve.pid, ...level }] : [];
      })
      .sort((a, b) => b.greatest - a.greatest);
    if (!found.length) return null;
    const [{ greatest, last, span: [from, to] }] = found;
    /** @type {Fact[]} */
    const facts = curves.length > 1
      ? found.slice(0, CURVES_LISTED).map((level) => [`process ${level.pid}`, `at most ${formatSize(level.greatest)}`])
      : [['at most', formatSize(greatest)], ['at the end', formatSize(last)]];
    const times = [from, to].map((time) => formatInstant(time, to - from, to));
    return [`Live from ${times.join(' to ')}`, facts];
  }

  /** @type {(pen: Pen, most: number, yOf: ByteScale) => void} */
  paintScale(pen, most, yOf) {
    const step = 2 ** Math.max(0, Math.ceil(Math.log2((most * CURVE_GRID_PIXELS) / yOf(0))));
    pen.useFont('11px', 'sans');
    for (let bytes = step; bytes <= most; bytes += step) {
      const y = Math.round(yOf(bytes));
      pen.fill('gap-hatch').fillRect(0, y, pen.width, 1);
      pen.stroke('paper', 3).strokeText(formatSize(bytes), 4, y + 13);
      pen.fill('ink').fillText(formatSize(bytes), 4, y + 13);
    }
  }

  /** @type {(curves: Curve[], width: number) => void} */
  draw(curves, width) {
    const { time: { span, range }, hover: { pointer } } = this;
    const height = this.element.clientHeight;
    const pen = new Pen(this.canvas, this.app.palette, width, height);
    const pixel = (span[1] - span[0]) / width;
    const plots = curves.map((curve) =>
      Array.from({ length: width }, (_, x) => levelBetween(curve, span[0] + x * pixel, span[0] + (x + 1) * pixel)),
    );
    const most = plots.flat().reduce((found, level) => Math.max(found, level?.greatest ?? 0), 1);
    /** @param {number} bytes */
    const yOf = (bytes) => height - 1 - (bytes / most) * (height - 1 - CURVE_HEADROOM);

    paintGrid(pen, span);
    for (const levels of plots) {
      const [area, line] = outlineLevels(levels, yOf);
      pen.fill('heap-area').fill(area);
      pen.stroke('heap', 1.5).stroke(line);
    }
    pen.fill('muted').fillRect(0, height - 1, width, 1);
    this.paintScale(pen, most, yOf);
    paintRules(pen, 'accent', range ?? [], span);
    if (pointer) showTooltip(pointer, this.describe(this.timeAt(pointer, span), curves, pixel));
  }
}
