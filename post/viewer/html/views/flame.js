// The flame graph of a profile's cells.

import { cellFacts } from './describe.js';
import { FlameGraph } from '../page/flame_graph.js';
import { FlamePainter } from './flame_paint.js';

/** @import { App } from './app.js' */
/** @import { Cell } from '../model/cells.js' */
/** @import { FlameOptions } from '../page/flame_graph.js' */

/** @extends {FlameGraph<Cell>} */
export class Flame extends FlameGraph {
  /**
   * @param {App} app
   * @param {FlameOptions<Cell>} options
   */
  constructor(app, options) {
    super(app, options, {
      painter: (context, sight) => new FlamePainter(app, context, sight),
      describe: (cell) => [app.profile.nameOf(cell.frame), cellFacts(cell, app.weight)],
      meaning: () => app.weight.meaning,
    });
  }
}
