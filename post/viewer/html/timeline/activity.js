// The strip above every view, which shows what ran when, and from which a range is selected. A column is as high as
// the threads' running time there, in the colour of the function that ran most. A band below shows their waiting.

import { remember } from '../../core/cache.js';
import { byId, make } from '../../core/dom.js';
import { fixed, formatDuration } from '../../core/numbers.js';
import { showTooltip } from '../../core/tooltip.js';
import { KIND } from '../model/data.js';
import { extentOf, SPELL_METRICS, visitSpells } from '../model/history.js';
import { makeCanvas, Pen } from '../page/canvas.js';
import { trackHover } from '../page/gestures.js';
import { axisTicks, confineSpan, formatInstant, parseSpan } from './axis.js';
import { doubtOfRange } from './range.js';
import { TimeCanvas } from './time_canvas.js';
import { TimeWindow } from './time_window.js';

/** @import { Description, Fact } from '../../core/tooltip.js' */
/** @import { Data, Tree } from '../model/data.js' */
/** @import { PackedHistory } from '../model/history.js' */
/** @import { Span } from '../model/track.js' */
/** @import { App } from '../views/app.js' */

const [ACTIVITY_BARS, ACTIVITY_BAND, ACTIVITY_LABELS] = [30, 4, 14];
const NARROWEST_COLUMN = 3;
/** With fewer steps of the history in a column, its height would be mostly chance. */
const STEPS_IN_COLUMN = 2;
const ACTIVITY_HELP = 'Drag to see a range of time. The wheel zooms.';

/** It shows all that was recorded until it is zoomed, whatever the timeline shows. */
class ActivityWindow extends TimeWindow {
  /** @returns {Span} */
  get whole() {
    const { history } = this.app.data;
    return history ? extentOf(history) : [0, 1];
  }

  get home() {
    return this.whole;
  }
}

/**
 * For each node, the frame of its function if the pickers take its thread, and otherwise -1.
 * @param {Data} data
 * @param {(tree: Tree) => boolean} takes
 */
function takenFrames({ nodes: { count, parent, frame }, frames, trees }, takes) {
  const taken = new Int32Array(count).fill(-1);
  for (const tree of trees) if (takes(tree)) taken[tree.node] = frame[tree.node];
  for (let node = 1; node < count; node++) {
    const above = taken[parent[node]];
    if (above >= 0) taken[node] = frames.kind[frame[node]] === KIND.line ? above : frame[node];
  }
  return taken;
}

/**
 * For each column, how many threads did each kind of thing on average, and the frame that ran most.
 * @param {PackedHistory} history
 * @param {Int32Array} taken
 * @param {Span} span
 * @param {number} count of columns
 */
function measureActivity(history, taken, span, count) {
  const step = (span[1] - span[0]) / count;
  const threads = SPELL_METRICS.map(() => new Float64Array(count));
  const byFrame = Array.from({ length: count }, () => /** @type {Map<number, number>} */ (new Map()));
  visitSpells(history, span, (node, kind, ns, from, to) => {
    const [frame, left, right] = [taken[node], (from - span[0]) / step, (to - span[0]) / step];
    for (let x = Math.floor(left); frame >= 0 && x < Math.min(right, count); x++) {
      const part = (ns / (to - from)) * (Math.min(right, x + 1) - Math.max(left, x));
      threads[kind][x] += part;
      if (!kind) byFrame[x].set(frame, part + (byFrame[x].get(frame) ?? 0));
    }
  });
  const leaders = byFrame.map((sums) => [...sums].reduce((a, b) => (b[1] > a[1] ? b : a), [-1, 0])[0]);
  return { threads, leaders, step };
}

/** @typedef {ReturnType<typeof measureActivity>} Activity */

class ActivityStrip extends TimeCanvas {
  /** @param {App} app */
  constructor(app) {
    super(new ActivityWindow(app, 'activity'), makeCanvas('Activity over time'));
    this.memory = remember();
    this.hover = trackHover(app, this.canvas);
    this.caption = make('p');
    this.element = make('div', { id: 'activity' }, this.canvas, this.caption);
    byId('notices').after(this.element);
    new ResizeObserver(() => app.redraw()).observe(this.element);
  }

  click() {
    this.time.select(null);
  }

  /** @param {PointerEvent} down */
  drag(down) {
    return this.dragRange(down);
  }

  /** @param {number} direction moves the range by its length, or selects the first or last tenth */
  step(direction) {
    const { range, whole } = this.time;
    const length = range ? range[1] - range[0] : (whole[1] - whole[0]) / 10;
    const from = range ? range[0] + direction * length : direction > 0 ? whole[0] : whole[1] - length;
    if (this.app.data.history) this.time.select(confineSpan([from, from + length], whole));
  }

