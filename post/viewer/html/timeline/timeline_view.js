// The timeline: one lane a thread, the slowest calls beside them, and the flame graph of a selected range below.

import { remember } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { stepThrough } from '../../core/search.js';
import { rootCell } from '../model/cells.js';
import { walkingKeys, zoomingKeys } from '../page/gestures.js';
import { KeptScroll } from '../page/scroll.js';
import { keyButton, legendItem, makeBar, makeButton, setPressed } from '../page/widgets.js';
import { createFlame } from '../views/flame.js';
import { parseSpan } from './axis.js';
import { Board } from './board.js';
import { HeapPanel } from './heap_panel.js';
import { opensLanes } from './layout.js';
import { findCalls, longestCall, neighbourOf, spanOfCall } from './place.js';
import { doubtOfRange } from './range.js';
import { Axis, Minimap } from './rulers.js';
import { SlowestList } from './slowest.js';
import { TimeWindow } from './time_window.js';

/** @import { Span } from '../model/track.js' */
/** @import { Key, View } from '../page/shell.js' */
/** @import { App } from '../views/app.js' */

const TIMELINE_LEGEND = ['running', 'blocked', 'preempted', 'mark', 'paused', 'incomplete'];
const RANGE_BASIS = 'Estimated from the samples and waits in it. Every view but Locks shows this range.';
const NO_TIMELINE = 'There is no timeline. It needs a program with hooks, run without IFLAME_TIMING=off.';

