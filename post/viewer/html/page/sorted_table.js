// A view that is one table, which can be sorted by its columns. An item is a number, such as a frame or a node.

import { remember } from '../../core/cache.js';
import { stepThrough } from '../../core/search.js';
import { Rows, tableCell } from './rows.js';

/** @import { Shell } from './shell.js' */

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} name in the state
 * @property {string} title
 * @property {string} width
 * @property {boolean} [isText] so it starts out rising
 * @property {(row: Row) => HTMLElement} cell
 * @property {() => (item: number) => number | string} [sortKeys] none if the table cannot be sorted by it
 */

/**
 * @template Row
 * @typedef {object} Listing
 * @property {string} className
 * @property {() => TableColumn<Row>[]} columns
 * @property {string} [defaultSort] a column's name; without one the items start in their own order
 * @property {() => number[]} items in their own order, which breaks ties; the same array until they change
 * @property {(items: number[]) => number[]} matching gives those that the search leaves
 * @property {(item: number) => Row} rowOf gives what its cells are made from
 * @property {string} selection the name in the state under which the selected item is kept
 * @property {() => number} selected or -1
 * @property {(item: number) => void} select
 * @property {{ view: string, help: string }} opens what Enter and a double click lead to
 */

/** @template Row */
export class SortedTable {
  /**
   * @param {Shell} app
   * @param {HTMLElement} element
   * @param {Listing<Row>} listing
   */
  constructor(app, element, listing) {
    this.state = app.state;
    this.listing = listing;
    this.memory = { sorted: remember(), listed: remember(), revealed: remember() };
    const open = () => app.state.set({ view: listing.opens.view });
    const pick = (/** @type {number} */ index) => listing.select(this.listed[index]);
    this.rows = new Rows(() => app.redraw(), { className: listing.className, height: 24, pick, open });
    element.append(this.rows.element);
    this.keys = [
      ...this.rows.keys(() => this.listed.indexOf(listing.selected())),
      { keys: ['ArrowLeft', 'ArrowRight', 'h', 'l'], help: 'Sort by another column', run: this.sortByNext.bind(this) },
      { keys: ['r'], help: 'Reverse the order', run: () => app.state.toggle('reversed') },
      { keys: ['Enter'], help: listing.opens.help, run: open },
    ];
  }

  /** @param {TableColumn<Row>[]} columns gives the one that it is sorted by, if any */
  sortedAmong(columns) {
    const chosen = columns.find(({ name, sortKeys }) => sortKeys && name === this.state.get('sort'));
    return chosen ?? columns.find(({ name }) => name === this.listing.defaultSort);
  }

  /** @param {TableColumn<Row> | undefined} column */
  rises(column) {
    return Boolean(column?.isText) !== Boolean(this.state.get('reversed'));
  }

  /** @param {TableColumn<Row> | undefined} column */
  sortBy(column) {
    this.state.set({ sort: column?.name ?? '', reversed: '' });
  }

  /** @param {number} key is odd for the column to the right */
  sortByNext(key) {
    const columns = this.listing.columns().filter(({ sortKeys }) => sortKeys);
    const choices = this.listing.defaultSort ? columns : [undefined, ...columns];
    stepThrough(choices, choices.indexOf(this.sortedAmong(columns)), key % 2 ? 1 : -1, (next) => this.sortBy(next));
  }

  /** The items in the order of the rows. */
  get listed() {
    const { listing, state } = this;
    const items = listing.items();
    const sorted = this.memory.sorted([items, state.get('sort'), state.get('reversed')], () => {
      const column = this.sortedAmong(listing.columns());
      const keys = column?.sortKeys ? items.map(column.sortKeys()) : items.map((_, i) => -i);
      const sign = this.rises(column) ? 1 : -1;
      const order = [...keys.keys()].sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
      return order.map((i) => items[i]);
    });
    return this.memory.listed([sorted, state.get('search')], () => listing.matching(sorted));
  }

  /** @type {(step: number, found?: number[]) => [number, number]} */
  goToMatch(step, found = this.listed) {
    return stepThrough(found, found.indexOf(this.listing.selected()), step, this.listing.select);
  }

  /** @type {(column: TableColumn<Row>, isSorted: boolean) => HTMLElement} */
  heading(column, isSorted) {
    if (!column.sortKeys) return tableCell('number', column.title);
    const heading = tableCell(column.isText ? 'sorts' : 'sorts number', column.title);
    if (isSorted) heading.setAttribute('aria-sort', this.rises(column) ? 'ascending' : 'descending');
    heading.onclick = () => (isSorted ? this.state.toggle('reversed') : this.sortBy(column));
    return heading;
  }

  draw() {
    const { rows, listed, listing, state } = this;
    const [columns, selected] = [listing.columns(), listing.selected()];
    const sorted = this.sortedAmong(columns);
    const choices = [listing.selection, 'sort', 'reversed', 'search'].map((name) => state.get(name));
    this.memory.revealed(choices, () => rows.reveal(listed.indexOf(selected)));
    rows.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
    rows.draw(columns.map((column) => this.heading(column, column === sorted)), listed.length, (index) => {
      const row = listing.rowOf(listed[index]);
      return { cells: columns.map(({ cell }) => cell(row)), className: listed[index] === selected ? 'chosen' : '' };
    });
  }
}
