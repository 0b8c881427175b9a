// What a diff says about one path or function, for the picture and the page. diff_cells.c has worded it.

import { fitLabel, textColumns } from './label.js';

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

const FEWEST_NAME_COLUMNS = 5;
const SIGN_COLUMNS = 2;

/**
 * @param {number[]} numbers the two tones, and the number of each cell's text
 * @param {string[]} texts
 * @returns {Change}
 */
export function changeOf([tone, weightTone, ...cells], texts) {
  return { tone, weightTone, texts: cells.map((number) => texts[number]) };
}

/** @param {Change} change gives the name of its weight's tone if that went against its count, and else null */
export function opposedTone({ tone, weightTone }) {
  const pair = `${TONES[tone].name} ${TONES[weightTone].name}`;
  return pair === 'more-calls less-weight' || pair === 'fewer-calls more-weight' ? TONES[weightTone].name : null;
}

/**
 * @param {Change} change
 * @param {string[]} terms for each cell
 * @returns {[term: string, value: string][]}
 */
export function changeRows({ texts }, terms) {
  const cells = [CELL.calls, CELL.total, CELL.byCount, CELL.byCost, CELL.detectable, CELL.self];
  /** @param {number} cell */
  const value = (cell) => texts[cell] + (cell < CELL.byCount ? ` → ${texts[cell + 1]} (${texts[cell + 2]})` : '');
  return cells.filter((cell) => texts[cell]).map((cell) => [terms[cell], value(cell)]);
}

/**
 * By the rules of diff_frames.c.
 * @param {{ name: string, shortName: string }} symbol
 * @param {Change} change
 * @param {number} columns
 */
export function fitChangeLabel(symbol, { tone, texts }, columns) {
  const { sign } = TONES[tone];
  if (sign && columns <= SIGN_COLUMNS) return columns > 0 ? sign : '';
  const room = columns - (sign ? SIGN_COLUMNS : 0);
  const whole = textColumns(symbol.name);
  let tag = texts[CELL.countTag] && ` ${texts[CELL.countTag]}`;
  const both = tag + (texts[CELL.weightTag] && `  ${texts[CELL.weightTag]}`);
  if (whole + both.length <= room) tag = both;
  else if (Math.min(whole, FEWEST_NAME_COLUMNS) + tag.length > room) tag = '';
  const name = fitLabel({ symbol, calls: null }, room - tag.length);
  return (sign && name ? `${sign} ${name}` : sign + name) + tag;
}

/**
 * Puts changed counts first, and otherwise keeps the order.
 * @template {{ change?: Change }} Item
 * @param {Item[]} items
 */
export function sortChanges(items) {
  /** @param {Item} item */
  const rank = ({ change }) => Number(change?.tone === change?.weightTone);
  return items.sort((a, b) => rank(a) - rank(b));
}
