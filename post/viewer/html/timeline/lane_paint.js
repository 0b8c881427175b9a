// Draws the lanes that are in sight.

import { getOrAdd } from '../../core/cache.js';
import { clamp } from '../../core/dom.js';
import { fitName } from '../../core/label.js';
import { formatDuration } from '../../core/numbers.js';
import { gapOf } from '../model/lanes.js';
import { EVENT, EVENT_FLAG, eventsBetween, spanOfEvent } from '../model/track.js';
import { describeGap, laneCaveats } from './event_facts.js';
import { BAND } from './layout.js';
import { callAt } from './place.js';
import { paintRules } from './time_canvas.js';

/** @import { Frames } from '../model/data.js' */
/** @import { Lane } from '../model/lanes.js' */
/** @import { Span, Track } from '../model/track.js' */
/** @import { Paint, Pen } from '../page/canvas.js' */
/** @import { Band } from './layout.js' */
/** @import { Place } from './place.js' */
/** @import { Strip } from './strip.js' */

/**
 * How a lane's paths look.
 * @typedef {object} Looks
 * @property {Uint8Array} dimmed
 * @property {Uint8Array | null} urgent 2 for the selected function, 1 for another that is searched for
 */

const TEXT_PADDING = 4;
const LABELLED_WIDTH = 26;
const MARK_RADIUS = 4;

export class LanePainter {
  /**
   * @param {Frames} frames
   * @param {Pen} pen
   * @param {Strip} strip
   * @param {Span} span
   * @param {number} top how far the sheet is scrolled
   */
  constructor(frames, pen, strip, span, top) {
    this.frames = frames;
    this.pen = pen;
    this.context = pen.context;
    this.strip = strip;
    this.span = span;
    this.top = top;
    this.scale = pen.width / (span[1] - span[0]);
    this.hatching = pen.hatching('gap-hatch');
    this.estimateHatching = pen.hatching('hatch');
    /** @type {Map<number, number>} */
    this.packedColours = new Map();
    pen.context.translate(0, -top);
    pen.useFont('11px', 'mono', { textBaseline: 'middle' });
    this.columnWidth = pen.widthOf('M');
  }

  /** @type {(from: number, to: number) => [x: number, width: number]} the part that is in sight */
  across(from, to) {
    const [left, right] = [from, to].map((time) => clamp((time - this.span[0]) * this.scale, 0, this.pen.width));
    return [left, right - left];
  }

  /** @type {(paint: Paint, span: Span, y: number, height: number) => void} */
  fillSpan(paint, span, y, height) {
    const [x, width] = this.across(...span);
    this.pen.fill(paint).fillRect(x, y, width, height);
  }

  /** @param {string} name */
  packed(name) {
    return this.strip.packColour(this.pen.palette.get(name));
  }

  /** @param {number} frame */
  packedOfFrame(frame) {
    const kind = this.frames.colour[frame];
    return getOrAdd(this.packedColours, kind, () => this.packed(`c${kind}`));
  }

  /** @param {Band} band its title stays in sight as long as a part of it is */
  paintTitle(band) {
    const { pen } = this;
    const { lane, open } = band;
    const top = clamp(this.top, band.top, band.bottom - BAND.title);
    const y = top + BAND.title / 2 + 1;
    if (top > band.top) pen.fill('paper').fillRect(0, top, pen.width, BAND.title);
    else if (top) pen.fill('rule').fillRect(0, top, pen.width, 1);
    pen.fill('muted').fill(new Path2D(open ? `M2 ${y - 3}h8l-4 6z` : `M4 ${y - 4}v8l6 -4z`));
    pen.useFont('600 12px', 'sans');
    const nameWidth = pen.widthOf(lane.facts.name);
    pen.fill('ink').fillText(lane.facts.name, 16, y);
    pen.useFont('11px', 'sans');
    const caveats = laneCaveats(lane).join(' · ');
    pen.fill('muted').fillText(caveats, 28 + nameWidth, y);
    const taken = 40 + nameWidth + pen.widthOf(caveats);
    const gap = gapOf(lane.facts);
    if (gap) this.captionSpan(describeGap(lane.facts), gap, taken, y);
    this.visitApart(lane.pauses, (event) => this.captionSpan('paused', spanOfEvent(lane.pauses, event), taken, y));
  }

