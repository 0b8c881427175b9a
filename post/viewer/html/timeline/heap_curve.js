// Plots live bytes over the span of time that the timeline shows.

import { formatSize } from '../../core/numbers.js';
import { make, prepareCanvas } from '../../core/dom.js';
import { axisTicks, formatInstant } from './axis.js';
import { onDragOrClick } from './gestures.js';
import { timeAt } from './time_window.js';
import { hideTooltip, showTooltip } from '../../core/tooltip.js';
import { levelBetween } from '../model/heaps.js';

/** @import { App } from '../views/app.js' */
/** @import { Fact } from '../views/describe.js' */
/** @import { TimeWindow } from './time_window.js' */
/** @import { Curve } from '../model/heaps.js' */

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

export class HeapCurve {
  /**
   * @param {App} app
   * @param {TimeWindow} time
   */
  constructor(app, time) {
    this.app = app;
    this.time = time;
    this.canvas = make('canvas', { id: 'live-bytes' });
    this.canvas.setAttribute('role', 'img');
    this.canvas.setAttribute('aria-label', 'Live bytes over time');
    this.element = make('div', { className: 'curve' }, this.canvas);
    /** @type {MouseEvent | null} */
    this.pointer = null;
    const { canvas } = this;
    /** @type {(down: PointerEvent) => import('./gestures.js').DragMove} */
    const drag = (down) => {
      const { span } = time;
      if (down.shiftKey) return time.dragRange(canvas, down);
      return (event) => time.pan((down.clientX - event.clientX) / canvas.clientWidth, span);
    };
    onDragOrClick(canvas, drag, () => {});
    canvas.addEventListener('wheel', (event) => time.wheel(event, canvas, true), { passive: false });
    canvas.onpointermove = canvas.onpointerleave = (event) => {
      this.pointer = event.type === 'pointermove' && !event.buttons ? event : null;
      if (!this.pointer) hideTooltip();
      app.redraw();
    };
  }

  /** @type {(pointer: MouseEvent, curves: Curve[], pixel: number) => void} */
  describe(pointer, curves, pixel) {
    const at = timeAt(this.canvas, pointer, this.time.span);
    const found = curves
      .flatMap((curve) => {
        const level = levelBetween(curve, at, at + pixel);
        return level ? [{ pid: curve.pid, ...level }] : [];
      })
      .sort((a, b) => b.greatest - a.greatest);
    if (!found.length) return hideTooltip();
    const [{ greatest, last, span: [from, to] }] = found;
    /** @type {Fact[]} */
    const facts = curves.length > 1
      ? found.slice(0, CURVES_LISTED).map((level) => [`process ${level.pid}`, `at most ${formatSize(level.greatest)}`])
      : [['at most', formatSize(greatest)], ['at the end', formatSize(last)]];
    const times = [from, to].map((time) => formatInstant(time, to - from, to));
    showTooltip(pointer, `Live from ${times.join(' to ')}`, facts);
  }

  /** @type {(context: CanvasRenderingContext2D, most: number, yOf: ByteScale, width: number) => void} */
  paintScale(context, most, yOf, width) {
    const { palette } = this.app;
    const step = 2 ** Math.max(0, Math.ceil(Math.log2((most * CURVE_GRID_PIXELS) / yOf(0))));
    Object.assign(context, { font: `11px ${palette.get('sans')}`, lineWidth: 3, strokeStyle: palette.get('paper') });
    for (let bytes = step; bytes <= most; bytes += step) {
      const y = Math.round(yOf(bytes));
      context.fillStyle = palette.get('gap-hatch');
      context.fillRect(0, y, width, 1);
      context.fillStyle = palette.get('ink');
      context.strokeText(formatSize(bytes), 4, y + 13);
      context.fillText(formatSize(bytes), 4, y + 13);
    }
  }

  /** @type {(curves: Curve[], width: number) => void} */
  draw(curves, width) {
    const { palette } = this.app;
    const { span, range } = this.time;
    const height = this.element.clientHeight;
    const context = prepareCanvas(this.canvas, width, height);
    const pixel = (span[1] - span[0]) / width;
    const plots = curves.map((curve) =>
      Array.from({ length: width }, (_, x) => levelBetween(curve, span[0] + x * pixel, span[0] + (x + 1) * pixel)),
    );
    const most = plots.flat().reduce((found, level) => Math.max(found, level?.greatest ?? 0), 1);
    /** @param {number} bytes */
    const yOf = (bytes) => height - 1 - (bytes / most) * (height - 1 - CURVE_HEADROOM);

    context.fillStyle = palette.get('grid');
    for (const { time } of axisTicks(span, width)) context.fillRect(Math.round((time - span[0]) / pixel), 0, 1, height);
    for (const levels of plots) {
      const [area, line] = outlineLevels(levels, yOf);
      Object.assign(context, { fillStyle: palette.get('heap-area'), strokeStyle: palette.get('heap'), lineWidth: 1.5 });
      context.fill(area);
      context.stroke(line);
    }
    context.fillStyle = palette.get('muted');
    context.fillRect(0, height - 1, width, 1);
    this.paintScale(context, most, yOf, width);
    context.fillStyle = palette.get('accent');
    for (const edge of range ?? []) context.fillRect(Math.round((edge - span[0]) / pixel), 0, 1, height);
    if (this.pointer) this.describe(this.pointer, curves, pixel);
  }
}
