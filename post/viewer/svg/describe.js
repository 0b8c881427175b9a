// The words for what depends on the zoom or the search. Those for a frame come with the data.

import { fitName } from '../core/label.js';
import { countOf, formatCount, formatShare } from '../core/numbers.js';
import { functionFacts } from './profile.js';

/** @import { Found } from '../core/search.js' */
/** @import { Description, Fact } from '../core/tooltip.js' */
/** @import { Box } from './layout.js' */
/** @import { Profile, ProfileFunction } from './profile.js' */

const FOUND_NAME_COLUMNS = 40;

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

/** @type {(item: ProfileFunction) => Description} */
export const describeFunction = (item) => [item.heading, functionFacts(item, true)];

/**
 * @param {Profile} profile
 * @param {Found} matches
 * @param {number} index of the match that was gone to, or -1
 */
export function describeMatches({ frames, complete, whole, meaning }, { nodes, outermost }, index) {
  if (nodes.length === 0) return [complete ? 'No match' : 'No match in this file'];
  const least = complete ? '' : '≥';
  const weight = outermost.reduce((sum, node) => sum + frames[node].weight - frames[node].unknown, 0);
  const about = outermost.some((node) => frames[node].isEstimated) ? '~' : '';
  const share = least + about + formatShare(weight, whole);
  const parts = [`${share} of ${frames[0].unknown ? 'the known ' : ''}${meaning}`];
  const counts = nodes.flatMap((node) => frames[node].calls ?? []);
  if (counts.length > 0) parts.push(least + countOf(counts.reduce((sum, calls) => sum + calls), 'call'));
  return [...parts, (index < 0 ? '' : `${formatCount(index + 1)} of `) + countOf(nodes.length, 'frame')];
}

/**
 * The same for the frames of one function, whose totals are known even if some of its frames are not in the file.
 * @param {Profile} profile
 * @param {ProfileFunction} item
 * @param {Found} matches
 * @param {number} index
 */
export function describeFoundFunction(profile, item, matches, index) {
  const name = fitName(item, FOUND_NAME_COLUMNS);
  if (!item.totals) return [name, ...describeMatches(profile, matches, index)];
  const parts = [`${name} ${item.totals.join(': ')}`];
  if (matches.nodes.length === 0) parts.push('none of its frames is in this file');
  if (index >= 0) parts.push(`${formatCount(index + 1)} of ${countOf(matches.nodes.length, 'frame')}`);
  return parts;
}
