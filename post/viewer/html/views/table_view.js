// The sortable table of functions. A search leaves only its matches.

import { figureOf, formatFigure, placeOf } from './describe.js';
import { callsCell, nameCell, weightCell, weightHeading } from './function_cells.js';
import { Rows, sortHeading, tableCell } from '../page/rows.js';
import { stepThrough } from '../page/search_box.js';
import { remember } from '../page/shell.js';
import { Sum } from '../model/sum.js';

/** @import { App, ViewKind } from './app.js' */
/** @import { View } from '../page/shell.js' */
/** @import { Weight } from '../model/data.js' */
/** @import { Figure, FunctionSums } from '../model/functions.js' */

/**
 * @typedef {object} TableColumn
 * @property {string} name as --sort takes it
 * @property {string} title
 * @property {string} width
 * @property {boolean} [isText] so it starts out rising
 * @property {(sums: FunctionSums) => HTMLElement} cell
 * @property {() => (frame: number) => number | string} sortKeys
 */

/** @typedef {(sums: FunctionSums) => Figure} GetFigure */

/** @type {(app: App, name: string, title: string, get: GetFigure, unit?: Weight) => TableColumn} */
const figureColumn = (app, name, title, get, unit) => ({
  name,
  title,
  width: unit ? '132px' : '96px',
  cell: (sums) => tableCell('number', formatFigure(get(sums), unit)),
  sortKeys: () => (frame) => get(app.functions.sumsOf(frame))?.value ?? -1,
});

/**
 * @param {App} app
 * @returns {TableColumn[]}
 */
function tableColumns(app) {
  const { profile, weight, functions } = app;
  /** @type {(metric: string, withCallees: boolean) => TableColumn['sortKeys']} */
  const bySum = (metric, withCallees) => () => {
    const sums = functions.column(metric, withCallees);
    if (!new Sum(profile, [0], true).isLowerBound(metric)) return (frame) => sums[frame];
    // An open-ended time may be of any size, so it comes before all others.
    const open = functions.column('lastSeen', withCallees);
    return (frame) => sums[frame] + (open[frame] ? profile.whole(metric) + 1 : 0);
  };
  const isTimed = profile.knows('calls') && profile.knows('time') && !weight.replacesTime;
  const others = app.shown.weights.filter((other) => weight.replacesTime && other.replacesTime && other !== weight);
  const hasDurations = isTimed && Boolean(profile.data.durations?.position.length);
  /** @type {(TableColumn | false)[]} */
  const columns = [
    { name: 'total', title: weightHeading('Total', weight), width: '172px', sortKeys: bySum(weight.metric, true),
      cell: ({ total }) => weightCell(total, weight) },
    { name: 'self', title: weightHeading('Self', weight), width: '172px', sortKeys: bySum(weight.metric, false),
      cell: ({ own }) => weightCell(own, weight) },
    profile.knows('calls') &&
      { name: 'calls', title: 'Calls', width: '116px', sortKeys: bySum('calls', false),
        cell: ({ own }) => callsCell(own) },
    { name: 'name', title: 'Function', width: 'minmax(200px, 3fr)', isText: true,
      sortKeys: () => (frame) => profile.nameOf(frame), cell: ({ frame, own }) => nameCell(frame, own) },
    Boolean(weight.replacesTime) && profile.knows('calls') &&
      figureColumn(app, 'mean', 'Total per call', ({ total, own }) => total.perCall(weight.metric, own), weight),
    ...others.map((other) =>
      figureColumn(app, other.name, weightHeading('Total', other), (of) => figureOf(of.total, other.metric), other)),
    isTimed && figureColumn(app, 'mean', 'Mean', (sums) => sums.mean()),
    hasDurations && figureColumn(app, 'p50', 'Median', (sums) => sums.quantile(0.5)),
    hasDurations && figureColumn(app, 'p99', 'p99', (sums) => sums.quantile(0.99)),
    hasDurations && figureColumn(app, 'max', 'Longest', (sums) => sums.longest()),
    (!profile.data.run.imported || functions.frames.some((frame) => placeOf(profile.frames, frame))) &&
    { name: 'source', title: 'Source', width: 'minmax(120px, 1.6fr)', isText: true,
      sortKeys: () => (frame) => placeOf(profile.frames, frame).replace(/\d+$/, (line) => line.padStart(10)),
      cell: ({ frame }) => tableCell('place', placeOf(profile.frames, frame)) },
  ];
  return columns.filter((column) => column !== false);
}

