// Starts the page of a diff.

import { byId } from '../../core/dom.js';
import { countOf, formatCount } from '../../core/numbers.js';
import { installSearchBox } from '../page/search_box.js';
import { DiffApp } from './app.js';
import { unpackDiff } from './data.js';
import { GraphView } from './graph_view.js';
import { installSelection, installSummary } from './panels.js';
import { createFunctionTable, createPathTable } from './tables.js';

/** @param {DiffApp} app without a search, its buttons and keys go through the changes */
function foundFacts({ matches, found: { nodes: found }, data: { paths } }) {
  if (!matches) return found.length ? [] : null;
  if (!found.length) return ['No match'];
  const changed = found.filter((node) => paths.tone(node)).length;
  return [countOf(found.length, 'path'), `${formatCount(changed)} changed`];
}

function startDiffPage() {
  const app = new DiffApp(unpackDiff(JSON.parse(byId('data').textContent ?? '')), [
    { name: 'flame', title: 'Flame graph', create: (page, element) => new GraphView(page, element) },
    { name: 'table', title: 'Functions', create: createFunctionTable },
    { name: 'paths', title: 'Changed paths', create: createPathTable },
  ]);
  installSummary(app);
  installSelection(app);
  installSearchBox(app, {
    facts: () => foundFacts(app),
    go: (step) => app.view.goToMatch?.(step) ?? [-1, 0],
    excuse: () => '',
  });
  app.start();
}

startDiffPage();