  /** @type {(pen: Pen, activity: Activity) => void} */
  paintColumns(pen, { threads: [running, ...waiting], leaders }) {
    const { colour } = this.app.data.frames;
    const most = Math.max(1, ...running);
    pen.fill('panel').fillRect(0, 0, pen.width, ACTIVITY_BARS + ACTIVITY_BAND);
    leaders.forEach((frame, column) => {
      const [x, end] = [column, column + 1].map((edge) => Math.round((edge * pen.width) / leaders.length));
      const height = Math.ceil((running[column] / most) * ACTIVITY_BARS);
      if (frame >= 0) pen.fill(`c${colour[frame]}`).fillRect(x, ACTIVITY_BARS - height, end - x, height);
      const [blocked, preempted] = waiting.map((kind) => kind[column]);
      pen.context.globalAlpha = blocked + preempted && (blocked + preempted) / (blocked + preempted + running[column]);
      pen.fill(preempted > blocked ? 'preempted' : 'blocked').fillRect(x, ACTIVITY_BARS, end - x, ACTIVITY_BAND);
      pen.context.globalAlpha = 1;
    });
  }

  /** @type {(pen: Pen, span: Span, range: Span | null) => void} */
  paintAxis(pen, span, range) {
    const top = ACTIVITY_BARS + ACTIVITY_BAND;
    const xOf = (/** @type {number} */ time) => Math.round(((time - span[0]) * pen.width) / (span[1] - span[0]));
    pen.useFont('10px', 'sans', { textBaseline: 'middle', textAlign: 'start' });
    for (const { time, label } of axisTicks(span, pen.width)) {
      pen.fill('faint').fillRect(xOf(time), top, 1, ACTIVITY_LABELS);
      if (xOf(time) + 4 + pen.widthOf(label) < pen.width) pen.fill('muted').fillText(label, xOf(time) + 4, top + 8);
    }
    if (!range) return;
    const [left, right] = range.map((time) => Math.max(-2, Math.min(xOf(time), pen.width + 2)));
    pen.context.globalAlpha = 0.6;
    pen.fill('paper').fillRect(0, 0, left, top);
    pen.fill('paper').fillRect(right, 0, pen.width, top);
    pen.context.globalAlpha = 1;
    pen.stroke('accent', 2).strokeRect(left, 1, Math.max(1, right - left), top - 2);
  }

  /** @type {(pointer: MouseEvent, activity: Activity) => Description} */
  describe(pointer, { threads, leaders, step }) {
    const column = Math.min(leaders.length - 1, Math.floor(this.timeAt(pointer, [0, leaders.length])));
    /** @type {Fact[]} */
    const facts = ['running', 'blocked', 'preempted'].map((name, kind) => [
      name,
      `~${fixed(threads[kind][column], 1)} threads`,
    ]);
    if (leaders[column] >= 0) facts.push(['most in', this.app.data.frames.name[leaders[column]]]);
    return [`${formatDuration(step)} from ${formatInstant(this.time.span[0] + column * step, step)}`, facts];
  }

  /** @param {PackedHistory} history */
  paintCaption({ stepNs }) {
    const { data, shown, state } = this.app;
    const range = parseSpan(state.get('range'));
    const doubt = range && doubtOfRange(data, range);
    const options = range?.map((ns, end) => `--${end ? 'to' : 'from'} ${Number((ns / 1e9).toFixed(6))}`).join(' ');
    const basis = `Estimated in steps of ${formatDuration(stepNs)}, with no counts.`;
    this.caption.className = doubt ? 'warning' : '';
    this.caption.textContent = range && shown !== data ? `${options}\n${doubt || basis}` : ACTIVITY_HELP;
    this.caption.title = this.caption.textContent;
  }

  draw() {
    const { app, app: { data, data: { history } } } = this;
    this.element.hidden = !history;
    const width = this.element.clientWidth - this.caption.offsetWidth;
    if (!history || width < NARROWEST_COLUMN) return;
    const { span, range } = this.time;
    const steps = (span[1] - span[0]) / history.stepNs;
    const count = Math.ceil(Math.min(width / NARROWEST_COLUMN, steps / STEPS_IN_COLUMN));
    const activity = this.memory([history, ...span, count, ...app.picks], () =>
      measureActivity(history, takenFrames(data, app.takes.bind(app)), span, count),
    );
    const pen = new Pen(this.canvas, app.palette, width, ACTIVITY_BARS + ACTIVITY_BAND + ACTIVITY_LABELS);
    this.paintColumns(pen, activity);
    this.paintAxis(pen, span, range);
    this.paintCaption(history);
    if (this.hover.pointer) showTooltip(this.hover.pointer, this.describe(this.hover.pointer, activity));
  }
}

/** @param {App} app */
export function installActivity(app) {
  const strip = new ActivityStrip(app);
  app.painters.push(() => strip.draw());
  app.keys.push({ keys: ['[', ']'], help: 'Previous or next range of time', run: (i) => strip.step(i ? 1 : -1) });
}
