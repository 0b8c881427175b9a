// Starts the page. A new view is one module, and one item in the list here.

import { byId } from '../core/dom.js';
import { installLive } from './live/controls.js';
import { RecentPast } from './live/recent_past.js';
import { unpackData } from './model/data.js';
import { installNarrowings } from './narrowings.js';
import { installActivity } from './timeline/activity.js';
import { TimelineView } from './timeline/timeline_view.js';
import { App } from './views/app.js';
import { CallersView } from './views/callers_view.js';
import { installDetails } from './views/details.js';
import { installSearch } from './views/finder.js';
import { FlameView } from './views/flame_view.js';
import { LocksView } from './views/locks_view.js';
import { installPickers } from './views/pickers.js';
import { SourceView } from './views/source_view.js';
import { createTable } from './views/table_view.js';
import { installToolbar } from './views/toolbar.js';

function startPage() {
  const app = new App(unpackData(JSON.parse(byId('data').textContent ?? '')), [
    { name: 'flame', title: 'Flame graph', create: (page, element) => new FlameView(page, element) },
    { name: 'timeline', title: 'Timeline', create: (page, element) => new TimelineView(page, element),
      suits: ({ run }) => !run.imported },
    { name: 'table', title: 'Functions', create: createTable },
    { name: 'callers', title: 'Callers', create: (page, element) => new CallersView(page, element) },
    { name: 'source', title: 'Source', create: (page, element) => new SourceView(page, element),
      suits: ({ run, frames }) => !run.imported || frames.file.some(Boolean) },
    { name: 'locks', title: 'Locks', create: (page, element) => new LocksView(page, element),
      suits: ({ locks, run }) => Boolean(locks && (locks.length || run.ending === 'running')) },
  ]);
  installToolbar(app);
  installSearch(app);
  installPickers(app);
  installDetails(app);
  installActivity(app);
  const past = new RecentPast();
  installNarrowings(app, past);
  installLive(app, past);
  Object.assign(app, { unpackData }).start();
}

startPage();
