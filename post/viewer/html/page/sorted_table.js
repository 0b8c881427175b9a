// A view that is one table, which can be sorted by its columns. An item is a number, such as a frame or a node.
//
// In a narrow window it leaves out whole columns, so that no number is cut at the edge. A button brings them back.

import { remember } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { countOf } from '../../core/numbers.js';
import { stepThrough } from '../../core/search.js';
import { Rows, tableCell } from './rows.js';

/** @import { Fit } from './rows.js' */
/** @import { Shell } from './shell.js' */

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} name in the state
 * @property {string} title
 * @property {string} [help]
 * @property {number} width the least, in pixels
 * @property {number} [grows] its share of the room that is left over
 * @property {number} [spare] for lack of room, the columns with the highest are left out first, all together
 * @property {boolean} [isText] so it starts out rising
 * @property {(row: Row, fit: Fit) => HTMLElement} cell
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
    this.memory = { sorted: remember(), listed: remember() };
    const open = () => app.state.set({ view: listing.opens.view });
    const pick = (/** @type {number} */ index) => listing.select(this.listed[index]);
    this.rows = new Rows(app, { name: listing.selection, className: listing.className, height: 24, pick, open });
    this.more = make('button', { className: 'more-columns', onclick: () => app.state.toggle('allColumns') });
    element.append(this.rows.element, this.more);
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
    this.state.set({ sort: column?.name ?? '', reversed: '', [this.rows.scroll.name]: '' });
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
    const heading = tableCell(column.isText ? 'sorts' : 'sorts number', make('span', {}, column.title));
    heading.title = column.help ?? '';
    if (isSorted) heading.setAttribute('aria-sort', this.rises(column) ? 'ascending' : 'descending');
    heading.onclick = () => (isSorted ? this.state.toggle('reversed') : this.sortBy(column));
    return heading;
  }

  /** @type {(columns: TableColumn<Row>[], sorted: TableColumn<Row> | undefined) => TableColumn<Row>[]} */
  thatFit(columns, sorted) {
    const { rows } = this;
    let kept = columns;
    while (kept.reduce((sum, { title, width }) => sum + rows.widthOf(title, width), 0) > rows.element.clientWidth) {
      const highest = Math.max(0, ...kept.map(({ spare }) => (spare !== sorted?.spare && spare) || 0));
      if (!highest) break;
      kept = kept.filter(({ spare }) => spare !== highest);
    }
    return kept;
  }

  draw() {
    const { rows, listed, listing, state, more } = this;
    const [all, selected] = [listing.columns(), listing.selected()];
    const sorted = this.sortedAmong(all);
    const [fitting, showsAll] = [this.thatFit(all, sorted), state.get('allColumns')];
    const columns = showsAll ? all : fitting;
    const leftOut = all.length - fitting.length;
    more.hidden = rows.element.hidden || !leftOut;
    more.textContent = showsAll ? 'Show only the columns that fit' : `Show ${countOf(leftOut, 'more column')}`;

    const choices = [listing.selection, 'sort', 'reversed', 'search'].map((name) => state.get(name));
    if (rows.scroll.shouldSeek(selected < 0 ? '' : String(choices))) rows.reveal(listed.indexOf(selected));
    const headed = columns.map((column) => ({ ...column, heading: this.heading(column, column === sorted) }));
    rows.draw(headed, listed.length, (index, fit) => {
      const row = listing.rowOf(listed[index]);
      const cells = columns.map(({ cell }) => cell(row, fit));
      return { cells, className: listed[index] === selected ? 'chosen' : '' };
    });
  }
}
