// Reads the columns of whole numbers that post/write/packing.c packs.
//
// A column is a string in the alphabet of URL-safe base64. Each character holds five bits of a number, the lowest
// first, and 32 more if another character of that number follows.

const DIGIT_VALUES = new Uint8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'].forEach((digit, value) => {
  DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

/**
 * Numbers are exact up to 2^53.
 * @param {string} packed
 */
export function unpackColumn(packed) {
  const digits = new TextEncoder().encode(packed);
  const numbers = new Float64Array(digits.length);
  let count = 0;
  for (let i = 0, number = 0, scale = 1; i < digits.length; i++) {
    const digit = DIGIT_VALUES[digits[i]];
    number += (digit & 31) * scale;
    scale *= 32;
    if (digit < 32) {
      numbers[count++] = number;
      number = 0;
      scale = 1;
    }
  }
  return numbers.slice(0, count);
}

/** @type {<Key extends string>(packed: Record<Key, string>) => Record<Key, Float64Array>} */
export function unpackColumns(packed) {
  const entries = Object.entries(packed).map(([key, column]) => [key, unpackColumn(column)]);
  return Object.fromEntries(entries);
}

/** @param {string} packed of numbers below 2^31 */
export function unpackIndexes(packed) {
  return new Int32Array(unpackColumn(packed));
}

/**
 * Where each of some runs of items starts, and where the last ends.
 * @param {ArrayLike<number>} sizes
 */
export function startsOf(sizes) {
  const starts = new Int32Array(sizes.length + 1);
  for (let i = 0; i < sizes.length; i++) starts[i + 1] = starts[i] + sizes[i];
  return starts;
}

/**
 * Sorts indexes by their keys, and returns a function that lists those of one key, rising.
 * @param {Int32Array} keys negative for an index to leave out
 * @param {number} keyCount
 * @returns {(key: number) => Int32Array}
 */
export function indexByKey(keys, keyCount) {
  const sizes = new Int32Array(keyCount);
  for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) sizes[keys[i]]++;
  const starts = startsOf(sizes);
  const next = starts.slice();
  const sorted = new Int32Array(starts[keyCount]);
  for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) sorted[next[keys[i]]++] = i;
  return (key) => sorted.subarray(starts[key], starts[key + 1]);
}
