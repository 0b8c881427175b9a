// The error that sampling leaves in a share, by the method of post/view/share.c.

/** @import { Sum } from './sum.js' */

/** @typedef {{ count: number, hitRate: number, scale: number }} Draws */

const Z_95 = 1.959963984540054;
const MOST_STRETCH = 2;

/**
 * How many equal samples would leave the same variance in the part's share as the real ones do.
 * @param {Sum} part
 * @param {number} hitRate
 */
function countAsEqual(part, hitRate) {
  const [us, squared] = [part.amount('sampleUs'), part.amount('sampleUsSquared')];
  const [allUs, allSquared] = [part.profile.whole('sampleUs'), part.profile.whole('sampleUsSquared')];
  if (!(allUs > 0 && allSquared > 0)) return part.profile.whole('samples');
  /** @type {(sum: number, squares: number) => number} */
  const usualSize = (sum, squares) => (sum > 0 && squares > 0 ? squares / sum : allSquared / allUs);
  return allUs / ((1 - hitRate) * usualSize(us, squared) + hitRate * usualSize(allUs - us, allSquared - squared));
}

/**
 * @param {Sum} part
 * @param {string} metric
 * @returns {Draws | null}
 */
function drawsForTime(part, metric) {
  const { profile } = part;
  const { preemptionBySamples, rawTimes } = profile.data.settings;
  const drawn = profile.knows('cpu') ? 'cpu' : metric;
  const withPreempted = drawn === 'cpu' && metric === 'time' && preemptionBySamples;
  const allNs = profile.whole(drawn) + (withPreempted ? profile.whole('preempted') : 0);
  if (!allNs) return null;
  const hitRate = Math.min(1, (part.amount(drawn) + (withPreempted ? part.amount('preempted') : 0)) / allNs);
  const sampledNs = profile.whole('sampleUs') * 1000;
  const stretch = sampledNs && !rawTimes ? Math.max(1, profile.whole('cpu') / (MOST_STRETCH * sampledNs)) : 1;
  return { count: countAsEqual(part, hitRate) * stretch, hitRate, scale: allNs / profile.whole(metric) };
}

/**
 * The 95% interval of the part's share of the profile, or null where sampling did not decide it.
 * @param {Sum} part
 * @param {string} metric
 */
export function shareInterval(part, metric) {
  const whole = part.profile.whole(metric);
  if (!whole || !part.knows(metric) || (part.withCallees && part.nodes[0] === 0)) return null;
  const value = part.amount(metric) / whole;
  let draws = null;
  if (metric === 'samples') draws = { count: whole, hitRate: Math.min(1, value), scale: 1 };
  else if (part.sampled && (metric === 'time' || metric === 'cpu')) draws = drawsForTime(part, metric);
  if (!draws) return null;

  const { count, hitRate, scale } = draws;
  const middle = (count * hitRate + Z_95 ** 2 / 2) / (count + Z_95 ** 2);
  const reach = (Z_95 * Math.sqrt(count * hitRate * (1 - hitRate) + Z_95 ** 2 / 4)) / (count + Z_95 ** 2);
  const low = Math.max(0, value - scale * Math.max(0, hitRate - (middle - reach)));
  const high = Math.min(1, value + scale * Math.max(0, middle + reach - hitRate));
  return { low, high, uncertain: high - low > value };
}
