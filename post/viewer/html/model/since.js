// What a running program did between two writes of its data.

import { sitesSince } from './call_sites.js';
import { ChildIndex } from './child_index.js';
import { MARK } from './data.js';
import { stepStartNs } from './durations.js';
import { netGrowth } from './growth.js';

/** @import { Data, Durations } from './data.js' */

/** How far back a live page looks for its last seconds. */
export const RECENT_NS = 5e9;

/** @type {(data: Pick<Data, 'run'>) => number} the run's length without its pauses */
export const recordedNs = ({ run }) => (run.durationNs ?? 0) - run.pausedNs;

/**
 * For each node of `data`, the node of `other` with the same path, or -1.
 * @param {Data} data
 * @param {Data} other
 */
function matchNodes(data, other) {
  const children = new ChildIndex(other.nodes.count);
  other.nodes.parent.forEach((above, node) => node && children.obtain(above, other.nodes.frame[node]));
  const frames = data.frames.id.map((id, frame) => (other.frames.id[frame] === id ? frame : other.frames.find(id)));
  const { count, parent, frame } = data.nodes;
  const partners = new Int32Array(count);
  for (let node = 1; node < count; node++) {
    partners[node] = children.find(partners[parent[node]], frames[frame[node]]) || -1;
  }
  return partners;
}

/**
 * Each write measures the profiler's cost afresh, so an earlier call may since have moved to a nearby step.
 * @param {Float64Array} calls of one node's steps
 * @param {Int32Array} positions of those steps
 * @param {number} position
 * @param {number} amount of calls to take out
 */
function takeNearestCalls(calls, positions, position, amount) {
  while (amount > 0) {
    let nearest = -1;
    for (let step = 0; step < calls.length; step++) {
      const isNearer = nearest < 0 || Math.abs(positions[step] - position) < Math.abs(positions[nearest] - position);
      if (calls[step] && isNearer) nearest = step;
    }
    if (nearest < 0) return;
    const taken = Math.min(amount, calls[nearest]);
    calls[nearest] -= taken;
    amount -= taken;
  }
}

/**
 * The shortest and longest calls may be earlier ones, so they are narrowed to the steps that are left.
 * @param {Durations} now
 * @param {Durations} before
 * @param {Int32Array} partners
 * @returns {Durations}
 */
function durationsSince(now, before, partners) {
  const [calls, shortest, longest] = [now.calls, now.shortest, now.longest].map((column) => column.slice());
  partners.forEach((partner, node) => {
    if (partner < 0) return;
    const own = calls.subarray(now.starts[node], now.starts[node + 1]);
    const positions = now.position.subarray(now.starts[node], now.starts[node + 1]);
    for (let step = before.starts[partner]; step < before.starts[partner + 1]; step++) {
      takeNearestCalls(own, positions, before.position[step], before.calls[step]);
    }
    let [least, most] = [Infinity, 0];
    for (let step = 0; step < own.length; step++) {
      if (!own[step]) continue;
      least = Math.min(least, stepStartNs(positions[step]));
      most = stepStartNs(positions[step] + 1);
    }
    longest[node] = Math.min(longest[node], most);
    shortest[node] = Math.min(Math.max(shortest[node], least), longest[node]);
  });
  return { ...now, calls, shortest, longest };
}

/**
 * What a growing trace gained between two writes. An estimate that fell counts as no gain.
 * @param {Data} now
 * @param {Data} before
 * @returns {Data}
 */
export function dataSince(now, before) {
  const partners = matchNodes(now, before);
  const values = { ...now.nodes.values };
  let movedBytes = 0;
  for (const [metric, earlier] of Object.entries(before.nodes.values)) {
    if (metric === 'open' || metric === 'undecided' || !values[metric]) continue;
    const changes = values[metric].map((value, node) => value - (earlier[partners[node]] ?? 0));
    if (metric === 'leakedBytes') ({ growth: values[metric], moved: movedBytes } = netGrowth(now.nodes, changes));
    else values[metric] = changes.map((change) => Math.max(0, change));
  }
  const marks = now.nodes.marks.map((own) => own | MARK.coarseDurations);
  const durations = now.durations && before.durations && durationsSince(now.durations, before.durations, partners);
  const durationNs = now.run.durationNs && Math.max(0, recordedNs(now) - recordedNs(before));
  const overheadNs = now.run.overheadNs && Math.max(0, now.run.overheadNs - (before.run.overheadNs ?? 0));
  const run = { ...now.run, durationNs, pausedNs: 0, overheadNs };
  // The peak is one moment of the whole run, which has no part in the time between.
  const weights = now.weights
    .filter(({ metric }) => metric !== 'peakBytes')
    .map((weight) => (weight.metric === 'leakedBytes' ? { ...weight, meaning: 'growth of live memory' } : weight));
  const sites = sitesSince(now, before);
  // What a call site has gained may only have changed owners.
  for (const site of sites) delete site.values.leakedBytes;
  return { ...now, run, weights, sites, nodes: { ...now.nodes, values, marks }, durations, isPart: true, movedBytes };
}
