// The one tooltip, which follows the pointer.

import { byId, clamp, make } from './dom.js';

/** @typedef {[term: string, value: string]} Fact */
/** @typedef {[heading: string, facts: Iterable<Fact>]} Description */

const TOOLTIP_GAP = 14;

/** @param {Iterable<Fact>} facts */
export function factList(facts) {
  const items = [...facts].flatMap(([term, value]) => [make('dt', {}, term), make('dd', {}, value)]);
  return make('dl', { className: 'facts' }, ...items);
}

/**
 * Shows it below a point, or above where there is no room.
 * @param {{ clientX: number, clientY: number }} pointer
 * @param {Description | null | undefined} description without one the tooltip is hidden
 */
export function showTooltip({ clientX, clientY }, description) {
  if (!description) return hideTooltip();
  const [heading, facts] = description;
  const tooltip = byId('tooltip');
  // The style sheets of the SVG and of the pages differ in the heading that they expect, and in their margins.
  const isInSvg = document.documentElement instanceof SVGElement;
  tooltip.replaceChildren(make(isInSvg ? 'h2' : 'h3', {}, heading), factList(facts));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = clamp(clientX + TOOLTIP_GAP, 0, innerWidth - width - (isInSvg ? TOOLTIP_GAP : 4));
  const below = clientY + TOOLTIP_GAP;
  const y = below + height < innerHeight ? below : Math.max(0, clientY - TOOLTIP_GAP - height);
  Object.assign(tooltip.style, { left: 0, top: 0, transform: `translate(${Math.round(x)}px, ${Math.round(y)}px)` });
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