/** @implements {View} */
class TableView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    this.memory = { sorted: remember(), listed: remember(), revealed: remember() };
    this.rows = new Rows(() => app.redraw(), {
      className: 'functions',
      height: 24,
      pick: (index) => app.select(this.listed[index]),
      open: () => app.state.set({ view: 'callers' }),
    });
    element.append(this.rows.element);
    this.keys = [
      ...this.rows.keys(() => this.listed.indexOf(app.selectedFrame)),
      { keys: ['ArrowLeft', 'ArrowRight', 'h', 'l'], help: 'Sort by another column', run: this.sortByNext.bind(this) },
      { keys: ['r'], help: 'Reverse the order', run: () => app.state.toggle('reversed') },
      { keys: ['Enter'], help: 'Show callers and callees', run: () => app.state.set({ view: 'callers' }) },
    ];
  }

  /** @param {TableColumn[]} columns */
  sortIndex(columns) {
    const index = columns.findIndex(({ name }) => name === this.app.state.get('sort'));
    return index < 0 ? columns.findIndex(({ name }) => name === 'self') : index;
  }

  /** @param {number} key is odd for the column to the right */
  sortByNext(key) {
    const columns = tableColumns(this.app);
    const { name } = columns[stepThrough(this.sortIndex(columns), key % 2 ? 1 : -1, columns.length)];
    this.app.state.set({ sort: name, reversed: '' });
  }

  /** The frames in the order of the rows. */
  get listed() {
    const { functions, weight, matches, state } = this.app;
    const sorted = this.memory.sorted([functions, weight.metric, state.get('sort'), state.get('reversed')], () => {
      const columns = tableColumns(this.app);
      const { sortKeys, isText } = columns[this.sortIndex(columns)];
      const frames = functions.framesOf(weight);
      const keys = Array.from(frames, sortKeys());
      const sign = Boolean(isText) === Boolean(state.get('reversed')) ? -1 : 1;
      const totals = functions.column(weight.metric, true);
      /** @type {(a: number, b: number) => number} */
      const breakTie = (a, b) => totals[frames[b]] - totals[frames[a]];
      const order = keys.map((_, i) => i);
      order.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : breakTie(a, b)));
      return order.map((i) => frames[i]);
    });
    return this.memory.listed([sorted, matches], () => sorted.filter((frame) => !matches || matches.frames[frame]));
  }

  /**
   * @param {number} step
   * @returns {[number, number]}
   */
  goToMatch(step) {
    const { listed, app } = this;
    const index = stepThrough(listed.indexOf(app.selectedFrame), step, listed.length);
    if (index >= 0) app.select(listed[index]);
    return [index, listed.length];
  }

  draw() {
    const { app, rows, listed } = this;
    const { selectedFrame, state } = app;
    const columns = tableColumns(app);
    const sorted = this.sortIndex(columns);
    this.memory.revealed(['function', 'sort', 'reversed', 'search'].map((name) => state.get(name)), () => {
      if (!state.get('search') || selectedFrame >= 0) rows.reveal(listed.indexOf(selectedFrame));
    });
    rows.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
    rows.draw(columns.map((column, i) => sortHeading(state, column, i === sorted)), listed.length, (index) => {
      const sums = app.functions.sumsOf(listed[index]);
      return { cells: columns.map(({ cell }) => cell(sums)), className: sums.frame === selectedFrame ? 'chosen' : '' };
    });
  }
}

/** @type {ViewKind} */
export const tableView = { name: 'table', title: 'Functions', create: (app, element) => new TableView(app, element) };
