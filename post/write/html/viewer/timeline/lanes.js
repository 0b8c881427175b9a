// The threads' events, unpacked into tracks. Times are nanoseconds since the first run's start.

import { unpackColumn, unpackIndexes } from '../columns.js';

/** @import { Column, Data } from '../data.js' */

/**
 * What post/write/html/timeline.c writes for a thread.
 * @typedef {object} PackedLane
 * @property {string} name
 * @property {number} tid
 * @property {number} start
 * @property {number} end
 * @property {boolean} recorded
 * @property {number} completeFrom
 * @property {number} overwritten
 * @property {number} omitted events that the page had no room for
 * @property {number} dropped
 * @property {number} untimed
 * @property {string[]} marks
 * @property {Record<'parent' | 'frame' | 'tree' | 'untimed' | 'unlisted', Column>} paths
 * @property {Record<'gap' | 'duration' | 'tagged', Column>} events by start, which is `gap` after the last one's;
 *   `tagged` is 64 times the subject, plus the tag
 * @property {[number, number, number, number, number][]} slowest start, duration, ordinal, path and flags
 */

/**
 * Events that lie one after another.
 * @typedef {object} Track
 * @property {number} count
 * @property {Float64Array} starts
 * @property {Float64Array} ends
 * @property {Uint32Array} subjects a path, or the index of a mark's name
 * @property {Uint8Array} tags the kind, and the flags
 */

/**
 * @typedef {object} Paths
 * @property {Int32Array} parents
 * @property {Int32Array} frames
 * @property {Int32Array} trees the heading among the data's nodes, or 0 if the command left its labels out
 * @property {Int32Array} depths
 * @property {Float64Array} untimed how many of each one's calls have no event
 * @property {Float64Array} unlisted how long a call can have lasted and not be among the slowest
 */

/**
 * @typedef {object} Lane
 * @property {string} key tells it from the others, also after a refresh
 * @property {PackedLane} facts
 * @property {Paths} paths
 * @property {Track[]} rows the calls of each depth that has any, from the outermost
 * @property {number[]} rowDepths
 * @property {Track} waits
 * @property {Track} marks
 * @property {Track} pauses
 */

/** As in post/model/timeline.h. A call that is `remembered` is known only from the list of the slowest. */
export const EVENT = { call: 0, blocked: 1, preempted: 2, mark: 3, paused: 4, kinds: 7 };
export const EVENT_FLAG = { open: 8, estimated: 16, suspended: 32, remembered: 64 };
const TAG_RANGE = 64;

/** Events are sorted into slots: these, and from CALLS_SLOT on one for each depth. */
const [WAITS_SLOT, MARKS_SLOT, PAUSES_SLOT, CALLS_SLOT] = [0, 1, 2, 3];
const SLOT_OF_KIND = [CALLS_SLOT, WAITS_SLOT, WAITS_SLOT, MARKS_SLOT, PAUSES_SLOT];

/** @param {PackedLane} packed */
function unpackPaths({ paths }) {
  const [parents, frames, trees] = [paths.parent, paths.frame, paths.tree].map(unpackIndexes);
  const depths = new Int32Array(parents.length);
  for (let path = 1; path < depths.length; path++) depths[path] = depths[parents[path]] + 1;
  const [untimed, unlisted] = [paths.untimed, paths.unlisted].map(unpackColumn);
  return { parents, frames, trees, depths, untimed, unlisted };
}

/** @param {number} room */
function emptyTrack(room) {
  const [starts, ends] = [new Float64Array(room), new Float64Array(room)];
  return { count: 0, starts, ends, subjects: new Uint32Array(room), tags: new Uint8Array(room) };
}

/** @type {(track: Track, start: number, duration: number, subject: number, tag: number) => void} */
function appendEvent(track, start, duration, subject, tag) {
  const at = track.count++;
  track.starts[at] = start;
  track.ends[at] = start + duration;
  track.subjects[at] = subject;
  track.tags[at] = tag;
}

/**
 * @param {PackedLane} facts
 * @param {Int32Array} depths
 * @returns {Track[]} for each slot
 */
