// The chosen trees of the data, merged into the one tree that the views show. It follows post/view/view.c.

import { getOrAdd } from '../../core/cache.js';
import { indexByKey } from '../../core/columns.js';
import { ChildIndex } from './child_index.js';
import { KIND, MARK, threadTitle } from './data.js';

/** @import { Data, Tree } from './data.js' */

/**
 * @typedef {object} Choice
 * @property {(tree: Tree | undefined) => boolean} takes is given no tree for calls whose thread is unknown
 * @property {string} group '' to merge all, 'process', 'thread', or 'label:KEY'
 */

const TOTAL_MARKS = MARK.totalEstimated | MARK.totalSampled;

/**
 * @param {Tree} tree
 * @param {string} group
 * @returns {{ id: string, name: string }}
 */
function headingOf(tree, group) {
  if (group === 'thread') return { id: `tid${tree.tid}`, name: threadTitle(tree) };
  const key = group.slice('label:'.length);
  const value = tree.labels.find((label) => label[0] === key)?.[1];
  const label = value === undefined ? `[no ${key}]` : `${key}=${value}`;
  const name = group === 'process' ? (tree.process ?? 'all processes') : label;
  return { id: `=${name.replace(/[%.]/g, (sign) => `%${sign.charCodeAt(0)}`)}`, name };
}

/** @param {Data} data */
function findLiveNodes({ nodes, isPart }) {
  const live = new Uint8Array(nodes.count).fill(Number(!isPart));
  if (!isPart) return live;
  for (const column of Object.values(nodes.values)) for (let i = 0; i < nodes.count; i++) if (column[i]) live[i] = 1;
  for (let i = nodes.count - 1; i > 0; i--) live[nodes.parent[i]] |= live[i];
  return live;
}

/** Node 0 is the root, and a parent comes before its children. Frames are those of the data. */
export class Profile {
  /**
   * @param {Data} data
   * @param {Choice} choice
   */
  constructor(data, choice) {
    this.data = data;
    this.frames = data.frames;
    this.bits = data.nodes.bits;
    this.children = new ChildIndex(data.nodes.count);
    this.parent = this.children.parent;
    this.frame = this.children.frame;
    /** @type {Map<number, { id: string, name: string }>} the frames that head groups */
    this.headings = new Map();
    /** For each node of the data, the node that it was added to, or -1. */
    this.target = this.placeNodes(choice);
    this.count = this.children.count;
    this.childrenOf = indexByKey(this.parent.slice(0, this.count).fill(-1, 0, 1), this.count);

    this.known = new Int32Array(this.count);
    this.marks = new Int32Array(this.count);
    this.mergeMarks();
    /** The same for each subtree, whose total is estimated or sampled only if the marks of its top say so. */
    this.totalKnown = this.known.slice();
    this.totalMarks = this.marks.slice();
    this.addUpMarks();
    /** @type {Record<string, Float64Array>} */
    this.ownColumns = {};
    /** @type {Record<string, Float64Array>} */
    this.totalColumns = {};
    this.ownColumns.lastSeen = Float64Array.from(this.isOpenEnded ? this.marks : [], (own) => +!!(own & MARK.lastSeen));
  }

  /** Whether a thread was last seen on one of its paths. The column 'lastSeen' then has a 1 for each such path. */
  get isOpenEnded() {
    return (this.totalMarks[0] & MARK.lastSeen) !== 0;
  }

  /** @type {(tree: Tree, group: string, firstFrames: Map<string, number>) => number} */
  addHeading(tree, group, firstFrames) {
    const heading = headingOf(tree, group);
    const frame = getOrAdd(firstFrames, heading.id, () => this.data.nodes.frame[tree.node]);
    this.headings.set(frame, heading);
    return this.children.obtain(0, frame);
  }

