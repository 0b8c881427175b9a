// Keeps the views narrowed to what the state names: a range of time, or a running program's last seconds.

import { remember } from '../core/cache.js';
import { rangeNarrowing } from './timeline/range.js';

/** @import { RecentPast } from './live/recent_past.js' */
/** @import { App } from './views/app.js' */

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
