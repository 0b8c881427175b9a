// The flame graph of a diff. Widths are those of both sides together, or of one.

import { remember } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { fitChangeLabel } from '../../core/label.js';
import { stepThrough } from '../../core/search.js';
import { ROW_HEIGHT } from '../page/box_paint.js';
import { FlameGraph } from '../page/flame_graph.js';
import { legendItem, makeBar, makeButton, paintChoices } from '../page/widgets.js';
import { CELL, changeRows, opposedTone, TONES } from './change.js';

/** @import { BoxPainter, Look } from '../page/box_paint.js' */
/** @import { View } from '../page/shell.js' */
/** @import { DiffApp } from './app.js' */
/** @import { Entries } from './data.js' */

const SIDE_CHOICES = [
  { name: '', title: 'Both', factors: [1, 1], help: 'Widths of both sides together, so that every path shows (b)' },
  { name: 'before', title: 'Before', factors: [1, 0], help: 'Widths before (b)' },
  { name: 'after', title: 'After', factors: [0, 1], help: 'Widths after (b)' },
];
const LEGEND_TONES = [3, 4, 5, 6, 1, 2, 0];
const OPPOSED_STRIP = 4;
const OUTLINED_WIDTH = 4;

class DiffCell {
  /**
   * @param {DiffCell[]} cells all of them, by node
   * @param {number} node
   * @param {DiffCell | null} parent
   * @param {number} weight
   */
  constructor(cells, node, parent, weight) {
    this.cells = cells;
    this.node = node;
    this.parent = parent;
    this.weight = weight;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.offset = 0;
    /** @type {DiffCell[]} those that have weight, heaviest first */
    this.children = [];
  }

  get path() {
    return this.parent ? String(this.node) : '';
  }

  /** @param {string} path leads to the deepest cell on it that has weight */
  follow(path) {
    let cell = this.cells[Number(path)] ?? this;
    while (cell.parent && !cell.weight) cell = cell.parent;
    return cell;
  }
}

/** @type {(paths: Entries, byCalls: boolean, factors: number[]) => DiffCell[]} */
function layCells(paths, byCalls, [before, after]) {
  /** @type {DiffCell[]} */
  const cells = [];
  const first = byCalls ? CELL.calls : CELL.total;
  for (const node of paths.all) {
    const weight = before * paths.value(node, first) + after * paths.value(node, first + 1);
    cells.push(new DiffCell(cells, node, node ? cells[paths.parent[node]] : null, byCalls && !node ? 0 : weight));
  }
  for (const cell of [...cells].reverse()) {
    if (cell.parent && byCalls) cell.parent.weight += cell.weight;
    if (cell.weight) cell.parent?.children.push(cell);
  }
  for (const cell of cells) {
    let { offset } = cell;
    for (const child of cell.children.sort((a, b) => b.weight - a.weight || a.node - b.node)) {
      child.offset = offset;
      offset += child.weight;
    }
  }
  return cells;
}

/** @type {(app: DiffApp, boxes: BoxPainter<DiffCell>) => Look<DiffCell>} */
const diffLook = ({ data: { paths, frames }, matches, found }, boxes) => ({
  markColour: matches ? 'accent' : 'holds-change',
  holdsMatch: ({ node }) => found.leading[node] !== 0,
  paintCell(cell, box) {
    const change = paths.change(cell.node);
    const isDimmed = matches && !matches[paths.frame[cell.node]];
    const tone = isDimmed ? 'dimmed' : TONES[change.tone].name;
    boxes.fillBox(tone, box);
    const opposed = !isDimmed && opposedTone(change);
    const stripTop = box.y + ROW_HEIGHT - 1 - OPPOSED_STRIP;
    if (opposed) boxes.pen.fill(`${opposed}-strip`).fillRect(box.x, stripTop, box.width, OPPOSED_STRIP);
    if (box.width >= OUTLINED_WIDTH && (tone === 'appeared' || tone === 'vanished')) {
      boxes.outline(cell, 'ink', 1, tone === 'vanished' ? [3, 2] : []);
    }
    const ink = tone === 'dimmed' || tone === 'same' ? `${tone}-ink` : 'frame-ink';
    const { [CELL.countTag]: count, [CELL.weightTag]: weight } = change.texts;
    const tags = { sign: TONES[change.tone].sign, count, weight };
    boxes.label(box, ink, 1, (columns) => fitChangeLabel(frames[paths.frame[cell.node]], tags, columns));
  },
});

