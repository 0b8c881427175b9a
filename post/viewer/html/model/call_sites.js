// The calls from each source line to each function, added up over the threads that a profile has chosen.

import { getOrAdd } from '../../core/cache.js';
import { unpackColumn, unpackIndexes } from '../../core/columns.js';

/**
 * A row for each call site in each thread's tree, as post/view/call_sites.h adds them up. The first four are frames:
 * the tree's, the site's own, the one above it and the function that it calls. Line 0 stands for any. `calls`, `folded`
 * and the totals are 1 more than their values, or 0 where those are unknown.
 * @typedef {Record<'heading' | 'frame' | 'caller' | 'callee' | 'file' | 'line' | 'calls' | 'folded' | 'marks', string>
 *   & { files: (string | null)[], totals: Record<string, string> }} PackedSites
 */

/**
 * `values` has the count as 'calls', its folded part as 'folded', and the total of each other metric that is known.
 * @typedef {{ heading: number, frame: number, caller: number, callee: number, file: string | null, line: number,
 *   marks: number, values: Record<string, number> }} CallSite
 */

/** @type {(packed: PackedSites) => CallSite[]} */
export function unpackSites(packed) {
  const keys = /** @type {const} */ (['heading', 'frame', 'caller', 'callee', 'file', 'line', 'marks']);
  const columns = keys.map((key) => unpackIndexes(packed[key]));
  const metrics = Object.entries({ ...packed.totals, calls: packed.calls, folded: packed.folded });
  const numbers = metrics.map(([, column]) => unpackColumn(column));
  return Array.from(columns[0], (_, row) => {
    const [heading, frame, caller, callee, file, line, marks] = columns.map((column) => column[row]);
    /** @type {Record<string, number>} */
    const values = {};
    metrics.forEach(([metric], i) => numbers[i][row] && (values[metric] = numbers[i][row] - 1));
    return { heading, frame, caller, callee, file: packed.files[file], line, marks, values };
  });
}

/** @type {(sites: CallSite[], keyOf: (site: CallSite) => string | number) => CallSite[]} adds up those with one key */
export function mergeSites(sites, keyOf) {
  /** @type {Map<string | number, CallSite>} */
  const merged = new Map();
  for (const site of sites) {
    const sum = getOrAdd(merged, keyOf(site), () => ({ ...site, values: /** @type {CallSite['values']} */ ({}) }));
    sum.marks |= site.marks;
    for (const [metric, value] of Object.entries(site.values)) sum.values[metric] = (sum.values[metric] ?? 0) + value;
  }
  return [...merged.values()];
}

/** @param {import('./profile.js').Profile} profile gives the sites of its trees, one for each line and callee */
export function sitesOf({ data: { nodes, sites }, target }) {
  const headings = new Set(nodes.frame.filter((_, node) => nodes.parent[node] === 0 && target[node] >= 0));
  const chosen = sites.filter(({ heading }) => headings.has(heading));
  return mergeSites(chosen, ({ caller, frame }) => `${caller}.${frame}`);
}

/** @type {(now: import('./data.js').Data, before: import('./data.js').Data) => CallSite[]} what they have gained */
export function sitesSince(now, before) {
  /** @type {(site: CallSite, ids: string[]) => string} */
  const keyOf = ({ heading, caller, frame }, ids) => `${ids[heading]}.${ids[caller]}.${ids[frame]}`;
  const earlier = new Map(before.sites.map((site) => [keyOf(site, before.frames.id), site.values]));
  const gains = now.sites.map((site) => {
    const old = earlier.get(keyOf(site, now.frames.id)) ?? {};
    const values = { ...site.values };
    for (const metric of Object.keys(values)) values[metric] = Math.max(0, values[metric] - (old[metric] ?? 0));
    return { ...site, values };
  });
  return gains.filter(({ values }) => Object.values(values).some(Boolean));
}
