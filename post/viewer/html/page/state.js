// All that the user has chosen, as texts by name. What differs from its default is kept in the URL's fragment.

const URL_DELAY_MS = 150;

export class State {
  /** @param {Record<string, string>} defaults any other name has the default '' */
  constructor(defaults) {
    this.defaults = defaults;
    this.fragment = location.hash;
    this.values = new URLSearchParams(this.fragment.slice(1));
    /** @type {(() => void)[]} */
    this.listeners = [];
    this.timer = 0;
    addEventListener('hashchange', () => {
      clearTimeout(this.timer);
      this.fragment = location.hash;
      this.values = new URLSearchParams(this.fragment.slice(1));
      this.listeners.forEach((listener) => listener());
    });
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
    const changed = Object.entries(changes).filter(([name, value]) => value !== this.get(name));
    if (changed.length === 0) return;
    for (const [name, value] of changed) {
      if (value === (this.defaults[name] ?? '')) this.values.delete(name);
      else this.values.set(name, value);
    }
    // Browsers limit how often a page may change its URL.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.writeUrl(), URL_DELAY_MS);
    this.listeners.forEach((listener) => listener());
  }

  writeUrl() {
    // The user has gone to another fragment, and its event is yet to come.
    if (location.hash !== this.fragment) return;
    history.replaceState(null, '', `#${this.values}`);
    this.fragment = location.hash;
  }

  /** @param {string} name turns it from '' to '1', or back */
  toggle(name) {
    this.set({ [name]: this.get(name) ? '' : '1' });
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.listeners.push(listener);
  }
}
