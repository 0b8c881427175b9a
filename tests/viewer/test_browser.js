// Uses the flame graph of a real trace as a person would.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from './browser.js';

const HOSTILE = `]]></script><img src="x" onerror='alert(1)'/>&`;
const BY_CALLS = ['--weight', 'calls'];
const STATIC_GRAPH_WIDTH = 1176;

const folder = mkdtempSync(join(tmpdir(), 'iflame-viewer-'));
let browser;

function run(command, words, variables = {}) {
  return execFileSync(command, words, { cwd: folder, env: { ...process.env, ...variables }, stdio: 'pipe' });
}

function draw(options, trace = 'trace.bin') {
  run('iflame-report', [trace, '--svg', '-o', 'graph.svg', '--arguments', ...options]);
  return pathToFileURL(join(folder, 'graph.svg')).href;
}

const open = (options, use) => withPage(browser, draw(options), {}, use);
const frame = (page, label) => page.locator('.frame', { has: page.getByText(label, { exact: true }) }).first();
const widthOf = async (locator) => (await locator.locator('rect').boundingBox()).width;
const fillOf = (locator) => locator.locator('rect').evaluate((rectangle) => getComputedStyle(rectangle).fill);
const textOf = (page, selector) => page.locator(selector).textContent();

/** Runs in the page, and gives the tooltip in the form of a static title. */
function tooltipText() {
  const rows = [...document.querySelectorAll('#tooltip dt')];
  const lines = rows.map((term) => `${term.textContent}: ${term.nextSibling.textContent}`);
  return [document.querySelector('#tooltip h2').textContent, ...lines].join('\n');
}

