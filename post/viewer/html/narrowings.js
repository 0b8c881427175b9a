// Keeps the views narrowed to what the state names: a range of time, or a running program's last seconds.

import { remember } from '../core/cache.js';
import { dataSince, RECENT_NS } from './model/since.js';
import { rangeNarrowing } from './timeline/range.js';

/** @import { Data } from './model/data.js' */
/** @import { App, Narrowing } from './views/app.js' */

/** The few earlier states of a running program that its last seconds are measured from. */
export class RecentPast {
  constructor() {
    /** @type {Data[]} the oldest first */
    this.states = [];
  }

  /** @param {Data} data */
  add(data) {
    const now = data.run.durationNs ?? 0;
    const last = this.states[this.states.length - 1]?.run.durationNs ?? -Infinity;
    if (now - last >= RECENT_NS / 10) this.states.push({ ...data, timeline: [], history: null, sources: null });
    while (this.states.length > 1 && now - (this.states[1].run.durationNs ?? 0) >= 0.9 * RECENT_NS) this.states.shift();
  }

  /** @type {(app: App) => Narrowing | null} */
  narrowing({ state }) {
    const [baseline] = this.states;
    if (!baseline || !state.get('recent')) return null;
    const clear = () => state.toggle('recent');
    return { caption: 'Last seconds', derive: (data) => dataSince(data, baseline), clear };
  }
}

/**
 * @param {App} app
 * @param {RecentPast} past
 */
export function installNarrowings(app, past) {
  const memory = remember();
  app.painters.unshift(() => {
    const inputs = [app.data, app.state.get('range'), app.state.get('recent')];
    app.narrowing = memory(inputs, () => rangeNarrowing(app) ?? past.narrowing(app));
  });
}
