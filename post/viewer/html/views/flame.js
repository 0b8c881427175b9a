// The flame graph of a profile's cells: their colours, marks and labels.

import { clamp } from '../../core/dom.js';
import { fitLabel } from '../../core/label.js';
import { shareInterval } from '../model/share.js';
import { ROW_HEIGHT } from '../page/box_paint.js';
import { FlameGraph } from '../page/flame_graph.js';
import { cellFacts, timePerCall } from './describe.js';

/** @import { Cell } from '../model/cells.js' */
/** @import { BoxPainter, Look, Rectangle } from '../page/box_paint.js' */
/** @import { FlameOptions } from '../page/flame_graph.js' */
/** @import { App } from './app.js' */

const HEAT_STEPS = 8;

/** Below this width a frame is too narrow for its marks to be seen. */
const MARKED_WIDTH = 3;

/** Waits are drawn when they are at least this share of all time. */
const LEAST_WAIT_SHARE = 0.01;

/**
 * The kinds of wait that frames show as a part of their width.
 * @param {App} app
 */
export function drawnWaits({ profile, weight, state }) {
  if (weight.metric !== 'time' || state.get('heat')) return [];
  const least = Math.max(1, LEAST_WAIT_SHARE * profile.whole('time'));
  return ['blocked', 'preempted'].filter((metric) => profile.whole(metric) >= least);
}

/** @type {(cell: Cell) => string} */
function functionColour(cell) {
  const { profile } = cell.shape;
  const isUninstrumented = !cell.isCaller && profile.isFunction(cell.frame) && cell.own.uninstrumented;
  return isUninstrumented ? 'uninstrumented' : `c${profile.frames.colour[cell.frame]}`;
}

/** @type {(cell: Cell) => string} */
function heatColour(cell) {
  const ns = timePerCall(cell);
  return ns === null ? 'c99' : `t${clamp(Math.floor(Math.log10(ns)) - 1, 0, HEAT_STEPS - 1)}`;
}

/** @type {(boxes: BoxPainter<Cell>, cell: Cell, box: Rectangle) => number} returns the width left for the known time */
function paintUnknown(boxes, cell, { x, y, width }) {
  const [part, end, middle] = [Math.round((width * cell.unknown) / cell.weight), x + width, y + (ROW_HEIGHT - 1) / 2];
  boxes.fillBox('unknown', { x: end - part, y, width: part });
  let chevrons = '';
  for (let tip = end - 3; tip - 4 > end - part; tip -= 10) chevrons += `M${tip - 4} ${middle - 5}l4 5-4 5`;
  boxes.pen.stroke('chevron', 1.5).stroke(new Path2D(chevrons));
  const isHere = !cell.isCaller && !cell.shape.profile.isHeading(cell.frame) && cell.own.amount('lastSeen');
  if (isHere) boxes.pen.fill('last-seen').fill(new Path2D(`M${end} ${middle}l-12-7v14z`));
  return width - part;
}

/** @type {(app: App, boxes: BoxPainter<Cell>) => Look<Cell>} */
function flameLook(app, boxes) {
  const { matches, selectedFrame } = app;
  const colourOf = app.showsHeat ? heatColour : functionColour;
  const waits = drawnWaits(app);
  const hatching = boxes.pen.hatching('hatch');

  /** @type {(cell: Cell, box: Rectangle) => void} */
  const paintMarks = (cell, box) => {
    const { x, y } = box;
    const width = cell.unknown ? paintUnknown(boxes, cell, box) : box.width;
    let end = x + width;
    for (const wait of waits) {
      const part = Math.round((width * cell.sum.amount(wait)) / cell.sum.amount('time'));
      if (part) boxes.fillBox(wait, { x: (end -= part), y, width: part });
    }
    if (shareInterval(cell.sum, cell.shape.metric)?.uncertain) boxes.fillBox(hatching, { x, y, width });
    if (cell.calls !== null && cell.own.amount('open')) boxes.outline(cell, 'frame-ink', 1, [3, 2]);
  };

  return {
    markColour: 'accent',
    holdsMatch({ frame, nodes, shape }) {
      if (!matches) return false;
      if (shape.direction !== 'callees') return matches.frames[frame] !== 0;
      for (let i = 0; i < nodes.length; i++) if (matches.leading[nodes[i]]) return true;
      return false;
    },
    paintCell(cell, box) {
      const isDimmed = matches && !matches.frames[cell.frame];
      boxes.fillBox(isDimmed ? 'dimmed' : colourOf(cell), box);
      if (box.width >= MARKED_WIDTH && !isDimmed) paintMarks(cell, box);
      if (cell.frame === selectedFrame) boxes.outline(cell, 'selected', 1);

      const ink = isDimmed ? 'dimmed-ink' : 'frame-ink';
      boxes.label(box, ink, 2, (columns) => fitLabel(cell.names, cell.calls, columns));
    },
  };
}

/** @type {(app: App, options: Omit<FlameOptions<Cell>, 'look' | 'describe' | 'meaning'>) => FlameGraph<Cell>} */
export function createFlame(app, options) {
  return new FlameGraph(app, {
    ...options,
    look: (boxes) => flameLook(app, boxes),
    describe: (cell) => [cell.names.name, cellFacts(cell, app.weight)],
    meaning: () => app.weight.meaning,
  });
}
