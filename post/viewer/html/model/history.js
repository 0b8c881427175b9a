// When each path's time was spent, and from that the profile of any range of time. It follows post/transform/range.c,
// so that a range has the figures of --from and --to.

import { getOrAdd } from '../../core/cache.js';
import { startsOf, unpackColumns } from '../../core/columns.js';
import { MARK } from './data.js';

/** @import { Column, Data } from './data.js' */
/** @import { Span } from './track.js' */

/**
 * What post/write/html/history.c writes; post/model/paths/spells.h explains spells.
 * @typedef {{ runs: Span[], stepNs: number, isLossy: boolean }
 *   & Record<'counts' | 'gap' | 'length' | 'ns' | 'kind', Column>} PackedHistory
 *   `runs` has the stretch that each run recorded, and `counts` the number of each node's spells. Those follow by
 *   start, which is `gap` after that of the node's last one.
 */

/** The metric of each kind of spell. */
export const SPELL_METRICS = ['cpu', 'blocked', 'preempted'];
const RANGE_METRICS = ['time', ...SPELL_METRICS, 'samples', 'sampleUs', 'sampleUsSquared'];
const DECIDING_PARTS = 4;

/** @param {PackedHistory} history */
function unpackSpells({ counts, gap, length, ns, kind }) {
  const columns = unpackColumns({ counts, gap, length, ns, kind });
  const firsts = startsOf(columns.counts);
  const [starts, nodes] = [columns.gap, new Int32Array(columns.gap.length)];
  columns.counts.forEach((_, node) => {
    nodes.fill(node, firsts[node], firsts[node + 1]);
    for (let spell = firsts[node] + 1; spell < firsts[node + 1]; spell++) starts[spell] += starts[spell - 1];
  });
  return { ...columns, starts, nodes };
}

/** @type {WeakMap<PackedHistory, ReturnType<typeof unpackSpells>>} */
const unpackedSpells = new WeakMap();

/**
 * Visits the part of each spell that lies within a span.
 * @param {PackedHistory} history
 * @param {Span} span
 * @param {(node: number, kind: number, ns: number, from: number, to: number) => void} visit
 */
export function visitSpells(history, [first, last], visit) {
  const { starts, length, ns, kind, nodes } = getOrAdd(unpackedSpells, history, () => unpackSpells(history));
  for (let i = 0; i < starts.length; i++) {
    const from = Math.max(starts[i], first);
    const to = Math.min(starts[i] + length[i], last);
    const part = from < to ? Math.round(ns[i] * ((to - from) / length[i])) : 0;
    if (part) visit(nodes[i], kind[i], part, from, to);
  }
}

/** @type {(history: PackedHistory) => Span} from the earliest to the latest moment that was recorded */
export const extentOf = ({ runs }) =>
  runs.reduce(([from, to], run) => [Math.min(from, run[0]), Math.max(to, run[1])]);

/** @type {(nodes: Data['nodes'], values: Record<string, Float64Array>, kept: number) => Int32Array<ArrayBuffer>} */
function marksOfRange({ count, parent, marks }, { time, cpu }, kept) {
  const [totals, cpuTotals] = [time.slice(), cpu.slice()];
  for (let node = count - 1; node > 0; node--) {
    totals[parent[node]] += totals[node];
    cpuTotals[parent[node]] += cpuTotals[node];
  }
  return marks.map((own, node) => {
    const self = cpu[node] > time[node] / DECIDING_PARTS ? MARK.selfSampled : 0;
    const total = cpuTotals[node] > totals[node] / DECIDING_PARTS ? MARK.totalSampled : 0;
    return (own & kept) | MARK.selfEstimated | MARK.totalEstimated | self | total;
  });
}

/**
 * The data of a range. One that leaves nothing out has all of it, with the counts.
 * @param {Data} data
 * @param {Span} span
 * @returns {Data}
 */
export function dataOfRange(data, span) {
  const { history, nodes } = data;
  if (!history) return data;
  const [start, end] = extentOf(history);
  if (span[0] <= start && span[1] >= end) return data;
  const values = Object.fromEntries(RANGE_METRICS.map((metric) => [metric, new Float64Array(nodes.count)]));
  visitSpells(history, span, (node, kind, ns) => {
    values.time[node] += ns;
    values[SPELL_METRICS[kind]][node] += ns;
    if (kind) return;
    const us = Math.floor(ns / 1000) + 1;
    values.samples[node]++;
    values.sampleUs[node] += us;
    values.sampleUsSquared[node] += us * us;
  });
  const bits = Object.fromEntries(RANGE_METRICS.map((metric, index) => [metric, 1 << index]));
  const known = new Int32Array(nodes.count).fill((1 << RANGE_METRICS.length) - 1);
  const marks = marksOfRange(nodes, values, MARK.uninstrumented | (span[1] > end ? MARK.lastSeen : 0));
  const lengths = history.runs.map(([from, to]) => Math.max(0, Math.min(to, span[1]) - Math.max(from, span[0])));
  return {
    ...data,
    run: { ...data.run, durationNs: lengths.reduce((sum, length) => sum + length), overheadNs: null, isRange: true },
    weights: data.weights.filter(({ metric }) => metric in bits),
    nodes: { ...nodes, known, marks, values, bits },
    durations: null,
    sites: [],
    isPart: true,
  };
}
