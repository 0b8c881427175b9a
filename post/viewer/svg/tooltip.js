// The card that describes a frame.

import { byId, fill, html } from './dom.js';

/** @import { Description } from './describe.js' */

const GAP = 14;

/**
 * Shows the card below a point, or above it where there is no room.
 * @param {Description} description
 * @param {number} x
 * @param {number} y
 */
export function showTooltip({ heading, rows }, x, y) {
  const tooltip = byId('tooltip');
  const cells = rows.flatMap(([term, value]) => [html('dt', {}, term), html('dd', {}, value)]);
  fill(tooltip, [html('h2', {}, heading), html('dl', {}, ...cells)]);
  tooltip.hidden = false;
  tooltip.style.left = '0';
  const { width, height } = tooltip.getBoundingClientRect();
  const top = y + GAP + height < innerHeight ? y + GAP : y - GAP - height;
  tooltip.style.left = `${Math.max(0, Math.min(x + GAP, innerWidth - width - GAP))}px`;
  tooltip.style.top = `${Math.max(0, top)}px`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
