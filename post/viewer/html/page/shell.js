// What the pages of a profile and of a diff share: the state, the theme, and having the current view draw itself.

import { getOrAdd } from '../../core/cache.js';
import { byId, make } from '../../core/dom.js';
import { Palette } from './canvas.js';
import { installKeys } from './keys.js';
import { State } from './state.js';
import { installSteps } from './steps.js';

/**
 * @typedef {object} Key
 * @property {string[]} keys as KeyboardEvent.key spells them, with 'Shift+' before a named key
 * @property {string} help
 * @property {(index: number) => void} run is told which of the keys was pressed
 * @property {boolean} [isGradual] whether it is often pressed many times in a row, all of which Back undoes at once
 */

/**
 * @typedef {object} View
 * @property {() => void} draw is called while the view is shown, after any change of data, state, theme or size
 * @property {Key[]} [keys] come before the page's own, and are listed in the help
 * @property {(step: number) => [index: number, count: number]} [goToMatch] the next for 1, the previous for -1
 */

/**
 * @template [Page=any]
 * @typedef {object} Tab
 * @property {string} name in the URL
 * @property {string} title
 * @property {(app: Page, element: HTMLElement) => View} create is called when it is first shown
 */

export class Shell {
  /**
   * @param {Tab[]} kinds the first is the default
   * @param {Record<string, string>} defaults of the state
   */
  constructor(kinds, defaults) {
    this.kinds = kinds;
    this.state = new State({ view: kinds[0].name, ...defaults });
    /** @type {Map<Tab, { element: HTMLElement, view: View }>} */
    this.views = new Map();
    /** @type {(() => void)[]} are called before each drawing, for what lies outside the views */
    this.painters = [];
    /** @type {Key[]} that work in every view */
    this.keys = [];
    this.theme = '';
    this.palette = new Palette();
    this.request = 0;
    this.darkness = matchMedia('(prefers-color-scheme: dark)');
    this.darkness.addEventListener('change', () => this.redraw());
    this.state.subscribe(() => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(byId('views'));
  }

  get kind() {
    return this.state.choice('view', this.kinds);
  }

  /** The view that is shown. */
  get view() {
    const { kind } = this;
    return getOrAdd(this.views, kind, () => {
      const element = byId('views').appendChild(make('section', { id: `${kind.name}-view`, className: 'view' }));
      return { element, view: kind.create(this, element) };
    }).view;
  }

  /** What Escape does while nothing is searched for. */
  backOut() {}

  /** Is called once the page's own parts are installed. */
  start() {
    byId('data').remove();
    installKeys(this);
    installSteps(this.state);
    this.draw();
    // For the browser's console, and for tests.
    Object.assign(window, { iflame: this });
  }

  /** Draws before the next frame. */
  redraw() {
    document.body.setAttribute('aria-busy', 'true');
    this.request = this.request || requestAnimationFrame(() => this.draw());
  }

  applyTheme() {
    const chosen = this.state.get('theme');
    const theme = chosen === 'dark' || (chosen !== 'light' && this.darkness.matches) ? 'dark' : 'light';
    if (theme === this.theme) return;
    document.documentElement.dataset.theme = this.theme = theme;
    this.palette = new Palette();
  }

  /** Leaves a measure named "draw" for the browser's performance tools. */
  draw() {
    const start = performance.now();
    cancelAnimationFrame(this.request);
    this.request = 0;
    this.applyTheme();
    this.painters.forEach((paint) => paint());
    const { view } = this;
    for (const made of this.views.values()) made.element.classList.toggle('away', made.view !== view);
    view.draw();
    document.body.setAttribute('aria-busy', String(this.request !== 0));
    performance.clearMeasures('draw');
    performance.measure('draw', { start });
  }
}
