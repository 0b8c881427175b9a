// The controls of a running program, on a page that iflame-ctl serves, and the refresh that follows it.

import { byId, make, updateChildren, withAttributes } from '../core/dom.js';
import { unpackData } from './model/data.js';
import { setPressed } from './page/widgets.js';

/** @import { RecentPast } from './narrowings.js' */
/** @import { App } from './views/app.js' */

/**
 * What post/commands/ctl/routes.c answers for /status.
 * @typedef {object} Status
 * @property {string} run differs for each process that records to the path
 * @property {boolean} running
 * @property {boolean} paused
 * @property {{ ref: number, tid: number, name: string, recorded: boolean }[]} threads
 */

const REFRESH_MS = 1000;
const SERVER_GONE = 'The server is gone. Run iflame-ctl serve again for a new URL.';

/** What the server says when it cannot do as it is asked. Any other failure means that it is gone. */
class Refusal extends Error {}

/** @type {(method: string, path: string, parameters?: Record<string, string>) => Promise<Response>} */
async function askServer(method, path, parameters = {}) {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  // With no referrer at all, a browser would also send "null" as the Origin.
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...parameters })}`, {
    method,
    referrerPolicy: 'strict-origin',
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

class LiveControls {
  /**
   * @param {App} app
   * @param {RecentPast} past
   */
  constructor(app, past) {
    this.app = app;
    this.past = past;
    /** @type {Status | null} */
    this.status = null;
    /** Tells whether the data can have changed since it was fetched. */
    this.fetched = '';
    this.problem = '';
    this.complaint = '';
    this.isServerGone = false;
    /** Requests go one after another, so that an old status never replaces a newer one. */
    this.queue = Promise.resolve();

    this.light = make('output', { id: 'live-status' });
    this.banner = withAttributes(make('p', { id: 'live-problem', hidden: true }), { role: 'alert' });
    this.pause = make('button', { id: 'pause', onclick: () => this.togglePause() });
    const title = 'Download the trace as it is now';
    this.snapshot = make('button', { id: 'snapshot', title, onclick: () => this.act(() => this.save()) }, 'Snapshot');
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

  /** @param {() => Promise<unknown>} action what the user asked for */
  act(action) {
    this.queue = this.queue.then(async () => {
      this.complaint = '';
      await action().catch((error) => (this.complaint = error instanceof Refusal ? error.message : ''));
      await this.refresh();
    });
  }

  togglePause() {
    const { status } = this;
    if (status?.running) this.act(() => askServer('POST', status.paused ? 'resume' : 'pause'));
  }

  async save() {
    const href = URL.createObjectURL(await (await askServer('GET', 'snapshot')).blob());
    make('a', { href, download: `snapshot-${new Date().toISOString().replace(/[-:]|\..*/g, '')}.bin` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10 * REFRESH_MS);
  }

  /** @param {Status} status */
  async fetchData({ run, running }) {
    const version = `${run} ${running}`;
    if (!running && version === this.fetched) return;
    const isSameRun = this.fetched.startsWith(`${run} `);
    const hasSources = isSameRun && running && this.app.state.get('view') !== 'source';
    const data = unpackData(await (await askServer('GET', 'data', { sources: hasSources ? '0' : '1' })).json());
    if (!isSameRun) this.past.states = [];
    // These are times within the earlier run.
    if (!isSameRun && this.fetched) this.app.state.set({ span: '', activity: '', range: '', call: '' });
    this.fetched = version;
    this.past.add(data);
    this.app.setData(data);
  }

  async refresh() {
    /** @type {Status | null} */
    let status = null;
    try {
      const answer = await (await askServer('GET', 'status')).json();
      if (answer.problem) throw new Refusal(`${answer.problem}.`);
      status = /** @type {Status} */ (answer);
      await this.fetchData(status);
      this.problem = '';
    } catch (error) {
      this.isServerGone = !(error instanceof Refusal);
      const cause = error instanceof Refusal ? error.message : SERVER_GONE;
      this.problem = `${cause} This page shows what it had before.`;
    }
    this.status = this.isServerGone ? null : status;
    this.app.redraw();
  }

  /** A page that is slow to refresh waits as long again, which leaves the machine to the program. */
  async follow() {
    while (!this.isServerGone) {
      const start = performance.now();
      if (!document.hidden) await (this.queue = this.queue.then(() => this.refresh()));
      const spent = performance.now() - start;
      await new Promise((resolve) => setTimeout(resolve, Math.max(REFRESH_MS - spent, spent)));
    }
  }

  /** @param {Status['threads'][number]} thread */
  threadItem({ ref, tid, name, recorded }) {
    const onchange = () =>
      this.act(() => askServer('POST', recorded ? 'pause' : 'resume', { thread: String(ref) }));
    const box = make('input', { type: 'checkbox', defaultChecked: recorded, value: String(ref), onchange });
    return make('label', {}, box, `${name || 'thread'} (tid ${tid})`);
  }

  /** @returns {[className: string, text: string]} */
  describe() {
    const { status } = this;
    if (this.isServerGone) return ['lost', 'Server gone'];
    if (!status) return this.problem ? ['lost', 'No trace'] : ['', 'Connecting'];
    if (!status.running) return ['', 'Program ended'];
    return status.paused ? ['', 'Paused'] : ['recording', 'Recording'];
  }

  paint() {
    const { status, app: { state } } = this;
    const threads = status?.threads ?? [];
    [this.light.className, this.light.value] = this.describe();
    this.banner.textContent = this.problem || this.complaint;
    this.banner.hidden = !this.banner.textContent;
    this.pause.textContent = status?.paused ? 'Resume' : 'Pause';
    this.pause.title = `${this.pause.textContent} recording. The program itself runs on. (p)`;
    this.pause.disabled = this.chooser.disabled = !status?.running;
    this.snapshot.disabled = !status;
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
  app.painters.push(() => controls.paint());
  app.keys.push({ keys: ['p'], help: 'Pause or resume recording', run: () => controls.togglePause() });
  controls.follow();
}
