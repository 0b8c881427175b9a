// All that the user has chosen, as texts by name. What differs from its default is kept in the URL's fragment, so that
// a reload or a link shows the same picture.
//
// The browser's history gets one entry for each *step*, which is one thing that the user does: a click, a key, a whole
// drag, or a whole run of typing. Code that calls `set` need not think of that, since steps.js says when one begins.

import { Fragment } from '../../core/fragment.js';

export class State {
  /** @param {Record<string, string>} defaults any other name has the default '' */
  constructor(defaults) {
    this.defaults = defaults;
    this.fragment = new Fragment(() => this.readUrl());
    this.values = new URLSearchParams(this.fragment.text);
    /** @type {(() => void)[]} */
    this.listeners = [];
    /** Goes up with every change, but for those of `note`. */
    this.version = 0;
    /** Whether nothing was set since the URL was read, as after a reload or Back. */
    this.isFromUrl = true;
    /** `isBegun` holds until the step's first change. */
    this.step = { kind: '', isBegun: false };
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
      this.fragment.write();
      this.fragment.needsEntry = true;
      this.step.isBegun = false;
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
      this.fragment.change(String(this.values));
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
    this.values = new URLSearchParams(this.fragment.text);
    this.isFromUrl = true;
    this.step = { kind: '', isBegun: false };
    this.announce();
  }
}
