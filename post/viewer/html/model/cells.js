// The boxes of a flame graph. A cell's children are worked out when they are first needed: spelled out in full, an
// inverted tree can be as large as all paths together.

import { Sum } from './sum.js';

/** @import { Profile } from './profile.js' */

/**
 * @typedef {object} Shape
 * @property {Profile} profile
 * @property {string} metric what widths stand for
 * @property {'callees' | 'inverted' | 'callers'} direction 'inverted' follows own values up, and 'callers' totals
 * @property {boolean} byName whether siblings are in the order of their names, and not heaviest first
 * @property {number} [unknown] the weight that stands in for the time after a thread was last seen on a path
 */

export class Cell {
  /**
   * @param {Shape} shape
   * @param {Cell | null} parent
   * @param {number} frame
   * @param {ArrayLike<number>} nodes whose values it stands for
   * @param {ArrayLike<number>} reached for each of those, the node on its path that has the cell's frame
   */
  constructor(shape, parent, frame, nodes, reached = nodes) {
    this.shape = shape;
    this.parent = parent;
    this.frame = frame;
    this.nodes = nodes;
    this.reached = reached;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** The weight to its left. */
    this.offset = 0;
    this.sum = new Sum(shape.profile, nodes, shape.direction !== 'inverted');
    /** The part of its weight that stands in for unknown time. */
    this.unknown = shape.unknown ? shape.unknown * this.sum.amount('lastSeen') : 0;
    this.weight = this.sum.amount(shape.metric) + this.unknown;
    /** @type {Cell[] | null} */
    this.below = null;
  }

  get names() {
    return this.shape.profile.namesOf(this.frame);
  }

  /** Tells it from its siblings. */
  get id() {
    return this.shape.profile.idOf(this.frame);
  }

  /** Whether its values are those of a function that it leads to. */
  get isCaller() {
    const { direction, profile } = this.shape;
    return direction !== 'callees' && this.parent !== null && !profile.isHeading(this.parent.frame);
  }

  /** The measures of its calls, without their callees. */
  get own() {
    return this.sum.withCallees ? new Sum(this.shape.profile, this.nodes, false) : this.sum;
  }

  /** The count beside its name, or null. */
  get calls() {
    return this.shape.profile.isFunction(this.frame) && !this.isCaller ? this.own.value(this.own.countMetric) : null;
  }

  /** @param {(node: number, reached: number) => void} visit */
  visitCallees(visit) {
    for (let i = 0; i < this.nodes.length; i++) {
      for (const child of this.shape.profile.childrenOf(this.nodes[i])) visit(child, child);
    }
  }

  /** @param {(node: number, reached: number) => void} visit */
  visitCallers(visit) {
    const { profile } = this.shape;
    const { parent, frame } = profile;
    const startsHere = profile.isHeading(this.frame);
    const groupsFirst = startsHere && !this.parent && profile.headings.size > 0;
    const tops = new Int32Array(groupsFirst ? profile.count : 0);
    for (let node = 1; node < tops.length; node++) tops[node] = parent[node] ? tops[parent[node]] : node;
    for (let i = 0; i < this.nodes.length; i++) {
      const node = this.nodes[i];
      const next = startsHere ? node : parent[this.reached[i]];
      if (groupsFirst && profile.isHeading(frame[tops[node]]) && node) visit(node, tops[node]);
      else if (!profile.isHeading(frame[next])) visit(node, next);
    }
  }

  /** @type {(frame: number, nodes: number[], reached: number[]) => Cell} */
  makeChild(frame, nodes, reached) {
    return new Cell(this.shape, this, frame, nodes, reached);
  }

  /** @returns {Cell[]} */
  findChildren() {
    const { profile, direction } = this.shape;
    /** @type {Map<number, { nodes: number[], reached: number[] }>} */
    const groups = new Map();
    this[direction === 'callees' ? 'visitCallees' : 'visitCallers']((node, reached) => {
      const group = groups.get(profile.frame[reached]);
      if (!group) return void groups.set(profile.frame[reached], { nodes: [node], reached: [reached] });
      group.nodes.push(node);
      group.reached.push(reached);
    });
    return Array.from(groups, ([frame, { nodes, reached }]) => this.makeChild(frame, nodes, reached));
  }

  /** Those that have weight, from left to right. */
  get children() {
    if (this.below) return this.below;
    const { byName } = this.shape;
    /** @type {(a: Cell, b: Cell) => number} */
    const compareNames = (a, b) => (a.names.name < b.names.name ? -1 : 1);
    this.below = this.findChildren().filter((cell) => cell.weight > 0);
    this.below.sort((a, b) => a.unknown - b.unknown || (byName ? 0 : b.weight - a.weight) || compareNames(a, b));
    // Unknown time lies at the right end of a cell, so the children that hold it go there.
    const gap = this.unknown && this.below.reduce((left, cell) => left - cell.weight, this.weight);
    let { offset } = this;
    for (const cell of this.below) {
      cell.offset = offset + (cell.unknown ? gap : 0);
      offset += cell.weight;
    }
    return this.below;
  }

  /** Its frames' ids below the top, joined by dots. */
  get path() {
    const ids = [];
    /** @type {Cell} */
    let cell = this;
    for (; cell.parent; cell = cell.parent) ids.push(cell.id);
    return ids.reverse().join('.');
  }

  /** @param {string} path leads to the deepest cell that there is on it */
  follow(path) {
    /** @type {Cell} */
    let cell = this;
    for (const id of path ? path.split('.') : []) {
      const next = cell.children.find((child) => child.id === id);
      if (!next) break;
      cell = next;
    }
    return cell;
  }
}

/** @param {Shape} shape as weigh_unknown_time in post/view/ranking.c */
function weighUnknownTime({ profile, metric }) {
  if (!new Sum(profile, [0], true).isLowerBound(metric)) return 0;
  return 1 + Math.floor(profile.whole(metric) / (profile.data.run.count > 1 ? 4 : 1) / profile.whole('lastSeen'));
}

/** @param {Shape} shape gives the top of a graph of the whole profile */
export function rootCell(shape) {
  const nodes = shape.direction === 'inverted' ? new Int32Array(shape.profile.count).map((_, node) => node) : [0];
  return new Cell({ ...shape, unknown: weighUnknownTime(shape) }, null, shape.profile.frame[0], nodes);
}
