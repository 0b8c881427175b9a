// What a live page shows stays true, and stays in place, while the program, the server and the page itself change.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, afterEach, it } from 'node:test';

import { RecentPast } from '../../post/viewer/html/live/recent_past.js';
import { netGrowth } from '../../post/viewer/html/model/growth.js';
import { launchBrowser } from './browser.js';
import { refreshed, says } from './live.js';
import { Stage, stop, until } from './stage.js';

const stage = new Stage();
stage.build('programs/allocating.c', 'allocating');
stage.build('programs/owners.c', 'owners');
const browser = await launchBrowser();
afterEach(() => stage.stopAll());
after(() => browser.close().then(() => stage.remove()));

const startTicking = () => stage.record('./allocating', ['on']);

/** The browser itself logs a request that fails, so withPage will not do. */
async function watch(fragment, use) {
  const { server, url } = await stage.serve();
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  try {
    await page.goto(`${url}#${fragment}`);
    await says(page, 'Recording');
    await use(page, server);
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
  }
}

const shownBy = (page) =>
  page.evaluate(() => {
    const { profile, view } = window.iflame;
    return { calls: profile.whole('calls'), time: profile.whole('time'), span: view.time.span };
  });

/** Waits for a refresh that need not change the page. */
async function asked(page) {
  for (const path of ['data', 'status']) await page.waitForResponse((response) => response.url().includes(`/${path}?`));
}

it('keeps the last seconds through a pause and a reload', async () => {
  await startTicking();
  await watch('view=timeline&recent=1', async (page) => {
    await page.locator('#narrowing', { hasText: 'Last seconds' }).waitFor();
    await page.click('#pause');
    await says(page, 'Paused');
    await refreshed(page);
    const pausedMs = () => page.evaluate(() => window.iflame.data.run.pausedNs / 1e6);
    const before = await shownBy(page);
    const all = await page.evaluate(() => window.iflame.data.nodes.values.calls.reduce((a, b) => a + b));
    assert.ok(before.calls > 0 && before.calls < all);
    await until(async () => (await pausedMs()) > 6000);
    await page.reload();
    await says(page, 'Paused');
    const { calls, span } = await shownBy(page);
    assert.equal(calls, before.calls);
    // Each refresh measures the clock's rate afresh.
    assert.ok(span.every((ns, i) => Math.abs(ns - before.span[i]) < 1e6), `${span} was ${before.span}`);
  });
});

it('does not pass off the time in which its tab was hidden as the last seconds', async () => {
  await startTicking();
  const { url } = await stage.serve();
  const packed = await (await fetch(url.replace('?', 'data?'))).json();
  const past = new RecentPast();
  const captionAt = (seconds) => {
    const data = { ...packed, run: { ...packed.run, durationNs: seconds * 1e9 } };
    past.add(data);
    return past.narrowing({ state: { get: () => '1' }, data }).caption;
  };
  assert.deepEqual([1, 2, 42, 43].map(captionAt).slice(1), ['Last seconds', 'Last 40.0 s', 'Last seconds']);
  assert.equal(past.states[0].run.durationNs, 42e9);
});

it('holds still while a range is dragged out and while it is selected', async () => {
  await startTicking();
  await watch('view=timeline&recent=1', async (page) => {
    await refreshed(page);
    const { x, y, width } = await page.locator('#axis').boundingBox();
    await page.mouse.move(x + width / 2, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + 0.9 * width, y + 10, { steps: 3 });
    const { span } = await shownBy(page);
    await asked(page);
    await page.mouse.up();
    await says(page, 'view held');
    const selected = await shownBy(page);
    assert.deepEqual(selected.span, span);
    assert.ok(selected.time > 0);
    await asked(page);
    assert.deepEqual(await shownBy(page), selected);

    await page.waitForURL(/range=/);
    await page.reload();
    await says(page, 'Recording');
    const range = await page.evaluate(() => window.iflame.view.time.range);
    const [from, to] = (await shownBy(page)).span;
    assert.ok(from <= range[0] && range[1] <= to);
    await page.click('#narrowing');
    await until(async () => (await shownBy(page)).span[1] > to);
  });
});

