// Memory and imported amounts in the viewer and the SVG, from real runs.

import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { levelBetween } from '../../post/viewer/html/model/heaps.js';
import { formatWeight } from '../../post/viewer/core/numbers.js';
import { launchBrowser, withPage } from './browser.js';
import { Stage, until } from './stage.js';

const stage = new Stage();
stage.build('programs/allocating.c', 'allocating');
stage.run('./allocating', [], { IFLAME_ALLOC: 'on', IFLAME_OUTPUT: 'timed.bin' });
stage.run('./allocating', [], { IFLAME_ALLOC: 'on', IFLAME_OUTPUT: 'untimed.bin', IFLAME_TIMING: 'off' });
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), stage.stopAll()]).then(() => stage.remove()));

function open(name, words, use) {
  stage.run('iflame-report', [...words, '-o', name]);
  return withPage(browser, pathToFileURL(stage.path(name)).href, {}, use);
}

const settled = (page) => page.waitForSelector('[aria-busy=false]');
const press = (page, name) => page.getByRole('button', { name, exact: true }).click().then(() => settled(page));
const wordsOf = async (locator) => (await locator.first().innerText()).replace(/\s+/g, ' ');

/** For each column of pixels, how much of the height the curve covers. */
const curveHeights = (page) =>
  page.locator('#live-bytes').evaluate((canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
    const isBlue = (x, y) => data[4 * (y * width + x) + 2] > data[4 * (y * width + x)] + 60;
    const rows = [...Array(height).keys()];
    return Array.from({ length: width }, (_, x) => rows.filter((y) => isBlue(x, y)).length / height);
  });

it('writes numbers as the reports do', () => {
  const shown = [[1234500, 3], [2000, 3], [25, 6], [1 / 3, 0], [9.999, 0], [0, 0], [1000, 0]].map(([value, decimals]) =>
    formatWeight(value, { unit: 'count', decimals }),
  );
  assert.deepEqual(shown, ['1,234.5', '2', '0.000025', '0.333', '10', '0', '1,000']);
  const sizes = [0, 1000, 1536, 1 << 30].map((bytes) => formatWeight(bytes, { unit: 'bytes' }));
  assert.deepEqual(sizes, ['0 B', '1000 B', '1.5 KiB', '1 GiB']);
});

it('holds a level between steps, and never hides a spike', () => {
  const curve = { starts: [10, 50], ends: [20, 60], greatest: [900, 7], last: [100, 5], end: 80 };
  const greatest = ([from, to]) => levelBetween(curve, from, to)?.greatest;
  const spans = [[0, 5], [12, 13], [30, 40], [0, 80], [55, 56], [70, 75], [81, 90]];
  assert.deepEqual(spans.map(greatest), [undefined, 900, 100, 900, 100, 5, undefined]);
});

it('weighs every view by memory, and plots it under the timeline', () =>
  open('timed.html', ['timed.bin', '--source'], async (page) => {
    await press(page, 'memory…');
    await press(page, 'Functions');
    const row = await wordsOf(page.locator('.functions .row', { hasText: 'hold' }));
    assert.match(row, /^4 MiB.* 64 hold 64 KiB 64 0 B 4 MiB/);
    await press(page, 'leaked-bytes');
    assert.match(await wordsOf(page.locator('.functions .row:not(.head)')), /^7.812 KiB ?100.0%.* 8 leak 1000 B/);
    await press(page, 'Callers');
    assert.match(await wordsOf(page.locator('#callers .row:not(.head)')), /^main 8 7.812 KiB/);
    await press(page, 'Source');
    assert.match(await wordsOf(page.locator('.code .row.chosen')), /^7.812 KiB.*×8/);
    await press(page, 'Flame graph');
    await page.locator('#flame-view canvas').hover({ position: { x: 200, y: 50 } });
    await until(async () => /^leak .*total per call 1000 B/.test(await wordsOf(page.locator('#tooltip'))));

    await press(page, 'Timeline');
    assert.match(await page.textContent('#heap-summary'), /72 allocations.*peak 4 MiB, 7.812 KiB in 8 blocks not/);
    const heights = await curveHeights(page);
    const x = await page.evaluate(() => {
      const [{ starts, ends, last, end }] = window.iflame.data.heaps[0].curves;
      const full = last.indexOf(4 << 20);
      return (ends[full] + starts[full + 1]) / 2 / end;
    }).then((share) => Math.floor(share * heights.length));
    assert.ok(heights[x] > 0.7 && heights[0] < 0.1 && heights.at(-1) < 0.1, String(heights));
    await page.locator('#live-bytes').hover({ position: { x, y: 40 } });
    await until(async () => /at most 4 MiB/.test(await wordsOf(page.locator('#tooltip'))));
    assert.match(await wordsOf(page.locator('#sizes')), /^8 ≤1K ≤2K .* 64 ≤64K$/);
    await press(page, 'live');
    assert.match(await wordsOf(page.locator('#sizes')), /^7.8K ≤1K .*≤32K ≤64K$/);
    await page.selectOption('#heap', 'pool').then(() => settled(page));
    assert.match(await page.textContent('#heap-summary'), /^Heap pool: 2 MiB in 64 allocations/);
    assert.equal(await wordsOf(page.locator('#sizes')), '2M ≤32K');
    await press(page, 'Memory');
    assert.ok(await page.locator('#memory').isHidden());
  }));

