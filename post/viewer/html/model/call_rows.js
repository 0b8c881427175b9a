// Turns the recorded events of one depth into the row of calls that is drawn.

import { appendEvent, emptyTrack, EVENT_FLAG } from './track.js';

/** @import { Paths } from './lanes.js' */
/** @import { SlowCall } from './slow_calls.js' */
/** @import { Track } from './track.js' */

/**
 * A call is recorded in pieces when its thread's labels change, and is joined again here. A slow call that has no
 * event, because the ring has moved on or it was not timed from its start, is put in.
 * @param {Track} pieces
 * @param {SlowCall[]} slowCalls of the same depth, by start
 * @param {Paths} paths
 */
export function rowOfCalls(pieces, slowCalls, { frames, trees }) {
  const row = emptyTrack(pieces.count + slowCalls.length);
  let [slow, lastPath] = [0, 0];
  /** @type {(before: number, nextPath: number) => boolean} gives whether the last one goes on in the next piece */
  const addSlowCalls = (before, nextPath) => {
    let goesOn = false;
    for (; slow < slowCalls.length && slowCalls[slow].start < before; slow++) {
      const { start, duration, path, flags } = slowCalls[slow];
      if (row.count && start < row.ends[row.count - 1]) continue;
      appendEvent(row, start, Math.min(before, start + duration), path, flags);
      goesOn = start + duration > before && frames[path] === frames[nextPath];
    }
    return goesOn;
  };

  for (let piece = 0; piece < pieces.count; piece++) {
    const path = pieces.subjects[piece];
    const isRelabelled =
      piece > 0 &&
      pieces.tags[piece - 1] & EVENT_FLAG.suspended &&
      frames[lastPath] === frames[path] &&
      (trees[lastPath] !== trees[path] || pieces.ends[piece - 1] === pieces.starts[piece]);
    if (isRelabelled || addSlowCalls(pieces.starts[piece], path)) {
      row.ends[row.count - 1] = pieces.ends[piece];
      row.tags[row.count - 1] = pieces.tags[piece] | (row.tags[row.count - 1] & EVENT_FLAG.estimated);
    } else {
      appendEvent(row, pieces.starts[piece], pieces.ends[piece], path, pieces.tags[piece]);
    }
    lastPath = path;
  }
  addSlowCalls(Infinity, 0);
  return row;
}
