// In a small window, the timeline's lanes have room, and none of its numbers or legends is cut off.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from './browser.js';
import { Stage } from './stage.js';

const stage = new Stage();
stage.build('allocating.c', 'allocating');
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
