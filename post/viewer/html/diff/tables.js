// The sortable tables of a diff: its functions, and the paths that changed. A search leaves only its matches.

import { make } from '../../core/dom.js';
import { tableCell } from '../page/rows.js';
import { SortedTable } from '../page/sorted_table.js';
import { CELL, TONES } from './change.js';

/** @import { Tab } from '../page/shell.js' */
/** @import { Listing, TableColumn } from '../page/sorted_table.js' */
/** @import { DiffApp } from './app.js' */
/** @import { Change } from './change.js' */
/** @import { Entries } from './data.js' */

/** @typedef {Change & { index: number }} DiffRow */
/** @typedef {TableColumn<DiffRow>} DiffColumn */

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
    width: 76,
    spare: first === CELL.self ? 1 : 0,
    cell: ({ index, texts }) =>
      part < 2
        ? tableCell(part ? 'number' : 'number starts', texts[first + part])
        : verdictCell(entries, index, first + part, texts[first + part]),
    sortKeys: () => (index) => entries.value(index, first + part),
  }));
}

/** @type {(entries: Entries, cell: number, title: string) => DiffColumn} */
const causeColumn = (entries, cell, title) => ({
  name: title,
  title,
  width: 76,
  spare: 2,
  cell: ({ index, texts }) => tableCell(entries.value(index, CELL.total + 2) ? 'number' : 'number quiet', texts[cell]),
});

/** @type {(entries: Entries, names: DiffColumn[]) => DiffColumn[]} */
function diffColumns(entries, names) {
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

/** @extends {SortedTable<DiffRow>} */
class DiffTable extends SortedTable {
  /**
   * @param {DiffApp} app
   * @param {HTMLElement} element
   * @param {Pick<Listing<DiffRow>, 'items' | 'selection' | 'selected' | 'select'>
   *   & { entries: Entries, names: DiffColumn[], empty: string }} listing `names` say what an entry is
   */
  constructor(app, element, { entries, names, empty, ...listing }) {
    const columns = diffColumns(entries, names);
    super(app, element, {
      ...listing,
      className: 'functions changes',
      columns: () => columns,
      matching: (items) => items.filter((index) => app.matches?.[entries.frame[index]] ?? true),
      rowOf: (index) => ({ ...entries.change(index), index }),
      opens: { view: 'flame', help: 'Show it in the flame graph' },
    });
    this.entries = entries;
    this.emptyText = empty;
    this.empty = element.appendChild(make('p', { className: 'empty' }));
  }

  /** @param {number} step without a search it goes through what changed */
  goToMatch(step) {
    const isSearching = Boolean(this.state.get('search'));
    return super.goToMatch(step, this.listed.filter((index) => isSearching || this.entries.tone(index)));
  }

  draw() {
    this.rows.element.hidden = this.listed.length === 0;
    this.empty.hidden = this.listed.length > 0;
    this.empty.textContent = this.state.get('search') ? 'No match' : this.emptyText;
    super.draw();
  }
}

/** @type {(title: string, width: number, className: string, text: (index: number) => string) => DiffColumn} */
const textColumn = (title, width, className, text) => ({
  name: title.toLowerCase(),
  title,
  width,
  grows: width / 100,
  isText: true,
  cell: ({ index }) => Object.assign(tableCell(className, make('bdi', {}, text(index))), { title: text(index) }),
  sortKeys: () => text,
});

/** @type {Tab<DiffApp>['create']} */
export function createFunctionTable(app, element) {
  const { functions: entries, frames } = app.data;
  /** @param {number} index */
  const frameOf = (index) => frames[entries.frame[index]];
  /** @param {number} index */
  const nameOf = (index) => frameOf(index).name + (entries.labels[index] && ` (${entries.labels[index]})`);
  /** @type {DiffColumn['cell']} */
  const nameCell = ({ index }, fit) => {
    const labels = nameOf(index).slice(frameOf(index).name.length);
    return Object.assign(tableCell('name', fit(frameOf(index)) + labels), { title: nameOf(index) });
  };
  return new DiffTable(app, element, {
    entries,
    items: () => entries.all,
    selection: 'function',
    selected: () => app.selectedFunction,
    select: (index) => app.selectFunction(index),
    names: [
      { ...textColumn('Function', 200, 'name', nameOf), cell: nameCell },
      { ...textColumn('Source', 120, 'place tail', (index) => frameOf(index).source), spare: 3 },
    ],
    empty: 'No functions',
  });
}

/** @type {Tab<DiffApp>['create']} */
export function createPathTable(app, element) {
  return new DiffTable(app, element, {
    entries: app.data.paths,
    items: () => app.found.nodes,
    selection: 'path',
    selected: () => app.selectedNode,
    select: (node) => app.selectNode(node),
    names: [textColumn('Path', 260, 'name tail', (node) => app.namesOn(node).join(' > '))],
    empty: 'No path changed by more than its noise.',
  });
}
