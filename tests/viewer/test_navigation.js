// Finding one's way in a page: Back and Forward, reloading, double clicks, and a narrow window.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from './browser.js';
import { Shop } from './shop.js';
import { until } from './stage.js';

const ROW_HEIGHT = 20;
const LONG_NAME = 'a_library::its_version_3_11_2::detail::Container<int, std::allocator<int> >::insert';

const shop = new Shop();
const browser = await launchBrowser();
after(() => browser.close().then(() => shop.remove()));

shop.report('-o', 'shop.html', '--source', '--weight', 'calls');
shop.report('-o', 'time.html', '--source');
const idle = 'for (volatile int i = 0; i < 1000000; i++); usleep(1000000);';
writeFileSync(shop.path('idle.c'), `#include <unistd.h>\nint main(void) { ${idle} }\n`);
shop.run('iflame-cc', ['idle.c', '-o', 'idle']);
shop.run('./idle', [], { IFLAME_OUTPUT: 'idle.bin' });
shop.report('idle.bin', '-o', 'idle.html');
shop.report('diff', 'early.bin', 'trace.bin', '-o', 'diff.html');
// Every frame of this graph is wide, at any depth.
const levels = Array.from({ length: 60 }, (_, i) => `level${i}`);
const stacks = levels.map((_, i) => `${levels.slice(0, i + 1).join(';')} ${i === 59 ? 9e14 : 1e12}`);
writeFileSync(shop.path('deep.folded'), [...stacks, `other;${LONG_NAME} 100000000000000\n`].join('\n'));
shop.report('deep.folded', '-o', 'deep.html');
shop.report('diff', 'deep.folded', 'deep.folded', '-o', 'deep-diff.html');

const settled = (page) => page.waitForSelector('body[aria-busy=false]');
const stateOf = (page, name) => page.evaluate((key) => window.iflame.state.get(key), name);
const click = (page, selector) => page.locator(selector).first().click().then(() => settled(page));
const textOf = (page, selector) => page.locator(selector).first().textContent();

function check(title, file, use) {
  const [url, viewport] = [pathToFileURL(shop.path(file)).href, { width: 800, height: 650 }];
  it(title, () => withPage(browser, url, { viewport }, (page) => settled(page).then(() => use(page))));
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
}

async function select(page, name) {
  await press(page, '/');
  await page.keyboard.type(`^${name}$`);
  await press(page, 'Enter', 'Escape');
}

/** Waits until the page is at rest, and its address is up to date. */
const atRest = (page) =>
  page.waitForFunction(() => {
    const { state: { fragment }, request } = window.iflame;
    return !request && !fragment.timer && fragment.seen === location.hash;
  });

/** All that is shown: the canvases' pixels, the texts, what is chosen, and how far everything is scrolled. */
async function pictureOf(page) {
  await page.mouse.move(0, 0);
  await atRest(page);
  return page.evaluate(() => {
    const all = [...document.querySelectorAll('nav *, .view:not(.away) *, #details:not([hidden]) *')];
    const hash = (text) => [...text].reduce((sum, sign) => (31 * sum + sign.charCodeAt(0)) | 0, 0);
    return {
      canvases: all.filter((each) => each.matches('canvas') && each.offsetWidth).map((each) => hash(each.toDataURL())),
      scrolls: all.filter(({ scrollTop }) => scrollTop).map(({ scrollTop }) => scrollTop),
      chosen: all.filter((each) => each.matches('.chosen, [aria-pressed=true]')).map((each) => each.textContent),
      text: document.body.innerText,
    };
  });
}

async function assertSurvivesReload(page) {
  const before = await pictureOf(page);
  await page.reload().then(() => settled(page));
  assert.deepEqual(await pictureOf(page), before);
}

/** @param {number} entries negative for Back */
const travel = (page, entries) =>
  page.evaluate((count) => new Promise((resolve) => {
    addEventListener('hashchange', () => resolve(), { once: true });
    history.go(count);
  }), entries);

/** The point at a share of a flame graph's width, in one of the rows that are in sight. */
async function spot(page, graph, row, share) {
  const { x, y, width, height } = await page.locator(`${graph} .flame`).boundingBox();
  return [x + share * width, y + ((row < 0 ? Math.floor(height / ROW_HEIGHT) + row : row) + 0.5) * ROW_HEIGHT];
}

/** Takes each step, and then goes back and forward through the pictures that they left. */
async function assertRetraces(page, steps) {
  const pictures = [await pictureOf(page)];
  for (const step of steps) pictures.push(await step().then(() => pictureOf(page)));
  for (const [way, expected] of [[-1, pictures.slice(0, -1).reverse()], [1, pictures.slice(1)]]) {
    for (const picture of expected) assert.deepEqual(await travel(page, way).then(() => pictureOf(page)), picture);
  }
}