async function hover(page, label) {
  await frame(page, label).hover();
  return page.evaluate(tooltipText);
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function hoverShowsTheFigures(page) {
  const text = await hover(page, 'quick ×600k');
  assert.match(text, /^quick\ncalls: 600,000\nper parent call: 300,000\n/);
  assert.match(text, /\ntotal: ~.*\n(running: ~.*\n)?((blocked|preempted): .*\n)*self: ~/);
  assert.match(text, /\nself: ~.*\ntime per call: ~.*\nsamples: \d+.*\n/);
  assert.match(text, /\nin all 12 frames: 1,149,979 calls · .*\nsource: .*program\.c:\d+$/);
  assert.match(await hover(page, 'main ×1'), /\nstill open: 1\n/);
  await page.mouse.move(5, 5);
  assert.ok(await page.locator('#tooltip').isHidden());
}

async function clickZoomsAndResetUndoesIt(page) {
  const whole = await widthOf(frame(page, 'all'));
  const narrow = await widthOf(frame(page, 'worker ×1'));
  assert.ok(await page.locator('#reset').isHidden());
  await frame(page, 'worker ×1').click();
  await page.mouse.move(5, 5);
  assert.equal(await widthOf(frame(page, 'worker ×1')), whole);
  assert.deepEqual((await page.locator('#graph text').allTextContents()).sort(), [
    'all',
    'often ×1',
    'quick ×300k',
    'worker ×1',
  ]);
  await page.locator('#reset').click();
  assert.equal(await widthOf(frame(page, 'worker ×1')), narrow);
}

async function searchCountsNestedMatchesOnce(page) {
  const matched = async (query) => {
    await page.locator('#search').fill(query);
    return textOf(page, '#matched');
  };
  // Of 1,200,000 calls, `often` and its callees make 900,003, and `descend` 50,000.
  assert.equal(await matched('^often$'), '75.0% of calls · 3 calls · 2 frames');
  assert.equal(await page.locator('.match').count(), 2);
  assert.equal(await matched('WORKER'), 'No match');
  assert.equal(await matched('worker|often'), '75.0% of calls · 4 calls · 3 frames');
  assert.match(await matched('descend'), /^4\.2% of calls · 50,000 calls · \d\d frames$/);
  assert.equal(await matched('often('), 'Not a regex, so taken as text · No match');
  await press(page, 'Escape');
  assert.equal(await page.locator('.match, .dim').count(), 0);
}

async function searchReachesUndrawnFrames(page) {
  assert.equal(await frame(page, 'needle ×3').count(), 0);
  await press(page, '/');
  await page.keyboard.type('needle');
  assert.equal(await page.locator('.holds-match').count(), 1);
  await press(page, 'Enter');
  assert.ok((await widthOf(frame(page, 'needle ×3'))) > 1300);
  await page.locator('#search').fill('give_up');
  await press(page, 'Enter');
  assert.match(await page.evaluate(tooltipText), /\nleft by a jump: 1\n/);
}

async function groupsAndBandsOpen(page) {
  const rows = () => page.locator('#graph').evaluate((graph) => graph.height.baseVal.value / 19);
  assert.ok((await rows()) < 10);
  await page.locator('.band').click();
  assert.ok((await rows()) > 60);
  await page.locator('#graph .group').first().click();
  assert.ok((await widthOf(frame(page, 'rare_1 ×1'))) > 100);
}

async function keysMoveAndZoom(page) {
  const selected = () => textOf(page, '.selected text');
  await press(page, 'ArrowDown', 'ArrowDown');
  assert.equal(await selected(), 'main ×1');
  await press(page, 'ArrowRight', 'ArrowDown');
  assert.equal(await selected(), 'often ×1');
  await press(page, 'Enter');
  assert.equal(await page.locator('.caller').count(), 2);
  await press(page, 'Backspace');
  assert.equal(await page.locator('.caller').count(), 1);
  await press(page, 'Escape', '?');
  assert.equal(await page.locator('.caller').count(), 0);
  assert.ok(await page.locator('#keys').isVisible());
}

async function colouringsSwitch(page) {
  const slow = frame(page, 'slow ×1');
  const byName = await fillOf(slow);
  await page.getByRole('button', { name: 'time per call' }).click();
  assert.ok(await page.locator('.heat-key').isVisible());
  assert.ok(await page.locator('.name-key').isHidden());
  assert.equal(await fillOf(slow), await fillOf(page.locator('.step').last()));
  await press(page, 'c');
  assert.equal(await fillOf(slow), byName);
}

async function followsTheWindow(page) {
  for (const width of [700, 2000]) {
    await page.setViewportSize({ width, height: 600 });
    await page.waitForFunction((wanted) => {
      const spare = wanted - document.querySelector('#graph').getBoundingClientRect().width;
      return spare > 0 && spare < 50;
    }, width);
  }
}

async function commandStaysText(page) {
  assert.ok((await textOf(page, '#title')).includes(HOSTILE));
  assert.match(await textOf(page, '#facts'), /s · 2 threads · 1,200,000 calls · .*overhead ~/);
  assert.equal(await page.locator('img').count(), 0);
}

/**
 * Each frame as "row left label tooltip", with `describeFrame` giving the tooltip. The static picture rounds widths to
 * hundredths, so the least width of a cover lies between two.
 */
function listFrames(page, describeFrame) {
  return page.evaluate(`[...document.querySelectorAll('.frame')].map((group) => {
    const rectangle = group.querySelector('rect');
    const label = group.querySelector('text');
    const overflows = label && label.getComputedTextLength() > rectangle.width.baseVal.value;
    return { y: rectangle.y.baseVal.value, x: rectangle.x.baseVal.value, classes: group.getAttribute('class'),
             covers: [...group.querySelectorAll('path')].filter((path) => path.getBBox().width > 1.505)
               .map((path) => path.getAttribute('class')),
             label: label?.textContent, overflows, tooltip: ${describeFrame} };
  }).sort((a, b) => a.y - b.y || a.x - b.x)`);
}

async function scriptAgreesWithStaticPicture(url) {
  const fixed = await withPage(browser, url, { javaScriptEnabled: false }, (page) =>
    listFrames(page, `group.querySelector('title').textContent`),
  );
  const live = await withPage(browser, url, {}, async (page) => {
    const spare = 1400 - Number(await page.locator('#graph').getAttribute('width'));
    await page.setViewportSize({ width: STATIC_GRAPH_WIDTH + spare, height: 800 });
    await page.locator(`#graph[width="${STATIC_GRAPH_WIDTH}"]`).waitFor();
    const moveMouse = `group.dispatchEvent(new MouseEvent('mousemove', { bubbles: true }))`;
    return listFrames(page, `${moveMouse} && (${tooltipText})()`);
  });
  assert.ok(fixed.length > 2);
  fixed.forEach((expected, i) => {
    assert.ok(Math.abs(live[i].x - expected.x) < 0.02 && !expected.overflows, JSON.stringify(expected));
    assert.deepEqual({ ...live[i], x: expected.x }, expected);
  });
}

async function readsWithScriptsOff() {
  const url = draw(BY_CALLS);
  const off = { javaScriptEnabled: false };
  const byName = await withPage(browser, url, off, async (page) => {
    assert.ok((await widthOf(frame(page, 'all'))) > 1300);
    assert.ok(await page.locator('#picture-facts').isVisible());
    assert.equal(await page.locator('input:visible, button:visible').count(), 0);
    return fillOf(frame(page, 'quick ×600k'));
  });
  await withPage(browser, `${url}#per-call`, off, async (page) => {
    assert.notEqual(await fillOf(frame(page, 'quick ×600k')), byName);
    assert.ok(await page.locator('.heat-key').isVisible());
  });

  writeFileSync(join(folder, 'readme.html'), '<!doctype html><img src="graph.svg">');
  await withPage(browser, new URL('readme.html', url).href, {}, async (page) => {
    assert.equal((await page.locator('img').boundingBox()).width, 1200);
  });
}

function waitsAndLibrariesStandOut() {
  return withPage(browser, draw([], 'counts.bin'), {}, async (page) => {
    const sleep = frame(page, 'usleep ×1');
    const { functions } = JSON.parse(run('iflame-report', ['counts.bin', '--json']));
    const { self_blocked_ns: blockedNs, total_ns: totalNs } = functions.find(({ name }) => name === 'usleep');
    const { width } = await sleep.locator('.blocked').boundingBox();
    assert.ok(blockedNs > 150e6 && Math.abs(width - (blockedNs / totalNs) * (await widthOf(sleep))) < 3);
    assert.match(await hover(page, 'usleep ×1'), /\nblocked: \d+ ms \(/);
    const library = page.locator('#graph .uninstrumented', { hasText: 'strlen' }).first();
    await library.hover();
    const facts = await page.evaluate(tooltipText);
    assert.match(facts, /\ncalls: [\d,]+, of uninstrumented code\n.*\ntotal: ~.*, 95%: [\d.]+-[\d.]+%\)/);
    assert.equal(await fillOf(library), await fillOf(page.locator('#legend .uninstrumented')));
    assert.notEqual(await fillOf(library), await fillOf(frame(page, 'nap ×1')));
    await press(page, 'c');
    assert.ok(await sleep.locator('.blocked').isHidden());
  });
}

function fewSamplesLookUncertain() {
  return withPage(browser, draw(['--weight', 'samples'], 'few.bin'), { javaScriptEnabled: false }, async (page) => {
    assert.ok(await page.locator('.frame .doubt').first().isVisible());
    assert.ok(await page.locator('#picture-legend .doubt').isVisible());
    assert.match(await textOf(page, '.note'), /A run about \d+ times as long/);
  });
}

before(async () => {
  const programs = join(process.env.SOURCE_ROOT, 'tests/viewer/programs');
  run('iflame-cc', ['-O2', '-pthread', join(programs, 'program.c'), '-o', 'program']);
  run('./program', [HOSTILE]);
  run('./program', [], { IFLAME_OUTPUT: 'untimed.bin', IFLAME_TIMING: 'off' });
  const sampled = ['-O2', join(programs, 'sampled.c')];
  run('iflame-cc', [...sampled, '-o', 'counted']);
  run('iflame-cc', [...sampled, '--iflame-no-hooks', '-o', 'sampled']);
  run('./counted', [], { IFLAME_OUTPUT: 'counts.bin' });
  run('./sampled', [], { IFLAME_OUTPUT: 'few.bin', IFLAME_SAMPLE: '32' });
  run('./sampled', [], { IFLAME_OUTPUT: 'times.bin' });
  browser = await launchBrowser();
});
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

describe('the flame graph', () => {
  for (const use of [
    hoverShowsTheFigures,
    clickZoomsAndResetUndoesIt,
    searchCountsNestedMatchesOnce,
    searchReachesUndrawnFrames,
    groupsAndBandsOpen,
    keysMoveAndZoom,
    followsTheWindow,
    commandStaysText,
  ]) {
    it(use.name, () => open(BY_CALLS, use));
  }
  it(colouringsSwitch.name, () => open(['--focus', '^slow$'], colouringsSwitch));
  it(readsWithScriptsOff.name, readsWithScriptsOff);

  it('keeps markup in a name as text', () =>
    open(['--by-thread', ...BY_CALLS], async (page) => {
      await page.locator('.frame', { hasText: '</g>' }).hover();
      assert.match(await page.evaluate(tooltipText), /^\]\]><\/g>&"\uFFFD{3} /);
    }));

  for (const options of [
    ['--raw-times'],
    ['--by-thread', '--invert'],
    ['--by-thread', ...BY_CALLS],
    ['--invert', ...BY_CALLS],
  ]) {
    it(`is the same with and without the script: ${options.join(' ')}`, () =>
      scriptAgreesWithStaticPicture(draw(options)));
  }

  it('offers no colouring by time for a trace without times', async () => {
    const url = draw([], 'untimed.bin');
    await scriptAgreesWithStaticPicture(url);
    await withPage(browser, url, {}, async (page) => {
      assert.ok(await page.locator('#colourings').isHidden());
      assert.match(await hover(page, 'quick ×600k'), /\ntime: not recorded\n/);
    });
  });

  it('is the same bytes each time', () => {
    assert.ok(readFileSync(new URL(draw([]))).equals(readFileSync(new URL(draw([])))));
  });
});

describe('the flame graph of a sampled run', () => {
  for (const options of [
    ['counts.bin', '--lines'],
    ['counts.bin', '--invert', '--weight', 'cpu'],
    ['few.bin', '--weight', 'samples'],
    ['times.bin'],
    ['counts.bin', '--times-from', 'times.bin'],
  ]) {
    it(`shows sampling the same with and without the script: ${options.join(' ')}`, () =>
      scriptAgreesWithStaticPicture(draw(options.slice(1), options[0])));
  }

  it(waitsAndLibrariesStandOut.name, waitsAndLibrariesStandOut);
  it(fewSamplesLookUncertain.name, fewSamplesLookUncertain);

  it('has no word of calls for a build without hooks', () =>
    withPage(browser, draw([], 'times.bin'), {}, async (page) => {
      assert.doesNotMatch((await textOf(page, '#facts')) + (await textOf(page, '.name-key')), /calls/);
      assert.doesNotMatch(await hover(page, 'all'), /calls/);
      assert.equal(await page.locator('.uninstrumented').count(), 0);
    }));
});
