// A call on the timeline, named so that it is found again in new data, and the ways from one call to another.

import { eventsBetween, overlapOf, spanOfEvent } from '../model/track.js';

/** @import { Lane } from '../model/lanes.js' */
/** @import { Hold } from '../model/locks.js' */
/** @import { Span } from '../model/track.js' */

/** @typedef {{ lane: Lane, row: number, event: number }} Place */

/** @type {(place: Place) => { start: number, end: number, path: number, frame: number }} */
export function callAt({ lane, row, event }) {
  const { starts, ends, subjects } = lane.rows[row];
  return { start: starts[event], end: ends[event], path: subjects[event], frame: lane.paths.frames[subjects[event]] };
}

/** @type {(place: Place) => Span} */
export const spanOfCall = ({ lane, row, event }) => spanOfEvent(lane.rows[row], event);

/** @type {(lane: Lane, path: number, start: number) => string} */
export const placeText = (lane, path, start) => `${lane.key}.${lane.paths.depths[path]}.${start}`;

/**
 * The longest call of a row that touches a span.
 * @type {(lane: Lane, row: number, from: number, to: number) => Place | null}
 */
export function longestCall(lane, row, from, to) {
  const track = lane.rows[row];
  if (!track) return null;
  const [first, last] = eventsBetween(track, from, to);
  const overlap = (/** @type {number} */ event) => overlapOf(track, event, from, to);
  let event = first;
  for (let other = first + 1; other < last; other++) if (overlap(other) > overlap(event)) event = other;
  return last > first ? { lane, row, event } : null;
}

/**
 * The innermost call on a holder's path that lasted for most of the hold, and not just the one that released the lock.
 * @type {(hold: Hold) => Place | null}
 */
export function placeOfHold({ lane, path, from, to }) {
  for (; path; path = lane.paths.parents[path]) {
    const place = longestCall(lane, lane.rowDepths.indexOf(lane.paths.depths[path]), from, to);
    if (place && overlapOf(lane.rows[place.row], place.event, from, to) > (to - from) / 2) return place;
  }
  return null;
}

/** @type {(lanes: Lane[], text: string) => Place | null} */
export function findPlace(lanes, text) {
  const [key, depth, start] = text.split('.');
  const lane = lanes.find((candidate) => candidate.key === key);
  if (!lane || !Number.isFinite(Number(start))) return null;
  return longestCall(lane, lane.rowDepths.indexOf(Number(depth)), Number(start), Number(start) + 1);
}

/**
 * The call before, the longest one within, the one around, or the one after.
 * @param {Place} place
 * @param {number} direction left, down, up or right
 * @returns {Place | null}
 */
export function neighbourOf(place, direction) {
  const { lane, row } = place;
  const { start, end } = callAt(place);
  const [across, down] = [[-1, 0], [0, 1], [0, -1], [1, 0]][direction];
  const event = place.event + across;
  if (across) return event >= 0 && event < lane.rows[row].count ? { lane, row, event } : null;
  for (let next = row + down; lane.rows[next]; next += down) {
    const found = longestCall(lane, next, start, end);
    if (found) return found;
  }
  return null;
}

/**
 * The calls of some frames, by start.
 * @param {Lane[]} lanes
 * @param {Uint8Array} wanted for each frame
 */
export function findCalls(lanes, wanted) {
  /** @type {(Place & { start: number })[]} */
  const found = [];
  for (const lane of lanes) {
    lane.rows.forEach(({ count, starts, subjects }, row) => {
      for (let event = 0; event < count; event++) {
        if (wanted[lane.paths.frames[subjects[event]]]) found.push({ lane, row, event, start: starts[event] });
      }
    });
  }
  return found.sort((one, other) => one.start - other.start);
}
