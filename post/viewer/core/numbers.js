// Numbers as post/support/numbers.c prints them.

/**
 * Like printf's "%.*f", which rounds a tie to the even digit where toFixed rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  const [, kept, rest] = /^(.*)(.{30})$/.exec(value.toFixed(decimals + 30)) ?? [];
  const truncated = kept?.replace(/\.$/, '');
  return /^50*$/.test(rest) && /[02468]$/.test(truncated) ? truncated : value.toFixed(decimals);
}

/**
 * @param {number} value
 * @param {string[]} units each `step` times the last
 * @returns {[number, string]}
 */
function scaleDown(value, units, step = 1000) {
  let unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.length; unit++) value /= step;
  return [value, units[unit]];
}

/** @param {bigint | number} count */
export function formatCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** @type {(count: number, noun: string) => string} */
export const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} count */
export function formatShortCount(count) {
  const [value, unit] = scaleDown(count, ['', 'k', 'M', 'G', 'T', 'P', 'E']);
  return fixed(value, unit && value < 9.95 ? 1 : 0) + unit;
}

/** @param {number} ns */
export function formatDuration(ns) {
  if (ns > 0 && ns < 0.05) return '<0.1 ns';
  const [value, unit] = scaleDown(ns, ['ns', 'us', 'ms', 's']);
  const decimals =
    unit === 'ns' ? Number(value < 9.95 && !Number.isInteger(value)) : Number(value < 99.95) + Number(value < 9.995);
  return `${fixed(value, decimals)} ${unit}`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const [value, unit] = scaleDown(bytes, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'], 1024);
  const decimals = value ? Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(value)))) : 0;
  return `${Number(fixed(value, decimals))} ${unit}`;
}

/** @typedef {{ unit: string, decimals?: number }} Unit as in `struct weight`: 'ns', 'count' or 'bytes' */

/**
 * As format_weight in post/model/weight.c.
 * @param {number} stored
 * @param {Unit} unit
 */
export function formatWeight(stored, { unit, decimals = 0 }) {
  const value = stored / 10 ** decimals;
  if (unit !== 'count') return unit === 'ns' ? formatDuration(value) : formatSize(value);
  let places = Number.isInteger(value) ? 0 : 2;
  while (places && places < 17 && value * 10 ** places < 100) places++;
  const digits = String(BigInt(Math.round(value * 10 ** places))).padStart(places + 1, '0');
  const point = digits.length - places;
  return `${formatCount(BigInt(digits.slice(0, point)))}.${digits.slice(point)}`.replace(/\.?0*$/, '');
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? '<0.1%' : `${fixed(percent, 1)}%`;
}

/** @param {{ low: number, high: number }} interval in thousandths */
export function formatInterval({ low, high }) {
  return high ? `${(low / 10).toFixed(1)}-${(high / 10).toFixed(1)}%` : '<0.1%';
}