  /** @param {Choice} choice */
  placeNodes({ takes, group }) {
    const { nodes, settings } = this.data;
    const trees = new Map(this.data.trees.map((tree) => [tree.node, tree]));
    const firstFrames = new Map();
    const live = findLiveNodes(this.data);
    const target = new Int32Array(nodes.count).fill(-1, 1);
    for (let i = 1; i < nodes.count; i++) {
      const above = target[nodes.parent[i]];
      const isTop = nodes.parent[i] === 0;
      const tree = isTop ? trees.get(i) : undefined;
      if (above < 0 || !live[i] || (isTop && !takes(tree))) continue;
      if (tree) target[i] = group ? this.addHeading(tree, group, firstFrames) : 0;
      else if (this.frames.kind[nodes.frame[i]] === KIND.line && !settings.lines) target[i] = above;
      else target[i] = this.children.obtain(above, nodes.frame[i]);
    }
    return target;
  }

  mergeMarks() {
    const { count, frame, known, marks, values } = this.data.nodes;
    const untimed = new Uint8Array(this.count);
    for (let i = 0; i < count; i++) {
      const node = this.target[i];
      if (node < 0) continue;
      this.known[node] |= known[i];
      if (frame[i] === this.frame[node]) this.marks[node] |= marks[i];
      if (values.calls?.[i] && !(known[i] & this.bits.time) && !(marks[i] & MARK.countedApart)) untimed[node] = 1;
      if (untimed[node] && this.known[node] & this.bits.time) this.marks[node] |= MARK.partlyTimed;
    }
  }

  addUpMarks() {
    for (let node = this.count - 1; node > 0; node--) {
      const above = this.parent[node];
      this.totalKnown[above] |= this.totalKnown[node];
      this.totalMarks[above] |= this.totalMarks[node] & (this.isFunction(this.frame[above]) ? ~TOTAL_MARKS : ~0);
    }
  }

  /** @param {string} metric each node's value without its callees' */
  own(metric) {
    if (!this.ownColumns[metric]) {
      const column = (this.ownColumns[metric] = new Float64Array(this.count));
      const values = this.data.nodes.values[metric] ?? [];
      for (let i = 0; i < values.length; i++) if (this.target[i] >= 0) column[this.target[i]] += values[i];
    }
    return this.ownColumns[metric];
  }

  /** @param {string} metric each node's value with its callees' */
  total(metric) {
    if (!this.totalColumns[metric]) {
      const column = (this.totalColumns[metric] = this.own(metric).slice());
      for (let node = this.count - 1; node > 0; node--) column[this.parent[node]] += column[node];
    }
    return this.totalColumns[metric];
  }

  /** @param {string} metric */
  knows(metric) {
    return (this.totalKnown[0] & this.bits[metric]) !== 0;
  }

  /** @param {string} metric */
  whole(metric) {
    return this.total(metric)[0];
  }

  /** @param {number} frame */
  isFunction(frame) {
    return this.frames.kind[frame] <= KIND.unnamed || this.frames.kind[frame] === KIND.zone;
  }

  /** @param {number} frame whether it is the root or heads a group */
  isHeading(frame) {
    return this.frames.kind[frame] === KIND.root || this.frames.kind[frame] === KIND.thread;
  }

  /** @param {number} frame */
  nameOf(frame) {
    return this.headings.get(frame)?.name ?? this.frames.name[frame];
  }

  /** @param {number} frame gives its name, and the same without template arguments */
  namesOf(frame) {
    const name = this.nameOf(frame);
    return { name, shortName: this.isHeading(frame) ? name : this.frames.shortName[frame] };
  }

  /** @param {number} frame */
  idOf(frame) {
    return this.headings.get(frame)?.id ?? this.frames.id[frame];
  }

  /** @param {number} node its frames' ids from the top, joined by dots, as the state keeps a path */
  pathOf(node) {
    const ids = [];
    for (; node > 0; node = this.parent[node]) ids.push(this.idOf(this.frame[node]));
    return ids.reverse().join('.');
  }

  /** @param {string} path gives -1 if there is no such node */
  findPath(path) {
    let node = 0;
    for (const id of path ? path.split('.') : []) {
      node = this.childrenOf(node).find((child) => this.idOf(this.frame[child]) === id) ?? -1;
      if (node < 0) break;
    }
    return node;
  }
}
