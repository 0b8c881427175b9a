// The controls of a running program, on a page that iflame-ctl serves, and the refresh that follows it.

import { byId, make, updateChildren, withAttributes } from '../../core/dom.js';
import { setPressed } from '../page/widgets.js';
import { askServer, Connection, Refusal } from './connection.js';
import { Feed } from './feed.js';

/** @import { App } from '../views/app.js' */
/** @import { RecentPast } from './recent_past.js' */

/**
 * What post/commands/ctl/routes.c answers for /status.
 * @typedef {object} Status
 * @property {string} run differs for each process that records to the path
 * @property {boolean} running
 * @property {boolean} paused
 * @property {{ ref: number, tid: number, name: string, recorded: boolean }[]} threads
 */

const REFRESH_MS = 1000;
/** While the server cannot be reached, the pause between two tries grows to this. */
const LONGEST_RETRY_MS = 5000;

class LiveControls {
  /**
   * @param {App} app
   * @param {RecentPast} past
   */
  constructor(app, past) {
    this.app = app;
    this.feed = new Feed(app, past);
    this.connection = new Connection(() => app.redraw());
    /** @type {Status | null} */
    this.status = null;
    /** Tells whether the data can have changed since it was fetched. */
    this.fetched = '';
    this.problem = '';
    this.complaint = '';
    /** Requests go one after another, so that an old status never replaces a newer one. */
    this.queue = Promise.resolve();

    this.light = make('output', { id: 'live-status' });
    this.banner = withAttributes(make('p', { id: 'live-problem', hidden: true }), { role: 'alert' });
    this.pause = make('button', { id: 'pause', onclick: () => this.togglePause() });
    const title = 'Download the trace as it is now';
    this.snapshot = make('button', { id: 'snapshot', title, onclick: () => this.save() }, 'Snapshot');
    this.whole = make('button', { id: 'whole-run', onclick: () => app.state.set({ recent: '' }) }, 'Whole run');
    this.recent = make('button', { id: 'recent', onclick: () => app.state.set({ recent: '1' }) }, 'Last 5 s');
    this.threads = make('div', { id: 'recorded-list', hidden: true });
    this.chooser = make('button', { onclick: () => this.threads.toggleAttribute('hidden') });
    const recorded = make('div', { id: 'recorded' }, this.chooser, this.threads);
    addEventListener('pointerdown', (event) => event.composedPath().includes(recorded) || (this.threads.hidden = true));
    const spans = make('div', { className: 'segments' }, this.whole, this.recent);
    byId('controls').append(this.light, spans, this.pause, recorded, this.snapshot);
    byId('notices').before(this.banner);
  }

  /** @type {(action: string, error: unknown) => void} */
  complain(action, error) {
    this.complaint = error instanceof Refusal ? error.message : `The request to ${action} got no answer. Try again.`;
    this.app.redraw();
  }

  /** @type {(action: 'pause' | 'resume', parameters?: Record<string, string>) => void} */
  order(action, parameters) {
    this.queue = this.queue.then(async () => {
      this.complaint = '';
      await this.connection.ask('POST', action, parameters).catch((error) => this.complain(action, error));
      await this.refresh();
    });
  }

  togglePause() {
    const { status } = this;
    if (status?.running) this.order(status.paused ? 'resume' : 'pause');
  }

