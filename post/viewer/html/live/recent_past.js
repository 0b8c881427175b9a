// The few earlier states of a running program that its last seconds are measured from. The tab's session storage has
// them while the page reloads.

import { remember } from '../../core/cache.js';
import { unpackData } from '../model/data.js';
import { dataSince, RECENT_NS, recordedNs } from '../model/since.js';

/** @import { PackedData } from '../model/data.js' */
/** @import { App, Narrowing } from '../views/app.js' */

const STORAGE_KEY = 'iflame-recent-past';

export class RecentPast {
  constructor() {
    /** The id of the run, or '' before the first. */
    this.run = '';
    /** @type {PackedData[]} the oldest first */
    this.states = [];
    this.baseline = remember();
  }

  /** @param {string} run gives whether it replaces another */
  turnTo(run) {
    const isAnother = this.run !== '' && this.run !== run;
    if (isAnother) this.states = [];
    this.run = run;
    return isAnother;
  }

  /**
   * States age only while the program is recorded, so a pause keeps the seconds before it.
   * @param {PackedData} data
   */
  add(data) {
    const { states } = this;
    const ageOf = (/** @type {PackedData} */ state) => recordedNs(data) - recordedNs(state);
    if (!states.length || ageOf(states[states.length - 1]) >= RECENT_NS / 10) {
      const lockWaits = { ...data.lockWaits, columns: /** @type {any} */ ({}) };
      states.push({ ...data, timeline: [], history: null, sources: null, heaps: [], locks: null, lockWaits });
    }
    while (states.length > 1 && ageOf(states[1]) >= 0.9 * RECENT_NS) states.shift();
  }

  /** @type {(app: App) => Narrowing | null} */
  narrowing({ state, data: now }) {
    if (!state.get('recent')) return null;
    const clear = () => state.toggle('recent');
    const [oldest] = this.states;
    if (!oldest || recordedNs(now) - recordedNs(oldest) < RECENT_NS / 100) {
      return { caption: 'Whole run, until more is recorded', derive: (data) => data, clear };
    }
    const baseline = this.baseline([oldest], () => unpackData(oldest));
    return { caption: 'Last seconds', derive: (data) => dataSince(data, baseline), clear };
  }

  /** Storage is small, and may be turned off. The oldest state matters most. */
  store() {
    for (const states of [this.states, this.states.slice(0, 1), []]) {
      try {
        return sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ run: this.run, states }));
      } catch {
        continue;
      }
    }
  }

  restore() {
    try {
      Object.assign(this, JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}'));
    } catch {
      // The page starts without a past, as a new tab does.
    }
  }
}
