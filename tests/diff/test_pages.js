// The picture and the page of a diff lead with the change that its text leads with, and their colours keep their
// meaning.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from '../viewer/browser.js';

const BY_CALLS = ['--weight', 'calls'];
const BY_MEMORY = ['--weight', 'alloc-bytes'];

const folder = mkdtempSync(join(tmpdir(), 'iflame-diff-pages-'));
let browser;

const run = (command, words, variables = {}) =>
  execFileSync(command, words, { cwd: folder, env: { ...process.env, ...variables }, stdio: 'pipe' }).toString();

function open(format, words, options, use) {
  run('iflame-report', ['diff', 'a', 'b', ...words, '-o', `diff.${format}`]);
  return withPage(browser, pathToFileURL(join(folder, `diff.${format}`)).href, options, use);
}

const settle = (page) => page.waitForFunction(() => document.body?.getAttribute('aria-busy') !== 'true');

async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settle(page);
  }
}

/** Presses "n" so many times, and gives what `selector` says after each. */
async function walk(page, steps, selector) {
  const names = [];
  while (names.length < steps) {
    await press(page, 'n');
    names.push(await page.locator(selector).textContent());
  }
  return names;
}

before(async () => {
  run('iflame-cc', [fileURLToPath(new URL('programs/edited.c', import.meta.url))]);
  const variables = { IFLAME_SAMPLE: 'off', IFLAME_ALLOC: 'on' };
  run('./a.out', [], { ...variables, IFLAME_OUTPUT: 'a' });
  run('./a.out', [], { ...variables, IFLAME_OUTPUT: 'b', EDITED: '1' });
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

describe('the order of changes', () => {
  // By memory, all but the first have no width.
  for (const words of [BY_CALLS, BY_MEMORY, [...BY_CALLS, '--invert']]) {
    it(`is that of the text with ${words.join(' ')}`, async () => {
      const text = run('iflame-report', ['diff', 'a', 'b', ...words.slice(0, 2)]);
      const [verdict] = text.split('\n');
      const names = [...text.matchAll(/^ {2}\d\. .*?`(.*?)`/gm)].map(([, name]) => name);
      assert.equal(names[0], words === BY_MEMORY ? 'build_index' : 'load_table');

      await open('svg', words, {}, async (page) => {
        assert.equal(await page.locator('#notes p').first().textContent(), verdict);
        assert.match(await page.locator('#notes .finding').first().textContent(), new RegExp(names[0]));
        assert.deepEqual(await walk(page, names.length, '#tooltip h2'), names);
      });
      await open('html', words, {}, async (page) => {
        assert.equal(await page.locator('#summary li').first().textContent(), verdict);
        assert.equal(await page.locator('#findings code').first().textContent(), names[0]);
        assert.deepEqual(await walk(page, names.length, '#details code >> nth=0'), names);
        for (const [key, view] of [['2', 'table'], ['3', 'paths']]) {
          await press(page, key);
          const rows = await page.locator(`#${view}-view .row:not(.head) .name`).allTextContents();
          assert.deepEqual(rows.slice(0, names.length).map((row) => row.split(' > ').at(-1)), names);
        }
      });
    });
  }
});

describe('the colours', () => {
  /** Runs in the picture, and gives the paint of each frame by its name. */
  const paints = () =>
    Object.fromEntries(
      [...document.querySelectorAll('#graph .frame')].map((frame) => {
        const { fill, fillOpacity, opacity } = getComputedStyle(frame.querySelector('rect'));
        const name = /[a-z_]{3,}/.exec(frame.textContent)?.[0];
        return [name, [fill, fillOpacity, opacity, getComputedStyle(frame).opacity].join()];
      }),
    );

  /** Runs in the page, and gives the colour near the right end of a row of the graph. */
  function colourOfRow(row) {
    const canvas = document.querySelector('.flame canvas');
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    const [red, green, blue, alpha] = copy.getImageData(canvas.width - 30, 20 * row + 10, 1, 1).data;
    return `#${[red, green, blue].map((part) => part.toString(16).padStart(2, '0')).join('')} ${alpha}`;
  }

  for (const colorScheme of ['light', 'dark']) {
    it(`keep their meaning in the ${colorScheme} picture`, () =>
      open('svg', BY_CALLS, { colorScheme }, async (page) => {
        const whole = await page.evaluate(paints);
        assert.notEqual(whole.load_table, whole.main);
        await page.locator('#graph .frame', { hasText: 'parse_row' }).first().click();
        await page.locator('#graph .caller', { hasText: 'load_table' }).waitFor();
        const zoomed = await page.evaluate(paints);
        assert.deepEqual([zoomed.main, zoomed.load_table], [whole.main, whole.load_table]);

        await page.locator('#search').fill('parse_row');
        await page.locator('#graph .match').first().waitFor();
        const searched = await page.evaluate(paints);
        assert.equal(searched.load_table, searched.main);
        assert.ok(![whole.main, whole.load_table].includes(searched.main));
        assert.equal(searched.parse_row, whole.parse_row);
      }));

    it(`keep their meaning in the ${colorScheme} page`, () =>
      open('html', BY_CALLS, { colorScheme }, async (page) => {
        await press(page, 'n', 'ArrowDown', 'Enter');
        for (const [row, tone] of [[1, 'more-weight'], [2, 'more-calls'], [3, 'more-calls']]) {
          const wanted = await page.evaluate((name) => window.iflame.palette.get(name), tone);
          assert.equal(await page.evaluate(colourOfRow, row), `${wanted} 255`);
        }
      }));
  }
});
