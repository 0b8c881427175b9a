// The profile of a range of time, from the timed calls in it. It has no counts: a call that was only counted has no
// place in time. Its time stays with its caller, but for that of the timed calls that it made.

import { formatDuration } from '../../core/numbers.js';
import { ChildIndex } from '../model/child_index.js';
import { MARK } from '../model/data.js';
import { gapOf, lanesOf } from '../model/lanes.js';
import { EVENT_FLAG, eventsBetween, overlapOf } from '../model/track.js';
import { formatInstant, parseSpan } from './axis.js';

/** @import { Data } from '../model/data.js' */
/** @import { Lane } from '../model/lanes.js' */
/** @import { Span, Track } from '../model/track.js' */
/** @import { App, Narrowing } from '../views/app.js' */

/** @type {(pauses: Track, span: Span) => Generator<Span>} */
function* recordedParts(pauses, [from, to]) {
  const [first, last] = eventsBetween(pauses, from, to);
  for (let pause = first; pause < last; pause++) {
    if (pauses.starts[pause] > from) yield [from, pauses.starts[pause]];
    from = Math.max(from, pauses.ends[pause]);
  }
  if (from < to) yield [from, to];
}

/**
 * For each path, its time in the range with and without its callees', and whether that is in doubt.
 * @param {Lane} lane
 * @param {Span} span
 */
function timeOfPaths({ paths, pieces, pauses }, span) {
  const totals = new Float64Array(paths.parents.length);
  const doubted = paths.untimed.slice();
  for (const [from, to] of recordedParts(pauses, span)) {
    for (const row of pieces) {
      const [first, last] = eventsBetween(row, from, to);
      for (let event = first; event < last; event++) {
        totals[row.subjects[event]] += overlapOf(row, event, from, to);
        if (row.tags[event] & EVENT_FLAG.estimated) doubted[row.subjects[event]] = 1;
      }
    }
  }
  const selves = new Float64Array(totals.length);
  const marks = new Int32Array(totals.length);
  const inCallees = new Float64Array(totals.length);
  for (let path = totals.length - 1; path > 0; path--) {
    totals[path] = Math.max(totals[path], inCallees[path]);
    selves[path] = totals[path] - inCallees[path];
    inCallees[paths.parents[path]] += totals[path];
    if (!doubted[path]) continue;
    marks[path] |= MARK.selfEstimated | MARK.totalEstimated;
    marks[paths.parents[path]] |= MARK.selfEstimated;
  }
  return { totals, selves, marks };
}

/**
 * @param {Data} data
 * @param {Span} span
 * @returns {Data}
 */
function dataOfRange(data, span) {
  const lanes = lanesOf(data);
  const timed = lanes.map((lane) => timeOfPaths(lane, span));
  const room = lanes.reduce((sum, { paths }) => sum + paths.parents.length, 1 + data.trees.length);
  const children = new ChildIndex(room);
  const { parent, frame } = children;
  const [marks, time] = [new Int32Array(room), new Float64Array(room)];

  frame[0] = data.nodes.frame[0];
  const headings = new Map(data.trees.map(({ node }) => [node, children.obtain(0, data.nodes.frame[node])]));
  lanes.forEach(({ paths }, index) => {
    const nodes = new Int32Array(paths.parents.length);
    for (let path = 1; path < nodes.length; path++) {
      const above = paths.parents[path] ? nodes[paths.parents[path]] : headings.get(paths.trees[path]);
      if (!above || !timed[index].totals[path]) continue;
      nodes[path] = children.obtain(above, paths.frames[path]);
      time[nodes[path]] += timed[index].selves[path];
      marks[nodes[path]] |= timed[index].marks[path];
    }
  });

  const { count } = children;
  const bit = data.nodes.bits.time ?? 1;
  const known = new Int32Array(count).fill(bit);
  const [values, bits] = [{ time: time.slice(0, count) }, { time: bit }];
  const [parents, frames, ownMarks] = [parent, frame, marks].map((column) => column.slice(0, count));
  return {
    ...data,
    run: { ...data.run, count: 1, durationNs: span[1] - span[0], overheadNs: null },
    settings: { ...data.settings, rawTimes: true, selection: 'timed calls only, with no counts' },
    weights: [{ name: 'time', metric: 'time', meaning: 'time of timed calls', unit: 'ns' }],
    trees: data.trees.map((tree) => ({ ...tree, node: headings.get(tree.node) ?? 0 })),
    nodes: { count, parent: parents, frame: frames, known, marks: ownMarks, values, bits },
    durations: null,
    isPart: true,
  };
}

/**
 * Whether some thread's events are missing in a part of the range.
 * @param {Data} data
 * @param {Span} span
 */
export function isRangeIncomplete({ timeline }, [from, to]) {
  return timeline.map(gapOf).some((gap) => gap && gap[0] < to && gap[1] > from);
}

/**
 * The narrowing to the range that the state names, or null.
 * @param {App} app
 * @returns {Narrowing | null}
 */
export function rangeNarrowing({ state, data }) {
  const span = parseSpan(state.get('range'));
  if (!span) return null;
  const length = span[1] - span[0];
  const caveat = isRangeIncomplete(data, span) ? ', incomplete' : '';
  return {
    caption: `${formatDuration(length)} from ${formatInstant(span[0], length / 10)}${caveat}`,
    derive: (whole) => dataOfRange(whole, span),
    clear: () => state.set({ range: '', rangeZoom: '' }),
  };
}
