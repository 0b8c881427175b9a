// The measures of some nodes, added up when they are first asked for.

import { MARK } from './data.js';

/** @import { Profile } from './profile.js' */

const TIMES = ['time', 'cpu', 'blocked', 'preempted'];

export class Sum {
  /**
   * @param {Profile} profile
   * @param {ArrayLike<number>} nodes
   * @param {boolean} withCallees
   */
  constructor(profile, nodes, withCallees) {
    this.profile = profile;
    this.nodes = nodes;
    this.withCallees = withCallees;
    this.known = 0;
    this.marks = 0;
    const known = withCallees ? profile.totalKnown : profile.known;
    const marks = withCallees ? profile.totalMarks : profile.marks;
    let [own, ownKnown] = [0, 0];
    let untimed = false;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      this.known |= known[node];
      this.marks |= marks[node];
      own |= profile.marks[node];
      ownKnown |= profile.known[node];
      const lacksTime = !(profile.known[node] & profile.bits.time) && !(profile.marks[node] & MARK.countedApart);
      if (lacksTime && profile.own('calls')[node]) untimed = true;
    }
    /** Whether some of the calls have a time and others none. */
    this.partlyTimed = (own & MARK.partlyTimed) !== 0 || (untimed && (ownKnown & profile.bits.time) !== 0);
    this.estimated = this.partlyTimed || (this.marks & (withCallees ? MARK.totalEstimated : MARK.selfEstimated)) !== 0;
    this.sampled = (this.marks & (withCallees ? MARK.totalSampled : MARK.selfSampled)) !== 0;
    /** @type {Record<string, number> | null} kept only where adding up again would take long */
    this.cache = nodes.length > 8 ? {} : null;
  }

  /** @param {string} metric */
  knows(metric) {
    return (this.known & this.profile.bits[metric]) !== 0;
  }

  /** @param {string} metric 0 if it is unknown */
  amount(metric) {
    let sum = this.cache?.[metric];
    if (sum !== undefined) return sum;
    const column = this.withCallees ? this.profile.total(metric) : this.profile.own(metric);
    sum = 0;
    for (let i = 0; i < this.nodes.length; i++) sum += column[this.nodes[i]];
    if (this.cache) this.cache[metric] = sum;
    return sum;
  }

  /** @param {string} metric */
  value(metric) {
    return this.knows(metric) ? this.amount(metric) : null;
  }

  /** @param {string} metric */
  isEstimate(metric) {
    if (metric === 'leakedBytes' && this.profile.data.movedBytes) return this.nodes[0] !== 0 && this.amount(metric) > 0;
    const metrics = this.profile.data.run.isRange ? TIMES : ['time', 'cpu'];
    return this.estimated && metrics.includes(metric);
  }

  /** @param {string} metric see MARK_LAST_SEEN in post/model/paths/measures.h */
  isLowerBound(metric) {
    return (this.marks & MARK.lastSeen) !== 0 && TIMES.includes(metric);
  }

  /** @param {string} metric whether the whole that its share is of is a lower bound */
  isOfLowerBound(metric) {
    return this.profile.isOpenEnded && TIMES.includes(metric);
  }

  /**
   * For a weight that replaces time; see weight_per_call in post/view/fields.c.
   * @param {string} metric
   * @param {Sum} own has the calls
   */
  perCall(metric, own) {
    const calls = own.amount('calls');
    const isMixed = metric === 'amount' && own.marks & MARK.uninstrumented;
    return this.knows(metric) && calls && !isMixed ? { value: this.amount(metric) / calls, estimated: false } : null;
  }

  /** The metric to show as their number, as measures_count_metric in post/model/paths/measures.h. */
  get countMetric() {
    return !this.knows('calls') && this.knows('libraryCalls') ? 'libraryCalls' : 'calls';
  }

  /** Whether these calls are of uninstrumented code, in a profile that has counts for others. */
  get uninstrumented() {
    return (this.marks & MARK.uninstrumented) !== 0 && !this.knows('calls') && this.profile.knows('calls');
  }
}
