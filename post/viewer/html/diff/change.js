// What a diff says about one path or function. post/write/diff/cells.c has worded it.

/** @import { Fact } from '../../core/tooltip.js' */

/**
 * See `struct diff_cells`.
 * @typedef {{ tone: number, weightTone: number, texts: string[] }} Change
 */

export const TONES = [
  { name: 'same', sign: '' },
  { name: 'appeared', sign: '+' },
  { name: 'vanished', sign: '−' },
  { name: 'more-calls', sign: '▲' },
  { name: 'fewer-calls', sign: '▼' },
  { name: 'more-weight', sign: '△' },
  { name: 'less-weight', sign: '▽' },
];

/** The first three have a cell for before, after and the change. */
export const CELL = {
  calls: 0, total: 3, self: 6, byCount: 9, byCost: 10, detectable: 11, countTag: 12, weightTag: 13,
};

/** @param {Change} change gives the name of its weight's tone if that went against its count, and else null */
export function opposedTone({ tone, weightTone }) {
  const pair = `${TONES[tone].name} ${TONES[weightTone].name}`;
  return pair === 'more-calls less-weight' || pair === 'fewer-calls more-weight' ? TONES[weightTone].name : null;
}

/**
 * @param {Change} change
 * @param {string[]} terms for each cell
 * @returns {Fact[]}
 */
export function changeRows({ texts }, terms) {
  const cells = [CELL.calls, CELL.total, CELL.byCount, CELL.byCost, CELL.detectable, CELL.self];
  /** @param {number} cell */
  const value = (cell) => texts[cell] + (cell < CELL.byCount ? ` → ${texts[cell + 1]} (${texts[cell + 2]})` : '');
  return cells.filter((cell) => texts[cell]).map((cell) => [terms[cell], value(cell)]);
}
