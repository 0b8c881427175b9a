// Watches the example server through iflame-ctl serve, as a person would.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { after, afterEach, it } from 'node:test';

import { downloadFrom, launchBrowser, withPage } from './browser.js';
import { refreshed, says } from './live.js';
import { Stage, stop, until } from './stage.js';

const stage = new Stage();
stage.build('../../examples/server.c', 'server');
stage.build('programs/events.c', 'events');
const browser = await launchBrowser();
afterEach(() => stage.stopAll());
after(() => browser.close().then(() => stage.remove()));

const callsShown = (page) => page.evaluate(() => window.iflame.profile.whole('calls'));

async function watch(use, variables = {}, command = ['./server', '600']) {
  const program = await stage.record(command[0], command.slice(1), variables);
  const { server, url } = await stage.serve();
  await withPage(browser, url, {}, (page) => use(page, program, server));
}

it('follows the program in every view, and keeps the place', () =>
  watch(async (page) => {
    const referrers = new Set();
    page.on('request', (request) => referrers.add(request.headers().referer));
    await says(page, 'Recording');
    const first = await callsShown(page);
    for (const key of '13452') await page.keyboard.press(key).then(() => refreshed(page));
    assert.ok((await callsShown(page)) > first);
    assert.doesNotMatch(await page.textContent('#notices'), /still running/);

    await page.evaluate(() => window.iflame.state.set({ everyCall: '1' }));
    await page.locator('#slowest li b', { hasText: 'dispatch_requests' }).click();
    await page.keyboard.press('+');
    await page.waitForSelector('[aria-busy=false]');
    await page.locator('.board').evaluate((board) => (board.scrollTop = 30));
    const place = () =>
      page.evaluate(() => {
        const { view, state } = window.iflame;
        return [view.time.span, state.get('function'), view.board.cursor.row, view.board.element.scrollTop];
      });
    const before = await place();
    await refreshed(page, 2);
    assert.deepEqual(await place(), before);
    assert.deepEqual([...referrers], [`${new URL(page.url()).origin}/`]);
  }));

it('resumes a program that started paused, and pauses it', () =>
  watch(
    async (page) => {
      await says(page, 'Paused');
      for (const key of '23451') await page.keyboard.press(key).then(() => page.waitForSelector('[aria-busy=false]'));
      assert.equal(await callsShown(page), 0);
      await page.getByRole('button', { name: 'Resume' }).click();
      await says(page, 'Recording');
      await until(() => callsShown(page));
      await page.keyboard.press('p');
      await says(page, 'Paused');
      await refreshed(page, 2);
      const calls = await callsShown(page);
      await refreshed(page);
      assert.equal(await callsShown(page), calls);
    },
    { IFLAME_START: 'paused' },
  ));

it('shows the last seconds, from a bounded past', () =>
  watch(async (page) => {
    await page.click('#recent');
    const leftOut = () => page.evaluate(() => window.iflame.data.run.durationNs - window.iflame.shown.run.durationNs);
    await refreshed(page, 2);
    const first = await leftOut();
    await until(async () => (await leftOut()) > first);
    const recent = await callsShown(page);
    await page.click('#whole-run');
    await refreshed(page);
    assert.ok(recent > 0 && recent < (await callsShown(page)));
    assert.equal(await leftOut(), 0);
  }));

it('chooses threads, and downloads a snapshot', () =>
  watch(async (page) => {
    await page.getByRole('button', { name: 'Recorded threads: 8 of 8' }).click();
    await page.locator('#recorded-list').getByLabel('client-2').click();
    await page.getByRole('button', { name: 'Recorded threads: 7 of 8' }).waitFor();
    const callsOf = (thread) => stage.run('iflame-report', ['--folded', '--weight', 'calls', '--thread', thread]);
    await refreshed(page, 2);
    const [stopped, going] = ['client-2', 'client-1'].map(callsOf);
    await until(() => callsOf('client-1') !== going);
    assert.equal(callsOf('client-2'), stopped);
    await page.locator('#recorded-list').getByLabel('client-2').click();
    await until(() => callsOf('client-2') !== stopped);

    const download = await downloadFrom(page, () => page.click('#snapshot'));
    assert.match(download.name, /^snapshot-\w+\.bin$/);
    assert.match(stage.run('iflame-report', [download.path, '--folded']), /^run_worker;serve_request;/m);
  }));

it('says when the program or its trace is gone, and takes up a new run', () =>
  watch(async (page, program) => {
    await refreshed(page);
    await stop(program);
    await says(page, 'Program ended');
    assert.ok(await page.isDisabled('#pause'));
    rmSync(stage.path('trace.bin'));
    await says(page, 'No trace');
    assert.match(await page.textContent('#live-problem'), /trace\.bin/);
    assert.ok((await callsShown(page)) > 0);
    stage.run('cp', ['server', 'successor']);
    await stage.record('./successor', ['600']);
    await says(page, 'Recording');
    await page.locator('#title', { hasText: './successor' }).waitFor();
    assert.ok(await page.isHidden('#live-problem'));
  }));

it('keeps a hostile thread name text', () =>
  watch(
    async (page) => {
      await page.getByRole('button', { name: /Recorded threads: / }).click();
      await page.locator('#recorded-list label', { hasText: '<img src=x>"\\xff (tid' }).waitFor();
      assert.equal(await page.locator('img').count(), 0);
    },
    {},
    ['./events', 'linger'],
  ));
