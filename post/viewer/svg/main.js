// Swaps the static picture for the interactive page, and connects the mouse and the keys to it.

import { byId } from '../core/dom.js';
import { hideTooltip, showTooltip } from '../core/tooltip.js';
import { Address } from './address.js';
import { describeBox } from './describe.js';
import { boxAt } from './graph.js';
import { foldTopFunctions, listTopFunctions, openPage } from './header.js';
import { childAt, partFrom } from './layout.js';
import { readProfile } from './profile.js';
import { Viewer } from './viewer.js';

/** @import { Frame } from './profile.js' */

const viewer = new Viewer(readProfile());
const { searchBox } = viewer;

const isPerCall = () => byId('page').classList.contains('per-call');
const showsAllTop = () => byId('top-list').classList.contains('all');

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
  searchBox.blur();
  viewer.search('');
}

function stepBack() {
  if (!byId('keys').hidden) toggleKeys();
  else if (viewer.zoomed || viewer.scene.selected) viewer.zoom({ frame: viewer.root });
  else clearSearch();
}

function findSelectedFunction() {
  const frame = viewer.scene.selected ?? viewer.view.frame;
  if (frame !== viewer.root) viewer.findFunction(frame.function);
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
  c: () => setColouring(!isPerCall()),
  f: findSelectedFunction,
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
  // The first click of a double click has zoomed, so another frame is now under the pointer.
  if (event.detail === 2) return;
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
  'more-top': () => foldTopFunctions(!showsAllTop()),
  previous: () => viewer.goToMatch(-1),
  next: () => viewer.goToMatch(1),
};

openPage();
byId('colourings').hidden = !viewer.profile.hasTimePerCall;
listTopFunctions(viewer.profile, (item) => (item === viewer.foundFunction ? clearSearch() : viewer.findFunction(item)));
const address = new Address(
  () => ({ 'per-call': isPerCall(), ...viewer.choices(), more: showsAllTop() }),
  (choices) => {
    setColouring(choices.has('per-call'));
    foldTopFunctions(choices.has('more'));
    viewer.restore(choices);
  },
);

for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener('click', action);
// A clicked button that took the focus would also take the Enter meant for the selected frame.
for (const button of byId('page').querySelectorAll('button')) {
  button.addEventListener('mousedown', (event) => event.preventDefault());
}
byId('graph').addEventListener('click', clickGraph);
byId('graph').addEventListener('mousemove', hoverGraph);
byId('graph').addEventListener('mouseleave', hideTooltip);
viewer.scroller.addEventListener('wheel', hideTooltip, { passive: true });
searchBox.addEventListener('input', () => {
  viewer.search(searchBox.value);
  address.update();
});
viewer.scroller.addEventListener('scroll', () => viewer.scrolled());
viewer.scroller.addEventListener('scrollend', () => address.update());
addEventListener('click', () => address.update());
addEventListener('resize', () => {
  foldTopFunctions(showsAllTop());
  viewer.arrange();
});
addEventListener('keydown', (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
  address.update();
});
