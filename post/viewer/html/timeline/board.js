// The lanes, on a sheet that scrolls under one canvas, and what the pointer does there.

import { getOrAdd, remember } from '../../core/cache.js';
import { clamp, make } from '../../core/dom.js';
import { showTooltip } from '../../core/tooltip.js';
import { gapOf, lanesOf } from '../model/lanes.js';
import { eventsBetween, spanOfEvent } from '../model/track.js';
import { makeCanvas, Pen } from '../page/canvas.js';
import { trackHover } from '../page/gestures.js';
import { KeptScroll } from '../page/scroll.js';
import { describeEvent, gapFacts, lockWaitOf } from './event_facts.js';
import { LanePainter } from './lane_paint.js';
import { BAND, flipLane, layOutLanes, trackAt } from './layout.js';
import { callAt, findPlace, placeOfHold, placeText } from './place.js';
import { Strip } from './strip.js';
import { paintGrid, TimeCanvas } from './time_canvas.js';

/** @import { Description } from '../../core/tooltip.js' */
/** @import { Lane } from '../model/lanes.js' */
/** @import { Track } from '../model/track.js' */
/** @import { DragMove } from '../page/gestures.js' */
/** @import { Looks } from './lane_paint.js' */
/** @import { Band } from './layout.js' */
/** @import { Place } from './place.js' */
/** @import { TimeWindow } from './time_window.js' */

/**
 * What lies under the pointer.
 * @typedef {object} Hit
 * @property {Band} band
 * @property {Track} [track] none on the title
 * @property {number} time
 * @property {number} event or -1
 * @property {number} others how many more share the pixel
 * @property {Place | null} place if it is a call
 */

const MARK_REACH = 6;
/** A call that is brought into sight is zoomed to if it would take less of the width. */
const LEAST_REVEALED_SHARE = 0.02;

/** @type {(track: Track, time: number, reach: number) => [event: number, others: number]} the longest, or -1 */
function eventNear(track, time, reach) {
  const [exact, afterExact] = eventsBetween(track, time, time);
  if (afterExact > exact && track.ends[exact] - track.starts[exact] > reach) return [exact, 0];
  const [first, last] = eventsBetween(track, time - reach, time + reach);
  let event = first;
  for (let other = first + 1; other < last; other++) {
    if (track.ends[other] - track.starts[other] > track.ends[event] - track.starts[event]) event = other;
  }
  return last > first ? [event, last - first - 1] : [-1, 0];
}

export class Board extends TimeCanvas {
  /** @param {TimeWindow} time */
  constructor(time) {
    super(time, makeCanvas('Timeline', { id: 'lanes' }));
    this.alwaysZooms = false;
    this.memory = { lanes: remember(), bands: remember(), trees: remember(), looks: remember(), strip: remember() };
    this.sheet = make('div', {}, this.canvas);
    this.element = make('div', { className: 'board' }, this.sheet);
    this.hover = trackHover(this.app, this.canvas);
    /** @type {Band[]} as they were last drawn */
    this.drawn = [];
    this.wantsCursor = true;
    this.scroll = new KeptScroll(this.app, 'lanesTop', this.element);
    this.canvas.addEventListener('dblclick', (event) => this.open(event));
  }

  /** Those that the pickers take. */
  get lanes() {
    const { data, picks } = this.app;
    return this.memory.lanes([data, ...picks], () => {
      const taken = new Set(data.trees.filter((tree) => this.app.takes(tree)).map(({ tid }) => tid));
      return lanesOf(data).filter(({ facts }) => !picks.some(Boolean) || taken.has(facts.tid));
    });
  }

  get bands() {
    const [{ state }, { lanes }] = [this.app, this];
    return this.memory.bands([lanes, state.get('lanes'), state.get('flipped')], () => layOutLanes(lanes, state));
  }

  /** The selected call. It lapses when another function is selected. */
  get cursor() {
    const place = findPlace(this.lanes, this.app.state.get('call'));
    return place && callAt(place).frame === this.app.selectedFrame ? place : null;
  }

  /** @param {Lane} lane tells for each of its paths whether the pickers take it */
  takenPaths({ paths }) {
    const { data } = this.app;
    const taken = this.memory.trees([this.lanes], () =>
      new Set(data.trees.filter((tree) => this.app.takes(tree)).map(({ node }) => node)),
    );
    return new Uint8Array(paths.trees.length).map((_, path) => Number(taken.has(paths.trees[path])));
  }

  /** @type {(lane: Lane) => Looks} */
  looksOf(lane) {
    const { matches, selectedFrame } = this.app;
    /** @type {Map<Lane, Looks>} */
    const known = this.memory.looks([this.lanes, matches, selectedFrame], () => new Map());
    return getOrAdd(known, lane, () => {
      const { frames } = lane.paths;
      const isFound = (/** @type {number} */ path) => !matches || matches.frames[frames[path]] > 0;
      const dimmed = this.takenPaths(lane).map((taken, path) => Number(!taken || !isFound(path)));
      const urgent = dimmed.map((dim, path) => (frames[path] === selectedFrame ? 2 : Number(!!matches && !dim)));
      return { dimmed, urgent: matches || selectedFrame >= 0 ? urgent : null };
    });
  }

  /** @param {Place | null} place */
  pick(place) {
    const call = place && callAt(place);
    this.app.select(call?.frame ?? -1);
    this.app.state.set({ call: place && call ? placeText(place.lane, call.path, call.start) : '' });
  }

  /** @param {Place} place is selected and brought into sight, wide enough to be seen */
  reveal(place) {
    this.pick(place);
    const { start, end } = callAt(place);
    const [from, to] = this.time.span;
    if (end - start < LEAST_REVEALED_SHARE * (to - from)) this.time.frame([start, end]);
    else if (end < from || start > to) this.time.pan(((start + end) / 2 - (from + to) / 2) / (to - from));
    if (!this.bands.find(({ lane }) => lane === place.lane)?.open) flipLane(this.app.state, place.lane);
    this.wantsCursor = true;
    this.app.redraw();
  }

