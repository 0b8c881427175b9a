// Short ids for frames and functions, for use in the address. They are hashes of names and not places in the file. So
// when the program is profiled again and the file is reloaded, an address still leads to the same path, or to none.

/** @import { Frame, Profile, ProfileFunction } from './profile.js' */

/** @type {(text: string, seed?: number) => number} FNV-1a */
function hashOf(text, seed = 0x811c9dc5) {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/** @template Item */
class Ids {
  constructor() {
    /** @type {Map<number, Item>} */
    this.items = new Map();
    /** @type {Map<Item | null, number>} */
    this.numbers = new Map();
  }

  /**
   * Items with one hash, such as overloads, are told apart by their order.
   * @param {Item} item
   * @param {number} hash
   */
  add(item, hash) {
    while (this.items.has(hash)) hash++;
    this.items.set(hash, item);
    this.numbers.set(item, hash);
  }

  /** @param {Item | null} item */
  idOf(item) {
    return this.numbers.get(item)?.toString(36);
  }

  /** @param {string | null} id */
  find(id) {
    return this.items.get(parseInt(id ?? '', 36)) ?? null;
  }
}

/** @param {Profile} profile */
export function assignIds(profile) {
  /** @type {{ frames: Ids<Frame>, functions: Ids<ProfileFunction> }} */
  const { frames, functions } = { frames: new Ids(), functions: new Ids() };
  const hashes = new Map(profile.functions.map((item) => [item, hashOf(item.name)]));
  hashes.forEach((hash, item) => functions.add(item, hash));
  for (const frame of profile.frames) {
    frames.add(frame, hashOf(`${hashes.get(frame.function)};`, frames.numbers.get(frame.parent)));
  }
  return { frames, functions };
}
