// Builds what surrounds the graph on the interactive page, mostly from the parts of the static picture.

import { byId, make } from '../core/dom.js';
import { fitLabel } from '../core/label.js';
import { hideTooltip, showTooltip } from '../core/tooltip.js';
import { describeFunction } from './describe.js';
import { svg } from './graph.js';

/** @import { Profile, ProfileFunction } from './profile.js' */

const LEGEND_LINE_HEIGHT = 20;
const TOP_LABEL_COLUMNS = 32;

/**
 * Makes each item of the legend a picture of its own, so that they wrap like words. See legend.h.
 * @param {Element} part
 * @returns {Element}
 */
function unpackLegend(part) {
  const className = part.getAttribute('class') ?? '';
  if (className !== 'key') return make('span', { className }, ...[...part.children].map(unpackLegend));
  return svg('svg', { width: part.getAttribute('data-width') ?? 0, height: LEGEND_LINE_HEIGHT }, ...part.children);
}

/** Swaps the static picture for the page. */
export function openPage() {
  const root = document.documentElement;
  root.removeAttribute('viewBox');
  root.setAttribute('class', 'live');
  byId('live').removeAttribute('display');

  byId('title').textContent = byId('title').title = document.title;
  // A line may end between two facts, but not within one.
  const facts = (byId('picture-facts').textContent ?? '').split(' · ');
  byId('facts').append(...facts.flatMap((fact) => [' · ', make('span', {}, fact)]).slice(1));
  const notes = [...byId('picture').querySelectorAll('.note, .warning')];
  for (const note of notes) {
    const paragraph = make('p', { className: note.getAttribute('class') ?? '' }, note.textContent ?? '');
    byId(note.matches('.context') ? 'context' : 'notes').append(paragraph);
  }
  byId('legend').append(unpackLegend(byId('picture-legend')));
  byId('top-heading').textContent = document.getElementById('picture-top-heading')?.textContent ?? '';
  byId('picture').remove();
}

/**
 * Adds a button for each top function. The nth button is that of the profile's nth function.
 * @param {Profile} profile
 * @param {(chosen: ProfileFunction) => void} choose
 */
export function listTopFunctions({ top, functions }, choose) {
  const buttons = top.map(({ classes, share, uncertain, calls }, index) => {
    const item = functions[index];
    const layers = [classes, ...(uncertain ? ['doubt'] : [])];
    const swatch = svg('svg', {}, ...layers.map((name) => svg('rect', { class: name, width: '100%', height: '100%' })));
    swatch.append(svg('text', { class: 'share', x: '94%', y: 13 }, share));
    const button = make('button', { type: 'button' }, swatch, fitLabel(item, calls, TOP_LABEL_COLUMNS));
    button.addEventListener('click', () => choose(item));
    button.addEventListener('mousemove', (event) => showTooltip(event, describeFunction(item)));
    button.addEventListener('mouseleave', hideTooltip);
    return button;
  });
  byId('top-list').append(...buttons);
  byId('top').hidden = top.length === 0;
}

/** @param {number} chosen the index of a function, or -1 */
export function markTopFunction(chosen) {
  const buttons = byId('top-list').querySelectorAll('button');
  buttons.forEach((button, index) => button.setAttribute('aria-pressed', String(index === chosen)));
}

/** @param {boolean} showsAll or else only as many top functions as fit in two lines */
export function foldTopFunctions(showsAll) {
  const list = byId('top-list');
  byId('more-top').setAttribute('aria-expanded', String(showsAll));
  list.classList.toggle('all', showsAll);
  list.scrollTop = 0;
  byId('more-top').hidden = true;
  byId('more-top').hidden = !showsAll && list.scrollHeight <= list.clientHeight;
}
