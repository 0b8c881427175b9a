// Keeps what the user has chosen in the address, after the "#". So a reload or a link shows the same picture, and Back
// shows the one before.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Choices those that are not set are false */

/** A change of one of these is a step, which gets an entry in the history. Scrolling is none. */
const STEPS = ['per-call', 'zoom', 'part', 'open', 'search', 'function', 'select'];

/** These change letter by letter, or key by key. A run of such changes is one step. */
const RUNS = ['search', 'select'];

/** Browsers refuse a page that changes its address too often, some at 100 times in 10 s. A held key would do that. */
const WRITE_EVERY_MS = 200;
const WRITES_AT_ONCE = 40;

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
    this.fragment = '';
    /** The one of RUNS that the last step changed, or ''. */
    this.run = '';
    this.needsEntry = false;
    this.timer = 0;
    /** When the writes so far would be done, had they kept to their pace. */
    this.busyUntil = 0;
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => this.read());
    this.read();
  }

  read() {
    clearTimeout(this.timer);
    this.run = '';
    this.needsEntry = false;
    this.show(new URLSearchParams(location.hash.slice(1)));
    this.fragment = toFragment(this.describe());
  }

  /** Call it after anything that may have changed the picture. */
  update() {
    const fragment = toFragment(this.describe());
    if (fragment === this.fragment) return;
    const [before, after] = [this.fragment, fragment].map((text) => new URLSearchParams(text));
    const [changed, ...others] = STEPS.filter((name) => before.get(name) !== after.get(name));
    if (changed) {
      const run = others.length === 0 && RUNS.includes(changed) && after.has(changed) ? changed : '';
      if (!run || run !== this.run) this.needsEntry = true;
      this.run = run;
    }
    this.fragment = fragment;
    clearTimeout(this.timer);
    const delay = this.busyUntil - performance.now() - WRITES_AT_ONCE * WRITE_EVERY_MS;
    if (delay > 0) this.timer = setTimeout(() => this.write(), delay);
    else this.write();
  }

  write() {
    const url = Object.assign(new URL(location.href), { hash: this.fragment });
    history[this.needsEntry ? 'pushState' : 'replaceState'](null, '', url);
    this.needsEntry = false;
    this.busyUntil = Math.max(this.busyUntil, performance.now()) + WRITE_EVERY_MS;
  }
}
