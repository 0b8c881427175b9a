// The words for frames and search results. Those for frames follow describe.c.

import { changeRows } from '../core/change.js';
import { textColumns } from '../core/label.js';
import { fixed, formatCount, formatDuration, formatInterval, formatShare, formatWeight } from '../core/numbers.js';
import { NO_COLOUR } from './profile.js';

/** @import { Box } from './layout.js' */
/** @import { Frame, Interval, Profile } from './profile.js' */
/** @import { Matches } from '../core/search.js' */

/** @typedef {[term: string, value: string]} Row */
/** @typedef {{ heading: string, rows: Row[] }} Description */

const HEADING_COLUMNS = 80;

/**
 * @param {bigint | number} count
 * @param {string} noun
 */
function amount(count, noun) {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? '' : 's'}`;
}

/**
 * @param {bigint} calls
 * @param {bigint} parentCalls
 */
function formatRatio(calls, parentCalls) {
  const ratio = Number(calls) / Number(parentCalls);
  const remainder = calls % parentCalls;
  if (!remainder || ratio >= 1000) return formatCount(calls / parentCalls + BigInt(remainder > parentCalls / 2n));
  return ratio >= 0.01 ? fixed(ratio, ratio < 10 ? 2 : 1) : '<0.01';
}

/**
 * @param {Profile} profile
 * @param {Frame} frame
 * @returns {Generator<Row>}
 */
function* callRows(profile, { calls, callsWithin, parent, symbol, isCaller, uninstrumented, partlyCounted }) {
  if (calls !== null) {
    yield ['calls', formatCount(calls) + (partlyCounted ? ', and others not counted' : '')];
    if (parent?.calls) yield ['per parent call', formatRatio(calls, parent.calls)];
  }
  if (uninstrumented) yield ['calls', 'not counted: seen only by samples'];
  if (callsWithin !== null && (isCaller || !symbol.isFunction || (!profile.unit && profile.weight === 'calls'))) {
    const share = formatShare(Number(callsWithin), Number(profile.frames[0].callsWithin));
    yield [isCaller ? 'calls it leads to' : 'calls within', `${formatCount(callsWithin)} (${share})`];
  }
}

/** @param {Interval} interval */
function intervalText(interval) {
  return interval ? `, 95%: ${formatInterval(interval)}` : '';
}

/**
 * @param {Frame} frame
 * @returns {Generator<Row>}
 */
function* splitRows({ total, running, blocked, preempted }) {
  if (running === null) return;
  for (const [term, ns] of Object.entries({ running, blocked, preempted })) {
    if (ns) yield [term, `${formatDuration(ns)} (${formatShare(ns, total ?? 0)} of that)`];
  }
}

/**
 * @param {Profile} profile
 * @param {Frame} frame
 * @returns {Generator<Row>}
 */
function* sampleRows(profile, { samples, uncertain, weight, unknown, weightInterval }) {
  if (samples !== null) yield ['samples', formatCount(samples) + (uncertain ? ', too few to settle its width' : '')];
  if (!profile.unit && profile.weight !== 'time' && profile.weight !== 'calls') {
    const share = formatShare(weight - unknown, profile.whole);
    yield ['width', `${share} of all ${profile.weight}${intervalText(weightInterval)}`];
  }
}

/**
 * @param {Profile} profile
 * @param {Frame} frame
 * @returns {Generator<Row>}
 */
function* timeRows(profile, frame) {
  if (frame.total === null && profile.lacksTimes) yield ['time', 'not recorded'];
  if (frame.total === null) return;
  const [root] = profile.frames;
  const totalSign = (frame.openEnded ? '>' : '') + (frame.totalEstimated ? '~' : '');
  const selfSign = (frame.lastSeen ? '>' : '') + (frame.selfEstimated ? '~' : '');
  const known = root.openEnded ? ' of the known time' : '';
  /** @type {(ns: number, sign: string, interval: Interval) => string} */
  const withShare = (ns, sign, interval) =>
    `${sign}${formatDuration(ns)} (${formatShare(ns, root.total ?? 0)}${known}${intervalText(interval)})`;

  const ownTime = profile.inverted && frame.symbol.isFunction;
  const ownTerm = frame.isCaller ? 'self it leads to' : 'self';
  yield [ownTime ? ownTerm : 'total', withShare(frame.total, totalSign, frame.totalInterval)];
  yield* splitRows(frame);
  if (frame.self !== null) yield ['self', withShare(frame.self, selfSign, frame.selfInterval)];
  if (frame.heat !== NO_COLOUR) {
    const calls = Number(profile.inverted ? frame.callsWithin : frame.calls);
    yield [`${ownTime ? 'self' : 'time'} per call`, totalSign + formatDuration(frame.total / calls)];
  }
}

/**
 * @param {Profile} profile
 * @param {Frame} frame
 * @returns {Generator<Row>}
 */
function* widthRows({ unit, weight: meaning, frames }, { weight, selfWeight, hasWeightPerCall, calls, allocations }) {
  if (!unit) return;
  /** @param {number} value */
  const withShare = (value) => `${formatWeight(value, unit)} (${formatShare(value, frames[0].weight)})`;
  yield [meaning, withShare(weight)];
  if (selfWeight !== null) yield ['of that, its own', withShare(selfWeight)];
  if (hasWeightPerCall) yield ['per call', formatWeight(weight / Number(calls), unit)];
  if (allocations) yield ['allocations', formatCount(allocations)];
}

/**
 * @param {Profile} profile
 * @param {Frame} frame
 * @returns {Description}
 */
export function describeFrame(profile, frame) {
  const rows = frame.change
    ? changeRows(frame.change, profile.changeTerms ?? [])
    : [callRows, widthRows, timeRows, sampleRows].flatMap((list) => [...list(profile, frame)]);
  if (frame.jumps) rows.push(['left by a jump', formatCount(frame.jumps)]);
  if (frame.open) rows.push(['still open', formatCount(frame.open)]);
  if (frame.undecided) rows.push(['left by a jump or open', formatCount(frame.undecided)]);
  if (frame.lastSeen) rows.push(['last seen', 'here, for an unknown time']);
  if (frame.folded) rows.push(['folded from deeper', formatCount(frame.folded)]);
  const { name, shortName, source } = frame.symbol;
  if (source) rows.push(['source', source]);
  const heading = textColumns(name) > HEADING_COLUMNS ? shortName : name;
  if (heading !== name) rows.push(['in full', name]);
  return { heading, rows };
}

/**
 * @param {Profile} profile
 * @param {Box & { kind: 'group' }} group
 * @returns {Description}
 */
export function describeGroup(profile, { frame, first, end, omitted, weight }) {
  /** @type {Row[]} */
  const rows = [['share', formatShare(weight, profile.whole)]];
  if (first < end) rows.push(['widest', frame.children[first].symbol.shortName]);
  if (omitted) rows.push(['not in this file', formatCount(omitted)]);
  return { heading: `${amount(end - first + omitted, 'frame')} too narrow to draw`, rows };
}

/**
 * @param {Profile} profile
 * @param {Matches} matches
 * @param {number} index of the match that was gone to, or -1
 */
export function describeMatches(profile, { frames, weight, literal }, index) {
  const parts = literal ? ['Not a regex, so taken as text'] : [];
  if (frames.length === 0) return [...parts, profile.complete ? 'No match' : 'No match in this file'].join(' · ');
  const least = profile.complete ? '' : '≥';
  const known = profile.frames[0].unknown ? 'the known ' : '';
  parts.push(`${least}${formatShare(weight, profile.whole)} of ${known}${profile.weight}`);
  const counted = frames.filter((frame) => frame.calls !== null);
  const calls = counted.reduce((sum, frame) => sum + (frame.calls ?? 0n), 0n);
  if (counted.length > 0) parts.push(least + amount(calls, 'call'));
  parts.push((index < 0 ? '' : `${formatCount(index + 1)} of `) + amount(frames.length, 'frame'));
  return parts.join(' · ');
}
