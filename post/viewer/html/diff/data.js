// Reads the data that post/write/diff/html.c wrote into the page.

import { unpackColumn, unpackIndexes } from '../../core/columns.js';
import { CELL } from './change.js';

/** @import { Change } from './change.js' */

/**
 * @typedef {object} DiffWords see `struct diff_terms` and `struct diff_notes`
 * @property {string} title
 * @property {string} widths
 * @property {string[]} terms
 * @property {string[]} tones
 * @property {string[]} verdict
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {string[]} context
 */

/** @typedef {{ name: string, shortName: string, source: string }} DiffFrame */

const CELLS_OF_AN_ENTRY = 2 + CELL.weightTag + 1;
const VALUES_OF_AN_ENTRY = CELL.byCount;

/** The paths, in depth-first order from the root, or the functions, with the largest change first. */
export class Entries {
  /**
   * @param {{ frame: string, cells: string, values: string, parent?: string, rank?: string, labels?: string[] }} packed
   * @param {string[]} texts
   */
  constructor(packed, texts) {
    this.frame = unpackIndexes(packed.frame);
    this.parent = unpackIndexes(packed.parent ?? '');
    /** Of the paths that have a change to show, the greatest comes first. The others have 0. */
    this.rank = unpackIndexes(packed.rank ?? '');
    this.labels = packed.labels ?? [];
    this.cells = unpackIndexes(packed.cells);
    this.values = unpackColumn(packed.values);
    this.texts = texts;
    this.count = this.frame.length;
    /** @type {number[]} */
    this.all = [...this.frame.keys()];
  }

  /** @param {number} index */
  tone(index) {
    return this.cells[index * CELLS_OF_AN_ENTRY];
  }

  /**
   * @param {number} index
   * @returns {Change}
   */
  change(index) {
    const first = index * CELLS_OF_AN_ENTRY;
    const [tone, weightTone, ...cells] = this.cells.subarray(first, first + CELLS_OF_AN_ENTRY);
    return { tone, weightTone, texts: cells.map((number) => this.texts[number]) };
  }

  /**
   * A number that is in proportion to a cell before or after. For the cell of a change, the size of the
   * difference with the sign of its verdict, or 0 if it is within the noise.
   * @type {(index: number, cell: number) => number}
   */
  value(index, cell) {
    const at = index * VALUES_OF_AN_ENTRY + cell;
    if (cell % 3 < 2) return this.values[at];
    return (this.values[at] - 1) * (Math.abs(this.values[at - 1] - this.values[at - 2]) || 1);
  }
}

/** @param {any} packed */
export function unpackDiff(packed) {
  return {
    words: /** @type {DiffWords} */ (packed.words),
    frames: /** @type {DiffFrame[]} */ (packed.frames),
    paths: new Entries(packed.paths, packed.texts),
    functions: new Entries(packed.functions, packed.texts),
    canWeighCalls: Boolean(packed.canWeighCalls),
  };
}
