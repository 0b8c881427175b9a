// Draws boxes into the page. Its markup follows that of picture.c, so one style sheet serves both.

import { byId, withAttributes } from '../core/dom.js';
import { fitChangeLabel, fitLabel } from '../core/label.js';
import { formatCount } from '../core/numbers.js';
import { ROW_HEIGHT } from './layout.js';

/** @import { Found } from '../core/search.js' */
/** @import { Box, Strip } from './layout.js' */
/** @import { Frame } from './profile.js' */

/**
 * @typedef {object} Scene
 * @property {Box[]} boxes
 * @property {Strip[]} strips
 * @property {number} width
 * @property {Found | null} matches
 * @property {Found} changes of a diff, which stand out while nothing is searched for
 * @property {Frame | null} selected
 */

const COLUMN_WIDTH = 7.25;
const PADDING = 3;
const BASELINE = 13;
const STRIP_HEIGHT = 4;
const NEARLY_ALL = 0.9;
const MARKER_WIDTH = 2;
/** Rows further than this from the scroll position are left until they come near. */
export const DRAWN_ROWS = 160;

/** @type {WeakMap<Element, Box>} */
const boxOfElement = new WeakMap();

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
export function svg(tag, attributes, ...children) {
  const element = withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
  element.append(...children);
  return element;
}

/** @param {EventTarget | null} target */
export function boxAt(target) {
  const group = target instanceof Element ? target.closest('g') : null;
  return group ? boxOfElement.get(group) : undefined;
}

/** @type {(box: Box, scene: Scene) => boolean} whether it is a group that hides a match, or else a change */
export function holdsFound(box, { matches, changes }) {
  const { leading } = matches ?? changes;
  return box.kind === 'group' && box.frame.children.slice(box.first, box.end).some(({ index }) => leading[index]);
}

/** @type {(box: Box, scene: Scene) => string} */
function classesOf(box, scene) {
  const { frame, kind } = box;
  const { matches, selected } = scene;
  const classes = kind === 'group' ? ['group'] : ['frame', frame.look.classes];
  if (kind === 'caller') classes.push('caller');
  if (kind !== 'group' && frame === selected) classes.push('selected');
  if (holdsFound(box, scene)) classes.push(matches ? 'holds-match' : 'holds-change');
  else if (matches) classes.push(kind !== 'group' && matches.has[frame.index] ? 'match' : 'dim');
  return classes.join(' ');
}

/** @param {Box} box */
function labelOf(box) {
  const columns = Math.floor((box.width - 2 * PADDING) / COLUMN_WIDTH);
  if (box.kind !== 'group') {
    const { function: names, calls, look: { tags } } = box.frame;
    return tags ? fitChangeLabel(names, tags, columns) : fitLabel(names, calls, columns);
  }
  const label = `${formatCount(box.end - box.first + box.omitted)} more`;
  return label.length <= columns ? label : '';
}

/**
 * What lies over a frame's rectangle: the parts of it that are unknown time or waits, hatching for too few samples,
 * and in a diff a weight that went against its count.
 * @param {Box} box
 * @param {number} drawnWidth
 */
function drawCovers({ frame, x, row }, drawnWidth) {
  const unknown = frame.unknown && (drawnWidth * frame.unknown) / frame.weight;
  const width = drawnWidth - unknown;
  const { blocked, preempted, uncertain, strip } = frame.look;
  const covers = [
    { name: 'unknown', right: x + drawnWidth, part: 1, of: unknown },
    { name: 'blocked', right: x + width, part: blocked },
    { name: 'preempted', right: x + width - blocked * width, part: preempted },
    { name: 'doubt', right: x + width, part: Number(uncertain) },
    { name: strip, right: x + width, part: Number(strip !== '') },
  ];
  return covers
    .filter(({ part, of = width }) => part * of >= 1)
    .map(({ name, right, part, of = width }) => {
      const height = part >= NEARLY_ALL && name !== strip ? ROW_HEIGHT - 1 : STRIP_HEIGHT;
      const outline = `M${right} ${(row + 1) * ROW_HEIGHT - 1}h${-part * of}v${-height}H${right}z`;
      return svg('path', { class: name, d: outline });
    });
}

/**
 * @param {Box} box
 * @param {Scene} scene
 */
function drawBox(box, scene) {
  const y = box.row * ROW_HEIGHT;
  const width = box.width < 1 ? MARKER_WIDTH : box.width - Math.min(1, box.width / 4);
  const rectangle = svg('rect', { x: box.x, y, width, height: ROW_HEIGHT - 1, rx: 2 });
  const group = svg('g', { class: classesOf(box, scene) }, rectangle);
  if (box.kind !== 'group') group.append(...drawCovers(box, width));
  if (box.kind !== 'group' && box.frame.unknown && box.frame.look.lastSeen) {
    group.append(svg('path', { class: 'last-seen', d: `M${box.x + width} ${y + (ROW_HEIGHT - 1) / 2}l-12-7v14z` }));
  }
  const label = labelOf(box);
  if (label) group.append(svg('text', { x: box.x + PADDING, y: y + BASELINE }, label));
  boxOfElement.set(group, box);
  return group;
}

/**
 * @param {Strip} strip
 * @param {Scene} scene
 */
function drawStrip({ text, row, left, right }, scene) {
  const label = `⋮ ${text} (click to show)`;
  const y = row * ROW_HEIGHT;
  const width = Math.max(right - left, (label.length + 2) * COLUMN_WIDTH);
  const x = Math.max(0, Math.min(left, scene.width - width));
  return svg(
    'g',
    { class: 'band' },
    svg('rect', { x: x + 0.5, y: y + 0.5, width: width - 2, height: ROW_HEIGHT - 2, rx: 2 }),
    svg('text', { x: x + PADDING, y: y + BASELINE }, label),
  );
}

/**
 * Makes room for a scene, so that it can be scrolled before it is drawn.
 * @param {Scene} scene
 */
export function sizeGraph({ boxes, strips, width }) {
  const rows = [...boxes, ...strips].reduce((most, { row }) => Math.max(most, row + 1), 0);
  withAttributes(byId('graph'), { width, height: rows * ROW_HEIGHT });
}

/**
 * @param {Scene} scene
 * @param {number} topRow
 */
export function drawGraph(scene, topRow) {
  const drawing = document.createDocumentFragment();
  for (const box of scene.boxes) {
    // A group of less than a pixel is drawn only to show where a match or a change is.
    const isVisible = Math.abs(box.row - topRow) < DRAWN_ROWS && (box.width >= 1 || holdsFound(box, scene));
    if (isVisible) drawing.append(drawBox(box, scene));
  }
  byId('graph').replaceChildren(drawing, ...scene.strips.map((strip) => drawStrip(strip, scene)));
}
