// A profile added up by function, as post/view/functions.c and post/view/fields.c do it.

import { indexByKey } from '../../core/columns.js';
import { MARK } from './data.js';
import { Distribution } from './durations.js';
import { Sum } from './sum.js';

/** @import { Weight } from './data.js' */
/** @import { Profile } from './profile.js' */

/** @typedef {{ value: number, estimated: boolean, lowerBound?: boolean } | null} Figure null if it is unknown */

const OUTERMOST = 1;
const OUTERMOST_COUNTED = 2;

/**
 * In depth-first order, a node's subtree is the `size` nodes from its `place` on.
 * @param {Profile} profile
 */
function orderDepthFirst({ count, parent }) {
  const size = new Int32Array(count).fill(1);
  for (let node = count - 1; node > 0; node--) size[parent[node]] += size[node];
  const place = new Int32Array(count);
  const placed = new Int32Array(count);
  const depthFirst = new Int32Array(count);
  for (let node = 1; node < count; node++) {
    place[node] = place[parent[node]] + 1 + placed[parent[node]];
    placed[parent[node]] += size[node];
    depthFirst[place[node]] = node;
  }
  return { size, place, depthFirst };
}

/**
 * Whether no node above has the same frame, and whether no counted one does.
 * @param {Profile} profile
 * @param {ReturnType<typeof orderDepthFirst>} order
 */
function findOutermost({ count, frame, frames, known, marks, bits }, { size, depthFirst }) {
  const flags = new Uint8Array(count);
  for (const flag of [OUTERMOST, OUTERMOST_COUNTED]) {
    const coveredUntil = new Int32Array(frames.id.length);
    for (let at = 0; at < count; at++) {
      const node = depthFirst[at];
      const isCounted = known[node] & bits.calls || marks[node] & MARK.countedApart;
      if (at < coveredUntil[frame[node]] || (flag === OUTERMOST_COUNTED && !isCounted)) continue;
      coveredUntil[frame[node]] = at + size[node];
      flags[node] |= flag;
    }
  }
  return flags;
}

export class FunctionSums {
  /**
   * @param {Functions} functions
   * @param {number} frame
   */
  constructor(functions, frame) {
    const { profile } = functions;
    this.functions = functions;
    this.frame = frame;
    this.nodes = functions.nodesOf(frame);
    this.own = new Sum(profile, this.nodes, false);
    /** Of outermost calls only, so that recursion counts once. */
    this.total = new Sum(profile, this.nodes.filter((node) => functions.isOutermost(node)), true);
    /** @type {Distribution | null} */
    this.merged = null;
  }

  get distribution() {
    const { profile, recordedNodesOf } = this.functions;
    return (this.merged = this.merged ?? new Distribution(profile.data.durations, recordedNodesOf(this.frame)));
  }

  /** @returns {Figure} */
  mean() {
    const { profile, outermost } = this.functions;
    const counted = this.nodes.filter((node) => outermost[node] & OUTERMOST_COUNTED);
    const ns = new Sum(profile, counted, true).amount('time');
    const calls = this.own.amount('calls');
    const mixed = counted.some((node) => profile.marks[node] & MARK.uninstrumented);
    if (!this.total.knows('time') || !calls || mixed || this.own.partlyTimed) return null;
    if (this.total.sampled && !ns) return null;
    return { value: ns / calls, estimated: this.total.estimated, lowerBound: this.total.isLowerBound('time') };
  }

  /**
   * @param {number} share
   * @returns {Figure}
   */
  quantile(share) {
    const { distribution, own } = this;
    const calls = own.amount('calls');
    if (!distribution.calls || distribution.calls < 0.9 * calls) return null;
    const marked = (own.marks & (MARK.totalEstimated | MARK.coarseDurations)) !== 0;
    const lowerBound = this.total.isLowerBound('time') && own.amount('open') > calls / 100;
    return { value: distribution.quantile(share), estimated: marked || distribution.calls < 0.999 * calls, lowerBound };
  }

  /** @returns {Figure} */
  longest() {
    const { distribution, own } = this;
    if (distribution.isEmpty || (own.marks & MARK.durationsDropped && !this.quantile(1))) return null;
    const marked = (own.marks & (MARK.totalEstimated | MARK.durationsDropped)) !== 0;
    const estimated = marked || own.partlyTimed || own.profile.data.isPart;
    return { value: distribution.longest, estimated, lowerBound: this.total.isLowerBound('time') };
  }
}

export class Functions {
  /** @param {Profile} profile */
  constructor(profile) {
    const frameCount = profile.frames.id.length;
    this.profile = profile;
    this.order = orderDepthFirst(profile);
    this.outermost = findOutermost(profile, this.order);
    this.nodesOf = indexByKey(profile.frame.subarray(0, profile.count), frameCount);
    const recorded = profile.data.nodes.frame.map((frame, node) => (profile.target[node] < 0 ? -1 : frame));
    /** Lists nodes of the data, not of the profile. */
    this.recordedNodesOf = indexByKey(recorded, frameCount);
    const used = new Uint8Array(frameCount);
    for (let node = 1; node < profile.count; node++) used[profile.frame[node]] = 1;
    /** The frames that the profile has, but for its headings. */
    this.frames = Int32Array.from(used.keys()).filter((frame) => used[frame] && !profile.isHeading(frame));
  }

  /** @param {number} frame */
  sumsOf(frame) {
    return new FunctionSums(this, frame);
  }

  /**
   * The frames that have a place in a table in this weight; see weight_concerns in post/model/weight.h.
   * @param {Weight} weight
   */
  framesOf({ metric }) {
    const { count, frame, frames, totalKnown, bits, data } = this.profile;
    const heapBits = data.weights
      .filter((weight) => weight.replacesTime && weight.metric !== 'amount')
      .reduce((all, weight) => all | bits[weight.metric], 0);
    const known = new Int32Array(frames.id.length);
    for (let node = 1; node < count; node++) known[frame[node]] |= totalKnown[node];
    if (bits[metric] & heapBits) return this.frames.filter((listed) => known[listed] & (bits[metric] | bits.calls));
    return this.frames.filter((listed) => !known[listed] || known[listed] & ~heapBits);
  }

  /** @type {(frames: Int32Array, metric: string) => number[]} by their totals */
  heaviestFirst(frames, metric) {
    const totals = this.column(metric, true);
    return Array.from(frames).sort((a, b) => totals[b] - totals[a]);
  }

  /** @param {number} node whether no node above it has the same frame */
  isOutermost(node) {
    return (this.outermost[node] & OUTERMOST) !== 0;
  }

  /** @param {number[]} nodes gives those that lie beneath no other of them */
  outermostAmong(nodes) {
    const { place, size } = this.order;
    let coveredUntil = 0;
    const sorted = [...nodes].sort((a, b) => place[a] - place[b]);
    return sorted.filter((node) => place[node] >= coveredUntil && (coveredUntil = place[node] + size[node]));
  }

  /**
   * Every frame's own value or total at once.
   * @param {string} metric
   * @param {boolean} withCallees
   */
  column(metric, withCallees) {
    const { profile, outermost } = this;
    const values = withCallees ? profile.total(metric) : profile.own(metric);
    const sums = new Float64Array(profile.frames.id.length);
    for (let node = 1; node < profile.count; node++) {
      if (!withCallees || outermost[node] & OUTERMOST) sums[profile.frame[node]] += values[node];
    }
    return sums;
  }
}
