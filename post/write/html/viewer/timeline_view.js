// One lane a thread.

import { make } from './dom.js';

/** @import { ViewKind } from './app.js' */

/** @type {ViewKind} */
export const timelineView = {
  name: 'timeline',
  title: 'Timeline',
  create(app, element) {
    element.append(make('p', { className: 'empty' }, 'This file has no timeline.'));
    return { draw() {} };
  },
};
