// The flame graph of the whole profile, with its switches and its legend.

import { remember } from '../../core/cache.js';
import { make, updateChildren, withStyle } from '../../core/dom.js';
import { stepThrough } from '../../core/search.js';
import { rootCell } from '../model/cells.js';
import { FlameGraph } from '../page/flame_graph.js';
import { keyButton, legendItem, makeBar, makeButton, setPressed } from '../page/widgets.js';
import { createFlame, drawnWaits } from './flame.js';

/** @import { Cell } from '../model/cells.js' */
/** @import { View } from '../page/shell.js' */
/** @import { App } from './app.js' */

const FLAME_SWITCHES = [
  { name: 'inverted', title: 'Inverted', key: 'i', help: 'Start from where the weight is, with callers below' },
  { name: 'alphabetical', title: 'A–Z', key: 'o', help: 'Order frames by name, or heaviest first' },
  { name: 'heat', title: 'Time per call', key: 'c', help: 'Colour frames by time per call, or by function' },
];

const HEAT_LABELS = ['<100 ns', '<1 us', '<10 us', '<100 us', '<1 ms', '<10 ms', '<100 ms', '≥100 ms'];

/** @param {App} app */
function legendItems(app) {
  const { profile } = app;
  if (app.showsHeat) return HEAT_LABELS.map((text, step) => legendItem(`t${step}`, text));
  const items = drawnWaits(app).map((wait) => legendItem(wait, wait));
  const isSampled = profile.knows('samples') && !app.weight.replacesTime;
  if (isSampled && profile.knows('calls')) items.push(legendItem('uninstrumented', 'uninstrumented'));
  if (isSampled) items.push(legendItem('hatched', 'too few samples'));
  items.push(legendItem('narrow', 'too narrow'));
  if (profile.knows('calls')) items.push(make('span', {}, '×N calls'));
  const mayEstimate = app.weight.unit === 'ns' && (!profile.data.run.imported || profile.knows('samples'));
  return mayEstimate ? [...items, make('span', {}, '~ estimate')] : items;
}

function unknownTimeItems() {
  const arrow = withStyle(make('span', {}, '▶ '), 'color', 'var(--last-seen)');
  return [legendItem('unknown-key', 'unknown time, not to scale'), make('span', {}, arrow, 'last seen')];
}

/** @implements {View} */
export class FlameView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    this.memory = { root: remember(), matches: remember() };
    /** The function that this view selected last. Another one was selected elsewhere, and is looked for. */
    this.picked = app.state.get('zoom') ? app.state.get('function') : '';
    /** The cursor's path, where the selection does not tell it. */
    this.trail = /** @type {string | null} */ (null);
    this.flame = createFlame(app, {
      name: 'zoom',
      root: () => this.root,
      cursor: () => this.cursor,
      pick: (cell) => this.pick(cell),
    });
    const switches = FLAME_SWITCHES.map(({ name, key, help }) => ({ keys: [key], help, run: () => this.toggle(name) }));
    this.buttons = switches.map((key, i) => keyButton(FLAME_SWITCHES[i].title, key));
    this.reset = makeButton('Reset zoom', 'Show all (0)', () => this.flame.zoomTo(this.root));
    this.legend = make('div', { className: 'legend' });
    element.append(makeBar(...this.buttons, this.reset, this.legend), this.flame.element);
    this.keys = [...FlameGraph.keys(() => this.flame), ...switches];
  }

  /** @param {string} name */
  toggle(name) {
    if (name === 'inverted') this.app.state.set({ zoom: '' });
    this.trail = null;
    this.app.state.toggle(name);
  }

  get root() {
    const { profile, weight, state } = this.app;
    const direction = state.get('inverted') ? 'inverted' : 'callees';
    const byName = Boolean(state.get('alphabetical'));
    return this.memory.root([profile, weight.metric, direction, byName], () =>
      rootCell({ profile, metric: weight.metric, direction, byName }),
    );
  }

  /** @param {number} node gives its cell, or in an inverted graph that of its function; null if it has no weight */
  cellOf(node) {
    const { profile } = this.app;
    const ids = profile.pathOf(node).split('.');
    const group = profile.headings.size > 0 && ids.length > 1 ? [ids[0]] : [];
    const path = (this.root.shape.direction === 'inverted' ? [...group, ids[ids.length - 1]] : ids).join('.');
    const cell = this.root.follow(path);
    return cell.path === path ? cell : null;
  }

  /** The selected path's cell, or else the selected function's heaviest. */
  get cursor() {
    const { app } = this;
    if (this.trail !== null && this.picked === app.state.get('function')) return this.root.follow(this.trail);
    const { selectedNode, selectedFrame } = app;
    if (selectedNode >= 0 || selectedFrame < 0) return selectedNode < 0 ? null : this.cellOf(selectedNode);
    const totals = app.profile.total(app.weight.metric);
    const nodes = app.functions.nodesOf(selectedFrame);
    return nodes.length ? this.cellOf(nodes.reduce((a, b) => (totals[b] > totals[a] ? b : a))) : null;
  }

  /** @param {Cell | null} cell */
  pick(cell) {
    const isPath = cell?.shape.direction === 'callees';
    this.app.select(cell?.frame ?? -1, isPath ? cell.nodes[0] : -1);
    this.picked = this.app.state.get('function');
    this.trail = cell && !(isPath && cell.parent) ? cell.path : null;
    this.app.redraw();
  }

  /**
   * Goes through the matches that have weight, heaviest first.
   * @param {number} step
   * @returns {[number, number]}
   */
  goToMatch(step) {
    const { root } = this;
    const { matches, profile } = this.app;
    const isInverted = root.shape.direction === 'inverted';
    /** @type {(cell: Cell) => Cell[]} */
    const functionCells = (cell) => (profile.isHeading(cell.frame) ? cell.children.flatMap(functionCells) : [cell]);
    const totals = profile.total(root.shape.metric);
    /** @type {(Cell | number)[]} */
    const found = this.memory.matches([root, matches], () =>
      isInverted
        ? functionCells(root).filter((cell) => matches?.frames[cell.frame]).sort((a, b) => b.weight - a.weight)
        : (matches?.nodes ?? []).filter((node) => totals[node]).sort((a, b) => totals[b] - totals[a]),
    );
    const { cursor } = this;
    return stepThrough(found, cursor ? found.indexOf(isInverted ? cursor : cursor.nodes[0]) : -1, step, (next) => {
      const cell = typeof next === 'number' ? this.cellOf(next) : next;
      if (!cell) return;
      this.pick(cell);
      this.flame.reveal(cell);
    });
  }

  draw() {
    const { state } = this.app;
    FLAME_SWITCHES.forEach(({ name }, i) => setPressed(this.buttons[i], state.get(name)));
    this.buttons[FLAME_SWITCHES.findIndex(({ name }) => name === 'heat')].hidden = !this.app.knowsTimePerCall;
    this.reset.disabled = !state.get('zoom');
    updateChildren(this.legend, [...(this.root.unknown ? unknownTimeItems() : []), ...legendItems(this.app)]);
    if (this.picked !== state.get('function')) {
      this.trail = null;
      this.picked = state.get('function');
      const { cursor } = this;
      if (cursor) this.flame.reveal(cursor);
    }
    this.flame.draw();
  }
}
