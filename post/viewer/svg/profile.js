// Reads the data that post/write/svg/data.c wrote into the file. Zeros at the end of a column are left off.

import { startsOf, unpackColumns } from '../core/columns.js';
import { byId } from '../core/dom.js';

/** @import { Fact } from '../core/tooltip.js' */

/** @typedef {ReturnType<typeof readProfile>} Profile */
/** @typedef {ReturnType<typeof readTables>['functions'][number]} ProfileFunction */

const MILLION = 1e6;

function readTables() {
  const packed = JSON.parse(byId('data').textContent ?? '');
  // The first line is empty, and so is the text with the number 0.
  const texts = (byId('texts').textContent ?? '').split('\n');
  const [outline, looks, names] = [packed.outline, packed.looks, packed.functions].map(unpackColumns);
  const functions = Array.from(names.name, (name, i) => ({
    name: texts[name],
    shortName: texts[names.shortName[i]],
    heading: texts[names.heading[i]],
    source: texts[names.source[i] ?? 0],
    /** Whether it has more than one frame. */
    isSpread: names.isSpread[i] > 0,
    /** @type {Fact | null} */
    totals: names.totals[i] ? [texts[names.totalsTerm[i]], texts[names.totals[i]]] : null,
  }));
  return { packed, texts, outline, looks, functions, rowStarts: startsOf(looks.rowCount) };
}

/** One call path. See `struct entry` and `struct look`. */
export class Frame {
  /**
   * @param {ReturnType<typeof readTables>} tables
   * @param {number} index
   * @param {Frame | null} parent
   */
  constructor(tables, index, parent) {
    const { outline, looks, functions } = tables;
    this.tables = tables;
    this.index = index;
    this.parent = parent;
    /** @type {Frame[]} widest first */
    this.children = [];
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.function = functions[this.read(outline.function)];
    this.weight = this.read(outline.weight);
    /** The part of the weight that stands in for unknown time. */
    this.unknown = this.read(outline.unknown);
    this.isEstimated = this.read(outline.estimated) > 0;
    /** How many children are not in the file. */
    this.omitted = this.read(outline.omitted);
    this.omittedWeight = this.read(outline.omittedWeight);
    this.calls = this.read(looks.hasCalls) ? this.read(looks.calls) : null;
  }

  /** @param {Float64Array} column */
  read(column) {
    return column[this.index] ?? 0;
  }

  get look() {
    const { looks, texts } = this.tables;
    /** @param {Float64Array} column */
    const text = (column) => texts[this.read(column)];
    const tags = { sign: text(looks.sign), count: text(looks.countTag), weight: text(looks.weightTag) };
    return {
      classes: text(looks.classes),
      blocked: this.read(looks.blocked) / MILLION,
      preempted: this.read(looks.preempted) / MILLION,
      uncertain: this.read(looks.uncertain) > 0,
      lastSeen: this.read(looks.lastSeen) > 0,
      tags: this.read(looks.sign) ? tags : null,
      strip: text(looks.strip),
    };
  }

  /** @returns {Generator<Fact>} the rows of its tooltip */
  *facts() {
    const { looks, texts, rowStarts } = this.tables;
    for (let row = rowStarts[this.index]; row < rowStarts[this.index + 1]; row++) {
      yield [texts[looks.term[row]], texts[looks.value[row]]];
    }
    yield* functionFacts(this.function, this.function.isSpread);
  }
}

/**
 * @param {ProfileFunction} item
 * @param {boolean} withTotals
 * @returns {Generator<Fact>}
 */
export function* functionFacts({ name, heading, source, totals }, withTotals) {
  if (totals && withTotals) yield totals;
  if (source) yield ['source', source];
  if (heading !== name) yield ['in full', name];
}

/** @param {ReturnType<typeof readTables>} tables see `struct top_look` */
function readTop({ packed, texts }) {
  const top = unpackColumns(packed.top);
  return Array.from(top.share, (share, i) => ({
    share: texts[share],
    classes: texts[top.classes[i]],
    uncertain: top.uncertain[i] > 0,
    calls: top.hasCalls[i] ? (top.calls[i] ?? 0) : null,
  }));
}

export function readProfile() {
  const tables = readTables();
  const { packed, texts, outline, looks, functions } = tables;
  /** @type {Frame[]} widest first, so the root is the first */
  const frames = [];
  const parent = looks.classes.map((_, index) => outline.parent[index] ?? 0);
  parent.forEach((above, index) => {
    frames.push(new Frame(tables, index, frames[above] ?? null));
    frames[index].parent?.children.push(frames[index]);
  });
  return {
    frames,
    functions,
    /** For each of the first few functions, how it looks in the list of top functions. */
    top: readTop(tables),
    tree: { count: frames.length, parent },
    /** For each frame; see `rank` in `struct look`. */
    changeRanks: looks.rank,
    /** @type {{ first: number, count: number }[]} the levels of long recursions */
    recursions: packed.bands,
    /** What widths stand for. */
    meaning: texts[packed.meaning],
    /** The weight that shares are of. */
    whole: frames[0].weight - frames[0].unknown,
    /** Whether every path is in the file. */
    complete: !outline.omitted.some(Boolean),
    hasTimePerCall: looks.hasTimePerCall.some(Boolean),
  };
}
