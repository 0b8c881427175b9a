// The SVG's address and history, its list of top functions, and how it fits a small window.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, before, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

import { launchBrowser, withPage } from './browser.js';
import { Stage, until } from './stage.js';

const BY_CALLS = ['trace.bin', '--weight', 'calls'];
const SMALL_WINDOW = { viewport: { width: 800, height: 650 } };

const stage = new Stage();
const browser = await launchBrowser();

before(() => {
  stage.build('programs/program.c', 'program');
  stage.run('./program', []);
});
after(() => browser.close().then(() => stage.remove()));

function draw(words) {
  stage.run('iflame-report', [...words, '-o', 'graph.svg']);
  return pathToFileURL(stage.path('graph.svg')).href;
}

function drawFolded(lines) {
  writeFileSync(stage.path('in.folded'), `${lines.join('\n')}\n`);
  return draw(['in.folded']);
}

const frame = (page, label) => page.locator('.frame', { hasText: label }).first();
const topFunction = (page, name) => page.locator('#top-list button', { hasText: name });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** All that a reload must bring back. */
const pictureOf = (page) =>
  page.evaluate(() => ({
    graph: new XMLSerializer().serializeToString(document.querySelector('#graph')),
    scrolled: Math.round(document.querySelector('#scroller').scrollTop),
    query: document.querySelector('#search').value,
    status: document.querySelector('#matched').textContent,
    pressed: [...document.querySelectorAll('[aria-pressed="true"]')].map((button) => button.textContent),
    canReset: !document.querySelector('#reset').hidden,
  }));

const shows = (page, picture) => until(async () => isDeepStrictEqual(await pictureOf(page), picture));

async function checkReload(page) {
  const picture = await pictureOf(page);
  await page.reload();
  assert.deepEqual(await pictureOf(page), picture);
  return picture;
}

it('shows the same picture after a reload, and the one before after Back', () =>
  withPage(browser, draw(BY_CALLS), {}, async (page) => {
    const pictures = [await pictureOf(page)];
    for (const step of [
      () => page.locator('.band').click(),
      () => page.locator('#graph .group').first().click(),
      () => frame(page, 'rare_2').click(),
      () => press(page, 'ArrowDown', 'ArrowDown'),
      () => page.locator('#reset').click(),
      () => press(page, 'c'),
      () => press(page, '/').then(() => page.keyboard.type('desc|&#%=+')),
      () => press(page, '/', 'Shift+Enter'),
      () => topFunction(page, 'quick').click(),
      () => page.locator('#next').click(),
    ]) {
      await step();
      assert.notDeepEqual(await pictureOf(page), pictures.at(-1), String(step));
      pictures.push(await checkReload(page));
    }
    for (const picture of pictures.slice(0, -1).reverse()) {
      await page.evaluate(() => history.back());
      await shows(page, picture);
    }
    await page.evaluate(() => history.forward());
    await shows(page, pictures[1]);
  }));

