// In a small window, the timeline's lanes have room, and none of its numbers or legends is cut off.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from './browser.js';
import { Stage } from './stage.js';

const stage = new Stage();
stage.build('programs/allocating.c', 'allocating');
stage.run('./allocating', [], { IFLAME_ALLOC: 'on' });
stage.run('iflame-report', ['-o', 'page.html']);
const browser = await launchBrowser();
after(() => browser.close().then(() => stage.remove()));

/** The texts that reach beyond an element which hides its overflow, unless the user can scroll up or down to them. */
function findCutTexts() {
  const cut = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = walker.nextNode()); ) {
    if (!text.parentElement.closest('#activity, .timeline .column, #slowest li small, #slowest p')) continue;
    const range = document.createRange();
    range.selectNode(text);
    const own = range.getBoundingClientRect();
    for (let box = text.parentElement, scrolls = false; box && own.width; box = box.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(box);
      const { left, right, top, bottom } = box.getBoundingClientRect();
      scrolls ||= ['auto', 'scroll'].includes(overflowY);
      if (overflowX !== 'visible' && (own.left < left - 1 || own.right > right + 1)) cut.push(text.data);
      if (overflowY !== 'visible' && !scrolls && (own.top < top - 1 || own.bottom > bottom + 1)) cut.push(text.data);
    }
  }
  return cut;
}

for (const viewport of [{ width: 800, height: 650 }, { width: 1400, height: 650 }]) {
  it(`is readable at ${viewport.width} by ${viewport.height}, also with a selection or a range`, () =>
    withPage(browser, `${pathToFileURL(stage.path('page.html'))}#view=timeline`, { viewport }, async (page) => {
      const select = () => page.locator('#slowest li button').first().click();
      const narrow = () => page.evaluate(() => window.iflame.state.set({ range: '21000000-21500000' }));
      for (const act of [() => {}, select, narrow]) {
        await act();
        await page.waitForSelector('[aria-busy=false]');
        assert.deepEqual(await page.evaluate(findCutTexts), []);
        assert.ok((await page.locator('#lanes').boundingBox()).height >= 150);
        assert.ok((await page.locator('#live-bytes').boundingBox()).height >= 70);
      }
      assert.ok((await page.locator('#range .flame').boundingBox()).height >= 80);
    }));
}

it('is still scrolled to the memory after a reload in a low window', () => {
  const url = `${pathToFileURL(stage.path('page.html'))}#view=timeline&range=21000000-21500000`;
  return withPage(browser, url, { viewport: { width: 800, height: 600 } }, async (page) => {
    await page.locator('.timeline .column').evaluate((column) => column.scrollTo(0, 30));
    await page.waitForURL(/Top=30/);
    await page.reload();
    await page.waitForSelector('[aria-busy=false]');
    assert.equal(await page.locator('.timeline .column').evaluate((column) => column.scrollTop), 30);
  });
});

it('keeps the end of a long C++ name among the slowest calls, and in the headings of Callers', () => {
  const scope = 'a_library::its_version_3_11_2::detail';
  const code = `namespace ${scope} { void scan() { usleep(1000); } }\nint main() { ${scope}::scan(); }`;
  writeFileSync(stage.path('long.cc'), `#include <unistd.h>\n${code}\n`);
  stage.run('iflame-c++', ['-std=c++17', 'long.cc', '-o', 'long']);
  stage.run('./long', [], { IFLAME_OUTPUT: 'long.bin' });
  stage.run('iflame-report', ['long.bin', '-o', 'long.html']);
  const url = `${pathToFileURL(stage.path('long.html'))}#view=timeline`;
  return withPage(browser, url, { viewport: { width: 800, height: 650 } }, async (page) => {
    await page.evaluate(() => window.iflame.select(window.iflame.data.frames.name.findIndex((n) => /scan/.test(n))));
    for (const [key, selector] of [['2', '#slowest :is(li b, .segments :last-child)'], ['4', '.head .title']]) {
      await page.keyboard.press(key);
      await page.waitForSelector('[aria-busy=false]');
      const endsInSight = (text) => text.textContent.endsWith('scan') && text.scrollWidth <= text.clientWidth;
      for (const text of await page.locator(selector).all()) assert.ok(await text.evaluate(endsInSight), selector);
      assert.equal(await page.locator(selector).count(), 2);
    }
  });
});
