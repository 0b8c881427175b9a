// The words for an event, and for what a lane lacks.

import { countOf, formatCount, formatDuration } from '../../core/numbers.js';
import { framesOfPath } from '../model/lanes.js';
import { lockWaitIn } from '../model/locks.js';
import { EVENT, EVENT_FLAG, eventsBetween, overlapOf } from '../model/track.js';
import { placeOf } from '../views/describe.js';
import { formatInstant } from './axis.js';
import { describeCallees, describeSplit } from './breakdown.js';

/** @import { Fact } from '../../core/tooltip.js' */
/** @import { Data } from '../model/data.js' */
/** @import { Lane, PackedLane } from '../model/lanes.js' */
/** @import { LockWait } from '../model/locks.js' */
/** @import { Track } from '../model/track.js' */

const CALLERS_SHOWN = 3;
const NOTABLY_SHORTER = 0.98;

/** @param {Lane} lane */
export function laneCaveats({ facts: { untimed, dropped } }) {
  const caveats = untimed ? [`${countOf(untimed, 'short call')} only counted`] : [];
  return dropped ? [...caveats, `${countOf(dropped, 'event')} dropped`] : caveats;
}

/** @param {PackedLane} facts of a lane that has a gap */
export function describeGap({ recorded, overwritten, omitted }) {
  if (!recorded) return 'no timeline was recorded';
  if (omitted) return `${countOf(overwritten + omitted, 'earlier event')} left out`;
  return overwritten ? `${countOf(overwritten, 'earlier event')} overwritten` : 'earlier events are missing';
}

/** @type {(facts: PackedLane) => Fact[]} */
export function gapFacts(facts) {
  const remedy = facts.omitted ? 'this page holds only the latest events' : 'IFLAME_TIMELINE=all keeps them all';
  return [['here', describeGap(facts)], ['shown', 'the slowest calls, and those that ended later'], ['note', remedy]];
}

/**
 * The innermost few frames of a path.
 * @type {(data: Data, lane: Lane, path: number) => string}
 */
export function pathText({ frames }, lane, path) {
  const names = framesOfPath(lane, path).map((frame) => frames.shortName[frame]);
  return [...(names.length > CALLERS_SHOWN ? ['…'] : []), ...names.slice(-CALLERS_SHOWN)].join(' › ');
}

/** @type {(data: Data, lane: Lane, path: number) => string} */
export function labelsText({ trees }, { paths }, path) {
  const labels = trees.find(({ node }) => node === paths.trees[path])?.labels ?? [];
  return labels.map((label) => label.join('=')).join(', ');
}

/** @type {(lane: Lane, from: number, to: number) => Generator<Fact>} */
function* waitsWithin({ waits }, from, to) {
  const sums = { blocked: 0, preempted: 0 };
  const [first, last] = eventsBetween(waits, from, to);
  let isEstimate = false;
  for (let event = first; event < last; event++) {
    const kind = (waits.tags[event] & EVENT.kinds) === EVENT.blocked ? 'blocked' : 'preempted';
    sums[kind] += Math.max(0, overlapOf(waits, event, from, to));
    isEstimate = isEstimate || (waits.tags[event] & EVENT_FLAG.estimated) !== 0;
  }
  const sign = isEstimate ? '~' : '';
  for (const [term, ns] of Object.entries(sums)) if (ns) yield [term, sign + formatDuration(ns)];
}

/** @type {(data: Data, lane: Lane, track: Track, event: number) => Generator<Fact>} */
function* callEventFacts(data, lane, track, event) {
  const [start, path, tag] = [track.starts[event], track.subjects[event], track.tags[event]];
  if (tag & EVENT_FLAG.open) yield ['still open', 'it had not returned'];
  if (tag & EVENT_FLAG.estimated) yield ['estimate', 'it was not timed from its start'];
  if (tag & EVENT_FLAG.suspended) yield ['suspended', 'it goes on later'];
  const { frames } = lane.paths;
  const slow = lane.slowest.find((call) => call.start === start && frames[call.path] === frames[path]);
  const callees = slow?.breakdown && describeCallees(data, slow.breakdown, 'whole');
  if (slow?.breakdown) yield* describeSplit(slow.breakdown);
  else if (start >= lane.facts.completeFrom) yield* waitsWithin(lane, start, track.ends[event]);
  if (callees) yield ['in', callees];
  if (slow?.ordinal) yield ['call', `number ${formatCount(slow.ordinal)} on this path`];
  if (slow && slow.duration < NOTABLY_SHORTER * (track.ends[event] - start)) {
    yield ['listed as', `${formatDuration(slow.duration)}, without pauses and the profiler's bookkeeping`];
  }
  if (lane.paths.parents[path]) yield ['called from', pathText(data, lane, lane.paths.parents[path])];
  if (labelsText(data, lane, path)) yield ['labels', labelsText(data, lane, path)];
  if (lane.paths.untimed[path]) yield ['not shown', `${countOf(lane.paths.untimed[path], 'call')} on this path`];
  const source = placeOf(data.frames, frames[path]);
  if (source) yield ['source', source];
}

/** @type {(data: Data, lane: Lane, track: Track, event: number) => LockWait | null} */
export function lockWaitOf(data, lane, track, event) {
  const isBlocked = (track.tags[event] & EVENT.kinds) === EVENT.blocked;
  return isBlocked ? lockWaitIn(data, lane, track.starts[event], track.ends[event]) : null;
}

/** @type {(data: Data, wait: LockWait) => Generator<Fact>} */
function* lockWaitFacts(data, { lock, duration, hold }) {
  yield ['waits for', lock];
  if (!hold) {
    yield ['held by', 'no long hold is on the timeline; see the Locks view'];
    return;
  }
  yield ['held by', hold.lane.facts.name];
  if (hold.path) yield ['held in', pathText(data, hold.lane, hold.path)];
  yield ['held for', `${formatDuration(hold.to - hold.from)} of this wait's ${formatDuration(duration)}`];
  yield ['click', 'to go to the holder'];
}

/**
 * A tooltip's heading and facts.
 * @type {(data: Data, lane: Lane, track: Track, event: number) => [string, Fact[]]}
 */
export function describeEvent(data, lane, track, event) {
  const [start, subject, tag] = [track.starts[event], track.subjects[event], track.tags[event]];
  const kind = tag & EVENT.kinds;
  const duration = track.ends[event] - start;
  if (kind === EVENT.mark) return [lane.facts.marks[subject], [['mark at', formatInstant(start, 1000)]]];
  const isLeast = tag & (EVENT_FLAG.open | EVENT_FLAG.suspended) || (kind === EVENT.call && tag & EVENT_FLAG.estimated);
  /** @type {Fact[]} */
  const facts = [
    ['duration', (isLeast ? 'at least ' : '') + formatDuration(duration)],
    ['start', formatInstant(start, Math.min(1000, duration / 10))],
  ];
  if (kind === EVENT.paused) return ['Recording paused', facts];
  if (kind === EVENT.call) {
    return [data.frames.name[lane.paths.frames[subject]], [...facts, ...callEventFacts(data, lane, track, event)]];
  }
  if (tag & EVENT_FLAG.estimated) facts.push(['estimate', 'it lay somewhere about here']);
  if (subject) facts.push(['in', pathText(data, lane, subject)]);
  const lockWait = lockWaitOf(data, lane, track, event);
  if (lockWait) facts.push(...lockWaitFacts(data, lockWait));
  return [kind === EVENT.blocked ? 'Blocked' : 'Preempted', facts];
}
