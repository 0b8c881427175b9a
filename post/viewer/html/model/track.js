// Events that lie one after another. Times are nanoseconds since the first run's start.

/** @typedef {[number, number]} Span from and to */

/**
 * @typedef {object} Track
 * @property {number} count
 * @property {Float64Array} starts
 * @property {Float64Array} ends
 * @property {Uint32Array} subjects a path, or the index of a mark's name
 * @property {Uint8Array} tags the kind, and the flags
 */

/** As in post/model/timeline.h. */
export const EVENT = { call: 0, blocked: 1, preempted: 2, mark: 3, paused: 4, kinds: 7 };
export const EVENT_FLAG = { open: 8, estimated: 16, suspended: 32 };

/** @type {(room: number) => Track} */
export function emptyTrack(room) {
  const [starts, ends] = [new Float64Array(room), new Float64Array(room)];
  return { count: 0, starts, ends, subjects: new Uint32Array(room), tags: new Uint8Array(room) };
}

/** @type {(track: Track, start: number, end: number, subject: number, tag: number) => void} */
export function appendEvent(track, start, end, subject, tag) {
  const at = track.count++;
  track.starts[at] = start;
  track.ends[at] = end;
  track.subjects[at] = subject;
  track.tags[at] = tag;
}

/** @type {(count: number, isBefore: (index: number) => boolean) => number} a binary search; `count` if all are */
export function firstNotBefore(count, isBefore) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(track: Track, from: number, to: number) => [first: number, afterLast: number]} those that touch a span */
export function eventsBetween(track, from, to) {
  const first = firstNotBefore(track.count, (event) => track.ends[event] < from);
  let last = Math.max(first, firstNotBefore(track.count, (event) => track.ends[event] < to));
  while (last < track.count && track.starts[last] <= to) last++;
  return [first, last];
}

/** @type {(track: Track, event: number) => Span} */
export const spanOfEvent = ({ starts, ends }, event) => [starts[event], ends[event]];

/** @type {(track: Track, event: number, from: number, to: number) => number} how much of an event lies in a span */
export const overlapOf = ({ starts, ends }, event, from, to) =>
  Math.min(to, ends[event]) - Math.max(from, starts[event]);
