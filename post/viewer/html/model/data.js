// The data that data.c writes, and its unpacked form. A `Column` is a string that columns.js reads.
//
// Indexes differ from one write to the next. What stays is a frame's id, and with it a node's path of ids, whose first
// is that of its thread and label set.

import { startsOf, unpackColumn, unpackIndexes } from '../../core/columns.js';
import { unpackSites } from './call_sites.js';
import { unpackHeap } from './heaps.js';

/** @import { CallSite, PackedSites } from './call_sites.js' */
/** @import { Heap } from './heaps.js' */
/** @import { PackedHistory } from './history.js' */
/** @import { PackedLane } from './lanes.js' */
/** @import { Lock, PackedLockWaits } from './locks.js' */

/** @typedef {string} Column */
/**
 * As `struct weight`. The title is the name, but for an imported amount, whose title is its unit's.
 * @typedef {{ name: string, title?: string, metric: string, meaning: string, unit: 'ns' | 'count' | 'bytes',
 *   decimals?: number, replacesTime?: boolean }} Weight
 */

/**
 * `foundAt` is the file that was read, if it is not the one that debug information names.
 * @typedef {{ text?: string, newer?: boolean, foundAt?: string, problem?: string }} Source
 */

/**
 * The paths of one thread under one label set, or of several threads that shared a tree.
 * @typedef {object} Tree
 * @property {number} node its heading, a child of the root
 * @property {number} tid
 * @property {number} threads
 * @property {string | null} process null if the threads of many were merged
 * @property {string | null} name
 * @property {[key: string, value: string][]} labels
 */

/**
 * @typedef {object} PackedData
 * @property {1} version
 * @property {{ command: string | null, count: number, ending: string | null, durationNs: number | null,
 *   overheadNs: number | null, imported: boolean, endUnknown: boolean, isRange: boolean, id: string,
 *   pausedNs: number }} run the first one's command, ending, id and pauses, and the sums of all
 * @property {{ weight: string, selection: string | null, sort: string | null, group: string | null, inverted: boolean,
 *   lines: boolean, rawTimes: boolean, preemptionBySamples: boolean }} settings what the command was asked for
 * @property {{ kind: 'warning' | 'hint', text: string }[]} notices
 * @property {Weight[]} weights those that were recorded
 * @property {{ id: string[], name: string[], texts: (string | null)[] }
 *   & Record<'kind' | 'colour' | 'line' | 'file' | 'module' | 'shortName' | 'fullName', Column>} frames
 *   the last four columns are indexes into `texts`, whose first is null
 * @property {Tree[]} trees children of the root that head no tree hold truncated calls, whose thread is unknown
 * @property {Record<'back' | 'frame' | 'known' | 'marks', Column>
 *   & { metrics: Record<string, { bit: number, values: Column }> }} nodes
 *   node 0 is the root, and a node's parent is `back` places before it. Values are a node's own, without its
 *   callees', and known where `known` has the metric's bit.
 * @property {Record<'steps' | 'shortest' | 'longest' | 'position' | 'calls', Column>} durations
 *   the first three for each node, and the others for each step; see post/model/paths/distribution.h
 * @property {PackedSites} sites
 * @property {PackedLane[]} timeline
 * @property {PackedHistory | null} history null unless every run says when its time was spent
 * @property {Heap<Column>[]} heaps
 * @property {Lock[] | null} locks the longest waited for first; null if they were not observed
 * @property {PackedLockWaits} lockWaits
 * @property {Record<string, Source> | null} sources by path; null if they were left out
 */

/** @typedef {ReturnType<typeof unpackFrames>} Frames */
/** @typedef {ReturnType<typeof unpackNodes>} Nodes */
/** @typedef {ReturnType<typeof unpackDurations>} Durations */

/**
 * `isPart` says that the values cover only a part of the run, so that paths without any are left out. `movedBytes`
 * is what changed owners in that part, and so is left out of the growth of live memory; see growth.js.
 * @typedef {Omit<PackedData, 'frames' | 'nodes' | 'durations' | 'heaps' | 'sites'>
 *   & { frames: Frames, nodes: Nodes, durations: Durations | null, heaps: Heap[], isPart: boolean,
 *   sites: CallSite[], movedBytes?: number }} Data
 */

/** As enum frame_kind. */
export const KIND = { function: 0, unnamed: 1, line: 2, thread: 6, root: 7, zone: 8 };

/** As enum mark. */
export const MARK = {
  selfEstimated: 1,
  totalEstimated: 2,
  partlyTimed: 4,
  coarseDurations: 8,
  selfSampled: 16,
  totalSampled: 32,
  uninstrumented: 64,
  durationsDropped: 128,
  lastSeen: 1024,
  countedApart: 2048,
};

const PARTS_OF_A_CALL = 1024;

/** @param {PackedData['frames']} packed */
function unpackFrames(packed) {
  const { id, name, texts } = packed;
  /** @type {(column: Column) => (string | null)[]} */
  const textsOf = (column) => Array.from(unpackIndexes(column), (index) => texts[index]);
  /** @type {Map<string, number> | undefined} */
  let indexes;
  return {
    id,
    name,
    kind: unpackIndexes(packed.kind),
    colour: unpackIndexes(packed.colour),
    line: unpackColumn(packed.line),
    file: textsOf(packed.file),
    module: textsOf(packed.module),
    shortName: textsOf(packed.shortName).map((text, i) => text ?? name[i]),
    fullName: textsOf(packed.fullName).map((text, i) => text ?? name[i]),
    /** @param {string} wanted an id; gives -1 if no frame has it */
    find(wanted) {
      if (!indexes) {
        indexes = new Map();
        for (let i = 0; i < id.length; i++) indexes.set(id[i], i);
      }
      return indexes.get(wanted) ?? -1;
    },
  };
}

/** @param {PackedData['nodes']} packed */
function unpackNodes(packed) {
  const parent = unpackIndexes(packed.back).map((back, node) => node - back);
  /** @type {Record<string, Float64Array>} */
  const values = {};
  /** @type {Record<string, number>} */
  const bits = {};
  for (const [metric, column] of Object.entries(packed.metrics)) {
    values[metric] = unpackColumn(column.values);
    bits[metric] = column.bit;
  }
  const [frame, known, marks] = [packed.frame, packed.known, packed.marks].map(unpackIndexes);
  return { count: parent.length, parent, frame, known, marks, values, bits };
}

/** @param {PackedData['durations']} packed */
function unpackDurations(packed) {
  return {
    starts: startsOf(unpackIndexes(packed.steps)),
    shortest: unpackColumn(packed.shortest),
    longest: unpackColumn(packed.longest),
    position: unpackIndexes(packed.position),
    calls: unpackColumn(packed.calls).map((parts) => parts / PARTS_OF_A_CALL),
  };
}

/**
 * Members that this module does not know are passed on as they are.
 * @param {PackedData} packed
 * @returns {Data}
 */
export function unpackData(packed) {
  const frames = unpackFrames(packed.frames);
  const nodes = unpackNodes(packed.nodes);
  const heaps = packed.heaps.map(unpackHeap);
  const sites = unpackSites(packed.sites);
  return { ...packed, frames, nodes, heaps, sites, durations: unpackDurations(packed.durations), isPart: false };
}

/** @param {Tree} tree */
export function threadTitle({ name, tid, threads }) {
  return `${name || 'thread'} (tid ${tid}${threads > 1 ? ` and ${threads - 1} more` : ''})`;
}