async function startOwners() {
  const program = stage.start('./owners', [], { IFLAME_ALLOC: 'on' });
  await once(program.stdout, 'data');
  return () => Promise.all([once(program.stdout, 'data'), program.kill('SIGUSR1')]);
}

it('finds no growth in the last seconds of a heap whose blocks change owners', async () => {
  const changeOwners = await startOwners();
  await watch('weight=leaked-bytes&recent=1', async (page) => {
    const facts = await until(async () => {
      await changeOwners();
      await refreshed(page, 2);
      return /.*3 MiB changed owners/.exec(await page.textContent('#run-facts'));
    });
    assert.match(facts[0], /growth of live memory: 0 B/);
  });
});

it('finds a leak beside blocks that change owners', () => {
  // Two threads, each with the paths serve, serve;get, serve;put and leak.
  const parent = Int32Array.of(0, 0, 1, 2, 2, 1, 0, 6, 7, 7, 6);
  const frame = Int32Array.of(0, 1, 3, 4, 5, 6, 2, 3, 4, 5, 6);
  const changes = Float64Array.of(0, 0, 0, 500, -300, 70, 0, 0, -200, 0, 0);
  const { growth, moved } = netGrowth({ count: parent.length, parent, frame }, changes);
  assert.deepEqual([[...growth], moved], [[0, 0, 0, 0, 0, 70, 0, 0, 0, 0, 0], 300]);
});

it('finds no growth since a snapshot in blocks that change threads, and gives that of the whole heap', async () => {
  const changeOwners = await startOwners();
  stage.run('iflame-ctl', ['snapshot', 'trace.bin', '-o', 'early.bin']);
  const report = (...words) => stage.run('iflame-report', ['--since', 'early.bin', ...words]);
  const leaked = () => JSON.parse(report('--json')).functions.map((each) => each.self_leaked_bytes ?? 0);
  await changeOwners();
  assert.equal(Math.max(...leaked()), 0);
  await changeOwners();
  assert.match(report('--weight', 'leaked-bytes', '--folded'), /^work;rewrite;replace_blocks 3145728\n$/);
  assert.match(report('--weight', 'leaked-bytes').replace(/\s+/g, ' '), /live, 0 B more than at the snapshot/);
});

it('tries again after a request has failed, and says when the server hangs or is gone', async () => {
  await startTicking();
  await watch('', async (page, server) => {
    for (const fail of [(route) => route.abort(), (route) => route.fulfill({ status: 502 })]) {
      // The retry is kept waiting, since the test might otherwise look too late.
      const seen = says(page, 'Reconnecting');
      let requests = 0;
      await page.route(/\/data\?/, (route) => (requests++ ? seen.then(() => route.continue()) : fail(route)));
      await seen;
      await says(page, 'Recording');
      await page.unrouteAll({ behavior: 'wait' });
    }
    server.kill('SIGSTOP');
    await says(page, 'No answer');
    assert.equal(await page.getAttribute('#live-status', 'class'), 'lost');
    server.kill('SIGCONT');
    await says(page, 'Recording');
    assert.ok(await page.isHidden('#live-problem'));

    await stop(server, 'SIGTERM');
    await says(page, 'Server gone');
    assert.ok((await page.isDisabled('#pause')) && (await page.evaluate(() => window.iflame.profile.whole('calls'))));
  });
});

it('shows the new run when the program restarts with a thread and a range chosen', async () => {
  const program = await startTicking();
  await watch(`threads=${program.pid}&range=1000-2000000`, async (page) => {
    assert.equal(await page.evaluate(() => window.iflame.state.get('threads')), String(program.pid));
    await stop(program);
    const { pid } = await startTicking();
    const showsIt = (tid) => window.iflame.data.trees[0]?.tid === tid && window.iflame.profile.whole('calls') > 0;
    await page.waitForFunction(showsIt, pid);
    await page.evaluate((tid) => (location.hash = `threads=${tid}&view=table`), program.pid);
    await page.locator('.functions .row', { hasText: 'leak' }).waitFor();
    // Back can also lead to a range that the new run has not reached.
    await page.evaluate(() => (location.hash = 'range=9000000000000-9001000000000'));
    await page.waitForFunction(() => !location.hash);
    await refreshed(page);
  });
});
