// The part of the address after the "#", in which a page keeps what the user has chosen. A change either replaces the
// history's current entry, or makes a new one for Back to leave again.

/** Browsers refuse a page that changes its address too often, some at 100 times in 10 s. A burst slows to this pace. */
const WRITE_PACE_MS = 200;
const WRITE_BURST = 30;

export class Fragment {
  /** @param {() => void} onArrival is called when the user has gone to another fragment, as with Back */
  constructor(onArrival) {
    /** What the address had when it was last read or written. */
    this.seen = location.hash;
    /** What it has, or soon will have, without the "#". */
    this.text = this.seen.slice(1);
    this.needsEntry = false;
    this.timer = 0;
    /** When the writes so far would be done, had they kept to the pace. */
    this.pacedUntil = 0;
    history.scrollRestoration = 'manual';
    addEventListener('hashchange', () => {
      this.seen = location.hash;
      this.text = this.seen.slice(1);
      this.needsEntry = false;
      onArrival();
    });
  }

  get isTooOften() {
    return this.pacedUntil > performance.now() + WRITE_BURST * WRITE_PACE_MS;
  }

  /** @param {string} text is written soon, unless another replaces it by then */
  change(text) {
    this.text = text;
    this.timer = this.timer || setTimeout(() => this.write(), this.isTooOften ? WRITE_PACE_MS : 0);
  }

  write() {
    clearTimeout(this.timer);
    this.timer = 0;
    // If the fragment is another than was last seen, the user has gone there, and its event is yet to come.
    if (location.hash !== this.seen || this.text === this.seen.slice(1)) return;
    const url = Object.assign(new URL(location.href), { hash: `#${this.text}` });
    history[this.needsEntry ? 'pushState' : 'replaceState'](null, '', url);
    this.needsEntry = false;
    this.seen = location.hash;
    this.pacedUntil = Math.max(this.pacedUntil, performance.now()) + WRITE_PACE_MS;
  }
}
