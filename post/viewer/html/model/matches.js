// What a search finds among all frames, whether they are drawn or not.

import { compileQuery, findNodes } from '../../core/search.js';
import { KIND } from './data.js';

/** @import { Profile } from './profile.js' */

/** @typedef {ReturnType<typeof findMatches>} Matches */

/**
 * `frames` has a 1 for each frame that matches.
 * @param {Profile} profile
 * @param {string} query
 */
export function findMatches(profile, query) {
  const { test, remarks } = compileQuery(query);
  const { name, shortName, kind } = profile.frames;
  const frames = new Uint8Array(name.length).map((_, frame) => {
    if (profile.isHeading(frame)) return Number(profile.headings.has(frame) && test(profile.nameOf(frame)));
    return Number((kind[frame] !== KIND.line || profile.data.settings.lines) && test(name[frame], shortName[frame]));
  });
  return { ...findNodes(profile, (node) => frames[profile.frame[node]]), frames, remarks };
}