  /** @type {(pointer: MouseEvent) => Hit | null} */
  hitAt(pointer) {
    const y = pointer.clientY - this.canvas.getBoundingClientRect().top + this.element.scrollTop;
    const band = this.bands.find(({ bottom }) => y < bottom);
    if (!band) return null;
    const { span } = this.time;
    const { lane } = band;
    const time = this.timeAt(pointer, span);
    const pixel = (span[1] - span[0]) / this.canvas.clientWidth;
    const under = y - this.element.scrollTop < BAND.title ? undefined : trackAt(band, y);
    const isOnMark = !band.open && under && eventNear(lane.marks, time, MARK_REACH * pixel)[0] >= 0;
    const isPaused = under && eventNear(lane.pauses, time, 0)[0] >= 0;
    const track = isOnMark ? lane.marks : isPaused ? lane.pauses : under;
    const [event, others] = track ? eventNear(track, time, pixel * (track === lane.marks ? MARK_REACH : 0.5)) : [-1, 0];
    const row = track ? lane.rows.indexOf(track) : -1;
    return { band, track, time, event, others, place: row >= 0 && event >= 0 ? { lane, row, event } : null };
  }

  /** @param {PointerEvent} event */
  click(event) {
    const hit = this.hitAt(event);
    const hold = hit?.track && hit.event >= 0 && lockWaitOf(this.app.data, hit.band.lane, hit.track, hit.event)?.hold;
    const holder = hold && this.lanes.includes(hold.lane) && placeOfHold(hold);
    if (holder) this.reveal(holder);
    else if (hit && (!hit.band.open || !hit.track)) flipLane(this.app.state, hit.band.lane);
    else this.pick(hit?.place ?? null);
  }

  /** @param {MouseEvent} pointer */
  open(pointer) {
    const { track, event = -1 } = this.hitAt(pointer) ?? {};
    if (track && event >= 0 && track.ends[event] > track.starts[event]) this.time.frame(spanOfEvent(track, event));
  }

  /** @type {(down: PointerEvent) => DragMove} */
  drag(down) {
    if (down.shiftKey) return this.dragRange(down);
    const [pan, { scrollTop }] = [super.drag(down), this.element];
    return (event) => {
      pan(event);
      this.element.scrollTop = scrollTop + down.clientY - event.clientY;
    };
  }

  /** Keeps the lane at the top in its place when new data changes the heights of those above. */
  fitSheet() {
    const { bands, drawn, element } = this;
    const anchor = bands !== drawn && drawn.find(({ bottom }) => bottom > element.scrollTop);
    const moved = anchor && bands.find(({ lane }) => lane.key === anchor.lane.key);
    const top = element.scrollTop + (anchor && moved ? moved.top - anchor.top : 0);
    this.sheet.style.height = `${Math.max(element.clientHeight, bands[bands.length - 1]?.bottom ?? 0)}px`;
    if (moved) element.scrollTop = top;
    this.drawn = bands;
  }

  /** @param {Place} cursor */
  scrollTo({ lane, row }) {
    const band = this.bands.find((candidate) => candidate.lane === lane);
    if (!band) return;
    const { element } = this;
    const y = band.rowsTop + row * BAND.row;
    if (this.scroll.isGiven || !(this.wantsCursor || this.scroll.hasLost(y))) return;
    const highest = Math.min(band.bottom, y + 4 * BAND.row) - element.clientHeight;
    element.scrollTop = clamp(element.scrollTop, highest, band.top >= highest ? band.top : y - 2 * BAND.row);
  }

  /** @type {(hit: Hit) => Description | null} */
  describe({ band: { lane }, track, time, event, others }) {
    if (track && event >= 0) {
      const [heading, facts] = describeEvent(this.app.data, lane, track, event);
      return [heading, others ? [...facts, ['also here', `${others} more: zoom in to see them`]] : facts];
    }
    const gap = gapOf(lane.facts);
    return track && gap && time >= gap[0] && time <= gap[1] ? ['Incomplete', gapFacts(lane.facts)] : null;
  }

  draw() {
    const { app, element, cursor, hover: { pointer } } = this;
    this.fitSheet();
    this.scroll.restore();
    if (cursor) this.scrollTo(cursor);
    this.wantsCursor = false;
    this.scroll.selection = app.state.get('call');
    this.scroll.keep();
    const { clientWidth: width, clientHeight: height, scrollTop: top } = element;
    const { span, range } = this.time;
    const pen = new Pen(this.canvas, app.palette, width, height);
    paintGrid(pen, span);
    const pixels = Math.max(1, Math.round(width * devicePixelRatio));
    const strip = this.memory.strip([pixels], () => new Strip(pixels));
    const painter = new LanePainter(app.data.frames, pen, strip, span, top);
    const hit = pointer && this.hitAt(pointer);
    const inSight = this.bands.filter((band) => band.bottom > top && band.top < top + height);
    for (const band of inSight) {
      painter.paintBand(band, (lane) => this.looksOf(lane));
      if (hit?.place?.lane === band.lane) painter.outline(band, hit.place, 'ink', 1);
      if (cursor?.lane === band.lane) painter.outline(band, cursor, 'selected', 2);
    }
    if (range) painter.paintRange(range);
    inSight.forEach((band) => painter.paintTitle(band));

    this.canvas.style.cursor = hit && (!hit.track || !hit.band.open) ? 'pointer' : '';
    if (pointer) showTooltip(pointer, hit && this.describe(hit));
  }
}
