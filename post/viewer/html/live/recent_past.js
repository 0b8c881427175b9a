// The few earlier states of a running program that its last seconds are measured from. The tab's session storage has
// them while the page reloads.

import { remember } from '../../core/cache.js';
import { formatDuration } from '../../core/numbers.js';
import { unpackData } from '../model/data.js';
import { dataSince, RECENT_NS, recordedNs } from '../model/since.js';

/** @import { PackedData } from '../model/data.js' */
/** @import { App, Narrowing } from '../views/app.js' */

const STORAGE_KEY = 'iflame-recent-past';
/** A hidden tab takes no states, and a large profile few. So the oldest can be older than this, which is not recent. */
const STALE_NS = 2 * RECENT_NS;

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
    const enoughNs = () => (ageOf(states[0]) > STALE_NS ? 0.1 : 0.9) * RECENT_NS;
    while (states.length > 1 && ageOf(states[1]) >= enoughNs()) states.shift();
  }

  /** @type {(app: App) => Narrowing | null} */
  narrowing({ state, data: now }) {
    if (!state.get('recent')) return null;
    const clear = () => state.toggle('recent');
    const [oldest] = this.states;
    const age = oldest ? recordedNs(now) - recordedNs(oldest) : 0;
    if (age < RECENT_NS / 100) {
      return { caption: 'Whole run, until more is recorded', derive: (data) => data, clear };
    }
    const baseline = this.baseline([oldest], () => unpackData(oldest));
    const caption = age > STALE_NS ? `Last ${formatDuration(age)}` : 'Last seconds';
    return { caption, derive: (data) => dataSince(data, baseline), clear };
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
