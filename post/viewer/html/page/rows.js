// A table of any length, of which only the rows in sight are elements.

import { clamp, make, updateChildren, withAttributes, withStyle } from '../../core/dom.js';
import { fitName } from '../../core/label.js';
import { KeptScroll } from './scroll.js';

/** @import { Names } from '../../core/label.js' */
/** @import { Key, Shell } from './shell.js' */

/**
 * @typedef {object} RowsOptions
 * @property {string} name the state keeps how far it is scrolled under this name, with 'Top' after it
 * @property {string} className
 * @property {number} height of a row, in pixels
 * @property {(index: number) => void} pick
 * @property {(index: number) => void} [open] for a double click
 */

/**
 * @typedef {object} RowsColumn
 * @property {HTMLElement} heading a column of numbers, whose heading has the class 'number', widens to hold them
 * @property {number} width the least, in pixels
 * @property {number} [grows] its share of the room that is left over
 */

/** What a cell takes besides its text, as views.css has it. */
const CELL_PADDING = 21;

/** @typedef {(names: Names, besides?: number) => string} Fit shortens a name, to leave room for some characters */

/** @type {(className: string, ...children: (Node | string)[]) => HTMLElement} */
export const tableCell = (className, ...children) =>
  withAttributes(make('div', { className }, ...children), { role: 'cell' });

/** @type {(className: string, text: string) => HTMLElement} where "file.c:12" is too long, the number stays whole */
export function placeCell(className, text) {
  const parts = text.split(/(?=:\d+$)/).map((part) => make('span', {}, part));
  return Object.assign(tableCell(`place parts ${className}`, ...parts), { title: text });
}

/** @type {(className: string, cells?: HTMLElement[]) => HTMLElement} */
const tableRow = (className, cells = []) =>
  withAttributes(make('div', { className: `row ${className}` }, ...cells), { role: 'row' });

/** @type {(text: string, share: number, note?: string) => HTMLElement} a number on a bar as long as its share */
export function meterCell(text, share, note = '') {
  const cell = tableCell('number meter', text, make('small', {}, note));
  return withStyle(cell, '--share', `${(100 * clamp(share || 0, 0, 1)).toFixed(1)}%`);
}

export class Rows {
  /**
   * @param {Shell} app
   * @param {RowsOptions} options
   */
  constructor(app, options) {
    this.app = app;
    this.options = options;
    this.count = 0;
    this.head = tableRow('head');
    this.shown = make('div');
    this.sheet = make('div', {}, this.shown);
    this.element = make('div', { className: `rows ${options.className}`, tabIndex: -1 }, this.head, this.sheet);
    this.element.setAttribute('role', 'table');
    this.element.style.setProperty('--row', `${options.height}px`);
    /** @type {{ index: number, centred: boolean } | null} to scroll to at the next drawing */
    this.wanted = null;
    this.scroll = new KeptScroll(app, `${options.name}Top`, this.element);
    /** @type {Map<string | null, number>} by their headings, the widths that columns of numbers were found to need */
    this.needed = new Map();
    /** The row that was last drawn as the chosen one, or -1. */
    this.chosen = -1;
    // A row may be replaced between the press and the release, which then make no click.
    this.sheet.addEventListener('mousedown', (event) => {
      const index = Math.floor((event.clientY - this.sheet.getBoundingClientRect().top) / options.height);
      if (event.button !== 0 || index >= this.count) return;
      if (event.detail === 2) options.open?.(index);
      else options.pick(index);
    });
  }

  get pageSize() {
    return Math.max(1, Math.floor(this.element.clientHeight / this.options.height) - 2);
  }

  /** @type {(index: number, centred?: boolean) => void} */
  reveal(index, centred = false) {
    if (index >= 0) this.wanted = { index, centred };
  }

  /**
   * @param {() => number} current the index that keys move from, or -1
   * @returns {Key[]}
   */
  keys(current) {
    /** @param {number} index */
    const go = (index) => {
      if (!this.count) return;
      this.options.pick(clamp(index, 0, this.count - 1));
      this.reveal(clamp(index, 0, this.count - 1));
    };
    /** @type {(index: number) => number} */
    const sign = (index) => (index % 2 ? -1 : 1);
    /** @type {Key[]} */
    const keys = [
      { keys: ['ArrowDown', 'ArrowUp', 'j', 'k'], help: 'Next or previous row', run: (i) => go(current() + sign(i)) },
      { keys: ['PageDown', 'PageUp'], help: 'Move by a page', run: (i) => go(current() + sign(i) * this.pageSize) },
      { keys: ['Home', 'End'], help: 'First or last row', run: (i) => go(i * this.count) },
    ];
    return keys.map((key) => ({ ...key, isGradual: true }));
  }