check('goes back and forward through views and functions', 'shop.html', (page) =>
  assertRetraces(page, [
    () => click(page, '#tabs >> text=Functions'),
    () => click(page, '.functions >> text=weigh'),
    () => press(page, '4'),
    () => click(page, '#callers .neighbours >> text=descend'),
    () => press(page, '5'),
    () => press(page, '1'),
  ]));

check('undoes a whole double click with one Back', 'deep.html', (page) =>
  assertRetraces(page, [
    async () => page.mouse.dblclick(...(await spot(page, '#flame-view', 3, 0.3))),
    () => press(page, '2'),
    () => page.mouse.dblclick(300, 200),
  ]));

check('stays scrolled when Back closes a panel that took most of the room', 'deep.html', async (page) => {
  await page.setViewportSize({ width: 800, height: 360 });
  await page.locator('.flame').evaluate((element) => element.scrollTo(0, 100));
  await page.waitForURL(/zoomTop=100/);
  await assertRetraces(page, [async () => page.mouse.click(...(await spot(page, '#flame-view', 1, 0.3)))]);
});

check('goes back and forward in a diff', 'diff.html', (page) =>
  assertRetraces(page, [() => press(page, '2'), () => press(page, 'j', 'j'), () => press(page, '1')]));

check('makes one entry of a run of typing, a drag, the wheel or arrow keys, and none of scrolling', 'deep.html',
  async (page) => {
    const entries = () => atRest(page).then(() => page.evaluate(() => history.length));
    const first = await entries();
    await press(page, '/', ...'level');
    assert.equal(await entries(), first + 1);
    await page.mouse.move(...(await spot(page, '#flame-view', 3, 0.5)));
    await page.keyboard.down('Control');
    for (let i = 0; i < 3; i++) await page.mouse.wheel(0, -100).then(() => atRest(page));
    await page.keyboard.up('Control');
    await until(() => stateOf(page, 'zoom'));
    assert.equal(await entries(), first + 2);
    await page.mouse.down();
    for (const share of [0.45, 0.4, 0.35]) await page.mouse.move(...(await spot(page, '#flame-view', 3, share)));
    await page.mouse.up();
    assert.equal(await entries(), first + 3);
    await press(page, 'j', 'j', 'j', 'k');
    await page.locator('.flame').evaluate((element) => element.scrollTo(0, 100));
    await page.waitForURL(/zoomTop=100/);
    assert.equal(await entries(), first + 4);
  });

check('shows the same after a reload: a deep zoom, a reset, and a selection in the inverted graph', 'shop.html',
  async (page) => {
    await select(page, 'descend');
    await press(page, ...'j'.repeat(24), 'Enter');
    assert.notDeepEqual((await pictureOf(page)).scrolls, []);
    await assertSurvivesReload(page);
    await click(page, 'text=Reset zoom');
    await assertSurvivesReload(page);
    await press(page, 'Escape', 'i');
    await page.mouse.click(...(await spot(page, '#flame-view', 3, 0.5))).then(() => settled(page));
    assert.equal(await textOf(page, '#details h2 code'), 'serve');
    await assertSurvivesReload(page);
  });

check('shows the same after a reload: the callers, and what was scrolled', 'time.html', async (page) => {
  await select(page, 'weigh');
  await press(page, '4', 'x', 'j', '+');
  await assertSurvivesReload(page);
  for (const [key, selector] of [['5', '.code'], ['2', '.board']]) {
    await press(page, key);
    await page.locator(selector).evaluate((element) => element.scrollTo(0, 60));
    await page.waitForURL(/Top=60/);
    await assertSurvivesReload(page);
    await page.locator(selector).evaluate((element) => element.scrollTo(0, 0));
    await page.waitForURL((url) => !/Top=60/.test(url.hash));
  }
});

check('shows the same after a reload in a diff', 'deep-diff.html', async (page) => {
  await select(page, 'level50');
  await press(page, 'Enter');
  await assertSurvivesReload(page);
  await press(page, '0');
  await assertSurvivesReload(page);
});

check('still looks for a function that a link names', 'deep.html', async (page) => {
  const id = await page.evaluate(() => window.iflame.data.frames.id[window.iflame.data.frames.name.indexOf('level50')]);
  await page.evaluate((value) => void (location.hash = `function=${value}`), id);
  await page.waitForURL(/zoomTop=[1-9]/);
});

/** A click comes first, so that the page has drawn its answer, as it would for a person. Its timer never runs out. */
async function doubleClick(page, [x, y]) {
  await page.evaluate(() => {
    const { setTimeout: original } = window;
    window.setTimeout = (run, ms) => (ms >= 500 ? 0 : original(run, ms));
  });
  await page.mouse.click(x, y);
  await settled(page);
  assert.ok(await page.locator('#details').isHidden());
  await page.mouse.dblclick(x, y);
  await settled(page);
}

