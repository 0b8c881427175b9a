// Puts where the time of one slow call went into words, by the rules of post/write/text/breakdown.c.

import { formatDuration } from '../../core/numbers.js';
import { ACTIVITIES } from '../model/slow_calls.js';

/** @import { Data } from '../model/data.js' */
/** @import { Breakdown, Figure } from '../model/slow_calls.js' */

const CALLEES_SHOWN = 3;
const NOTABLE_SHARE = 1 / 50;

/**
 * The parts of the call's time that it has, each with its text.
 * @type {(breakdown: Breakdown) => [string, string][]}
 */
export function describeSplit(breakdown) {
  const sign = breakdown.isSplitEstimated ? '~' : '';
  return ACTIVITIES.filter((part) => breakdown[part]).map((part) => [part, sign + formatDuration(breakdown[part])]);
}

/** @type {(data: Data, breakdown: Breakdown, figure: Figure) => string} */
export function describeCallees({ frames }, breakdown, figure) {
  const notable = breakdown[figure] * NOTABLE_SHARE;
  const ranked = [...breakdown.callees].sort((one, other) => other[figure] - one[figure]);
  const shown = ranked.filter((callee) => callee[figure] > notable).slice(0, CALLEES_SHOWN);
  const others = ranked.slice(shown.length).reduce((sum, callee) => sum + callee[figure], 0);
  const unknown = Math.max(0, shown.reduce((left, callee) => left - callee[figure], breakdown[figure] - others));
  const sampled = figure !== 'blocked' ? breakdown.sampled : 0;
  const doubt = figure !== 'whole' && breakdown.isSplitEstimated ? Infinity : unknown + sampled;
  const texts = shown.map((callee) => {
    const ns = callee[figure];
    const isMostlyInner = callee.innerFrame && callee.inner - (callee.whole - ns) > ns / 2;
    const name = callee.frame ? frames.shortName[callee.frame] : 'self';
    const inner = isMostlyInner ? ` (mostly ${frames.shortName[callee.innerFrame]})` : '';
    return `${name} ${doubt > ns * NOTABLE_SHARE ? '~' : ''}${formatDuration(ns)}${inner}`;
  });
  if (others > notable) texts.push(`others ~${formatDuration(others)}`);
  if (texts.length && unknown > notable) texts.push(`unknown ${formatDuration(unknown)}`);
  return texts.join(', ');
}
