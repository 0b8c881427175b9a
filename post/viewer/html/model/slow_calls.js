// A thread's slowest calls, and where the time of each went.

import { unpackColumns } from '../../core/columns.js';

/** @import { Column } from './data.js' */

/** @typedef {'running' | 'blocked' | 'preempted'} Activity */
/** @typedef {Activity | 'whole'} Figure */
/** @typedef {Record<Figure, number>} Figures */

/**
 * What post/write/html/slowest.c writes. Each breakdown has the next so many callees.
 * @typedef {object} PackedSlowCalls
 * @property {Record<'start' | 'duration' | 'ordinal' | 'path' | 'flags' | 'omissions', Column>} calls
 * @property {Record<Activity | 'call' | 'sampled' | 'estimated' | 'callees', Column>} breakdowns
 * @property {Record<Activity | 'frame' | 'innerFrame' | 'inner', Column>} callees
 * @property {Record<Figure, Column>} unranked for each path, the most that a call can have and be missing
 */

/**
 * These two are as in post/model/breakdown.h.
 * @typedef {Figures & { frame: number, innerFrame: number, inner: number }} CalleeTime
 * @typedef {Figures & { sampled: number, isSplitEstimated: boolean, callees: CalleeTime[] }} Breakdown
 */

/**
 * @typedef {object} SlowCall
 * @property {number} start
 * @property {number} duration
 * @property {number} ordinal
 * @property {number} path
 * @property {number} flags
 * @property {number} omissions see omissionOf
 * @property {Breakdown | null} breakdown
 */

/** @type {Activity[]} */
export const ACTIVITIES = ['running', 'blocked', 'preempted'];

/** @type {(columns: Record<Activity, Float64Array>, row: number) => Figures} */
function figuresAt(columns, row) {
  const [running, blocked, preempted] = ACTIVITIES.map((activity) => columns[activity][row]);
  return { running, blocked, preempted, whole: running + blocked + preempted };
}

/** @param {PackedSlowCalls} packed */
export function unpackSlowCalls(packed) {
  const { start, duration, ordinal, path, flags, omissions } = unpackColumns(packed.calls);
  /** @type {SlowCall[]} */
  const calls = Array.from(start, (_, i) => ({
    start: start[i],
    duration: duration[i],
    ordinal: ordinal[i],
    path: path[i],
    flags: flags[i],
    omissions: omissions[i],
    breakdown: null,
  }));
  const [breakdowns, columns] = [unpackColumns(packed.breakdowns), unpackColumns(packed.callees)];
  const callees = Array.from(columns.frame, (frame, i) => ({
    ...figuresAt(columns, i),
    frame,
    innerFrame: columns.innerFrame[i],
    inner: columns.inner[i],
  }));
  for (let i = 0, next = 0; i < breakdowns.call.length; i++) {
    calls[breakdowns.call[i]].breakdown = {
      ...figuresAt(breakdowns, i),
      sampled: breakdowns.sampled[i],
      isSplitEstimated: breakdowns.estimated[i] > 0,
      callees: callees.slice(next, (next += breakdowns.callees[i])),
    };
  }
  return calls;
}

/**
 * 0 if it is unknown.
 * @type {(call: SlowCall, figure: Figure) => number}
 */
export const timeOfCall = (call, figure) => (figure === 'whole' ? call.duration : (call.breakdown?.[figure] ?? 0));

/**
 * Why a list of all functions leaves a call out, as post/view/slow_calls.h numbers it, or 0.
 * @type {(call: SlowCall, figure: Figure) => number}
 */
export const omissionOf = (call, figure) => (call.omissions >> (2 * [...ACTIVITIES, 'whole'].indexOf(figure))) & 3;