const isCursorInSight = (page) =>
  page.evaluate((height) => {
    const { cursor, flame: { element } } = window.iflame.view;
    const top = height * cursor.depth - element.scrollTop;
    return top >= 0 && top + height <= element.clientHeight;
  }, ROW_HEIGHT);

for (const file of ['deep.html', 'deep-diff.html']) {
  check(`zooms on a double click low in the window of ${file}`, file, async (page) => {
    await doubleClick(page, await spot(page, '#flame-view', -1, 0.3));
    assert.equal(await stateOf(page, 'zoom'), await stateOf(page, 'path'));
    assert.match(await textOf(page, '#details:not([hidden]) h2 code'), /^level\d+$/);
    assert.ok(await isCursorInSight(page));
  });
}

check('opens the panel after one low click, and a low row on a double click', 'deep.html', async (page) => {
  await page.mouse.click(...(await spot(page, '#flame-view', -1, 0.3)));
  await page.waitForSelector('#details:not([hidden])').then(() => settled(page));
  assert.ok(await isCursorInSight(page));
  await press(page, 'Escape', '2');
  await doubleClick(page, [300, 580]);
  assert.equal(await stateOf(page, 'view'), 'callers');
});

check('starts afresh when Callers gets another function, by any way', 'shop.html', async (page) => {
  await select(page, 'main');
  await press(page, '4');
  const fresh = await pictureOf(page);
  for (const choose of [() => select(page, 'main'), () => press(page, '1').then(() => select(page, 'main'))]) {
    await select(page, 'serve');
    await press(page, '+', 'x', '+', 'd', 'x');
    assert.ok((await stateOf(page, 'callers')) && (await stateOf(page, 'callees')));
    await choose();
    await press(page, '4');
    assert.deepEqual(await pictureOf(page), fresh);
  }
});

check("gives a recursive function one count in the Callers view's graph, list and panel", 'shop.html', async (page) => {
  await select(page, 'descend');
  await press(page, '4');
  const listed = page.locator('#callers .row:not(.head, .site) > :nth-child(2)');
  assert.deepEqual(await listed.allTextContents(), ['59', '1']);
  assert.deepEqual(await page.locator('#details dt:text-is("calls") + dd').allTextContents(), ['60']);
  for (const pane of ['#callers', '#callees']) {
    await page.mouse.move(...(await spot(page, pane, 0, 0.5))).then(() => settled(page));
    assert.equal(await textOf(page, '#tooltip dd'), '60');
  }
});

/** The figures, headings and legends' items of which a part is hidden by the window, or by an element around them. */
const cutTexts = (page) =>
  page.evaluate(() => {
    const inView = '.view:not(.away) :is(.number, .legend > *, .bar > button, .parts > :nth-child(2))';
    const texts = [...document.querySelectorAll(`${inView}, #run-facts, nav button, #details :is(dd, h3)`)];
    return texts.filter((text) => {
      const range = document.createRange();
      range.selectNodeContents(text);
      const { left, right, top, bottom, width } = range.getBoundingClientRect();
      for (let around = text; width && around; around = around.parentElement) {
        const box = around.getBoundingClientRect();
        const isHigher = !text.closest('.rows') && (top < box.top - 2 || bottom > box.bottom + 2);
        const isWider = left < box.left - 1 || right > box.right + 1;
        if ((isWider || isHigher) && getComputedStyle(around).overflow !== 'visible') return true;
      }
      return false;
    }).map(({ textContent }) => textContent);
  });

const NARROW_TOURS = [['time.html', 'weigh', 'c345'], ['deep.html', 'level9', '23'], ['diff.html', 'weigh', '23']];

for (const [file, name, keys] of NARROW_TOURS) {
  check(`cuts no number or legend of ${file} in a window 800 px wide`, file, async (page) => {
    await select(page, name);
    for (const key of ['1', ...keys]) assert.deepEqual(await press(page, key).then(() => cutTexts(page)), [], key);
  });
}

check('shows the columns that do not fit when it is asked to', 'time.html', async (page) => {
  await press(page, '3');
  assert.doesNotMatch(await textOf(page, '.functions .head'), /Source/);
  await click(page, 'text=/Show \\d more columns/');
  assert.match(await textOf(page, '.functions .head'), /Longest.*Source/);
});

check('keeps the end of a long C++ name in a list', 'deep.html', async (page) => {
  await press(page, '2');
  assert.match(await textOf(page, '.functions .name:has([title^=a_library])'), /^….*Container<>::insert$/);
});

check('leads from a run that mostly waits to where the CPU went', 'idle.html', async (page) => {
  await click(page, 'text=/% is waiting/');
  assert.equal(await stateOf(page, 'weight'), 'cpu');
  assert.ok(await page.locator('text=/% is waiting/').isHidden());
});