it('keeps a zoom 2,000 frames deep and the scroll position, in a short address', () => {
  const levels = Array.from({ length: 2000 }, (_, level) => `level_${level}`);
  return withPage(browser, drawFolded([`${levels.join(';')} 5`]), {}, async (page) => {
    await page.locator('#scroller').evaluate((scroller) => scroller.scrollTo(0, 1990 * 19));
    await until(() => page.evaluate(() => location.hash.includes('scroll=')));
    assert.ok((await checkReload(page)).scrolled > 30000);
    // A locator's click scrolls to the frame first, which Firefox takes to mean the top of the graph.
    const { x, y } = await frame(page, 'level_1995').boundingBox();
    await page.mouse.click(x + 9, y + 9);
    assert.match((await checkReload(page)).graph, /more callers/);
    assert.match(await page.evaluate(() => location.hash), /^#zoom=\w{1,7}$/);
  });
});

it('follows a path into a new profile, and says when the path is gone', () =>
  withPage(browser, drawFolded(['main;a;x 9', 'main;b;y 1']), {}, async (page) => {
    const labels = async () => (await page.locator('#graph text').allTextContents()).sort().join(' ');
    await frame(page, /^b$/).click();
    drawFolded(['main;a;x 1', 'main;b;y 9', 'main;c 20']);
    await page.reload();
    assert.equal(await labels(), 'all b main y');
    drawFolded(['main;a;x 1']);
    await page.reload();
    assert.equal(await labels(), 'a all main x');
    assert.match(await page.textContent('#matched'), /not in this graph/);

    await page.evaluate(() => (location.hash = 'part=.-1&select=%00&match=99&scroll=x&search=(&zoom=__proto__'));
    await until(async () => (await pictureOf(page)).query === '(');
    assert.equal(await labels(), 'a all main x');
  }));

it('zooms once on a double click, though the first click folds the callers away', () =>
  withPage(browser, drawFolded([`main;${[...'abcdefghijklmnopqrstuvwxyz'].join(';')} 1`]), {}, async (page) => {
    const start = await pictureOf(page);
    const { x, y } = await frame(page, /^p$/).boundingBox();
    await page.mouse.dblclick(x + 9, y + 9);
    const zoomed = await pictureOf(page);
    await page.evaluate(() => history.back());
    await shows(page, start);
    await frame(page, /^p$/).click();
    await shows(page, zoomed);
  }));

it('keeps its address right while a key is held', () =>
  withPage(browser, draw(BY_CALLS), {}, async (page) => {
    await page.evaluate(() => {
      for (let i = 0; i < 301; i++) dispatchEvent(new KeyboardEvent('keydown', { key: 'c' }));
    });
    await until(() => page.evaluate(() => location.hash === '#per-call'));
  }));

it('lists the top functions, and finds their frames at a click', () =>
  withPage(browser, draw(BY_CALLS), {}, async (page) => {
    const listed = await page.locator('#top-list button').allTextContents();
    assert.deepEqual(listed, ['95.8%quick ×1.1M', '4.2%descend ×50k']);
    await frame(page, 'worker').click();
    await frame(page, 'quick').hover();
    assert.match(await page.textContent('#tooltip'), /calls300,000.*in all 12 frames1,149,979 calls · total ~/);

    await topFunction(page, 'quick').click();
    assert.match(await page.textContent('#matched'), /^quick in all 12 frames: 1,149,979 calls · total ~/);
    assert.deepEqual([await page.locator('.match').count(), await page.locator('.holds-match').count()], [4, 1]);
    await page.locator('#previous').click();
    assert.match(await page.textContent('#matched'), /12 of 12 frames$/);
    assert.equal(await page.textContent('.selected text'), 'quick ×892');
    await topFunction(page, 'quick').click();
    assert.equal(await page.locator('.match, .dim').count(), 0);

    await press(page, 'Escape');
    await frame(page, 'often').click();
    await press(page, 'f');
    assert.match(await page.textContent('#matched'), /^often in all 2 frames: 3 calls/);
  }));

it('finds only the chosen function, and keeps its name as text', () => {
  const name = '<img src="x">.*';
  return withPage(browser, drawFolded([`main;${name} 9`, `main;${name}2 5`]), {}, async (page) => {
    await page.locator('#top-list button').first().click();
    assert.deepEqual(await page.locator('.match text').allTextContents(), [name]);
    assert.equal(await page.locator('img').count(), 0);
  });
});

it('marks the share of a search as an estimate where it is one', () =>
  withPage(browser, `${draw(['trace.bin'])}#search=quick`, {}, async (page) => {
    assert.match(await page.textContent('#matched'), /^~/);
  }));

it('cuts nothing off in a small window, and puts no count on a frame without its name', () =>
  withPage(browser, draw([...BY_CALLS, '--by-thread']), SMALL_WINDOW, async (page) => {
    const labels = await page.locator('.frame text').allTextContents();
    assert.ok(labels.includes('quick ×600k') && labels.includes('quick'));
    assert.deepEqual(labels.filter((label) => /^\s*×/.test(label)), []);

    await topFunction(page, 'quick').click();
    await frame(page, 'often').click();
    for (const key of ['c', 'c', '?']) {
      await press(page, key);
      const cutOff = await page.locator('#legend text, header *, #keys *').evaluateAll((elements) =>
        elements
          .filter((element) => {
            const { right, bottom } = element.getBoundingClientRect();
            const limit = element.ownerSVGElement?.getBoundingClientRect().right ?? innerWidth;
            return right > Math.min(limit, innerWidth) || bottom > innerHeight;
          })
          .map((element) => element.textContent),
      );
      assert.deepEqual(cutOff, []);
      assert.ok((await page.locator('#scroller').boundingBox()).height > 350);
    }
  }));
