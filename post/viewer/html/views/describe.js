// The words and numbers for a cell or a function.

import { fixed, formatCount, formatInterval, formatShare, formatWeight } from '../../core/numbers.js';
import { MARK } from '../model/data.js';
import { shareInterval } from '../model/share.js';

/** @import { Unit } from '../../core/numbers.js' */
/** @import { Fact } from '../../core/tooltip.js' */
/** @import { Cell } from '../model/cells.js' */
/** @import { Frames, Weight } from '../model/data.js' */
/** @import { Figure, FunctionSums } from '../model/functions.js' */
/** @import { Sum } from '../model/sum.js' */

/** @type {(figure: Figure, unit?: Unit) => string} */
export const formatFigure = (figure, unit = { unit: 'ns' }) =>
  figure ? (figure.lowerBound ? '>' : '') + (figure.estimated ? '~' : '') + formatWeight(figure.value, unit) : '–';

/** @type {(sum: Sum, metric: string) => Figure} */
export const figureOf = (sum, metric) =>
  sum.knows(metric)
    ? { value: sum.amount(metric), estimated: sum.isEstimate(metric), lowerBound: sum.isLowerBound(metric) }
    : null;

/** @type {(frames: Frames, frame: number) => string} */
export function placeOf({ file, line, module }, frame) {
  const name = file[frame]?.replace(/.*\//, '');
  return name ? name + (line[frame] ? `:${line[frame]}` : '') : (module[frame] ?? '');
}

/**
 * "~1.20 ms (12.0%, 95%: 10.1-14.2%)"
 * @type {(sum: Sum, metric: string, unit?: Unit) => string}
 */
function withShare(sum, metric, unit) {
  const interval = shareInterval(sum, metric);
  const limits = interval && { low: Math.round(1000 * interval.low), high: Math.round(1000 * interval.high) };
  const known = sum.isOfLowerBound(metric) ? ' of the known time' : '';
  const share = formatShare(sum.amount(metric), sum.profile.whole(metric)) + known;
  return `${formatFigure(figureOf(sum, metric), unit)} (${share}${limits ? `, 95%: ${formatInterval(limits)}` : ''})`;
}

/**
 * @param {Sum} own
 * @returns {Generator<Fact>}
 */
function* callFacts(own) {
  const count = formatCount(own.amount(own.countMetric));
  const others = own.marks & MARK.uninstrumented ? ', and others not counted' : '';
  if (own.knows('calls')) yield ['calls', count + others];
  else if (own.knows('libraryCalls')) yield ['calls', `${count}, of uninstrumented code`];
  else if (own.uninstrumented) yield ['calls', 'not counted: seen only by samples'];
  const terms =
    { jumps: 'left by a jump', open: 'still open', undecided: 'left by a jump or open', folded: 'folded from deeper' };
  for (const [metric, term] of Object.entries(terms)) {
    if (own.amount(metric)) yield [term, formatCount(own.amount(metric))];
  }
  if (own.marks & MARK.lastSeen) yield ['last seen', 'here, for an unknown time'];
}

/**
 * For a weight that replaces time. After it come the others of its kind, and the time.
 * @type {(term: string, sum: Sum, own: Sum | null, perCall: Figure, weight: Weight) => Generator<Fact>}
 */
function* quantityFacts(term, sum, own, perCall, weight) {
  if (sum.knows(weight.metric)) yield [term, withShare(sum, weight.metric, weight)];
  if (own?.knows(weight.metric)) yield ['self', withShare(own, weight.metric, weight)];
  if (perCall) yield [`${term} per call`, formatFigure(perCall, weight)];
  for (const other of sum.profile.data.weights) {
    if (other.replacesTime && other.metric !== weight.metric && sum.amount(other.metric)) {
      yield [other.meaning, formatFigure(figureOf(sum, other.metric), other)];
    }
  }
  if (sum.knows('time')) yield ['time', formatFigure(figureOf(sum, 'time'))];
}

/**
 * @param {string} term for the time of `sum`
 * @param {Sum} sum
 * @param {Sum | null} own
 * @param {Weight} weight
 * @returns {Generator<Fact>}
 */
function* weightFacts(term, sum, own, weight) {
  const { metric, meaning } = weight;
  if (sum.knows('time')) yield [term, withShare(sum, 'time')];
  if (own?.knows('time')) yield ['self', withShare(own, 'time')];
  if (sum.amount('blocked') || sum.amount('preempted')) {
    for (const [part, word] of Object.entries({ cpu: 'running', blocked: 'blocked', preempted: 'preempted' })) {
      const ns = sum.amount(part);
      const share = formatShare(ns, sum.amount('time'));
      if (ns && part !== metric) yield [word, `${formatFigure(figureOf(sum, part))} (${share} of ${term})`];
    }
  }
  const weightTerm = metric === 'calls' ? 'calls within' : meaning;
  if (metric !== 'time' && sum.knows(metric)) yield [weightTerm, withShare(sum, metric, weight)];
  if (metric !== 'samples' && sum.knows('samples')) yield ['samples', formatCount(sum.amount('samples'))];
  if (shareInterval(sum, metric)?.uncertain) yield ['uncertain', 'too few samples to settle its share'];
}

/** @param {Cell} cell null where calls and time do not belong together */
export function timePerCall({ own, sum, shape, frame }) {
  const calls = own.amount('calls');
  const isMixed = own.partlyTimed || own.marks & (MARK.uninstrumented | MARK.countedApart);
  if (!shape.profile.isFunction(frame) || !sum.knows('time') || !calls || isMixed) return null;
  return sum.sampled && !sum.amount('time') ? null : sum.amount('time') / calls;
}

/**
 * @param {Cell} cell
 * @param {Weight} weight
 * @returns {Generator<Fact>}
 */
export function* cellFacts(cell, weight) {
  const { own, sum, parent, calls, isCaller } = cell;
  const { direction, profile } = cell.shape;
  const term = direction === 'inverted' ? 'self' : 'total';
  if (isCaller && calls) return yield ['folded calls', formatCount(calls)];
  if (isCaller && own.knows('calls')) yield ['calls it leads to', formatCount(own.amount('calls'))];
  if (!isCaller && profile.isFunction(cell.frame)) yield* callFacts(own);
  if (calls && parent?.calls) {
    const ratio = calls / parent.calls;
    const isWhole = Number.isInteger(ratio) || ratio >= 100;
    yield ['per parent call', isWhole ? formatCount(Math.round(ratio)) : ratio < 0.01 ? '<0.01' : fixed(ratio, 2)];
  }
  const hasSelf = direction === 'callees' && !profile.isHeading(cell.frame);
  const sumTerm = isCaller ? `${term} it leads to` : term;
  if (weight.replacesTime) {
    const perCall = calls ? sum.perCall(weight.metric, own) : null;
    return yield* quantityFacts(sumTerm, sum, hasSelf ? own : null, perCall, weight);
  }
  yield* weightFacts(sumTerm, sum, hasSelf ? own : null, weight);
  const value = timePerCall(cell);
  const lowerBound = sum.isLowerBound('time');
  if (value !== null) yield [`${term} per call`, formatFigure({ value, estimated: sum.estimated, lowerBound })];
}

/**
 * @param {FunctionSums} sums
 * @param {Weight} weight
 * @returns {Generator<Fact>}
 */
export function* functionFacts(sums, weight) {
  const { own, total } = sums;
  yield* callFacts(own);
  if (weight.replacesTime) return yield* quantityFacts('total', total, own, total.perCall(weight.metric, own), weight);
  yield* weightFacts('total', total, own, weight);
  const mean = sums.mean();
  if (mean) yield ['total per call', formatFigure(mean)];
}
