// The locks that post/write/lock_facts.c writes, and the waits for them that lock_waits.c puts on the timeline.

import { getOrAdd } from '../../core/cache.js';
import { unpackColumns } from '../../core/columns.js';
import { lanesOf } from './lanes.js';

/** @import { Column, Data } from './data.js' */
/** @import { Lane } from './lanes.js' */

/** @typedef {{ waits: number, open_waits: number, waited_ns: number, longest_wait_ns: number | null }} Waits */
/** @typedef {{ path: string[], function_id: string | null }} LockPath */

/**
 * @typedef {Waits & { id: string, name: string, kind: string | null, home: string | null, origin: string[],
 *   contention_ns: number, holders: (LockPath & { contention_ns: number })[], waiters: (LockPath & Waits)[] }} Lock
 */

/**
 * `lane` and `holder` are indexes into the data's timeline, and `lock` into the titles. The hold that overlaps the wait
 * most does so for `overlap`, which is 0 if there is none, and from `holdStart` after the wait's start.
 * @typedef {{ titles: string[], columns: Record<'lane' | 'start' | 'duration' | 'lock' | 'holder' | 'path'
 *   | 'holdStart' | 'overlap', Column> }} PackedLockWaits
 */

/** @typedef {{ lane: Lane, path: number, from: number, to: number }} Hold the part of it that lies within a wait */
/** @typedef {{ lock: string, duration: number, hold: Hold | null }} LockWait */

/** @type {WeakMap<PackedLockWaits, Record<keyof PackedLockWaits['columns'], Float64Array>>} */
const unpackedWaits = new WeakMap();

/**
 * The lane's wait for a lock that takes up most of a span, if there is one.
 * @type {(data: Data, lane: Lane, from: number, to: number) => LockWait | null}
 */
export function lockWaitIn(data, lane, from, to) {
  const { lockWaits, timeline } = data;
  const waits = getOrAdd(unpackedWaits, lockWaits, () => unpackColumns(lockWaits.columns));
  const own = timeline.indexOf(lane.facts);
  let [best, most] = [-1, (to - from) / 2];
  for (let i = 0; i < waits.lane.length; i++) {
    const overlap = Math.min(to, waits.start[i] + waits.duration[i]) - Math.max(from, waits.start[i]);
    if (waits.lane[i] === own && overlap > most) [best, most] = [i, overlap];
  }
  if (best < 0) return null;
  const holder = waits.overlap[best] > 0 && lanesOf(data).find(({ facts }) => facts === timeline[waits.holder[best]]);
  const start = waits.start[best] + waits.holdStart[best];
  return {
    lock: lockWaits.titles[waits.lock[best]],
    duration: waits.duration[best],
    hold: holder ? { lane: holder, path: waits.path[best], from: start, to: start + waits.overlap[best] } : null,
  };
}
