// The one tooltip, which follows the pointer.

import { byId, clamp, make } from './dom.js';

/** @import { Fact } from '../html/views/describe.js' */

const TOOLTIP_GAP = 14;

/** @param {Iterable<Fact>} facts */
export function factList(facts) {
  const items = [...facts].flatMap(([term, value]) => [make('dt', {}, term), make('dd', {}, value)]);
  return make('dl', { className: 'facts' }, ...items);
}

/**
 * @param {{ clientX: number, clientY: number }} pointer
 * @param {string} heading
 * @param {Iterable<Fact>} facts
 */
export function showTooltip({ clientX, clientY }, heading, facts) {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren(make('h3', {}, heading), factList(facts));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = clamp(clientX + TOOLTIP_GAP, 0, innerWidth - width - 4);
  const below = clientY + TOOLTIP_GAP;
  const y = below + height < innerHeight ? below : Math.max(0, clientY - TOOLTIP_GAP - height);
  tooltip.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
