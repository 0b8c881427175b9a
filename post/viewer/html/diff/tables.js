// The sortable tables of a diff: its functions, and the paths that changed. A search leaves only its matches.

import { CELL, TONES } from '../../core/change.js';
import { make } from '../../core/dom.js';
import { Rows, sortHeading, tableCell } from '../page/rows.js';
import { stepThrough } from '../page/search_box.js';
import { remember } from '../page/shell.js';

/** @import { Change } from '../../core/change.js' */
/** @import { Tab, View } from '../page/shell.js' */
/** @import { DiffApp } from './app.js' */
/** @import { Entries } from './data.js' */

/**
 * @typedef {object} DiffColumn
 * @property {string} name
 * @property {string} title
 * @property {string} width
 * @property {boolean} [isText]
 * @property {(index: number, change: Change) => HTMLElement} cell
 * @property {(index: number) => number | string} [sortKey]
 */

/**
 * @typedef {object} Listing
 * @property {Entries} entries
 * @property {() => number[]} listed in their own order
 * @property {() => number} selected
 * @property {(index: number) => void} select
 * @property {DiffColumn[]} names the columns that say what an entry is
 * @property {string} empty
 */

/** @type {(entries: Entries, index: number, cell: number, text: string) => HTMLElement} */
function verdictCell(entries, index, cell, text) {
  const difference = entries.value(index, cell);
  if (!difference) return tableCell('number quiet', text);
  const names = cell === CELL.calls + 2 ? ['fewer-calls', 'more-calls'] : ['less-weight', 'more-weight'];
  const className = names[Number(difference > 0)];
  const sign = TONES.find(({ name }) => name === className)?.sign;
  return tableCell('number', make('mark', { className }, `${sign} ${text}`));
}

/** @type {(entries: Entries, first: number, title: string) => DiffColumn[]} */
function changeColumns(entries, first, title) {
  return [title, 'after', 'change'].map((heading, part) => ({
    name: `${title.toLowerCase()}-${['before', 'after', 'change'][part]}`,
    title: heading,
    width: first === CELL.calls && part < 2 ? '104px' : '88px',
    cell: (index, { texts }) =>
      part < 2
        ? tableCell(part ? 'number' : 'number starts', texts[first + part])
        : verdictCell(entries, index, first + part, texts[first + part]),
    sortKey: (index) => entries.value(index, first + part),
  }));
}

/** @type {(entries: Entries, cell: number, title: string) => DiffColumn} */
const causeColumn = (entries, cell, title) => ({
  name: title,
  title,
  width: '88px',
  cell: (index, { texts }) => tableCell(entries.value(index, CELL.total + 2) ? 'number' : 'number quiet', texts[cell]),
});

/** @param {Listing} listing */
function diffColumns({ entries, names }) {
  /** @param {number} cell */
  const has = (cell) => entries.all.some((index) => entries.change(index).texts[cell]);
  const causes = [causeColumn(entries, CELL.byCount, 'by count'), causeColumn(entries, CELL.byCost, 'by cost')];
  return [
    names[0],
    ...(has(CELL.calls) ? changeColumns(entries, CELL.calls, 'Calls') : []),
    ...(has(CELL.self) ? changeColumns(entries, CELL.self, 'Self') : []),
    ...changeColumns(entries, CELL.total, 'Total'),
    ...(has(CELL.byCount) ? causes : []),
    ...names.slice(1),
  ];
}

/** @implements {View} */
class DiffTable {
  /**
   * @param {DiffApp} app
   * @param {HTMLElement} element
   * @param {Listing} listing
   */
  constructor(app, element, listing) {
    this.app = app;
    this.listing = listing;
    this.columns = diffColumns(listing);
    this.memory = { listed: remember(), revealed: remember() };
    const open = () => app.state.set({ view: 'flame' });
    const pick = (/** @type {number} */ row) => listing.select(this.listed[row]);
    this.rows = new Rows(() => app.redraw(), { className: 'functions changes', height: 24, pick, open });
    this.rows.element.style.setProperty('--columns', this.columns.map(({ width }) => width).join(' '));
    this.empty = make('p', { className: 'empty' });
    element.append(this.rows.element, this.empty);
    this.keys = [
      ...this.rows.keys(() => this.listed.indexOf(listing.selected())),
      { keys: ['ArrowLeft', 'ArrowRight', 'h', 'l'], help: 'Sort by another column', run: this.sortByNext.bind(this) },
      { keys: ['r'], help: 'Reverse the order', run: () => app.state.toggle('reversed') },
      { keys: ['Enter'], help: 'Show it in the flame graph', run: open },
    ];
  }

