// A canvas whose width is a span of time. The lanes, the rulers and the heap's curve share its gestures.

import { clamp } from '../../core/dom.js';
import { onDragOrClick, readWheel } from '../page/gestures.js';
import { axisTicks } from './axis.js';

/** @import { Span } from '../model/track.js' */
/** @import { Pen } from '../page/canvas.js' */
/** @import { DragMove } from '../page/gestures.js' */
/** @import { TimeWindow } from './time_window.js' */

/** @type {(pen: Pen, colour: string, times: number[], span: Span, top?: number) => void} a vertical line for each */
export function paintRules(pen, colour, times, [from, to], top = 0) {
  const scale = pen.width / (to - from);
  for (const time of times) pen.fill(colour).fillRect(Math.round((time - from) * scale), top, 1, pen.height);
}

/** @type {(pen: Pen, span: Span) => void} */
export const paintGrid = (pen, span) =>
  paintRules(pen, 'grid', axisTicks(span, pen.width).map(({ time }) => time), span);

export class TimeCanvas {
  /**
   * @param {TimeWindow} time
   * @param {HTMLCanvasElement} canvas
   */
  constructor(time, canvas) {
    this.app = time.app;
    this.time = time;
    this.canvas = canvas;
    /** Whether the wheel zooms without Ctrl. */
    this.alwaysZooms = true;
    onDragOrClick(canvas, (down) => this.drag(down), (event) => this.click(event));
    canvas.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
  }

  /** @type {(pointer: MouseEvent, span: Span) => number} where the canvas's width is the span */
  timeAt({ clientX }, [from, to]) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return from + clamp((clientX - left) / width, 0, 1) * (to - from);
  }

  /** @type {(event: PointerEvent) => void} */
  click() {}

  /** @type {(down: PointerEvent) => DragMove} pans, or with Shift selects a range */
  drag(down) {
    if (down.shiftKey) return this.dragRange(down);
    const { span } = this.time;
    return (event) => this.time.pan((down.clientX - event.clientX) / this.canvas.clientWidth, span);
  }

  /**
   * Drags out a range. It takes effect when the button is let go, since the views below then move.
   * @type {(down: PointerEvent) => DragMove}
   */
  dragRange(down) {
    const { time, time: { span } } = this;
    const finish = () => {
      time.select(time.draft);
      time.draft = null;
      this.app.redraw();
    };
    this.canvas.addEventListener('lostpointercapture', finish, { once: true });
    return (event) => {
      const [one, other] = [down, event].map((pointer) => this.timeAt(pointer, span));
      time.draft = [Math.min(one, other), Math.max(one, other)];
      this.app.redraw();
    };
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const { across, factor } = readWheel(event);
    if (across !== null) this.time.pan(across / this.canvas.clientWidth);
    else if (this.alwaysZooms || event.ctrlKey || event.metaKey) this.time.magnify(factor, this.timeAt(event, [0, 1]));
    else return;
    event.preventDefault();
  }
}
