// Reads the data that data.c wrote into the file.

import { changeOf } from '../core/change.js';
import { byId } from './dom.js';
import { formatCount } from '../core/numbers.js';

/** @import { Change } from '../core/change.js' */
/** @import { Band } from './layout.js' */

/** @typedef {{ name: string, shortName: string, source: string, colour: number, isFunction: boolean }} FrameSymbol */

/** @typedef {{ low: number, high: number } | null} Interval in thousandths */

/**
 * One call path; see `struct figures`. What is unknown is null. Counts are exact at any size.
 * @typedef {object} Frame
 * @property {Frame | null} parent
 * @property {Frame[]} children widest first
 * @property {number} depth
 * @property {FrameSymbol} symbol
 * @property {number} heat
 * @property {number} weight
 * @property {number} unknown the part of the weight that stands in for unknown time
 * @property {boolean} openEnded
 * @property {boolean} lastSeen
 * @property {bigint | null} calls
 * @property {bigint | null} callsWithin
 * @property {number | null} total
 * @property {number | null} self
 * @property {boolean} totalEstimated
 * @property {boolean} selfEstimated
 * @property {Interval} totalInterval
 * @property {Interval} selfInterval
 * @property {Interval} weightInterval
 * @property {number | null} running
 * @property {number} blocked
 * @property {number} preempted
 * @property {bigint | null} samples
 * @property {boolean} isCaller
 * @property {boolean} uninstrumented
 * @property {boolean} partlyCounted
 * @property {boolean} uncertain
 * @property {bigint} jumps
 * @property {bigint} open
 * @property {bigint} undecided
 * @property {bigint} folded
 * @property {number} omitted children that are not in the file
 * @property {number} omittedWeight
 * @property {number | null} selfWeight
 * @property {boolean} hasWeightPerCall
 * @property {bigint} allocations
 * @property {Change} [change] in a diff, in place of all its figures
 * @property {boolean} [leadsToChange] whether it or a frame below it has changed
 */

/**
 * @typedef {object} Profile
 * @property {FrameSymbol[]} symbols
 * @property {Frame[]} frames widest first, so the root is the first
 * @property {Band[]} bands
 * @property {string} weight what widths stand for
 * @property {number} whole the weight that shares are of
 * @property {import('../core/numbers.js').Unit | null} unit of a weight that replaces time
 * @property {boolean} lacksTimes whether a frame without a time says so
 * @property {boolean} inverted
 * @property {boolean} drawsBlocked
 * @property {boolean} drawsPreempted
 * @property {boolean} complete whether every path is in the file
 * @property {boolean} hasTimePerCall
 * @property {string[] | null} changeTerms for the cells of a diff
 */

export const NO_COLOUR = 99;
const LINE_COLOUR = 98;
const HAS_CALLS = 1;
const HAS_TOTAL = 2;
const HAS_SELF = 4;
const TOTAL_ESTIMATED = 8;
const SELF_ESTIMATED = 16;
const HAS_CALLS_WITHIN = 32;
const HAS_SPLIT = 64;
const HAS_SAMPLES = 128;
const IS_CALLER = 256;
const UNINSTRUMENTED = 512;
const PARTLY_COUNTED = 1024;
const UNCERTAIN = 2048;
const HAS_SELF_WEIGHT = 4096;
const HAS_WEIGHT_PER_CALL = 8192;
const OPEN_ENDED = 16384;
const LAST_SEEN = 32768;

/**
 * @param {string} id
 * @param {string} separator
 */
function readTable(id, separator) {
  const lines = (byId(id).textContent ?? '').split('\n').slice(0, -1);
  return lines.map((line) => line.split(separator));
}

/**
 * @param {string[]} fields
 * @returns {FrameSymbol}
 */
function readSymbol([colour, name, shortName, source]) {
  return { name, shortName: shortName || name, source, colour: +colour, isFunction: +colour < LINE_COLOUR };
}

/**
 * @param {string[]} fields
 * @param {Frame[]} frames those read so far
 * @param {FrameSymbol[]} symbols
 * @returns {Frame}
 */