it('plots memory for a run without a timeline', () =>
  open('untimed.html', ['untimed.bin'], async (page) => {
    await press(page, 'Timeline');
    assert.ok(Math.max(...(await curveHeights(page))) > 0.7);
  }));

it('says the same in the SVG with and without scripts', () =>
  open('timed.svg', ['timed.bin', '--weight', 'alloc-bytes'], async (page) => {
    const rows = 'allocated memory: 4 MiB (99.8%)\nof that, its own: 4 MiB (99.8%)\nper call: 64 KiB\nallocations: 64';
    assert.ok(stage.run('cat', ['timed.svg']).includes(rows));
    await page.locator('text:visible', { hasText: 'hold' }).first().hover({ force: true });
    const squeeze = (words) => words.replace(/[\s:]/g, '');
    await until(async () => squeeze(await page.textContent('#tooltip')).includes(squeeze(rows)));
  }));

/** 25 in main and 100 in main;parse. Every number and length fits in one byte. */
function pprofOfCycles() {
  const number = (field, value) => [field << 3, value];
  const message = (field, ...parts) => [(field << 3) | 2, parts.flat().length, ...parts.flat()];
  const frame = (id) => [
    ...message(4, number(1, id), message(4, number(1, id))),
    ...message(5, number(1, id), number(2, id)),
  ];
  const parts = [
    message(1, number(1, 3), number(2, 4)),
    message(2, number(1, 1), number(2, 25)),
    message(2, number(1, 2), number(1, 1), number(2, 100)),
    ...[1, 2].map(frame),
    ...['', 'main', 'parse', 'cycles', 'count'].map((word) => message(6, [...Buffer.from(word)])),
  ];
  return Uint8Array.from(parts.flat());
}

it('shows an imported amount, and nothing that the profile lacks', () => {
  writeFileSync(stage.path('cycles.pb'), pprofOfCycles());
  return open('cycles.html', ['cycles.pb'], async (page) => {
    assert.deepEqual(await page.locator('#tabs button').allTextContents(), ['Flame graph', 'Functions', 'Callers']);
    assert.doesNotMatch(await wordsOf(page.locator('body')), /calls|time|estimate/i);
    assert.equal(await page.textContent('#weights'), 'cycles');
    await press(page, 'Functions');
    assert.equal(await page.locator('.functions .head > *').count(), 3);
    assert.match(await wordsOf(page.locator('.functions .row', { hasText: 'main' })), /^125 ?100.0% 25 ?20.0%/);
  });
});

it('follows the heap of a running program', async () => {
  await stage.record('./allocating', ['on'], { IFLAME_ALLOC: 'on' });
  await withPage(browser, `${(await stage.serve()).url}#view=timeline&weight=peak-bytes`, {}, async (page) => {
    const blocks = async () => /([\d,]+) blocks live/.exec(await page.textContent('#heap-summary'))?.[1];
    const level = () => page.evaluate(() => window.iflame.data.heaps[0].curves[0].last.at(-1));
    const [firstBlocks, firstLevel] = [await until(blocks), await level()];
    await until(async () => (await blocks()) !== firstBlocks && (await level()) > firstLevel);
    await press(page, 'Last 5 s');
    await until(async () => !(await page.textContent('#weights')).includes('peak'));
    assert.match(await page.textContent('#heap-summary'), /over the whole run$/);
  });
  await withPage(browser, `${(await stage.serve('--heap', 'pool')).url}#view=table`, {}, async (page) => {
    await settled(page);
    const types = page.locator('.functions .row', { hasText: '[type Node]' });
    assert.match(await wordsOf(types), /^2 MiB/);
    await press(page, 'time…');
    assert.equal(await types.count(), 0);
  });
  const refusal = await fetch((await stage.serve('--heap', 'other')).url);
  assert.match(await refusal.text(), /no heap named 'other'.*malloc, pool/);
});
