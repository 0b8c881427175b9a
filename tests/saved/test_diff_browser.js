// Uses the picture and the page of a diff as a person would.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from '../viewer/browser.js';

const HOSTILE = `]]><script>alert(1)<img src="x" onerror='alert(1)'>&`;
const BY_CALLS = ['before.bin', 'after.bin', '--weight', 'calls'];
const STATIC_GRAPH_WIDTH = 1176;

const folder = mkdtempSync(join(tmpdir(), 'iflame-diff-'));
let browser;

function run(command, words, variables = {}) {
  execFileSync(command, words, { cwd: folder, env: { ...process.env, ...variables }, stdio: 'pipe' });
}

function open(format, words, options, use) {
  run('iflame-report', ['diff', ...words, '-o', `diff.${format}`]);
  return withPage(browser, pathToFileURL(join(folder, `diff.${format}`)).href, options, use);
}

async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await page.waitForFunction(() => document.body?.getAttribute('aria-busy') !== 'true');
  }
}

/** Runs in a picture, static or live. */
const drawnFrames = () =>
  [...document.querySelectorAll('.frame')].map((frame) => ({
    label: frame.querySelector('text')?.textContent ?? '',
    title: frame.querySelector('title')?.textContent,
    tone: frame.classList[1],
    fill: getComputedStyle(frame.querySelector('rect')).fill,
    strip: frame.querySelector('path')?.getAttribute('class'),
  }));

const staticFrames = (page) => page.evaluate(drawnFrames);
const named = (frames, name) => frames.find(({ title }) => title.startsWith(`${name}\n`));
const factsIn = (page, selector) =>
  page.$$eval(`${selector} dt`, (terms) => terms.map((dt) => `${dt.textContent}: ${dt.nextSibling.textContent}`));
const rowsOf = (page, view) =>
  page.$$eval(`#${view}-view .row:not(.head)`, (all) => all.map((row) => [...row.children].map((c) => c.textContent)));

