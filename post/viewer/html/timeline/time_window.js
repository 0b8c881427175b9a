// The part of the run that the timeline shows, and the range that is selected in it.

import { gapOf, lanesOf, pausedSince } from '../model/lanes.js';
import { RECENT_NS } from '../model/since.js';
import { confineSpan, parseSpan, scaleSpan, spanText } from './axis.js';

/** @import { Span } from '../model/track.js' */
/** @import { App } from '../views/app.js' */

/** A span is shown with some of what surrounds it, in this many times its length. */
const FRAME_FACTOR = 1.5;

export class TimeWindow {
  /**
   * @param {App} app
   * @param {string} [name] under which the state keeps what is shown
   */
  constructor(app, name = 'span') {
    this.app = app;
    this.name = name;
    /** @type {Span | null} a range while it is being dragged out */
    this.draft = null;
  }

  /** @returns {Span} */
  get whole() {
    const { timeline, heaps } = this.app.data;
    const drawn = [...timeline, ...heaps.flatMap(({ curves }) => curves)];
    return [0, drawn.reduce((latest, { end }) => Math.max(latest, end), 1)];
  }

  /** The end of what was recorded. A live page would otherwise follow a pause, and leave the events behind. */
  get latest() {
    const { data } = this.app;
    const isLive = data.run.ending === 'running' || this.app.state.get('recent');
    const ends = isLive ? lanesOf(data).map((lane) => pausedSince(lane) ?? lane.facts.end) : [];
    return ends.reduce((one, other) => Math.max(one, other), 0) || this.whole[1];
  }

  /**
   * What is shown until the user chooses: the time in which half of the rings that moved on are complete. Memory is
   * known for the whole run, so all of that is shown with its weights.
   * @returns {Span}
   */
  get home() {
    const end = this.latest;
    const gaps = this.app.data.timeline.filter(({ recorded }) => recorded).map(gapOf);
    const gapEnds = gaps.flatMap((gap) => (gap ? [gap[1]] : [])).sort((one, other) => one - other);
    const kept = gapEnds[gapEnds.length >> 1] ?? end;
    const { data, state } = this.app;
    const isOnMemory = data.weights.some(({ name, replacesTime }) => replacesTime && name === state.get('weight'));
    const start = kept < end && !isOnMemory ? kept - (end - kept) / 8 : 0;
    const from = Math.max(0, start, state.get('recent') ? end - RECENT_NS : 0);
    // A running program has moved on from a selected range by the time that its page is reloaded.
    const range = data.run.ending === 'running' && parseSpan(state.get('range'));
    return range && range[0] < from ? scaleSpan(range, FRAME_FACTOR, (range[0] + range[1]) / 2) : [from, end];
  }

  get span() {
    const text = this.app.state.get(this.name);
    return confineSpan(parseSpan(text) ?? (text === 'all' ? this.whole : this.home), this.whole);
  }

  get range() {
    return this.draft ?? parseSpan(this.app.state.get('range'));
  }

  /** @param {Span} span */
  show(span) {
    const { whole } = this;
    const [from, to] = confineSpan(span, whole);
    this.app.state.set({ [this.name]: to - from < whole[1] - whole[0] ? spanText([from, to]) : 'all' });
  }

  /** @param {Span} span is shown with some of what surrounds it */
  frame(span) {
    this.show(scaleSpan([span[0], Math.max(span[1], span[0] + 1)], FRAME_FACTOR, (span[0] + span[1]) / 2));
  }

  /** @type {(factor: number, anchor: number) => void} the anchor is a share of the width, and stays in place */
  magnify(factor, anchor) {
    const [from, to] = this.span;
    this.show(scaleSpan([from, to], 1 / factor, from + anchor * (to - from)));
  }

  /** @type {(share: number, span?: Span) => void} by a share of the width */
  pan(share, [from, to] = this.span) {
    this.show([from + share * (to - from), to + share * (to - from)]);
  }

  /** @param {Span | null} range */
  select(range) {
    this.app.state.set({ range: range ? spanText(range) : '', rangeZoom: '' });
  }
}
