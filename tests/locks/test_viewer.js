// The Locks view, and the way from a wait on the timeline to its holder.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from '../viewer/browser.js';
import { Stage } from '../viewer/stage.js';

const stage = new Stage();
stage.build('../locks/programs/scenarios.c', 'scenarios');
stage.run('./scenarios', ['several'], { IFLAME_TIMING: 'all' });
stage.run('iflame-report', ['-o', 'page.html']);
stage.run('./scenarios', ['several'], { IFLAME_TIMING: 'all', IFLAME_OUTPUT: 'again.bin' });
stage.run('iflame-report', ['again.bin', 'trace.bin', '-o', 'twice.html']);
const browser = await launchBrowser();
after(() => browser.close().then(() => stage.remove()));

const viewport = { width: 1200, height: 1600 };
const settled = (page) => page.waitForSelector('body[aria-busy=false]');
const url = pathToFileURL(stage.path('page.html'));
const open = (view, use) => withPage(browser, `${url}#view=${view}`, {}, (page) => settled(page).then(() => use(page)));
const selected = (page) => page.evaluate(() => window.iflame.data.frames.name[window.iflame.selectedFrame]);

/** The middle of the first wait for a lock, in the lane after the main thread's. It skips a share of the lanes. */
function findWait(before = 0) {
  const { board, time } = window.iflame.view;
  const { lane: { waits }, waitsTop } = board.bands[1 + before * board.bands.length];
  const event = waits.tags.findIndex((tag, i) => (tag & 7) === 1 && waits.ends[i] - waits.starts[i] > 35e6);
  const [box, [from, to]] = [board.canvas.getBoundingClientRect(), time.span];
  const share = ((waits.starts[event] + waits.ends[event]) / 2 - from) / (to - from);
  return [box.left + share * box.width, box.top + waitsTop + 3 - board.element.scrollTop];
}

it('lists a lock with its holders and waiters', () =>
  open('locks', async (page) => {
    assert.match(await page.innerText('.lock-list'), /bank_lock, a mutex in scenarios\.c/);
    assert.match(await page.innerText('.lock-waiters'), /take ‹ balance/);
    await page.locator('.lock-holders .row', { hasText: 'release ‹ audit ‹ main' }).click();
    assert.equal(await selected(page), 'release');
    await page.getByRole('button', { name: 'contention', exact: true }).click();
    await page.getByRole('button', { name: 'Functions', exact: true }).click();
    await settled(page);
    assert.match(await page.locator('.functions .row').nth(1).innerText(), /100\.0%[^]*release/);
  }));

it('finds the holder in a run that the axis has moved', () =>
  withPage(browser, `${pathToFileURL(stage.path('twice.html'))}#view=timeline`, { viewport }, async (page) => {
    await settled(page);
    for (const before of [0, 0.5]) {
      await page.mouse.move(...(await page.evaluate(findWait, before)));
      await settled(page);
      assert.match(await page.innerText('#tooltip'), /held in\s+main › audit › release/);
    }
  }));

it('leads from a wait to its holder', () =>
  open('timeline', async (page) => {
    const [x, y] = await page.evaluate(findWait);
    await page.mouse.move(x, y);
    await settled(page);
    assert.match(await page.innerText('#tooltip'), /waits for\s+bank_lock[^]*held in\s+main › audit › release/);
    await page.mouse.click(x, y);
    await settled(page);
    assert.equal(await selected(page), 'audit');
  }));
