// Decides where frames go. Knows nothing of the page.

import { formatCount } from '../core/numbers.js';

/** @import { Frame, Profile } from './profile.js' */

export const ROW_HEIGHT = 19;
const NARROWEST = 2;
/** How wide the first frame of a group is made, at least, by zooming into the group. */
const OPENED_WIDTH = 40;
const NEAREST_CALLERS = 4;

/**
 * What fills the width: a frame, or only its children from `first` to before `end`.
 * @typedef {{ frame: Frame, part?: { first: number, end: number } }} View
 */

/**
 * Levels that are drawn as one band.
 * @typedef {{ first: number, count: number, text: string }} Band
 */

/** @typedef {{ text: string, row: number, left: number, right: number }} Strip where a band is drawn */

/**
 * A `caller` is above the view. A `group` stands for the children of `frame` from `first` to before
 * `end`, which are too narrow to draw, and for `omitted` more that are not in the file.
 * @typedef {{ frame: Frame, x: number, width: number, row: number } & (
 *   { kind: 'frame' | 'caller' } | { kind: 'group', first: number, end: number, omitted: number, weight: number }
 * )} Box
 */

/**
 * @param {Frame} frame
 * @param {number} first
 * @param {number} end
 */
function weightOfChildren(frame, first, end) {
  let weight = 0;
  for (let i = first; i < end; i++) weight += frame.children[i].weight;
  return weight;
}

/**
 * The row in which a level is drawn: that of its band, if it is in one.
 * @param {number} depth
 * @param {Band[]} bands
 */
function rowOf(depth, bands) {
  let row = depth;
  for (const band of bands) row -= Math.max(0, Math.min(depth - band.first, band.count - 1));
  return row;
}

/** @type {(profile: Profile) => Band[]} */
export const recursionBands = ({ recursions }) =>
  recursions.map((band) => ({ ...band, text: `${formatCount(band.count)} more levels of the same recursion` }));

/**
 * Folds away a long list of callers, which would push the frames of interest off the screen.
 * @param {Frame} frame
 * @returns {Band[]}
 */
export function callerBands(frame) {
  const count = frame.depth - NEAREST_CALLERS - 2;
  return count > 2 ? [{ first: 2, count, text: `${count} more callers` }] : [];
}

/**
 * The view that opens up the children of a frame from `first` on, as many as can be told apart.
 * @param {Frame} frame
 * @param {number} first
 * @param {number} width
 * @returns {View}
 */
export function partFrom(frame, first, width) {
  const { children } = frame;
  const weightless = children[first].weight === 0;
  let room = (width / OPENED_WIDTH - 1) * (children[first].weight || 1);
  let end = first + 1;
  for (; end < children.length; end++) {
    room -= weightless ? 1 : children[end].weight;
    if (room < 0) break;
  }
  return { frame, part: { first, end } };
}

/**
 * The child that lies at a fraction of a group's width.
 * @param {Box & { kind: 'group' }} group
 * @param {number} fraction
 */
export function childAt(group, fraction) {
  let left = fraction * group.weight;
  let index = group.first;
  while (index < group.end - 1 && (left -= group.frame.children[index].weight) > 0) index++;
  return index;
}

/**
 * Places the children of a box. They are sorted widest first, so the narrow ones lie together.
 * @param {Box} box
 * @param {View['part']} part
 * @returns {Box[]}
 */
function placeChildren({ frame, x, width, row }, part) {
  const { first, end } = part ?? { first: 0, end: frame.children.length };
  const whole = part ? weightOfChildren(frame, first, end) : frame.weight;
  /** @type {Box[]} */
  const boxes = [];
  let [next, right] = [first, x + width];
  for (; next < end; next++) {
    const child = frame.children[next];
    // Within a frame that weighs nothing there are no proportions to keep.
    const childWidth = whole > 0 ? (width * child.weight) / whole : width / (end - first);
    if (childWidth < NARROWEST) break;
    // Unknown time lies at the right end of a frame, so the children that hold it go there.
    if (child.unknown) right -= childWidth;
    boxes.push({ kind: 'frame', frame: child, x: child.unknown ? right : x, width: childWidth, row: row + 1 });
    if (!child.unknown) x += childWidth;
  }
  const omitted = part ? 0 : frame.omitted;
  const weight = weightOfChildren(frame, next, end) + (part ? 0 : frame.omittedWeight);
  const groupWidth = whole > 0 ? (width * weight) / whole : width;
  if (next < end || omitted > 0) {
    boxes.push({ kind: 'group', frame, x, width: groupWidth, row: row + 1, first: next, end, omitted, weight });
  }
  return boxes;
}

/**
 * Moves boxes up from their levels to their rows, and puts a strip in place of those in each band.
 * @param {Box[]} boxes
 * @param {Band[]} bands
 */
function applyBands(boxes, bands) {
  /** @type {Strip[]} */
  const strips = bands.map(({ text, first }) => ({ text, row: rowOf(first, bands), left: Infinity, right: 0 }));
  const kept = [];
  for (const box of boxes) {
    const strip = strips[bands.findIndex(({ first, count }) => box.row >= first && box.row < first + count)];
    if (!strip) {
      kept.push({ ...box, row: rowOf(box.row, bands) });
    } else if (box.width >= 1) {
      strip.left = Math.min(strip.left, box.x);
      strip.right = Math.max(strip.right, box.x + box.width);
    }
  }
  return { boxes: kept, strips: strips.filter((strip) => strip.right > 0) };
}

/**
 * @param {View} view
 * @param {number} width
 * @param {Band[]} bands
 */
export function layOut(view, width, bands) {
  /** @type {Box} */
  const top = { kind: view.part ? 'caller' : 'frame', frame: view.frame, x: 0, width, row: view.frame.depth };
  const boxes = [top, ...placeChildren(top, view.part)];
  for (let i = 1; i < boxes.length; i++) {
    if (boxes[i].kind === 'frame') boxes.push(...placeChildren(boxes[i], undefined));
  }
  for (let frame = view.frame.parent; frame; frame = frame.parent) {
    boxes.push({ kind: 'caller', frame, x: 0, width, row: frame.depth });
  }
  return applyBands(boxes, bands);
}
