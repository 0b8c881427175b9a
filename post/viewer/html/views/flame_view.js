// The flame graph of the whole profile, with its switches and its legend.

import { remember } from '../../core/cache.js';
import { make, updateChildren, withStyle } from '../../core/dom.js';
import { stepThrough } from '../../core/search.js';
import { rootCell } from '../model/cells.js';
import { FlameGraph, trailOf } from '../page/flame_graph.js';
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

/** @param {App} app in a server, waits take nearly all of the width, and hide the work */
function idleAdvice({ profile, weight }) {
  const [blocked, time] = [profile.whole('blocked'), profile.whole('time')];
  const isIdle = weight.metric === 'time' && blocked > time / 2 && profile.whole('cpu') > 0;
  return isIdle ? `${Math.floor((100 * blocked) / time)}% is waiting. Show where the CPU went` : '';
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
    this.toCpu = makeButton('', 'Weigh by running time', () => app.state.set({ weight: 'cpu' }));
    const advice = make('span', { className: 'advice' }, 'Double-click to zoom');
    element.append(makeBar(...this.buttons, this.reset, advice, this.toCpu, this.legend), this.flame.element);
    this.keys = [...FlameGraph.keys(() => this.flame), ...switches];
  }

  /** @param {string} name */
  toggle(name) {
    if (name === 'inverted') this.app.state.set({ zoom: '', zoomTop: '', cursor: '' });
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

  /** The cell that the state names, or the selected path's, or else the selected function's heaviest. */
  get cursor() {
    const { app } = this;
    if (app.state.get('cursor')) return this.root.follow(app.state.get('cursor'));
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
    // The top, and the cells of an inverted graph, are no path of the profile.
    this.app.state.set({ cursor: cell && !(isPath && cell.parent) ? trailOf(cell) : '' });
    this.flame.scroll.selection = this.app.state.get('function');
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
    const idleness = idleAdvice(this.app);
    this.toCpu.hidden = !idleness;
    updateChildren(this.toCpu, [new Text(idleness)]);
    updateChildren(this.legend, [...(this.root.unknown ? unknownTimeItems() : []), ...legendItems(this.app)]);
    const sought = this.flame.shouldSeek(state.get('function')) && this.cursor;
    if (sought) this.flame.reveal(sought);
    this.flame.draw();
  }
}
