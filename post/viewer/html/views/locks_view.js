// The contended locks, and for the chosen one the paths that held it and those that waited for it.

import { make } from '../../core/dom.js';
import { formatCount, formatDuration, formatShare } from '../../core/numbers.js';
import { meterCell, Rows, tableCell } from '../page/rows.js';

/** @import { Lock, LockPath, Waits } from '../model/locks.js' */
/** @import { RowsColumn } from '../page/rows.js' */
/** @import { App } from './app.js' */

const LOCK_ROW_HEIGHT = 24;
const LOCKS_NOTE = 'These are of the whole run and all its threads. A holder\'s path is where it released the lock.';

/** @type {(ns: number, whole: number) => HTMLElement} */
const lockTimeCell = (ns, whole) => meterCell(formatDuration(ns), ns / whole, formatShare(ns, whole));

/** @type {(waits: Waits, whole: number) => HTMLElement[]} */
const waitCells = ({ waited_ns: ns, waits, open_waits: open, longest_wait_ns: longest }, whole) => [
  lockTimeCell(ns, whole),
  tableCell('number', formatCount(waits) + (open ? ` (${formatCount(open)} open)` : '')),
  tableCell('number', longest === null ? '–' : formatDuration(longest)),
];

/** @param {string[]} path is written from its innermost call outwards, so that a narrow cell keeps that */
function lockPathCell(path) {
  const [innermost = '', ...callers] = [...path].reverse();
  const rest = make('span', { className: 'place' }, callers.map((caller) => ` ‹ ${caller}`).join(''));
  return Object.assign(tableCell('name', innermost, rest), { title: path.join(' › ') });
}

/** @type {(...titles: string[]) => RowsColumn[]} the first is of a time with its share, and the last of a text */
const lockHeadings = (...titles) =>
  titles.map((title, i) =>
    i < titles.length - 1
      ? { heading: tableCell('number', title), width: i ? 96 : 156 }
      : { heading: tableCell('', title), width: 200, grows: 1 });

export class LocksView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    /** @type {(role: 'holders' | 'waiters') => Rows} */
    const pathRows = (role) => new Rows(app, {
      name: role,
      className: `lock-${role}`,
      height: LOCK_ROW_HEIGHT,
      pick: (index) => app.select(app.data.frames.find(this.chosen[role][index].function_id ?? '')),
      open: () => app.state.set({ view: 'callers' }),
    });
    /** @param {number} index */
    const pick = (index) => app.state.set({ lock: this.locks[index].id, holdersTop: '', waitersTop: '' });
    this.list = new Rows(app, { name: 'locks', className: 'lock-list', height: LOCK_ROW_HEIGHT, pick });
    this.holders = pathRows('holders');
    this.waiters = pathRows('waiters');
    this.keys = this.list.keys(() => this.locks.indexOf(this.chosen));
    for (const rows of [this.list, this.holders, this.waiters]) {
      element.append(make('div', { className: 'pane' }, rows.element));
    }
    element.append(make('p', { className: 'place' }, LOCKS_NOTE));
  }

  get locks() {
    return this.app.data.locks ?? [];
  }

  /** @returns {Lock} */
  get chosen() {
    return this.locks.find(({ id }) => id === this.app.state.get('lock')) ?? this.locks[0];
  }

  /** @type {(path: LockPath) => string} */
  classOf({ function_id: id }) {
    return id && id === this.app.state.get('function') ? 'chosen' : '';
  }

  draw() {
    const { locks, chosen } = this;
    if (!chosen) return;
    const whole = locks.reduce((sum, lock) => sum + lock.waited_ns, 0);
    this.list.draw(lockHeadings('Waited', 'Waits', 'Longest', 'Lock'), locks.length, (index) => {
      const lock = locks[index];
      const where = lock.home ? `, a ${lock.kind} in ${lock.home}` : '';
      return {
        cells: [...waitCells(lock, whole), lockPathCell([...lock.origin, lock.name + where])],
        className: lock === chosen ? 'chosen' : '',
      };
    });
    this.holders.draw(lockHeadings('Made others wait', 'Held by'), chosen.holders.length, (index) => {
      const holder = chosen.holders[index];
      return {
        cells: [lockTimeCell(holder.contention_ns, chosen.contention_ns), lockPathCell(holder.path)],
        className: this.classOf(holder),
      };
    });
    this.waiters.draw(lockHeadings('Waited', 'Waits', 'Longest', 'Waited for by'), chosen.waiters.length, (index) => {
      const waiter = chosen.waiters[index];
      return {
        cells: [...waitCells(waiter, chosen.waited_ns), lockPathCell(waiter.path)],
        className: this.classOf(waiter),
      };
    });
  }
}
