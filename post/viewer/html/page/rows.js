// A table of any length, of which only the rows in sight are elements.

import { clamp, make, updateChildren, withAttributes, withStyle } from '../../core/dom.js';

/** @import { Key } from './shell.js' */

/**
 * @typedef {object} RowsOptions
 * @property {string} className
 * @property {number} height of a row, in pixels
 * @property {(index: number) => void} pick
 * @property {(index: number) => void} [open] for a double click
 */

/** @type {(className: string, ...children: (Node | string)[]) => HTMLElement} */
export const tableCell = (className, ...children) =>
  withAttributes(make('div', { className }, ...children), { role: 'cell' });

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
   * @param {() => void} redraw
   * @param {RowsOptions} options
   */
  constructor(redraw, options) {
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
    this.element.addEventListener('scroll', redraw);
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
    return [
      { keys: ['ArrowDown', 'ArrowUp', 'j', 'k'], help: 'Next or previous row', run: (i) => go(current() + sign(i)) },
      { keys: ['PageDown', 'PageUp'], help: 'Move by a page', run: (i) => go(current() + sign(i) * this.pageSize) },
      { keys: ['Home', 'End'], help: 'First or last row', run: (i) => go(i * this.count) },
    ];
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

  /**
   * @param {HTMLElement[]} headings
   * @param {number} count
   * @param {(index: number) => { cells: HTMLElement[], className: string }} rowAt
   */
  draw(headings, count, rowAt) {
    const { height } = this.options;
    this.count = count;
    headings.forEach((heading) => heading.setAttribute('role', 'columnheader'));
    updateChildren(this.head, headings);
    this.sheet.style.height = `${count * height}px`;
    this.scrollToWanted();
    const first = Math.max(0, Math.floor(this.element.scrollTop / height) - 4);
    const rows = Array.from({ length: clamp(count - first, 0, this.pageSize + 12) }, (_, i) => {
      const { cells, className } = rowAt(first + i);
      return tableRow(className, cells);
    });
    this.shown.style.transform = `translateY(${first * height}px)`;
    updateChildren(this.shown, rows);
  }
}
