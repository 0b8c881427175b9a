// Finds frames by name, among all that the file holds, whether they are drawn or not.

/** @import { Frame, Profile } from '../svg/profile.js' */

/**
 * @typedef {object} Matches
 * @property {Frame[]} frames widest first
 * @property {Set<Frame>} named the same frames
 * @property {Set<Frame>} leading frames that match or have a match beneath them
 * @property {number} weight with nested matches counted once
 * @property {boolean} literal whether the query was not a regular expression and was taken as text
 */

/**
 * Case matters only in a query that has capitals.
 * @param {string} query
 */
export function compileQuery(query) {
  const flags = /\p{Lu}/u.test(query.replace(/\\./g, '')) ? '' : 'i';
  try {
    return { pattern: new RegExp(query, flags), literal: false };
  } catch {
    return { pattern: new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags), literal: true };
  }
}

/**
 * @param {Profile} profile
 * @param {string} query
 * @returns {Matches}
 */
export function findMatches(profile, query) {
  const { pattern, literal } = compileQuery(query);
  const symbols = new Set(
    profile.symbols.filter(({ name, shortName }) => pattern.test(name) || pattern.test(shortName)),
  );
  const frames = profile.frames.filter((frame) => frame.parent && symbols.has(frame.symbol));
  const named = new Set(frames);

  let weight = 0;
  const covered = new Set();
  for (const frame of profile.frames) {
    if (covered.has(frame.parent)) {
      covered.add(frame);
    } else if (named.has(frame)) {
      covered.add(frame);
      weight += frame.weight - frame.unknown;
    }
  }

  /** @type {Set<Frame>} */
  const leading = new Set();
  for (const match of frames) {
    /** @type {Frame | null} */
    let frame = match;
    for (; frame && !leading.has(frame); frame = frame.parent) leading.add(frame);
  }
  return { frames, named, leading, weight, literal };
}
