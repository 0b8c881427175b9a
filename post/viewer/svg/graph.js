// Draws boxes into the page. Its markup follows that of picture.c, so one style sheet serves both.

import { TONES, fitChangeLabel, opposedTone } from '../core/change.js';
import { byId, fill, svg } from './dom.js';
import { fitLabel } from '../core/label.js';
import { ROW_HEIGHT } from './layout.js';
import { formatCount } from '../core/numbers.js';

/** @import { Box, Strip } from './layout.js' */
/** @import { Frame, Profile } from './profile.js' */
/** @import { Matches } from '../core/search.js' */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {Box[]} boxes
 * @property {Strip[]} strips
 * @property {number} width
 * @property {Matches | null} matches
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

/** @param {EventTarget | null} target */
export function boxAt(target) {
  const group = target instanceof Element ? target.closest('g') : null;
  return group ? boxOfElement.get(group) : undefined;
}

/**
 * @param {Box} box
 * @param {Matches} matches
 */
function matchClass(box, matches) {
  if (box.kind === 'group') {
    const children = box.frame.children.slice(box.first, box.end);
    return children.some((child) => matches.leading.has(child)) ? 'holds-match' : 'dim';
  }
  return matches.named.has(box.frame) ? 'match' : 'dim';
}

/** @param {Box} box */
function holdsChange(box) {
  return box.kind === 'group' && box.frame.children.slice(box.first, box.end).some((child) => child.leadsToChange);
}

/**
 * A group of less than a pixel is drawn only to show where a match or a change is.
 * @param {Box} box
 * @param {Matches | null} matches
 */
function isVisible(box, matches) {
  return box.width >= 1 || (matches ? matchClass(box, matches) === 'holds-match' : holdsChange(box));
}

/**
 * @param {Box} box
 * @param {Scene} scene
 */
function classesOf(box, { matches, selected }) {
  const { frame, kind } = box;
  const colours = frame.change ? [TONES[frame.change.tone].name] : [`c${frame.symbol.colour}`, `t${frame.heat}`];
  const classes = kind === 'group' ? ['group'] : ['frame', ...colours];
  if (!matches && holdsChange(box)) classes.push('holds-change');
  if (kind === 'caller') classes.push('caller');
  if (kind !== 'group' && frame.uninstrumented) classes.push('uninstrumented');
  if (kind !== 'group' && frame.open > 0) classes.push('open');
  if (kind !== 'group' && frame === selected) classes.push('selected');
  if (matches) classes.push(matchClass(box, matches));
  return classes.join(' ');
}

/** @param {Box} box */
function labelOf(box) {
  const columns = Math.floor((box.width - 2 * PADDING) / COLUMN_WIDTH);
  const { symbol, change } = box.frame;
  if (box.kind !== 'group') return change ? fitChangeLabel(symbol, change, columns) : fitLabel(box.frame, columns);
  const label = `${formatCount(box.end - box.first + box.omitted)} more`;
  return label.length <= columns ? label : '';
}

/**
 * What lies over a frame's rectangle: the parts of it that are unknown time or waits, hatching for too few samples,
 * and in a diff a weight that went against its count.
 * @param {Box} box
 * @param {number} drawnWidth
 * @param {Profile} profile
 */
function drawCovers({ frame, x, row }, drawnWidth, { drawsBlocked, drawsPreempted }) {
  const unknown = frame.unknown && (drawnWidth * frame.unknown) / frame.weight;
  const width = drawnWidth - unknown;
  const blocked = drawsBlocked ? frame.blocked / (frame.total || 1) : 0;
  const preempted = drawsPreempted ? frame.preempted / (frame.total || 1) : 0;
  const opposed = frame.change ? opposedTone(frame.change) : null;
  const covers = [
    { name: 'unknown', right: x + drawnWidth, part: 1, of: unknown },
    { name: 'blocked', right: x + width, part: blocked },
    { name: 'preempted', right: x + width - blocked * width, part: preempted },
    { name: 'doubt', right: x + width, part: Number(frame.uncertain) },
    { name: opposed ?? '', right: x + width, part: Number(opposed !== null) },
  ];
  return covers
    .filter(({ part, of = width }) => part * of >= 1)
    .map(({ name, right, part, of = width }) => {
      const height = part >= NEARLY_ALL && name !== opposed ? ROW_HEIGHT - 1 : STRIP_HEIGHT;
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
  if (box.kind !== 'group') group.append(...drawCovers(box, width, scene.profile));
  if (box.kind !== 'group' && box.frame.unknown && box.frame.lastSeen) {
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
  byId('graph').setAttribute('width', String(width));
  byId('graph').setAttribute('height', String(rows * ROW_HEIGHT));
}

/**
 * @param {Scene} scene
 * @param {number} topRow
 */
export function drawGraph(scene, topRow) {
  const near = scene.boxes.filter((box) => Math.abs(box.row - topRow) < DRAWN_ROWS && isVisible(box, scene.matches));
  const strips = scene.strips.map((strip) => drawStrip(strip, scene));
  fill(byId('graph'), [...near.map((box) => drawBox(box, scene)), ...strips]);
}
