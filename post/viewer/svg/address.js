// Keeps what the user has chosen in the address, after the "#". So a reload or a link shows the same picture, and Back
// shows the one before.

import { Fragment } from '../core/fragment.js';

/** @typedef {Record<string, string | number | boolean | null | undefined>} Choices those that are not set are false */

/** A change of one of these is a step, which gets an entry in the history. Scrolling is none. */
const STEPS = ['per-call', 'zoom', 'part', 'open', 'search', 'function', 'select'];

/** These change letter by letter, or key by key. A run of such changes is one step. */
const RUNS = ['search', 'select'];

/** @param {Choices} choices */
function toFragment(choices) {
  const chosen = Object.entries(choices).filter(([, value]) => value);
  const pairs = chosen.map(([name, value]) => [name, value === true ? '' : String(value)]);
  return String(new URLSearchParams(pairs)).replace(/=(?=&|$)/g, '');
}

export class Address {
  /**
   * Shows what the address says, now and whenever the user goes to another.
   * @param {() => Choices} describe tells what is shown
   * @param {(choices: URLSearchParams) => void} show its values may be anything
   */
  constructor(describe, show) {
    this.describe = describe;
    this.show = show;
    this.fragment = new Fragment(() => this.read());
    /** The fragment for what is shown. A link may spell it in another way. */
    this.shown = '';
    /** The one of RUNS that the last step changed, or ''. */
    this.run = '';
    this.read();
  }

  read() {
    this.run = '';
    this.show(new URLSearchParams(this.fragment.text));
    this.shown = toFragment(this.describe());
  }

  /** Call it after anything that may have changed the picture. */
  update() {
    const { fragment } = this;
    const shown = toFragment(this.describe());
    if (shown === this.shown) return;
    const [before, after] = [this.shown, shown].map((text) => new URLSearchParams(text));
    const [changed, ...others] = STEPS.filter((name) => before.get(name) !== after.get(name));
    if (changed) {
      const run = others.length === 0 && RUNS.includes(changed) && after.has(changed) ? changed : '';
      if (!run || run !== this.run) fragment.needsEntry = true;
      this.run = run;
    }
    this.shown = shown;
    fragment.change(shown);
    if (!fragment.isTooOften) fragment.write();
  }
}
