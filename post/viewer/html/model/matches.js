// What a search finds among all frames, whether they are drawn or not.

import { compileQuery } from '../../core/search.js';
import { KIND } from './data.js';

/** @import { Profile } from './profile.js' */

export class Matches {
  /**
   * @param {Profile} profile
   * @param {string} query
   */
  constructor(profile, query) {
    const { pattern, literal } = compileQuery(query);
    const { name, shortName, kind } = profile.frames;
    this.profile = profile;
    /** Whether the query was no regular expression, and was taken as text. */
    this.literal = literal;
    /** 1 for each frame that matches. */
    this.frames = new Uint8Array(name.length).map((_, frame) => {
      if (profile.isHeading(frame)) return Number(profile.headings.has(frame) && pattern.test(profile.nameOf(frame)));
      if (kind[frame] === KIND.line && !profile.data.settings.lines) return 0;
      return Number(pattern.test(name[frame]) || (shortName[frame] !== name[frame] && pattern.test(shortName[frame])));
    });
    /** @type {number[]} */
    this.nodes = [];
    /** @type {number[]} those with no match above them */
    this.outermost = [];
    const covered = new Uint8Array(profile.count);
    for (let node = 1; node < profile.count; node++) {
      covered[node] = covered[profile.parent[node]];
      if (!this.frames[profile.frame[node]]) continue;
      this.nodes.push(node);
      if (!covered[node]) this.outermost.push(node);
      covered[node] = 1;
    }
    /** 1 for each node that matches or has a match beneath it. */
    this.leading = new Uint8Array(profile.count);
    for (let node = profile.count - 1; node > 0; node--) {
      this.leading[node] |= this.frames[profile.frame[node]];
      this.leading[profile.parent[node]] |= this.leading[node];
    }
  }
}
