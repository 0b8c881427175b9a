// Starts the page. A new view is one module, and one item in the list here.

import { App } from './app.js';
import { unpackData } from './data.js';
import { byId } from './dom.js';
import { flameView } from './flame_view.js';
import { installKeys } from './keys.js';
import { timelineView } from './timeline_view.js';
import { installToolbar } from './toolbar.js';

function startPage() {
  const app = new App(unpackData(JSON.parse(byId('data').textContent ?? '')), [
    flameView,
    timelineView,
  ]);
  byId('data').remove();
  installToolbar(app);
  installKeys(app);
  app.draw();
  // For the browser's console, and for tests.
  Object.assign(window, { iflame: app });
}

startPage();
