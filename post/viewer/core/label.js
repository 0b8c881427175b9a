// The text on a frame, by the rules of label.c and font.c in post/write/svg.

import { formatShortCount } from './numbers.js';

/** @typedef {{ name: string, shortName: string }} Names */

const FEWEST_COLUMNS = 4;
const FEWEST_NAME_COLUMNS = 5;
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
  if (3 * textColumns(words) >= 2 * columns) return `…${words.replace(/^_+/, '')}`;
  return `${startWithin([...name], columns >> 1).join('')}…${endWithin(name, (columns - 1) >> 1)}`;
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

/**
 * @param {Names} symbol
 * @param {number} columns
 */
export function fitName(symbol, columns) {
  if (textColumns(symbol.name) <= columns) return symbol.name;
  if (columns < FEWEST_COLUMNS) return '';
  let name = symbol.shortName;
  if (textColumns(name) <= columns) return name;
  for (let inner = dropScope(name); inner !== null; inner = dropScope(inner)) {
    name = inner;
    if (textColumns(name) < columns) return `…${name}`;
  }
  return textColumns(name) <= columns ? name : cutName(name, columns);
}

/** @type {(symbol: Names, calls: number | null, columns: number) => string} */
export function fitLabel(symbol, calls, columns) {
  if (calls === null) return fitName(symbol, columns);
  const count = `×${formatShortCount(calls)}`;
  if (count.length >= columns) return count.length === columns ? count : '';
  const name = fitName(symbol, columns - count.length - 1);
  return name ? `${name} ${count}` : count;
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
  else if (Math.min(whole, FEWEST_NAME_COLUMNS) + tag.length > room) tag = '';
  const name = fitName(symbol, room - tag.length);
  return (sign && name ? `${sign} ${name}` : sign + name) + tag;
}
