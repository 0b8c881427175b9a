// The span of time that is shown, and its scale.

/** @import { Span } from '../model/track.js' */

const NARROWEST_SPAN = 20;
const TICK_SPACING = 110;
/** @type {[string, number][]} */
const TIME_UNITS = [['s', 9], ['ms', 6], ['us', 3], ['ns', 0]];

/**
 * Moves a span, and shrinks it if need be, to lie within `whole`.
 * @param {Span} span
 * @param {Span} whole
 * @returns {Span}
 */
export function confineSpan([from, to], [start, end]) {
  const length = Math.min(Math.max(to - from, NARROWEST_SPAN), end - start);
  const left = Math.max(start, Math.min((from + to - length) / 2, end - length));
  return [left, left + length];
}

/**
 * @param {Span} span
 * @param {number} factor above 1 widens it
 * @param {number} pivot the time that stays in place
 * @returns {Span}
 */
export function scaleSpan([from, to], factor, pivot) {
  const allowed = Math.max(factor, NARROWEST_SPAN / (to - from));
  return [pivot - (pivot - from) * allowed, pivot + (to - pivot) * allowed];
}

/**
 * @param {string | undefined} text as spanText gives it
 * @returns {Span | null}
 */
export function parseSpan(text) {
  const [, from, to] = (/^(\d{1,16})-(\d{1,16})$/.exec(text ?? '') ?? []).map(Number);
  return from < to ? [from, to] : null;
}

/** @param {Span} span */
export function spanText([from, to]) {
  return `${Math.round(from)}-${Math.round(to)}`;
}

/**
 * A time since the start, with as many digits as tell it from one that is `step` later.
 * @param {number} time
 * @param {number} step
 * @param {number} [largest] of the times that are shown with it, which all get one unit
 */
export function formatInstant(time, step, largest = time) {
  const [unit, digits] = TIME_UNITS.find(([, power]) => largest >= 10 ** power) ?? ['ns', 0];
  const decimals = Math.max(0, digits - Math.floor(Math.log10(Math.max(1, step))));
  return `${(time / 10 ** digits).toFixed(decimals)} ${unit}`;
}

/**
 * Round times within a span.
 * @param {Span} span
 * @param {number} width in pixels
 */
export function axisTicks([from, to], width) {
  const least = Math.max(1, ((to - from) * TICK_SPACING) / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => {
    const time = (first + index) * step;
    return { time, label: formatInstant(time, step, to) };
  });
}