  /** @param {Band} band */
  paintWaits({ lane: { facts, waits, rows }, waitsTop: y }) {
    const { span } = this;
    const height = BAND.waits - 2;
    const known = /** @type {Span} */ ([gapOf(facts)?.[1] ?? facts.start, facts.end]);
    this.fillSpan('narrow', known, y, height);
    // Waits are known only within calls, and only where the timeline is complete.
    if (waits.count && rows.length && this.strip.measure(rows[0], ...span)) {
      const [x, length] = this.across(...known);
      const running = this.packed('running');
      this.context.save();
      this.context.clip(new Path2D(`M${x} ${y}h${length}v${height}h${-length}z`));
      this.strip.paint(this.pen, y, height, () => running, 0);
      this.context.restore();
    }
    if (!this.strip.measure(waits, ...span)) return;
    const [blocked, preempted] = [this.packed('blocked'), this.packed('preempted')];
    const colourOf = (/** @type {number} */ event) =>
      (waits.tags[event] & EVENT.kinds) === EVENT.blocked ? blocked : preempted;
    this.strip.paint(this.pen, y, height, colourOf, 0);
  }

  /**
   * Calls `visit` for one event of each pixel in which any starts.
   * @param {Track} track
   * @param {(event: number, x: number, room: number) => void} visit
   */
  visitApart(track, visit) {
    const [first, last] = eventsBetween(track, ...this.span);
    const xOf = (/** @type {number} */ event) => Math.round((track.starts[event] - this.span[0]) * this.scale);
    for (let event = first; event < last; event++) {
      const next = event + 1 < last ? xOf(event + 1) : Infinity;
      if (next > xOf(event)) visit(event, xOf(event), next - xOf(event));
    }
  }

  /** @param {Band} band a closed one has its marks on the line of waits */
  paintMarks({ lane, open, waitsTop, marksTop }) {
    const y = open ? marksTop + BAND.marks / 2 - 1 : waitsTop + 2.5;
    const context = this.pen.fill('mark');
    this.visitApart(lane.marks, (event, x, room) => {
      if (room < MARK_RADIUS) return context.fillRect(x, y - MARK_RADIUS, 1, 2 * MARK_RADIUS);
      context.fill(new Path2D(`M${x} ${y}m0 -5l4 5l-4 5l-4 -5z`));
      const name = lane.facts.marks[lane.marks.subjects[event]];
      const columns = Math.floor((Math.min(room, this.pen.width) - 4 * MARK_RADIUS) / this.columnWidth);
      if (!open || columns <= 2) return;
      context.fillText(fitName({ name, shortName: name }, columns), x + 2 * MARK_RADIUS, y + 1);
    });
  }

  /** @type {(lane: Lane, track: Track, event: number, y: number, isDimmed: boolean) => void} */
  paintLabel(lane, track, event, y, isDimmed) {
    const { context, pen } = this;
    const [x, width] = this.across(track.starts[event], track.ends[event]);
    if (track.tags[event] & EVENT_FLAG.estimated) pen.fill(this.estimateHatching).fillRect(x, y, width, BAND.row - 1);
    const columns = Math.floor((width - TEXT_PADDING - 2) / this.columnWidth);
    if (columns < 2) return;
    const frame = lane.paths.frames[track.subjects[event]];
    const label = fitName({ name: this.frames.name[frame], shortName: this.frames.shortName[frame] }, columns);
    const isLeast = track.tags[event] & (EVENT_FLAG.estimated | EVENT_FLAG.open | EVENT_FLAG.suspended);
    const duration = (isLeast ? '≥' : '') + formatDuration(track.ends[event] - track.starts[event]);
    pen.fill(isDimmed ? 'dimmed-ink' : 'frame-ink');
    context.fillText(label, x + TEXT_PADDING, y + BAND.row / 2, width - TEXT_PADDING);
    if (label.length + 2 + duration.length > columns) return;
    context.globalAlpha = 0.65;
    context.fillText(duration, x + TEXT_PADDING + pen.widthOf(`${label}  `), y + BAND.row / 2);
    context.globalAlpha = 1;
  }

