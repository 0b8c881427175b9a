// The callers or the callees of one function, as a list and as the cells of a flame graph. Both take all of the
// function's calls, at every level of a recursion. The list's figures are those of post/write/text/callers.c.
//
// Recursion makes calls overlap: the time of an inner call is also the time of the outer one. Each row or cell counts
// a moment once, but siblings may count the same moment, and then add up to more than their parent. The graph scales
// them to fit, since leaving out the inner calls would hide callers that may make most of the calls.

import { getOrAdd } from '../../core/cache.js';
import { sitesOf } from './call_sites.js';
import { Cell } from './cells.js';
import { Sum } from './sum.js';

/** @import { CallSite } from './call_sites.js' */
/** @import { Shape } from './cells.js' */
/** @import { FunctionSums } from './functions.js' */

/** Stands for the other end of the folded calls, which have no path of their own. */
export const FOLDED_NAME = '[recursion]';

/** The calls that the nodes' parents made. Folded calls count on a node too, but were made somewhere below it. */
class DirectCalls extends Sum {
  /** @type {(metric: string) => number} */
  amount(metric) {
    return metric === 'folded' ? 0 : super.amount(metric) - (metric === 'calls' ? super.amount('folded') : 0);
  }
}

/** The top of such a graph is the function, and a path ends where it comes back to that function. */
export class NeighbourCell extends Cell {
  /**
   * @param {Shape} shape
   * @param {FunctionSums} subject
   * @param {NeighbourCell | null} parent
   * @param {number} frame
   * @param {ArrayLike<number>} nodes
   * @param {ArrayLike<number>} reached
   */
  constructor(shape, subject, parent = null, frame = subject.frame, nodes = subject.nodes, reached = nodes) {
    super(shape, parent, frame, nodes, reached);
    this.subject = subject;
    this.sum = new Sum(shape.profile, subject.functions.outermostAmong(Array.from(nodes)), true);
    this.weight = (this.weighsOwnCalls ? this.own : this.sum).amount(shape.metric);
  }

  /** Weighed by calls, a caller is as wide as the calls that it makes, and these never overlap. */
  get weighsOwnCalls() {
    return this.shape.direction === 'callers' && this.shape.metric === 'calls';
  }

  get own() {
    return this.isCaller || this.depth === 1 ? new DirectCalls(this.shape.profile, this.nodes, false) : super.own;
  }

  /** @type {(frame: number, nodes: number[], reached: number[]) => Cell} */
  makeChild(frame, nodes, reached) {
    return new NeighbourCell(this.shape, this.subject, this, frame, nodes, reached);
  }

  /** @returns {Cell[]} */
  findChildren() {
    if (this.parent && this.frame === this.subject.frame) return [];
    const { direction, metric } = this.shape;
    const cells = super.findChildren();
    const folded = this.own.amount('folded');
    if (folded && this.weighsOwnCalls) cells.push(new FoldedCell(this, folded));
    const used = cells.reduce((sum, cell) => sum + cell.weight, direction === 'callees' ? this.own.amount(metric) : 0);
    const whole = Math.max(used, (this.weighsOwnCalls ? this.own : this.sum).amount(metric));
    if (whole !== this.weight) for (const cell of cells) cell.weight *= this.weight / whole;
    return cells;
  }
}

/** Takes the place of a caller for the folded calls. */
class FoldedCell extends Cell {
  /**
   * @param {Cell} parent
   * @param {number} calls
   */
  constructor(parent, calls) {
    super(parent.shape, parent, parent.frame, []);
    this.weight = calls;
  }

  get names() {
    return { name: FOLDED_NAME, shortName: FOLDED_NAME };
  }

  get id() {
    return FOLDED_NAME;
  }

  get calls() {
    return this.weight;
  }
}

/**
 * @typedef {object} Neighbour
 * @property {number} frame
 * @property {Sum} own the calls between it and the function
 * @property {Sum} total of those calls, but for any within another call of the callee, so that callers add up
 * @property {Sum} spanned the total of all of those calls, as in the graph
 * @property {CallSite[]} sites
 */

/** @type {(site: CallSite, calls: number, others?: CallSite['values']) => CallSite[]} none if it has no calls left */
const withCalls = (site, calls, others) => (calls ? [{ ...site, values: { ...others, calls } }] : []);

/** @type {(site: CallSite) => CallSite[]} */
const directPart = (site) =>
  site.values.folded ? withCalls(site, site.values.calls - site.values.folded, site.values) : [site];

/** @param {FunctionSums} sums whether the function runs within a call on which others were folded */
function isWithinFolding({ functions: { profile }, nodes }) {
  const folded = profile.own('folded').slice();
  for (let node = 1; node < profile.count; node++) folded[node] += folded[profile.parent[node]];
  return nodes.some((node) => folded[node]);
}

/**
 * The neighbours come heaviest first. `folded` has the calls that belong to none of them, whose count is 0 if there
 * are none and null if it is unknown. Only call sites tell which function made a folded call.
 * @param {FunctionSums} sums
 * @param {boolean} ofCallers
 * @param {string} metric
 * @returns {{ neighbours: Neighbour[], folded: { calls: number | null, sites: CallSite[] } }}
 */
export function listNeighbours(sums, ofCallers, metric) {
  const { functions, functions: { profile }, nodes } = sums;
  const sites = sitesOf(profile).filter((site) => (ofCallers ? site.callee : site.caller) === sums.frame);
  /** @type {Map<number, number[]>} */
  const groups = new Map();
  for (const node of ofCallers ? nodes : Array.from(nodes).flatMap((own) => [...profile.childrenOf(own)])) {
    getOrAdd(groups, profile.frame[ofCallers ? profile.parent[node] : node], () => []).push(node);
  }
  const neighbours = Array.from(groups, ([frame, members]) => ({
    frame,
    own: new DirectCalls(profile, members, false),
    total: new Sum(profile, members.filter((node) => functions.isOutermost(node)), true),
    spanned: new Sum(profile, functions.outermostAmong(members), true),
    sites: sites.filter((site) => (ofCallers ? site.caller : site.callee) === frame).flatMap(directPart),
  }));
  /** @param {Neighbour} neighbour */
  const weightOf = ({ own, spanned }) => (ofCallers && metric === 'calls' ? own : spanned).amount(metric);
  neighbours.sort((a, b) => weightOf(b) - weightOf(a) || b.own.amount('calls') - a.own.amount('calls'));

  const foldedSites = sites.flatMap((site) => withCalls(site, site.values.folded));
  const made = foldedSites.reduce((sum, { values }) => sum + values.calls, 0);
  const calls = ofCallers ? sums.own.amount('folded') : sites.length || !isWithinFolding(sums) ? made : null;
  return { neighbours, folded: { calls, sites: foldedSites } };
}