/** @implements {View} */
export class TimelineView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    const { state } = app;
    this.app = app;
    this.memory = { root: remember(), matches: remember() };
    this.time = new TimeWindow(app);
    this.board = new Board(this.time);
    this.minimap = new Minimap(this.time);
    this.axis = new Axis(this.time);
    this.slowest = new SlowestList(this.board);
    this.heap = new HeapPanel(this.time);
    this.flame = createFlame(app, {
      name: 'rangeZoom',
      root: () => this.rangeRoot,
      cursor: () => null,
      pick: (cell) => app.select(cell?.frame ?? -1),
    });
    const fold = { keys: ['c'], help: 'Collapse or expand all threads', run: () => this.foldAll() };
    const list = { keys: ['s'], help: 'Show or hide the slowest calls', run: () => state.toggle('noSlowest') };
    const memory = { keys: ['m'], help: 'Show or hide the heap', run: () => state.toggle('noMemory') };
    this.buttons = {
      whole: makeButton('Show all', 'Show the whole run (0)', () => state.set({ span: 'all' })),
      latest: makeButton('Latest events', 'Show the latest events, and follow them (e)', () => state.set({ span: '' })),
      fold: keyButton('', fold),
      list: keyButton('Slowest calls', list),
      memory: keyButton('Memory', memory),
    };
    this.rangeCaption = make('p');
    const rangeBar = makeBar(make('h2', {}, 'Selected range'), this.rangeCaption);
    this.rangePanel = make('div', { id: 'range' }, rangeBar, this.flame.element);
    const legend = make('div', { className: 'legend' }, ...TIMELINE_LEGEND.map((name) => legendItem(name, name)));
    const bar = makeBar(...Object.values(this.buttons), legend);
    const { minimap, axis, board, rangePanel } = this;
    const parts = [bar, minimap.canvas, axis.canvas, board.element, this.heap.element, rangePanel];
    const column = make('div', { className: 'column' }, ...parts);
    this.scroll = new KeptScroll(app, 'timelineTop', column);
    this.content = make('div', { className: 'timeline' }, column, this.slowest.element);
    this.nothing = make('p', { className: 'empty' }, NO_TIMELINE);
    element.append(this.content, this.nothing);
    this.keys = [...this.movingKeys(), fold, list, memory];
  }

  /** @returns {Key[]} */
  movingKeys() {
    const { time, app: { state } } = this;
    const focus = () => this.cursorSpan ?? time.range ?? time.whole;
    return [
      walkingKeys('Move from call to call', (direction) => this.walk(direction)),
      { keys: ['Enter'], help: 'Zoom to the selected call or range', run: () => time.frame(focus()) },
      ...zoomingKeys(() => time),
      { keys: ['PageUp', 'PageDown'], help: 'Scroll through the threads', run: (index) => this.page(index ? 1 : -1) },
      { keys: ['0', 'e'], help: 'Whole run, or latest events', run: (i) => state.set({ span: i ? '' : 'all' }) },
      {
        keys: ['r'],
        help: 'Select the time of the call, or all in sight. Shift and dragging selects any',
        run: () => time.select(this.cursorSpan ?? time.span),
      },
    ];
  }

  get rangeRoot() {
    const { profile } = this.app;
    return this.memory.root([profile], () =>
      rootCell({ profile, metric: 'time', direction: 'callees', byName: false }),
    );
  }

  get cursorSpan() {
    const { cursor } = this.board;
    return cursor && spanOfCall(cursor);
  }

  foldAll() {
    const { state } = this.app;
    state.set({ lanes: opensLanes(state, this.board.lanes.length) ? 'closed' : 'open', flipped: '' });
  }

  /** @param {number} pages */
  page(pages) {
    const { element } = this.board;
    element.scrollTop += 0.9 * pages * element.clientHeight;
  }

  /** @param {number} direction left, down, up or right */
  walk(direction) {
    const { cursor, bands, element } = this.board;
    const first = bands.find(({ lane, bottom }) => bottom > element.scrollTop && lane.rows.length);
    const next = cursor ? neighbourOf(cursor, direction) : first && longestCall(first.lane, 0, ...this.time.span);
    if (next) this.board.reveal(next);
  }

  /**
   * Goes through the matching calls in the order of time.
   * @param {number} step
   * @returns {[number, number]}
   */
  goToMatch(step) {
    const { matches } = this.app;
    const { lanes, cursor } = this.board;
    const found = this.memory.matches([lanes, matches], () => (matches ? findCalls(lanes, matches.frames) : []));
    const at = found.findIndex(
      ({ lane, row, event }) => lane === cursor?.lane && row === cursor.row && event === cursor.event,
    );
    const [from] = this.time.span;
    const next = at < 0 && step > 0 ? found.findIndex(({ start }) => start >= from) : -1;
    return stepThrough(found, next >= 0 ? next - 1 : at, step, (call) => this.board.reveal(call));
  }

  drawButtons() {
    const { state, data } = this.app;
    const { whole, latest, fold, list, memory } = this.buttons;
    fold.hidden = list.hidden = !data.timeline.length;
    memory.hidden = !data.heaps.length || !data.timeline.length;
    setPressed(memory, !state.get('noMemory'));
    whole.disabled = this.time.span[1] - this.time.span[0] >= this.time.whole[1];
    latest.hidden = this.time.home[0] === 0;
    latest.disabled = !state.get('span');
    fold.textContent = opensLanes(state, this.board.lanes.length) ? 'Collapse all' : 'Expand all';
    setPressed(list, !state.get('noSlowest'));
  }

  draw() {
    const { state, data } = this.app;
    this.content.hidden = !data.timeline.length && !data.heaps.length;
    this.content.classList.toggle('no-lanes', !data.timeline.length);
    this.nothing.hidden = !this.content.hidden;
    if (this.content.hidden) return;
    const range = parseSpan(state.get('range'));
    if (range && this.rangePanel.hidden) this.board.wantsCursor = true;
    this.rangePanel.hidden = !range;
    this.slowest.element.hidden = Boolean(state.get('noSlowest')) || !data.timeline.length;
    this.heap.element.hidden = !data.heaps.length || (Boolean(state.get('noMemory')) && data.timeline.length > 0);
    this.drawButtons();
    if (!this.slowest.element.hidden) this.slowest.draw();
    // The rulers' heights leave the board its own, and the board's scroll bar leaves them their width.
    const width = this.board.element.clientWidth;
    if (!this.heap.element.hidden) this.heap.draw(width);
    this.minimap.draw(this.board.lanes, width);
    this.axis.draw(width);
    this.board.draw();
    if (range) this.drawRange(range);
    this.scroll.restore();
    this.scroll.keep();
  }

  /** @param {Span} range */
  drawRange(range) {
    const doubt = doubtOfRange(this.app.data, range);
    this.rangeCaption.className = doubt ? 'warning' : '';
    this.rangeCaption.textContent = doubt || RANGE_BASIS;
    this.flame.draw();
  }
}