  scrollToWanted() {
    const { element, wanted } = this;
    if (!wanted) return;
    const top = wanted.index * this.options.height;
    const room = element.clientHeight - this.head.offsetHeight - this.options.height;
    const isInSight = top >= element.scrollTop && top <= element.scrollTop + room;
    if (!isInSight) element.scrollTop = wanted.centred ? top - room / 3 : clamp(element.scrollTop, top - room, top);
    this.wanted = null;
  }

  /** @type {(title: string | null, least: number) => number} */
  widthOf(title, least) {
    return Math.max(least, this.needed.get(title) ?? 0);
  }

  /** @param {RowsColumn[]} columns */
  widthsOf(columns) {
    return columns.map(({ heading, width }) => this.widthOf(heading.textContent, width));
  }

  /** @param {RowsColumn[]} columns */
  layOut(columns) {
    const widths = this.widthsOf(columns);
    const tracks = columns.map(({ grows }, i) => (grows ? `minmax(${widths[i]}px, ${grows}fr)` : `${widths[i]}px`));
    this.element.style.setProperty('--columns', tracks.join(' '));
    this.element.style.setProperty('--width', `${widths.reduce((sum, width) => sum + width, 0)}px`);
  }

  /**
   * A C++ name that is cut at its end would show only its namespaces. So names lose those first, as on a frame.
   * @type {(columns: RowsColumn[]) => Fit} for the first column that grows
   */
  fitterOf(columns) {
    const width = this.head.children[columns.findIndex(({ grows }) => grows)]?.clientWidth ?? 0;
    const room = Math.floor((width - CELL_PADDING) / this.app.palette.columnWidth);
    return (names, besides = 0) => fitName(names, room - besides);
  }

  /** @param {RowsColumn[]} columns how wide a number is depends on the user's fonts, so those in sight are measured */
  widenToFit(columns) {
    const range = document.createRange();
    /** @type {Rows['needed']} */
    const needed = new Map();
    columns.forEach(({ heading: { classList, textContent: title } }, i) => {
      if (!classList.contains('number')) return;
      const widths = [this.head, ...this.shown.children].map((row) => {
        range.selectNodeContents(row.children[i]);
        return Math.ceil(range.getBoundingClientRect().width) + CELL_PADDING;
      });
      needed.set(title, Math.max(needed.get(title) ?? 0, ...widths));
    });
    const before = String(this.widthsOf(columns));
    needed.forEach((width, title) => this.needed.set(title, width));
    if (String(this.widthsOf(columns)) !== before) this.app.redraw();
  }

  /**
   * @param {RowsColumn[]} columns
   * @param {number} count
   * @param {(index: number, fit: Fit) => { cells: HTMLElement[], className: string }} rowAt
   */
  draw(columns, count, rowAt) {
    const { height } = this.options;
    const headings = columns.map(({ heading }) => heading);
    this.count = count;
    headings.forEach((heading) => heading.setAttribute('role', 'columnheader'));
    updateChildren(this.head, headings);
    this.sheet.style.height = `${count * height}px`;
    this.layOut(columns);
    this.scroll.restore();
    if (!this.wanted && this.scroll.hasLost(this.head.offsetHeight + this.chosen * height)) this.reveal(this.chosen);
    this.scrollToWanted();
    this.chosen = -1;
    const fit = this.fitterOf(columns);
    const first = Math.max(0, Math.floor(this.element.scrollTop / height) - 4);
    const rows = Array.from({ length: clamp(count - first, 0, Math.ceil(innerHeight / height) + 4) }, (_, i) => {
      const { cells, className } = rowAt(first + i, fit);
      if (className === 'chosen') this.chosen = first + i;
      return tableRow(className, cells);
    });
    this.shown.style.transform = `translateY(${first * height}px)`;
    updateChildren(this.shown, rows);
    this.widenToFit(columns);
    this.scroll.keep();
  }
}