  async save() {
    this.complaint = '';
    try {
      const href = URL.createObjectURL(await (await askServer('GET', 'snapshot')).blob());
      make('a', { href, download: `snapshot-${new Date().toISOString().replace(/[-:]|\..*/g, '')}.bin` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 10 * REFRESH_MS);
    } catch (error) {
      this.complain('save a snapshot', error);
    }
  }

  /** @param {Status} status */
  async fetchData({ run, running }) {
    const version = `${run} ${running}`;
    if (!running && version === this.fetched) return;
    const hasSources = version === this.fetched && this.app.state.get('view') !== 'source';
    this.feed.receive(await this.connection.ask('GET', 'data', { sources: hasSources ? '0' : '1' }));
    this.fetched = version;
  }

  async refresh() {
    try {
      const answer = await this.connection.ask('GET', 'status');
      if (answer.problem) {
        this.status = null;
        throw new Refusal(`${answer.problem}.`);
      }
      // A status is shown together with its data.
      await this.fetchData(answer).finally(() => (this.status = answer));
      this.problem = '';
      this.connection.recover();
    } catch (error) {
      if (error instanceof Refusal) this.connection.recover();
      // The connection tells of a request that has failed, so any other error is the page's own.
      if (error instanceof Error && !this.connection.trouble) this.problem = error.message;
    }
    this.app.redraw();
  }

  /** A page that is slow to refresh twice in a row waits as long again, which leaves the machine to the program. */
  async follow() {
    for (let lastSpent = Infinity; ; ) {
      const start = performance.now();
      if (!document.hidden) await (this.queue = this.queue.then(() => this.refresh()));
      const spent = performance.now() - start;
      const { trouble, failures } = this.connection;
      const rest = Math.max(REFRESH_MS - spent, Math.min(spent, lastSpent));
      const delay = trouble ? Math.min(Math.max(1, failures) * REFRESH_MS, LONGEST_RETRY_MS) : rest;
      lastSpent = trouble ? 0 : spent;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }

  /** @param {Status['threads'][number]} thread */
  threadItem({ ref, tid, name, recorded }) {
    const onchange = () => this.order(recorded ? 'pause' : 'resume', { thread: String(ref) });
    const box = make('input', { type: 'checkbox', defaultChecked: recorded, value: String(ref), onchange });
    return make('label', {}, box, `${name || 'thread'} (tid ${tid})`);
  }

  /** @returns {[className: string, text: string]} */
  describe() {
    const { status, connection: { trouble } } = this;
    if (trouble) return ['lost', trouble.title];
    if (!status) return this.problem ? ['lost', 'No trace'] : ['', 'Connecting'];
    const held = this.app.state.get('range') && this.feed.waiting ? ', view held' : '';
    if (!status.running) return ['', `Program ended${held}`];
    return status.paused ? ['', `Paused${held}`] : ['recording', `Recording${held}`];
  }

  paint() {
    const { status, app: { state }, connection: { trouble } } = this;
    const problem = trouble?.cause || this.problem;
    const threads = status?.threads ?? [];
    [this.light.className, this.light.value] = this.describe();
    this.light.title = state.get('range') ? 'The views take no new data while a range is selected.' : '';
    this.banner.textContent = problem ? `${problem} This page shows what it had before.` : this.complaint;
    this.banner.hidden = !this.banner.textContent;
    this.pause.textContent = status?.paused ? 'Resume' : 'Pause';
    this.pause.title = `${this.pause.textContent} recording. The program itself runs on. (p)`;
    this.pause.disabled = this.chooser.disabled = !status?.running || Boolean(trouble?.cause);
    this.snapshot.disabled = !status || Boolean(trouble?.cause);
    setPressed(this.whole, !state.get('recent'));
    setPressed(this.recent, state.get('recent'));
    const count = `${threads.filter(({ recorded }) => recorded).length} of ${threads.length}`;
    this.chooser.textContent = `Recorded threads${threads.length ? `: ${count}` : ''} ▾`;
    if (!threads.length) this.threads.hidden = true;
    updateChildren(this.threads, threads.map((thread) => this.threadItem(thread)));
  }
}

/**
 * @param {App} app
 * @param {RecentPast} past
 */
export function installLive(app, past) {
  if (!('served' in document.documentElement.dataset)) return;
  const controls = new LiveControls(app, past);
  app.painters.unshift(() => controls.feed.deliver());
  app.painters.push(() => controls.paint());
  app.keys.push({ keys: ['p'], help: 'Pause or resume recording', run: () => controls.togglePause() });
  controls.follow();
}
