// All that the user has chosen, as texts by name. What differs from its default is kept in the URL's fragment, so that
// a reload or a link shows the same picture.
//
// The browser's history gets one entry for each *step*, which is one thing that the user does: a click, a key, a whole
// drag, or a whole run of typing. Code that calls `set` need not think of that, since steps.js says when one begins.

/** Browsers refuse a page that changes its URL too often, some at 100 times in 10 s. So a burst slows to this pace. */
const URL_PACE_MS = 200;
const URL_BURST = 30;

export class State {
  /** @param {Record<string, string>} defaults any other name has the default '' */
  constructor(defaults) {
    this.defaults = defaults;
    this.fragment = location.hash;
    this.values = new URLSearchParams(this.fragment.slice(1));
    /** @type {(() => void)[]} */
    this.listeners = [];
    /** Goes up with every change, but for those of `note`. */
    this.version = 0;
    /** Whether nothing was set since the URL was read, as after a reload or Back. */
    this.isFromUrl = true;
    /** `isBegun` holds until the step's first change. */
    this.step = { kind: '', isBegun: false };
    this.needsEntry = false;
    this.timer = 0;
    /** When the writes so far would be done, had they kept to the pace. */
    this.pacedUntil = 0;
    history.scrollRestoration = 'manual';
    addEventListener('hashchange', () => this.readUrl());
  }

  /** @param {string} name its value comes from a URL, so it may be anything */
  get(name) {
    return this.values.get(name) ?? this.defaults[name] ?? '';
  }

  /** @type {<Choice extends { name: string }>(setting: string, choices: Choice[]) => Choice} or else the first */
  choice(setting, choices) {
    return choices.find(({ name }) => name === this.get(setting)) ?? choices[0];
  }

  /** @param {Record<string, string>} changes */
  set(changes) {
    if (Object.entries(changes).every(([name, value]) => value === this.get(name))) return;
    if (this.step.isBegun) {
      // The entry that is left must be up to date, for Back to return to it.
      this.writeUrl();
      this.step.isBegun = false;
      this.needsEntry = true;
    }
    this.note(changes);
    this.isFromUrl = false;
    this.announce();
  }

  /**
   * Keeps what the page shows already, such as how far it is scrolled. That is no step, and needs no new drawing.
   * @param {Record<string, string>} changes
   */
  note(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (value === this.get(name)) continue;
      if (value === (this.defaults[name] ?? '')) this.values.delete(name);
      else this.values.set(name, value);
      const isTooOften = this.pacedUntil > performance.now() + URL_BURST * URL_PACE_MS;
      this.timer = this.timer || setTimeout(() => this.writeUrl(), isTooOften ? URL_PACE_MS : 0);
    }
  }

  /** @param {string} name turns it from '' to '1', or back */
  toggle(name) {
    this.set({ [name]: this.get(name) ? '' : '1' });
  }

  /** @param {string} [kind] steps of one kind that follow each other are one step */
  beginStep(kind = '') {
    if (!kind || kind !== this.step.kind) this.step = { kind, isBegun: true };
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.listeners.push(listener);
  }

  announce() {
    this.version++;
    this.listeners.forEach((listener) => listener());
  }

  readUrl() {
    this.fragment = location.hash;
    this.values = new URLSearchParams(this.fragment.slice(1));
    this.isFromUrl = true;
    this.step = { kind: '', isBegun: false };
    this.needsEntry = false;
    this.announce();
  }

  writeUrl() {
    clearTimeout(this.timer);
    this.timer = 0;
    // If the fragment is another than was last seen, the user has gone there, and its event is yet to come.
    if (location.hash !== this.fragment || String(this.values) === this.fragment.slice(1)) return;
    history[this.needsEntry ? 'pushState' : 'replaceState'](null, '', `#${this.values}`);
    this.needsEntry = false;
    this.fragment = location.hash;
    this.pacedUntil = Math.max(this.pacedUntil, performance.now()) + URL_PACE_MS;
  }
}