  /** Without one, changed counts come first. */
  get sorted() {
    return this.columns.find(({ name, sortKey }) => sortKey && name === this.app.state.get('sort'));
  }

  /** @param {number} key is odd for the column to the right */
  sortByNext(key) {
    const choices = [undefined, ...this.columns.filter(({ sortKey }) => sortKey)];
    const next = choices[stepThrough(choices.indexOf(this.sorted), key % 2 ? 1 : -1, choices.length)];
    this.app.state.set({ sort: next?.name ?? '', reversed: '' });
  }

  get listed() {
    const { sorted, app: { matches, state } } = this;
    return this.memory.listed([sorted, matches, state.get('reversed')], () => {
      const keyed = this.listing.listed().map((index, row) => ({ index, key: sorted?.sortKey?.(index) ?? -row }));
      const sign = Boolean(sorted?.isText) === Boolean(state.get('reversed')) ? -1 : 1;
      return keyed.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0)).map(({ index }) => index);
    });
  }

  /** @type {(step: number) => [number, number]} */
  goToMatch(step) {
    const { entries, selected, select } = this.listing;
    const found = this.app.matches ? this.listed : this.listed.filter((index) => entries.tone(index));
    const at = stepThrough(found.indexOf(selected()), step, found.length);
    if (at >= 0) select(found[at]);
    return [at, found.length];
  }

  draw() {
    const { rows, listed, listing, columns, sorted, app: { state, matches } } = this;
    const selected = listing.selected();
    this.memory.revealed([selected, listed], () => rows.reveal(listed.indexOf(selected)));
    rows.element.hidden = listed.length === 0;
    this.empty.hidden = listed.length > 0;
    this.empty.textContent = matches ? 'No match' : listing.empty;
    const headings = columns.map((column) =>
      column.sortKey ? sortHeading(state, column, column === sorted) : tableCell('number', column.title),
    );
    rows.draw(headings, listed.length, (row) => {
      const change = listing.entries.change(listed[row]);
      const cells = columns.map(({ cell }) => cell(listed[row], change));
      return { cells, className: listed[row] === selected ? 'chosen' : '' };
    });
  }
}

/** @type {(title: string, width: string, className: string, text: (index: number) => string) => DiffColumn} */
const textColumn = (title, width, className, text) => ({
  name: title.toLowerCase(),
  title,
  width,
  isText: true,
  cell: (index) => Object.assign(tableCell(className, make('bdi', {}, text(index))), { title: text(index) }),
  sortKey: text,
});

/** @type {(app: DiffApp) => Listing} */
function functionListing(app) {
  const { functions: entries, frames } = app.data;
  /** @param {number} index */
  const frameOf = (index) => frames[entries.frame[index]];
  /** @param {number} index */
  const nameOf = (index) => frameOf(index).name + (entries.labels[index] && ` (${entries.labels[index]})`);
  return {
    entries,
    listed: () => entries.all.filter((index) => app.matches?.[entries.frame[index]] ?? true),
    selected: () => app.selectedFunction,
    select: (index) => app.selectFunction(index),
    names: [
      textColumn('Function', 'minmax(200px, 2fr)', 'name', nameOf),
      textColumn('Source', 'minmax(120px, 1fr)', 'place tail', (index) => frameOf(index).source),
    ],
    empty: 'No functions',
  };
}

/** @type {(app: DiffApp) => Listing} */
const pathListing = (app) => ({
  entries: app.data.paths,
  listed: () => app.found,
  selected: () => app.selectedNode,
  select: (node) => app.selectNode(node),
  names: [textColumn('Path', 'minmax(260px, 1fr)', 'name tail', (node) => app.namesOn(node).join(' > '))],
  empty: 'No path changed by more than its noise.',
});

/** @type {Tab[]} */
export const tableTabs = [
  { name: 'table', title: 'Functions', create: (app, element) => new DiffTable(app, element, functionListing(app)) },
  { name: 'paths', title: 'Changed paths', create: (app, element) => new DiffTable(app, element, pathListing(app)) },
];
