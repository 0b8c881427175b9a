// Swaps the static picture for the interactive page, and connects the mouse and the keys to it.

import { byId, make } from '../core/dom.js';
import { hideTooltip, showTooltip } from '../core/tooltip.js';
import { describeBox } from './describe.js';
import { boxAt } from './graph.js';
import { childAt, partFrom } from './layout.js';
import { readProfile } from './profile.js';
import { Viewer } from './viewer.js';

/** @import { Frame } from './profile.js' */

const viewer = new Viewer(readProfile());
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

function openPage() {
  const root = document.documentElement;
  root.removeAttribute('viewBox');
  root.setAttribute('class', 'live');
  byId('live').removeAttribute('display');

  byId('title').textContent = byId('title').title = document.title;
  byId('facts').textContent = byId('picture-facts').textContent;
  const notes = [...byId('picture').querySelectorAll('.note, .warning')];
  for (const note of notes) {
    const paragraph = make('p', { className: note.getAttribute('class') ?? '' }, note.textContent ?? '');
    byId(note.matches('.context') ? 'context' : 'notes').append(paragraph);
  }
  byId('legend').append(byId('picture-legend'));
  byId('legend').setAttribute('height', byId('picture-legend').dataset.height ?? '');
  byId('picture-legend').removeAttribute('transform');
  byId('picture').remove();
  byId('colourings').hidden = !viewer.profile.hasTimePerCall;
}

/** @param {boolean} perCall */
function setColouring(perCall) {
  if (!viewer.profile.hasTimePerCall) return;
  byId('page').classList.toggle('per-call', perCall);
  byId('colour-name').setAttribute('aria-pressed', String(!perCall));
  byId('colour-per-call').setAttribute('aria-pressed', String(perCall));
}

function toggleKeys() {
  byId('keys').hidden = !byId('keys').hidden;
  byId('show-keys').setAttribute('aria-expanded', String(!byId('keys').hidden));
}

function focusSearch() {
  searchBox.focus();
  searchBox.select();
}

function clearSearch() {
  searchBox.value = '';
  searchBox.blur();
  viewer.search('');
}

function stepBack() {
  if (!byId('keys').hidden) toggleKeys();
  else if (viewer.zoomed || viewer.scene.selected) viewer.zoom({ frame: viewer.root });
  else clearSearch();
}

/** @param {number} offset */
function neighbour(offset) {
  return (/** @type {Frame} */ frame) => frame.parent?.children[frame.parent.children.indexOf(frame) + offset];
}

/** @type {Record<string, (event: KeyboardEvent) => void>} */
const pageKeys = {
  ArrowUp: () => viewer.moveSelection((frame) => frame.parent),
  ArrowDown: () => viewer.moveSelection((frame) => frame.children[0]),
  ArrowLeft: () => viewer.moveSelection(neighbour(-1)),
  ArrowRight: () => viewer.moveSelection(neighbour(1)),
  Enter: () => viewer.scene.selected && viewer.zoom({ frame: viewer.scene.selected }),
  Backspace: () => viewer.zoomOut(),
  Escape: stepBack,
  '/': focusSearch,
  '?': toggleKeys,
  c: () => setColouring(!byId('page').classList.contains('per-call')),
  n: () => viewer.goToMatch(1),
  N: () => viewer.goToMatch(-1),
};

/** @type {typeof pageKeys} */
const searchKeys = { Enter: (event) => viewer.goToMatch(event.shiftKey ? -1 : 1), Escape: clearSearch };

/** @param {KeyboardEvent} event */
function actionFor(event) {
  if (event.ctrlKey || event.metaKey) return event.key === 'f' ? focusSearch : undefined;
  if (event.altKey || (event.key === 'Enter' && event.target instanceof HTMLButtonElement)) return undefined;
  return (event.target === searchBox ? searchKeys : pageKeys)[event.key];
}

/** @param {MouseEvent} event */
function clickGraph(event) {
  const box = boxAt(event.target);
  if (!box) {
    if (event.target instanceof Element && event.target.closest('.band')) viewer.openBands();
  } else if (box.kind !== 'group') {
    viewer.zoom({ frame: box.frame });
  } else if (box.first < box.end) {
    const whole = partFrom(box.frame, box.first, viewer.scene.width);
    const fraction = (event.clientX - byId('graph').getBoundingClientRect().left - box.x) / box.width;
    // A wide group does not fit in one view, so open it where it was clicked.
    const fromStart = whole.part?.end === box.end || box.width < viewer.scene.width / 20;
    viewer.zoom(fromStart ? whole : partFrom(box.frame, childAt(box, fraction), viewer.scene.width));
  }
}

/** @param {MouseEvent} event */
function hoverGraph(event) {
  const box = boxAt(event.target);
  showTooltip(event, box && describeBox(viewer.profile, box));
}

/** @type {Record<string, () => void>} */
const buttons = {
  reset: () => viewer.zoom({ frame: viewer.root }),
  'show-keys': toggleKeys,
  'colour-name': () => setColouring(false),
  'colour-per-call': () => setColouring(true),
};

openPage();
setColouring(location.hash === '#per-call');
viewer.arrange();

for (const [id, action] of Object.entries(buttons)) {
  byId(id).addEventListener('click', action);
  // A clicked button that took the focus would also take the Enter meant for the selected frame.
  byId(id).addEventListener('mousedown', (event) => event.preventDefault());
}
byId('graph').addEventListener('click', clickGraph);
byId('graph').addEventListener('mousemove', hoverGraph);
byId('graph').addEventListener('mouseleave', hideTooltip);
viewer.scroller.addEventListener('wheel', hideTooltip, { passive: true });
searchBox.addEventListener('input', () => viewer.search(searchBox.value));
viewer.scroller.addEventListener('scroll', () => viewer.scrolled());
addEventListener('resize', () => viewer.arrange());
addEventListener('keydown', (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});