function readFrame(fields, frames, symbols) {
  let next = 0;
  const field = () => fields[next++] ?? '0';
  const parent = frames[+field()] ?? null;
  const symbol = symbols[+field()];
  const flags = +field();
  /** @type {<T>(flag: number, value: T) => T | null} */
  const ifKnown = (flag, value) => (flags & flag ? value : null);
  const interval = () => {
    const [low, end] = [+field(), +field()];
    return end ? { low, high: end - 1 } : null;
  };
  return {
    parent,
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    symbol,
    heat: +field(),
    weight: +field(),
    calls: ifKnown(HAS_CALLS, BigInt(field())),
    callsWithin: ifKnown(HAS_CALLS_WITHIN, BigInt(field())),
    total: ifKnown(HAS_TOTAL, +field()),
    self: ifKnown(HAS_SELF, +field()),
    totalEstimated: Boolean(flags & TOTAL_ESTIMATED),
    selfEstimated: Boolean(flags & SELF_ESTIMATED),
    totalInterval: interval(),
    selfInterval: interval(),
    running: ifKnown(HAS_SPLIT, +field()),
    samples: ifKnown(HAS_SAMPLES, BigInt(field())),
    blocked: +field(),
    preempted: +field(),
    weightInterval: interval(),
    isCaller: Boolean(flags & IS_CALLER),
    uninstrumented: Boolean(flags & UNINSTRUMENTED),
    partlyCounted: Boolean(flags & PARTLY_COUNTED),
    uncertain: Boolean(flags & UNCERTAIN),
    jumps: BigInt(field()),
    open: BigInt(field()),
    folded: BigInt(field()),
    omitted: +field(),
    omittedWeight: +field(),
    selfWeight: ifKnown(HAS_SELF_WEIGHT, +field()),
    hasWeightPerCall: Boolean(flags & HAS_WEIGHT_PER_CALL),
    allocations: BigInt(field()),
    unknown: +field(),
    undecided: BigInt(field()),
    openEnded: Boolean(flags & OPEN_ENDED),
    lastSeen: Boolean(flags & LAST_SEEN),
  };
}

/** @param {Frame[]} frames are given their changes, if this is a diff. Returns its terms. */
function readChanges(frames) {
  if (!document.getElementById('changes')) return null;
  const texts = readTable('change-texts', '\n').flat();
  readTable('changes', ' ').forEach((fields, i) => (frames[i].change = changeOf(fields.map(Number), texts)));
  for (const frame of [...frames].reverse()) {
    if (frame.change?.tone) frame.leadsToChange = true;
    if (frame.leadsToChange && frame.parent) frame.parent.leadsToChange = true;
  }
  return readTable('change-terms', '\n').flat();
}

/** @returns {Profile} */
export function readProfile() {
  const symbols = readTable('symbols', '\t').map(readSymbol);
  /** @type {Frame[]} */
  const frames = [];
  for (const fields of readTable('frames', ' ')) {
    const frame = readFrame(fields, frames, symbols);
    frame.parent?.children.push(frame);
    frames.push(frame);
  }
  const settings = byId('frames').dataset;
  return {
    symbols,
    frames,
    bands: readTable('bands', ' ').map(([first, count]) => ({
      first: +first,
      count: +count,
      text: `${formatCount(+count)} more levels of the same recursion`,
    })),
    weight: settings.weight ?? '',
    whole: frames[0].weight - frames[0].unknown,
    unit: settings.unit ? { unit: settings.unit, decimals: Number(settings.decimals) } : null,
    lacksTimes: settings.lacksTimes === '1',
    inverted: settings.inverted === '1',
    drawsBlocked: settings.blocked === '1',
    drawsPreempted: settings.preempted === '1',
    complete: frames.every((frame) => frame.omitted === 0),
    hasTimePerCall: frames.some((frame) => frame.heat !== NO_COLOUR),
    changeTerms: readChanges(frames),
  };
}
