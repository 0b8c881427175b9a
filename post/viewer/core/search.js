// Finds nodes of a call tree by name, whether they are drawn or not, and goes from one to the next.

/**
 * @typedef {object} Found
 * @property {number[]} nodes rising, and never the root
 * @property {Uint8Array} has 1 for each of those
 * @property {number[]} outermost those with no other above them, whose weights therefore add up
 * @property {Uint8Array} leading 1 for each node that was found, or has one beneath it that was
 */

/**
 * Case matters only in a query that has capitals. `remarks` are for the user.
 * @param {string} query
 */
export function compileQuery(query) {
  const flags = /\p{Lu}/u.test(query.replace(/\\./g, '')) ? '' : 'i';
  /** @type {(pattern: RegExp) => (name: string, shortName?: string) => boolean} */
  const tester = (pattern) => (name, shortName = name) =>
    pattern.test(name) || (shortName !== name && pattern.test(shortName));
  try {
    return { test: tester(new RegExp(query, flags)), remarks: [] };
  } catch {
    const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags);
    return { test: tester(literal), remarks: ['Not a regex, so taken as text'] };
  }
}

/**
 * @param {{ count: number, parent: ArrayLike<number> }} tree node 0 is the root, and parents come before children
 * @param {(node: number) => unknown} isWanted
 * @returns {Found}
 */
export function findNodes({ count, parent }, isWanted) {
  /** @type {Found} */
  const found = { nodes: [], has: new Uint8Array(count), outermost: [], leading: new Uint8Array(count) };
  const covered = new Uint8Array(count);
  for (let node = 1; node < count; node++) {
    covered[node] = covered[parent[node]];
    if (!isWanted(node)) continue;
    found.nodes.push(node);
    if (!covered[node]) found.outermost.push(node);
    covered[node] = found.has[node] = 1;
    for (let above = node; !found.leading[above]; above = parent[above]) found.leading[above] = 1;
  }
  return found;
}

/**
 * Visits the item after (`step` is 1) or before (-1) the one at `index`, going round at the ends. From -1 that is the
 * first or the last. Returns its index, or -1 if there are no items, and their count.
 * @type {<Item>(items: ArrayLike<Item>, index: number, step: number, visit: (item: Item) => void) => [number, number]}
 */
export function stepThrough(items, index, step, visit) {
  const count = items.length;
  const next = count ? ((index < 0 && step < 0 ? 0 : index) + step + count) % count : -1;
  if (count) visit(items[next]);
  return [next, count];
}
