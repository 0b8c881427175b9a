// Starts the page. A new view is one module, and one item in the list here.

import { App } from './app.js';
import { callersView } from './callers_view.js';
import { unpackData } from './data.js';
import { installDetails } from './details.js';
import { byId } from './dom.js';
import { installSearch } from './finder.js';
import { flameView } from './flame_view.js';
import { installKeys } from './keys.js';
import { installLive } from './live.js';
import { installNarrowings, RecentPast } from './narrowings.js';
import { installPickers } from './pickers.js';
import { sourceView } from './source_view.js';
import { tableView } from './table_view.js';
import { timelineView } from './timeline_view.js';
import { installToolbar } from './toolbar.js';

function startPage() {
  const app = new App(unpackData(JSON.parse(byId('data').textContent ?? '')), [
    flameView,
    timelineView,
    tableView,
    callersView,
    sourceView,
  ]);
  byId('data').remove();
  installToolbar(app);
  installSearch(app);
  installPickers(app);
  installDetails(app);
  const past = new RecentPast();
  installNarrowings(app, past);
  installLive(app, past);
  installKeys(app);
  app.draw();
  // For the browser's console, and for tests.
  Object.assign(window, { iflame: Object.assign(app, { unpackData }) });
}

startPage();