/** @implements {View} */
export class GraphView {
  /**
   * @param {DiffApp} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    const { state, data: { paths, frames, words } } = app;
    this.memory = remember();
    /** @type {FlameGraph<DiffCell>} */
    this.flame = new FlameGraph(app, {
      name: 'zoom',
      root: () => this.cells[0],
      cursor: () => this.cursor,
      pick: (cell) => this.pick(cell),
      look: (boxes) => diffLook(app, boxes),
      describe: ({ node }) => [frames[paths.frame[node]].name, changeRows(paths.change(node), words.terms)],
      meaning: () => (this.byCalls ? 'calls' : words.widths),
    });
    this.weights = make('div', { className: 'segments' });
    this.sides = make('div', { className: 'segments' });
    this.reset = makeButton('Reset zoom', 'Show all (0)', () => this.flame.zoomTo(this.cells[0]));
    const items = LEGEND_TONES.filter((tone) => words.tones[tone]).map((tone) =>
      legendItem(TONES[tone].name, `${TONES[tone].sign} ${words.tones[tone]}`, TONES[tone].name),
    );
    items.push(legendItem('holds-change', 'narrow, changed'));
    const legend = make('div', { className: 'legend' }, ...items);
    element.append(makeBar(this.weights, this.sides, this.reset, legend), this.flame.element);
    const nextSide = () => SIDE_CHOICES[(SIDE_CHOICES.indexOf(this.side) + 1) % SIDE_CHOICES.length].name;
    this.keys = [
      ...FlameGraph.keys(() => this.flame),
      { keys: ['w'], help: 'Widths by calls, or not', run: () => state.toggle('calls') },
      { keys: ['b'], help: 'Widths of both sides, before or after', run: () => state.set({ side: nextSide() }) },
    ];
  }

  get byCalls() {
    return this.app.data.canWeighCalls && Boolean(this.app.state.get('calls'));
  }

  get side() {
    return this.app.state.choice('side', SIDE_CHOICES);
  }

  get cells() {
    const { byCalls, side } = this;
    return this.memory([byCalls, side], () => layCells(this.app.data.paths, byCalls, side.factors));
  }

  get cursor() {
    const cell = this.cells[this.app.selectedNode];
    return cell?.weight ? cell : null;
  }

  /** @param {DiffCell | null} cell */
  pick(cell) {
    this.app.selectNode(cell?.node ?? -1);
    this.flame.scroll.selection = this.app.state.get('path');
  }

  /** Brings the selected path into sight, with other widths if it has none by these. */
  reveal() {
    const { state, selectedNode, data } = this.app;
    if (selectedNode < 0) return;
    if (!this.cursor) state.set({ side: '' });
    if (!this.cursor && data.canWeighCalls) state.toggle('calls');
    if (this.cursor) this.flame.reveal(this.cursor);
  }

  /** @type {(step: number) => [number, number]} */
  goToMatch(step) {
    const { found: { nodes }, selectedNode } = this.app;
    const position = stepThrough(nodes, nodes.indexOf(selectedNode), step, (node) => this.app.selectNode(node));
    this.reveal();
    return position;
  }

  draw() {
    const { state, data } = this.app;
    if (this.flame.shouldSeek(state.get('path'))) this.reveal();
    const weights = [
      { name: '', title: data.words.widths, help: `Widths by ${data.words.widths} (w)` },
      { name: '1', title: 'calls', help: 'Widths by calls (w)' },
    ];
    paintChoices(this.weights, state, 'calls', weights, this.byCalls ? '1' : '');
    paintChoices(this.sides, state, 'side', SIDE_CHOICES, this.side.name);
    this.weights.hidden = !data.canWeighCalls;
    this.reset.disabled = !state.get('zoom');
    this.flame.draw();
  }
}
