// Holds a diff's data, and works out what follows from it and the state.

import { remember } from '../../core/cache.js';
import { compileQuery, findNodes } from '../../core/search.js';
import { Shell } from '../page/shell.js';
import { CELL } from './change.js';

/** @import { Tab } from '../page/shell.js' */
/** @import { unpackDiff } from './data.js' */

export class DiffApp extends Shell {
  /**
   * @param {ReturnType<typeof unpackDiff>} data
   * @param {Tab[]} kinds
   */
  constructor(data, kinds) {
    super(kinds, {});
    this.data = data;
    this.memory = { matches: remember(), found: remember() };
  }

  /** For each frame, whether it matches; null while nothing is searched for. */
  get matches() {
    const query = this.state.get('search');
    return this.memory.matches([query], () => {
      const { test } = compileQuery(query);
      return query ? this.data.frames.map(({ name, shortName }, i) => i > 0 && test(name, shortName)) : null;
    });
  }

  /**
   * Puts the paths that changed in the order that post/diff/order.h gave them, and the heaviest of the others next.
   * @param {number[]} nodes
   */
  rank(nodes) {
    const { paths } = this.data;
    /** @param {number} node */
    const weight = (node) => paths.value(node, CELL.total) + paths.value(node, CELL.total + 1);
    return nodes.sort((a, b) => paths.rank[b] - paths.rank[a] || weight(b) - weight(a));
  }

  /** The paths that match, or without a search those that changed, with `nodes` in the order of `rank`. */
  get found() {
    const { matches, data: { paths } } = this;
    return this.memory.found([matches], () => {
      const found = findNodes(paths, (node) => (matches ? matches[paths.frame[node]] : paths.rank[node]));
      return { ...found, nodes: this.rank(found.nodes) };
    });
  }

  /** @type {(name: string, count: number) => number} the index that the state has under a name, or -1 */
  indexOf(name, count) {
    const text = this.state.get(name);
    return /^\d+$/.test(text) && Number(text) < count ? Number(text) : -1;
  }

  get selectedNode() {
    return this.indexOf('path', this.data.paths.count);
  }

  get selectedFunction() {
    return this.indexOf('function', this.data.functions.count);
  }

  /** @param {number} node or -1 for none */
  selectNode(node) {
    this.state.set({ path: node < 0 ? '' : String(node), function: '' });
  }

  /** @param {number} index selects the function, and the path on which it changed most */
  selectFunction(index) {
    const { paths, functions } = this.data;
    const [node] = this.rank(paths.all.filter((each) => paths.frame[each] === functions.frame[index]));
    this.state.set({ path: String(node ?? ''), function: String(index) });
  }

  backOut() {
    this.selectNode(-1);
  }

  /** @param {number} node gives the names on its path, from the top */
  namesOn(node) {
    const { paths, frames } = this.data;
    const names = [];
    for (let at = node; at > 0; at = paths.parent[at]) names.push(frames[paths.frame[at]].shortName);
    return names.reverse();
  }
}
