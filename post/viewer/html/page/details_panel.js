// The panel below the views, which describes the selection in columns.
//
// The first click of a double click selects something, and so opens the panel or makes it higher. If that covered or
// moved what was clicked, the second click would miss. So the panel then stays as it was, until the double click is
// over or can no longer come.

import { byId, make } from '../../core/dom.js';
import { factList } from '../../core/tooltip.js';
import { makeBar } from './widgets.js';

/** @import { Fact } from '../../core/tooltip.js' */
/** @import { Shell } from './shell.js' */

/** A page cannot ask the desktop for this time, which is the longest of the usual ones. */
const DOUBLE_CLICK_MS = 500;

/** @type {(title: string, facts: Iterable<Fact>) => HTMLElement} */
export const factColumn = (title, facts) => make('div', {}, make('h3', {}, title), factList(facts));

/** @param {MouseEvent} pointer gives the element under it, and how far down that begins */
function whatIsUnder({ clientX, clientY }) {
  const element = document.elementFromPoint(clientX, clientY);
  return { element, top: element?.getBoundingClientRect().top };
}

export class DetailsPanel {
  /**
   * @param {Shell} app
   * @param {() => void} onclick closes it
   * @param {HTMLElement[]} beside the columns
   */
  constructor(app, onclick, ...beside) {
    this.app = app;
    this.element = byId('details');
    this.heading = make('h2');
    this.columns = make('div', { className: 'columns' });
    const close = make('button', { className: 'icon', title: 'Close (Esc)', onclick }, '✕');
    this.element.append(makeBar(this.heading, close), make('div', { className: 'body' }, this.columns, ...beside));
    /** @type {MouseEvent | null} a press in a view, which may be a part of a double click */
    this.press = null;
    this.isWaiting = false;
    this.timer = 0;
    byId('views').addEventListener('mousedown', (event) => {
      this.press = event;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.stopWaiting(), DOUBLE_CLICK_MS);
    });
    for (const type of ['dblclick', 'keydown']) addEventListener(type, () => this.stopWaiting());
  }

  stopWaiting() {
    this.press = null;
    if (this.isWaiting) this.app.redraw();
  }

  /** @param {(() => void) | null} fill puts the selection into the panel, once that is laid out; null closes it */
  show(fill) {
    const { element, press } = this;
    const [height, before] = [element.offsetHeight, press && whatIsUnder(press)];
    element.hidden = !fill;
    element.style.height = '';
    fill?.();
    const after = fill && press && whatIsUnder(press);
    this.isWaiting = Boolean(before && after && (after.element !== before.element || after.top !== before.top));
    if (!this.isWaiting) return;
    element.hidden = !height;
    element.style.height = `${height}px`;
  }
}