  /** @type {(lane: Lane, track: Track, y: number, looks: Looks) => void} */
  paintRow(lane, track, y, { dimmed, urgent }) {
    const { strip, pen, span } = this;
    const { subjects } = track;
    if (!strip.measure(track, ...span, urgent)) return;
    const [dim, selected] = [this.packed('dimmed'), this.packed('selected')];
    strip.paint(pen, y, BAND.row - 1, (event) =>
      dimmed[subjects[event]] ? dim : this.packedOfFrame(lane.paths.frames[subjects[event]]),
    );
    if (urgent) strip.paint(pen, y + BAND.row - 3, 2, (event) => (urgent[subjects[event]] > 1 ? selected : 0));
    for (const event of strip.wideEvents(LABELLED_WIDTH * devicePixelRatio)) {
      this.paintLabel(lane, track, event, y, dimmed[subjects[event]] > 0);
    }
  }

  /** @type {(text: string, span: Span, taken: number, y: number) => void} at the span's end, if there is room */
  captionSpan(text, span, taken, y) {
    const [x, width] = this.across(...span);
    const left = x + width - this.pen.widthOf(text) - TEXT_PADDING;
    if (left > Math.max(x, taken)) this.pen.fill('muted').fillText(text, left, y);
  }

  /** @param {Band} band */
  shadeGap(band) {
    const gap = gapOf(band.lane.facts);
    if (!gap) return;
    const height = band.bottom - band.waitsTop;
    this.fillSpan('veil', gap, band.waitsTop, height);
    this.fillSpan(this.hatching, gap, band.waitsTop, height);
  }

  /** @param {Band} band */
  shadePauses(band) {
    const { pauses } = band.lane;
    this.visitApart(pauses, (event) => {
      const span = spanOfEvent(pauses, event);
      this.fillSpan('paused', span, band.waitsTop, band.bottom - band.waitsTop);
      this.fillSpan('narrow', span, band.waitsTop, BAND.waits - 2);
    });
  }

  /** @type {(band: Band, looksOf: (lane: Lane) => Looks) => void} */
  paintBand(band, looksOf) {
    const { lane, rowsTop } = band;
    const { top, pen: { height } } = this;
    this.shadeGap(band);
    this.paintWaits(band);
    const last = band.open ? Math.min(lane.rows.length, (top + height - rowsTop) / BAND.row) : 0;
    for (let row = Math.max(0, Math.floor((top - rowsTop) / BAND.row)); row < last; row++) {
      this.paintRow(lane, lane.rows[row], rowsTop + row * BAND.row, looksOf(lane));
    }
    this.shadePauses(band);
    this.paintMarks(band);
  }

  /** @type {(band: Band, place: Place, colour: string, thickness: number) => void} */
  outline(band, place, colour, thickness) {
    const { start, end } = callAt(place);
    if (!band.open || end < this.span[0] || start > this.span[1]) return;
    const [x, width] = this.across(start, end);
    const [y, inset] = [band.rowsTop + place.row * BAND.row, thickness / 2];
    const inner = Math.max(1, Math.round(width) - 1 - thickness);
    this.pen.stroke(colour, thickness).strokeRect(Math.floor(x) + inset, y + inset, inner, BAND.row - 1 - thickness);
  }

  /** @param {Span} range what lies outside it fades */
  paintRange([from, to]) {
    const { context, pen, top } = this;
    context.globalAlpha = 0.55;
    this.fillSpan('paper', [-Infinity, from], top, pen.height);
    this.fillSpan('paper', [to, Infinity], top, pen.height);
    context.globalAlpha = 1;
    paintRules(pen, 'accent', [from, to], this.span, top);
  }
}
