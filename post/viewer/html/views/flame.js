// The flame graph of a profile's cells.

import { FlameGraph } from '../page/flame_graph.js';
import { cellFacts } from './describe.js';
import { FlamePainter } from './flame_paint.js';

/** @import { Cell } from '../model/cells.js' */
/** @import { FlameOptions } from '../page/flame_graph.js' */
/** @import { App } from './app.js' */

/** @type {(app: App, options: Omit<FlameOptions<Cell>, 'painter' | 'describe' | 'meaning'>) => FlameGraph<Cell>} */
export function createFlame(app, options) {
  return new FlameGraph(app, {
    ...options,
    painter: (pen, sight) => new FlamePainter(app, pen, sight),
    describe: (cell) => [app.profile.nameOf(cell.frame), cellFacts(cell, app.weight)],
    meaning: () => app.weight.meaning,
  });
}
