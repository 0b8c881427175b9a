// Hands a running program's new data to the page. It holds that back while the user drags on a canvas or has a range
// selected, since the timeline's events would move on under the pointer, and soon be overwritten.

import { unpackData } from '../model/data.js';
import { parseSpan } from '../timeline/axis.js';

/** @import { Data, PackedData } from '../model/data.js' */
/** @import { App } from '../views/app.js' */
/** @import { RecentPast } from './recent_past.js' */

/** These name times, threads and paths of one run. */
const CHOICES_OF_A_RUN = ['span', 'activity', 'range', 'rangeZoom', 'call', 'flipped', 'threads', 'processes'];

export class Feed {
  /**
   * @param {App} app
   * @param {RecentPast} past
   */
  constructor(app, past) {
    this.app = app;
    this.past = past;
    /** @type {PackedData | null} the latest that is held back */
    this.waiting = null;
    this.isDragging = false;
    const drop = () => {
      if (this.isDragging && this.waiting) app.redraw();
      this.isDragging = false;
    };
    addEventListener('pointerdown', ({ target }) => (this.isDragging = target instanceof HTMLCanvasElement), true);
    for (const type of ['pointerup', 'pointercancel', 'blur']) addEventListener(type, drop);
    addEventListener('pagehide', () => past.store());
    past.restore();
    if (past.turnTo(app.data.run.id)) this.forgetRun(app.data);
  }

  /** Whether the range begins after the page's data ends. */
  get isRangeAhead() {
    const { state, data: { history } } = this.app;
    const range = parseSpan(state.get('range'));
    return Boolean(range && history?.runs.every(([, end]) => end <= range[0]));
  }

  get isHolding() {
    return this.isDragging || (Boolean(this.app.state.get('range')) && !this.isRangeAhead);
  }

  /** @param {Pick<Data, 'trees'>} data of the run that follows, which keeps the chosen labels if it has them yet */
  forgetRun({ trees }) {
    const { state } = this.app;
    state.set(Object.fromEntries(CHOICES_OF_A_RUN.map((name) => [name, ''])));
    if (!trees.some((tree) => this.app.takes(tree))) state.set({ labels: '' });
  }

  /** @param {PackedData} data */
  receive(data) {
    if (this.past.turnTo(data.run.id)) {
      this.forgetRun(data);
      this.isDragging = false;
    }
    this.past.add(data);
    this.waiting = { ...data, sources: data.sources ?? this.waiting?.sources ?? null };
    this.deliver();
  }

  /** Is also called before each drawing, which follows any end of the hold. */
  deliver() {
    const { app, waiting } = this;
    if (waiting && !this.isHolding) {
      this.waiting = null;
      app.setData(unpackData(waiting));
    }
    // Back and Forward can lead to the range and the threads of an earlier run.
    if (!this.waiting && this.isRangeAhead) app.state.set({ range: '', rangeZoom: '' });
    const chosen = app.state.get('threads').split('.');
    if (!app.data.trees.some(({ tid }) => chosen.includes(String(tid)))) app.state.set({ threads: '' });
  }
}
