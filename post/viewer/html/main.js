// Starts the page. A new view is one module, and one item in the list here.

import { byId } from '../core/dom.js';
import { installLive } from './live.js';
import { unpackData } from './model/data.js';
import { installNarrowings, RecentPast } from './narrowings.js';
import { installKeys } from './page/keys.js';
import { timelineView } from './timeline/timeline_view.js';
import { App } from './views/app.js';
import { callersView } from './views/callers_view.js';
import { installDetails } from './views/details.js';
import { installSearch } from './views/finder.js';
import { flameView } from './views/flame_view.js';
import { installPickers } from './views/pickers.js';
import { sourceView } from './views/source_view.js';
import { tableView } from './views/table_view.js';
import { installToolbar } from './views/toolbar.js';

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
