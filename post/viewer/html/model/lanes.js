// The threads' events, unpacked into tracks.

import { getOrAdd } from '../../core/cache.js';
import { unpackColumn, unpackColumns, unpackIndexes } from '../../core/columns.js';
import { rowOfCalls } from './call_rows.js';
import { unpackSlowCalls } from './slow_calls.js';
import { appendEvent, emptyTrack, EVENT, EVENT_FLAG } from './track.js';

/** @import { Column, Data } from './data.js' */
/** @import { PackedSlowCalls, SlowCall } from './slow_calls.js' */
/** @import { Span, Track } from './track.js' */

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
 * @property {Record<'parent' | 'frame' | 'tree' | 'untimed', Column>} paths
 * @property {Record<'gap' | 'duration' | 'tagged', Column>} events by start, which is `gap` after the last one's;
 *   `tagged` is 64 times the subject, plus the tag
 * @property {PackedSlowCalls} slowest
 */

/**
 * @typedef {object} Paths
 * @property {Int32Array} parents
 * @property {Int32Array} frames
 * @property {Int32Array} trees the heading among the data's nodes, or 0 if the command left its labels out
 * @property {Int32Array} depths
 * @property {Float64Array} untimed how many of each one's calls have no event
 */

/**
 * @typedef {object} Lane
 * @property {string} key tells it from the others, also after a refresh
 * @property {PackedLane} facts
 * @property {Paths} paths
 * @property {SlowCall[]} slowest the longest first
 * @property {Track[]} rows the calls of each depth that has any, from the outermost
 * @property {number[]} rowDepths
 * @property {Track} waits
 * @property {Track} marks
 * @property {Track} pauses
 */

const TAG_RANGE = 64;

/** Events are sorted into slots: these, and from CALLS_SLOT on one for each depth. */
const [WAITS_SLOT, MARKS_SLOT, PAUSES_SLOT, CALLS_SLOT] = [0, 1, 2, 3];
const SLOT_OF_KIND = [CALLS_SLOT, WAITS_SLOT, WAITS_SLOT, MARKS_SLOT, PAUSES_SLOT];

/** @param {PackedLane} packed */
function unpackPaths({ paths }) {
  const [parents, frames, trees] = [paths.parent, paths.frame, paths.tree].map(unpackIndexes);
  const depths = new Int32Array(parents.length);
  for (let path = 1; path < depths.length; path++) depths[path] = depths[parents[path]] + 1;
  return { parents, frames, trees, depths, untimed: unpackColumn(paths.untimed) };
}

/**
 * @param {PackedLane} facts
 * @param {Int32Array} depths
 * @returns {Track[]} for each slot
 */
function unpackTracks({ events }, depths) {
  const { gap: gaps, duration: durations, tagged } = unpackColumns(events);
  const slots = new Int32Array(gaps.length);
  const sizes = new Int32Array(CALLS_SLOT + 1 + depths.reduce((most, depth) => Math.max(most, depth), 0));
  for (let i = 0; i < gaps.length; i++) {
    const kind = tagged[i] & EVENT.kinds;
    slots[i] = SLOT_OF_KIND[kind] + (kind ? 0 : depths[Math.floor(tagged[i] / TAG_RANGE)]);
    sizes[slots[i]]++;
  }
  const none = emptyTrack(0);
  const tracks = Array.from(sizes, (size) => (size ? emptyTrack(size) : none));
  for (let i = 0, start = 0; i < gaps.length; i++) {
    start += gaps[i];
    const subject = Math.floor(tagged[i] / TAG_RANGE);
    appendEvent(tracks[slots[i]], start, start + durations[i], subject, tagged[i] & (TAG_RANGE - 1));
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
  const slowest = unpackSlowCalls(facts.slowest);
  const tracks = unpackTracks(facts, paths.depths);
  const [[waits, marks, pauses], pieces] = [tracks, tracks.slice(CALLS_SLOT)];
  const slowAt = pieces.map(() => /** @type {SlowCall[]} */ ([]));
  for (const call of slowest) slowAt[paths.depths[call.path]].push(call);
  const rowDepths = [...pieces.keys()].filter((depth) => pieces[depth].count || slowAt[depth].length);
  const rows = rowDepths.map((depth) =>
    rowOfCalls(pieces[depth], slowAt[depth].sort((one, other) => one.start - other.start), paths),
  );
  return { key, facts, paths, slowest, rows, rowDepths, waits, marks, pauses };
}

/** @type {WeakMap<PackedLane[], Lane[]>} */
const unpackedLanes = new WeakMap();

/** @param {Data} data */
export function lanesOf({ timeline }) {
  /** @type {Map<number, number>} */
  const uses = new Map();
  return getOrAdd(unpackedLanes, timeline, () =>
    [...timeline].sort((one, other) => one.tid - other.tid).map((facts) => {
      const earlier = uses.get(facts.tid) ?? 0;
      uses.set(facts.tid, earlier + 1);
      return unpackLane(facts, earlier ? `${facts.tid}_${earlier}` : String(facts.tid));
    }),
  );
}

/**
 * The part of a thread's life whose events are not all there, or null.
 * @param {PackedLane} facts
 * @returns {Span | null}
 */
export function gapOf({ start, end, recorded, completeFrom }) {
  if (!recorded) return [start, end];
  return completeFrom > start ? [start, Math.min(end, completeFrom)] : null;
}

/** @type {(lane: Lane) => number | null} the start of the pause that it ends in, if it does */
export function pausedSince({ pauses: { count, starts, tags } }) {
  return count && tags[count - 1] & EVENT_FLAG.open ? starts[count - 1] : null;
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
