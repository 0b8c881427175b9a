// The text on a frame, by the rules of label.c and font.c in post/write/svg.

import { formatShortCount } from './numbers.js';

/** @typedef {{ name: string, shortName: string }} Names */

const FEWEST_COLUMNS = 4;
const READABLE_COLUMNS = 10;
const SIGN_COLUMNS = 2;

/** @param {string} character */
function characterColumns(character) {
  const code = character.codePointAt(0) ?? 0;
  if (code >= 0x300 && code <= 0x36f) return 0;
  return code < 0x900 || (code >= 0x1e00 && code <= 0x2027) || code === 0xfffd ? 1 : 2;
}

/** @param {string} text */
function textColumns(text) {
  let columns = 0;
  for (const character of text) columns += characterColumns(character);
  return columns;
}

/**
 * @param {string[]} characters
 * @param {number} columns
 */
function startWithin(characters, columns) {
  let count = 0;
  while (count < characters.length && (columns -= characterColumns(characters[count])) >= 0) count++;
  return characters.slice(0, count);
}

/**
 * @param {string} name
 * @param {number} columns
 */
function endWithin(name, columns) {
  const end = startWithin([...name].reverse(), columns).reverse();
  return end.slice(startWithin(end, 0).length).join('');
}

/**
 * @param {string} name
 * @param {number} columns
 */
function cutName(name, columns) {
  const words = /_.*/.exec(endWithin(name, columns))?.[0] ?? '';
  if (2 * textColumns(words) > columns) return `…${words.replace(/^_+/, '')}`;
  const hasWords = /[^_]_/.test(name);
  const endColumns = columns >= READABLE_COLUMNS ? (columns - 1) >> 1 : hasWords ? columns - 1 : 0;
  return `${startWithin([...name], columns - 1 - endColumns).join('')}…${endWithin(name, endColumns)}`;
}

/**
 * What follows the outermost scope of a C++ name.
 * @param {string} name
 */
function dropScope(name) {
  if (name.startsWith('operator')) return null;
  for (let i = 0, depth = 0; i < name.length; i++) {
    depth += Number('([{'.includes(name[i])) - Number(')]}'.includes(name[i]));
    if (depth === 0 && name.startsWith('::', i)) return name.slice(i + 2);
  }
  return null;
}

/** @param {Names} symbol */
function bareName({ shortName }) {
  let name = shortName;
  for (let inner = dropScope(name); inner; inner = dropScope(inner)) name = inner;
  return name.length > 2 && name.endsWith('<>') ? name.slice(0, -2) : name;
}

/**
 * @param {Names} symbol
 * @param {number} columns
 */
export function fitName(symbol, columns) {
  if (textColumns(symbol.name) <= columns) return symbol.name;
  if (columns <= 0) return '';
  if (textColumns(symbol.shortName) <= columns) return symbol.shortName;
  for (let inner = dropScope(symbol.shortName); inner; inner = dropScope(inner)) {
    if (textColumns(inner) < columns) return `…${inner}`;
  }
  const name = bareName(symbol);
  return textColumns(name) <= columns ? name : columns < FEWEST_COLUMNS ? '' : cutName(name, columns);
}

/** @type {(symbol: Names, taken: number, columns: number) => boolean} */
const leavesName = (symbol, taken, columns) =>
  Math.min(textColumns(bareName(symbol)), READABLE_COLUMNS) + taken <= columns;

/** @type {(symbol: Names, calls: number | null, columns: number) => string} */
export function fitLabel(symbol, calls, columns) {
  const count = calls === null ? '' : ` ×${formatShortCount(calls)}`;
  const name = fitName(symbol, leavesName(symbol, count.length, columns) ? columns - count.length : columns);
  return name && textColumns(name) + count.length <= columns ? name + count : name;
}

/**
 * For a frame of a diff; see `struct change_tags`.
 * @type {(symbol: Names, tags: { sign: string, count: string, weight: string }, columns: number) => string}
 */
export function fitChangeLabel(symbol, { sign, count, weight }, columns) {
  if (sign && columns <= SIGN_COLUMNS) return columns > 0 ? sign : '';
  const room = columns - (sign ? SIGN_COLUMNS : 0);
  const whole = textColumns(symbol.name);
  let tag = count && ` ${count}`;
  const both = tag + (weight && `  ${weight}`);
  if (whole + both.length <= room) tag = both;
  else if (!leavesName(symbol, tag.length, room)) tag = '';
  const name = fitName(symbol, room - tag.length);
  return (sign && name ? `${sign} ${name}` : sign + name) + tag;
}