function unpackTracks({ events, slowest }, depths) {
  const [starts, durations, tagged] = [events.gap, events.duration, events.tagged].map(unpackColumn);
  const slots = new Int32Array(starts.length);
  const sizes = new Int32Array(CALLS_SLOT + 1 + depths.reduce((most, depth) => Math.max(most, depth), 0));
  const firstStarts = new Float64Array(sizes.length).fill(Infinity);
  for (let i = 0; i < starts.length; i++) {
    if (i) starts[i] += starts[i - 1];
    const kind = tagged[i] & EVENT.kinds;
    const slot = (slots[i] = SLOT_OF_KIND[kind] + (kind ? 0 : depths[Math.floor(tagged[i] / TAG_RANGE)]));
    if (!sizes[slot]++) firstStarts[slot] = starts[i];
  }
  const remembered = slowest
    .filter(([start, duration, , path]) => start + Math.max(1, duration) <= firstStarts[CALLS_SLOT + depths[path]])
    .sort((one, other) => one[0] - other[0]);
  for (const [, , , path] of remembered) sizes[CALLS_SLOT + depths[path]]++;

  const none = emptyTrack(0);
  const tracks = Array.from(sizes, (size) => (size ? emptyTrack(size) : none));
  for (const [start, duration, , path, flags] of remembered) {
    appendEvent(tracks[CALLS_SLOT + depths[path]], start, duration, path, flags | EVENT_FLAG.remembered);
  }
  for (let i = 0; i < starts.length; i++) {
    const subject = Math.floor(tagged[i] / TAG_RANGE);
    appendEvent(tracks[slots[i]], starts[i], durations[i], subject, tagged[i] & (TAG_RANGE - 1));
  }
  return tracks;
}

/**
 * @param {PackedLane} facts
 * @param {string} key
 * @returns {Lane}
 */
function unpackLane(facts, key) {
  const paths = unpackPaths(facts);
  const tracks = unpackTracks(facts, paths.depths);
  const rowDepths = [...tracks.slice(CALLS_SLOT).keys()].filter((depth) => tracks[CALLS_SLOT + depth].count);
  const rows = rowDepths.map((depth) => tracks[CALLS_SLOT + depth]);
  const [waits, marks, pauses] = tracks;
  return { key, facts, paths, rows, rowDepths, waits, marks, pauses };
}

/** @type {WeakMap<PackedLane[], Lane[]>} */
const unpackedLanes = new WeakMap();

/** @param {Data} data */
export function lanesOf({ timeline }) {
  /** @type {Map<number, number>} */
  const uses = new Map();
  const lanes =
    unpackedLanes.get(timeline) ??
    timeline.map((facts) => {
      const earlier = uses.get(facts.tid) ?? 0;
      uses.set(facts.tid, earlier + 1);
      return unpackLane(facts, earlier ? `${facts.tid}_${earlier}` : String(facts.tid));
    });
  unpackedLanes.set(timeline, lanes);
  return lanes;
}

/**
 * The part of a thread's life whose events are not all there, or null.
 * @param {PackedLane} facts
 * @returns {[number, number] | null}
 */
export function gapOf({ start, end, recorded, completeFrom }) {
  if (!recorded) return [start, end];
  return completeFrom > start ? [start, Math.min(end, completeFrom)] : null;
}

/**
 * The first event that ends at `time` or later, or the count.
 * @param {Track} track
 * @param {number} time
 */
function firstEventFrom(track, time) {
  let [low, high] = [0, track.count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (track.ends[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The indexes of the events that touch a span, from the first to one past the last.
 * @param {Track} track
 * @param {number} from
 * @param {number} to
 */
export function eventsBetween(track, from, to) {
  const first = firstEventFrom(track, from);
  let last = Math.max(first, firstEventFrom(track, to));
  while (last < track.count && track.starts[last] <= to) last++;
  return [first, last];
}

/**
 * A path's frames, from the outermost.
 * @param {Lane} lane
 * @param {number} path
 */
export function framesOfPath({ paths }, path) {
  const frames = [];
  for (; path; path = paths.parents[path]) frames.push(paths.frames[path]);
  return frames.reverse();
}
