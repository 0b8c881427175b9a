// Above the lanes: the minimap of the whole run, and the axis of what is shown.

import { remember } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { formatDuration } from '../../core/numbers.js';
import { gapOf } from '../model/lanes.js';
import { Pen } from '../page/canvas.js';
import { axisTicks } from './axis.js';
import { TimeCanvas } from './time_canvas.js';

/** @import { Lane } from '../model/lanes.js' */
/** @import { Span } from '../model/track.js' */
/** @import { Paint } from '../page/canvas.js' */
/** @import { DragMove } from '../page/gestures.js' */
/** @import { TimeWindow } from './time_window.js' */

const MINIMAP_HEIGHT = 38;
const RULER_HEIGHT = 24;
const GRIP_PIXELS = 4;

/**
 * How many calls start in each pixel, and which pixels have a mark.
 * @type {(lanes: Lane[], end: number, width: number) => { calls: Float64Array, marks: Float64Array }}
 */
function countStarts(lanes, end, width) {
  const [calls, marks] = [new Float64Array(width + 1), new Float64Array(width + 1)];
  const scale = width / end;
  for (const lane of lanes) {
    for (const track of [...lane.rows, lane.marks]) {
      const counts = track === lane.marks ? marks : calls;
      for (let event = 0; event < track.count; event++) counts[(track.starts[event] * scale) | 0]++;
    }
  }
  return { calls, marks };
}

/** @type {(span: Span, scale: number, origin?: number) => [x: number, width: number]} */
function pixelsOf([from, to], scale, origin = 0) {
  return [Math.round((from - origin) * scale), Math.max(1, Math.round((to - from) * scale))];
}

export class Minimap extends TimeCanvas {
  /** @param {TimeWindow} time */
  constructor(time) {
    const title = 'Timed calls over the whole run. Drag to choose what is shown.';
    super(time, make('canvas', { id: 'minimap', title }));
    this.memory = remember();
  }

  /** @param {MouseEvent} event centres the window there */
  click(event) {
    const [from, to] = this.time.span;
    const middle = this.timeAt(event, this.time.whole);
    this.time.show([middle - (to - from) / 2, middle + (to - from) / 2]);
  }

  /** @type {(down: PointerEvent) => DragMove} moves the window from within it, and draws a new one from outside */
  drag(down) {
    const { span, whole } = this.time;
    const start = this.timeAt(down, whole);
    const grip = (GRIP_PIXELS * whole[1]) / this.canvas.clientWidth;
    const moves = start > span[0] - grip && start < span[1] + grip && span[1] - span[0] < 0.9 * whole[1];
    return (event) => {
      const now = this.timeAt(event, whole);
      if (moves) this.time.pan((now - start) / (span[1] - span[0]), span);
      else this.time.show([Math.min(start, now), Math.max(start, now)]);
    };
  }

  /** @type {(lanes: Lane[], width: number) => void} */
  draw(lanes, width) {
    const { whole, span, range } = this.time;
    const scale = width / whole[1];
    const pen = new Pen(this.canvas, this.app.palette, width, MINIMAP_HEIGHT);
    /** @type {(paint: Paint, across: [number, number], y?: number, height?: number) => void} */
    const fill = (paint, [x, w], y = 0, height = MINIMAP_HEIGHT) => pen.fill(paint).fillRect(x, y, w, height);
    const [left, shown] = pixelsOf(span, scale);
    fill('panel', [0, width]);
    fill('window', [left, shown]);
    const missing = lanes.reduce((latest, { facts }) => Math.max(latest, gapOf(facts)?.[1] ?? 0), 0);
    if (missing) fill(pen.hatching('gap-hatch'), pixelsOf([0, missing], scale));

    const { calls, marks } = this.memory([lanes, width], () => countStarts(lanes, whole[1], width));
    const most = calls.reduce((one, other) => Math.max(one, other), 1);
    calls.forEach((count, x) => {
      const height = Math.ceil(Math.sqrt(count / most) * (MINIMAP_HEIGHT - 8));
      fill(x >= left && x <= left + shown ? 'c8' : 'faint', [x, 1], MINIMAP_HEIGHT - height, height);
      if (marks[x]) fill('mark', [x, 1], 0, 6);
    });
    if (range) fill('accent', pixelsOf(range, scale), MINIMAP_HEIGHT - 3, 3);
    const edge = Math.min(left, width - 3) + 0.5;
    pen.stroke('accent', 1).strokeRect(edge, 0.5, Math.max(2, shown - 1), MINIMAP_HEIGHT - 1);
  }
}

export class Axis extends TimeCanvas {
  /** @param {TimeWindow} time */
  constructor(time) {
    super(time, make('canvas', { id: 'axis', title: 'Drag to select a range of time. The wheel zooms.' }));
  }

  click() {
    this.time.select(null);
  }

  /** @param {PointerEvent} down */
  drag(down) {
    return this.dragRange(down);
  }

  /** @param {number} width */
  draw(width) {
    const { span, range } = this.time;
    const scale = width / (span[1] - span[0]);
    const pen = new Pen(this.canvas, this.app.palette, width, RULER_HEIGHT);
    pen.useFont('11px', 'sans', { textBaseline: 'middle', textAlign: 'start' });
    for (const { time, label } of axisTicks(span, width)) {
      const x = Math.round((time - span[0]) * scale);
      pen.fill('faint').fillRect(x, 6, 1, RULER_HEIGHT);
      if (x + 5 + pen.widthOf(label) < width) pen.fill('muted').fillText(label, x + 5, RULER_HEIGHT / 2 + 2);
    }
    pen.fill('rule').fillRect(0, RULER_HEIGHT - 1, width, 1);
    if (!range || range[1] < span[0] || range[0] > span[1]) return;

    const [x, length] = pixelsOf([Math.max(range[0], span[0]), Math.min(range[1], span[1])], scale, span[0]);
    const label = formatDuration(range[1] - range[0]);
    pen.fill('accent').fillRect(x, 5, length + 1, RULER_HEIGHT - 5);
    pen.useFont('600 11px', 'sans', { textAlign: 'center' });
    if (pen.widthOf(label) < length) pen.fill('paper').fillText(label, x + length / 2, RULER_HEIGHT / 2 + 3);
  }
}