before(async () => {
  const source = fileURLToPath(new URL('programs/changing.c', import.meta.url));
  for (const [i, side] of ['before', 'after'].entries()) {
    run('iflame-cc', ['-O1', `-DAFTER=${i}`, source, '-o', side]);
    run(`./${side}`, [], { IFLAME_OUTPUT: `${side}.bin` });
  }
  copyFileSync(join(folder, 'before.bin'), join(folder, HOSTILE));
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

describe('the picture of a diff', () => {
  it('shows counts, both kinds of new path and the split of a time without a script', () =>
    open('svg', ['before.bin', 'after.bin', '--weight', 'cpu'], { javaScriptEnabled: false }, async (page) => {
      const frames = await staticFrames(page);
      const tones = ['lookup', 'flush', 'new_index', 'old_cache'].map((name) => named(frames, name).tone);
      assert.deepEqual(tones, ['more-calls', 'fewer-calls', 'appeared', 'vanished']);
      assert.match(named(frames, 'lookup').label, /^▲/);
      assert.equal(named(frames, 'flush').strip, 'more-weight');
      const { title } = named(frames, 'lookup');
      assert.match(title, /\ncalls: 30 → 1,200 \(x40\)\ntotal running time: .* → .*\nself running time: /s);
      assert.match(title, /\nfrom more or fewer calls: \+.*\nfrom slower or faster calls: /);
      const notes = await page.locator('.note').allTextContents();
      assert.match(await page.locator('.finding').first().textContent(), /lookup.* 40 times as often/);
      assert.match(notes.join('\n'), /Appeared: main > new_index.*Vanished: main > old_cache/s);
      assert.match(notes.join('\n'), /smallest change.*Five runs a side/s);
    }));

  it('colours nothing that did not change, in either theme, and keeps names as text', async () => {
    const fills = [];
    for (const colorScheme of ['light', 'dark']) {
      await open('svg', [HOSTILE, 'before.bin'], { colorScheme }, async (page) => {
        const frames = await page.evaluate(drawnFrames);
        assert.deepEqual([...new Set(frames.map(({ tone }) => tone))], ['same']);
        assert.equal(await page.locator('#title').textContent(), `${HOSTILE} → before.bin`);
        fills.push(frames[0].fill);
      });
    }
    assert.notEqual(fills[0], fills[1]);
  });

  it('says the same with its script, and goes from change to change', async () => {
    const fixed = await open('svg', BY_CALLS, { javaScriptEnabled: false }, staticFrames);
    await open('svg', BY_CALLS, {}, async (page) => {
      const width = Number(await page.locator('#graph').getAttribute('width'));
      await page.setViewportSize({ width: 1400 - width + STATIC_GRAPH_WIDTH, height: 800 });
      await page.locator(`#graph[width="${STATIC_GRAPH_WIDTH}"]`).waitFor();
      const looks = (frames) => frames.map(({ label, tone, fill }) => [label, tone, fill]).sort();
      assert.deepEqual(looks(await page.evaluate(drawnFrames)), looks(fixed));
      assert.match(await page.locator('#context').textContent(), /taken to do the same work every time/);

      await press(page, 'n');
      const tooltip = [await page.locator('#tooltip h2').textContent(), ...(await factsIn(page, '#tooltip'))];
      assert.equal(tooltip.join('\n'), named(fixed, 'lookup').title);
      await page.locator('#search').fill('tiny');
      await press(page, 'Enter');
      assert.equal((await factsIn(page, '#tooltip'))[0], 'calls: 5 → 6 (+20%)');
    });
  });
});

describe('the page of a diff', () => {
  /** Runs in the page, and gives the names of the tones that its canvas has. */
  function paintedTones() {
    const canvas = document.querySelector('.flame canvas');
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    const found = new Set(new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer));
    const pixelOf = (hex) => parseInt(`ff${hex.slice(1).match(/../g).reverse().join('')}`, 16);
    return ['same', 'more-calls', 'fewer-calls'].filter((name) => found.has(pixelOf(window.iflame.palette.get(name))));
  }

  it('leads with counts, and can be walked, searched and sorted', () =>
    open('html', ['before.bin', 'after.bin'], {}, async (page) => {
      assert.match(await page.locator('#findings li').first().textContent(), /^lookup is called 40 times as often/);
      assert.match(await page.locator('#context').textContent(), /smallest change/);
      assert.deepEqual((await page.evaluate(paintedTones)).slice(-2), ['more-calls', 'fewer-calls']);

      await press(page, 'n');
      assert.equal(await page.locator('#details .trail code').textContent(), 'main > parse_row > lookup');
      assert.equal((await factsIn(page, '#details'))[0], 'calls: 30 → 1,200 (x40)');

      await press(page, '2');
      assert.deepEqual((await rowsOf(page, 'table'))[0].slice(0, 4), ['lookup', '30', '1,200', '▲ x40']);
      await page.locator('#table-view .head').getByText('change').first().click();
      await press(page, 'r');
      assert.deepEqual((await rowsOf(page, 'table'))[0].slice(0, 4), ['flush', '20', '10', '▼ -50%']);

      await press(page, '3');
      const paths = (await rowsOf(page, 'paths')).map((cells) => cells.slice(0, 4).join('|'));
      assert.ok(paths.includes('main > new_index|0|1|▲ new') && paths.includes('main > old_cache|1|0|▼ gone'), paths);

      // A path that the chosen side lacks is shown all the same.
      await press(page, '1', 'b', 'b', '/');
      await page.locator('#search').fill('old_');
      await press(page, 'Enter');
      assert.equal(await page.locator('#search-result').textContent(), '1 path · 1 changed · 1 of 1');
      assert.equal(await page.getByRole('button', { name: 'Both' }).getAttribute('aria-pressed'), 'true');
    }));

  it('colours nothing that did not change, in either theme, and keeps names as text', () =>
    open('html', [HOSTILE, 'before.bin', '--invert'], {}, async (page) => {
      assert.deepEqual(await page.evaluate(paintedTones), ['same']);
      await press(page, 't');
      assert.deepEqual(await page.evaluate(paintedTones), ['same']);
      assert.equal(await page.locator('#title').textContent(), `${HOSTILE} → before.bin`);
      await press(page, '3');
      assert.match(await page.locator('#paths-view .empty').textContent(), /No path changed/);
    }));
});
