// The words for what depends on the zoom or the search. Those for a frame come with the data.

import { countOf, formatCount, formatShare } from '../core/numbers.js';

/** @import { Found } from '../core/search.js' */
/** @import { Description, Fact } from '../core/tooltip.js' */
/** @import { Box } from './layout.js' */
/** @import { Profile } from './profile.js' */

/** @type {(profile: Profile, box: Box) => Description} */
export function describeBox(profile, box) {
  if (box.kind !== 'group') return [box.frame.function.heading, box.frame.facts()];
  const { frame, first, end, omitted, weight } = box;
  /** @type {Fact[]} */
  const facts = [['share', formatShare(weight, profile.whole)]];
  if (first < end) facts.push(['widest', frame.children[first].function.shortName]);
  if (omitted) facts.push(['not in this file', formatCount(omitted)]);
  return [`${countOf(end - first + omitted, 'frame')} too narrow to draw`, facts];
}

/**
 * @param {Profile} profile
 * @param {Found} matches
 * @param {number} index of the match that was gone to, or -1
 */
export function describeMatches({ frames, complete, whole, meaning }, { nodes, outermost }, index) {
  if (nodes.length === 0) return [complete ? 'No match' : 'No match in this file'];
  const least = complete ? '' : '≥';
  const weight = outermost.reduce((sum, node) => sum + frames[node].weight - frames[node].unknown, 0);
  const parts = [`${least}${formatShare(weight, whole)} of ${frames[0].unknown ? 'the known ' : ''}${meaning}`];
  const counts = nodes.flatMap((node) => frames[node].calls ?? []);
  if (counts.length > 0) parts.push(least + countOf(counts.reduce((sum, calls) => sum + calls), 'call'));
  return [...parts, (index < 0 ? '' : `${formatCount(index + 1)} of `) + countOf(nodes.length, 'frame')];
}
