// Uses each view of the page as a person would, on a real trace of several threads.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchBrowser, withPage } from './browser.js';
import { HOSTILE_ZONE, Shop } from './shop.js';

const ROW_HEIGHT = 20;
const BY_CALLS = ['--weight', 'calls'];

const shop = new Shop();
const browser = await launchBrowser();
after(() => browser.close().then(() => shop.remove()));

const settled = (page) => page.waitForSelector('body[aria-busy=false]');

function check(title, words, use, options = {}) {
  it(title, () => {
    shop.report('-o', 'page.html', '--source', ...words);
    return withPage(browser, pathToFileURL(shop.path('page.html')).href, options, async (page) => {
      await settled(page);
      await use(page);
    });
  });
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
}

const click = (page, selector) => page.locator(selector).first().click().then(() => settled(page));
const textOf = (page, selector) => page.locator(selector).first().textContent();
const selected = (page) => textOf(page, '#details h2 code');
const stateOf = (page, name) => page.evaluate((key) => window.iflame.state.get(key), name);

async function search(page, query) {
  await press(page, '/');
  await page.keyboard.type(query);
  await press(page, 'Enter');
}

const factsOf = (page, selector) =>
  page.locator(selector).first().evaluate((list) => {
    const terms = [...list.querySelectorAll('dt')];
    return Object.fromEntries(terms.map((term) => [term.textContent, term.nextSibling.textContent]));
  });

const rowsOf = (page, selector) =>
  page
    .locator(`${selector} .row:not(.head)`)
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

/** Moves the pointer to a row of the flame graph, at a share of its width, and returns the tooltip's heading. */
async function point(page, depth, share) {
  const { x, y, width } = await page.locator('#flame-view canvas').boundingBox();
  await page.mouse.move(x + share * width, y + (depth + 0.5) * ROW_HEIGHT);
  await settled(page);
  return textOf(page, '#tooltip h3');
}

/** The texts that the next drawing puts on canvases. */
const drawnLabels = (page) =>
  page.evaluate(() => {
    const { prototype } = CanvasRenderingContext2D;
    const [labels, { fillText }] = [[], prototype];
    prototype.fillText = function (text) {
      if (!this.canvas.closest('#activity')) labels.push(text);
    };
    window.iflame.draw();
    prototype.fillText = fillText;
    return labels;
  });

const colourAt = (page, depth, share) =>
  page.locator('#flame-view canvas').evaluate((canvas, [x, y]) => {
    const copy = new OffscreenCanvas(1, 1).getContext('2d');
    copy.drawImage(canvas, -Math.round(x * canvas.width), -y);
    const pixel = copy.getImageData(0, 0, 1, 1).data;
    return `#${[...pixel.slice(0, 3)].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
  }, [share, depth * ROW_HEIGHT + 3]);

check('draws counts, and zooms and pans by the mouse', BY_CALLS, async (page) => {
  assert.ok((await drawnLabels(page)).includes('count ×80k'));
  assert.equal(await point(page, 2, 0.3), 'serve');
  const facts = await factsOf(page, '#tooltip');
  assert.deepEqual([facts.calls, facts['per parent call']], ['4', '2']);

  assert.equal(await point(page, 1, 0.9), 'main');
  const { x, y, width } = await page.locator('#flame-view canvas').boundingBox();
  await page.mouse.dblclick(x + 0.9 * width, y + 1.5 * ROW_HEIGHT);
  await settled(page);
  assert.equal(await point(page, 1, 0.02), 'main');
  await page.mouse.down();
  await point(page, 1, 0.6);
  await page.mouse.up();
  assert.equal(await point(page, 1, 0.1), 'work');

  await click(page, 'text=Reset zoom');
  await point(page, 1, 0.99);
  await page.keyboard.down('Control');
  for (let i = 0; i < 4; i++) await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await page.waitForFunction(() => window.iflame.view.flame.edges[0] > 0.75);
  assert.equal(await point(page, 1, 0.02), 'main');
});

check('walks, zooms and inverts by the keys', BY_CALLS, async (page) => {
  await press(page, 'ArrowDown', 'ArrowRight', 'ArrowDown');
  assert.equal(await selected(page), 'weigh');
  assert.equal((await factsOf(page, '#details .facts')).calls, '2');
  await press(page, 'Enter');
  assert.deepEqual((await drawnLabels(page)).sort(), ['all', 'count ×27k', 'main ×1', 'weigh ×2']);
  await press(page, '0', 'Escape', 'i');
  assert.ok(await page.locator('#details').isHidden());
  assert.deepEqual([await point(page, 1, 0.5), await point(page, 3, 0.5)], ['count', 'serve']);
  assert.equal((await factsOf(page, '#tooltip'))['calls it leads to'], '80,000');
});

check('marks waits, and switches weights and themes', [], async (page) => {
  const colour = (name) => page.evaluate((key) => window.iflame.palette.get(key), name);
  await search(page, '^nap$');
  await press(page, 'Enter', 'Escape');
  const light = await colourAt(page, 2, 0.9);
  assert.ok([await colour('blocked'), await colour('preempted')].includes(light));
  await press(page, 't');
  assert.notEqual(await colourAt(page, 2, 0.9), light);
  await press(page, '0', 'w');
  assert.equal(await textOf(page, '#weights [aria-pressed=true]'), 'calls');
  await click(page, '#weights >> text=blocked');
  assert.ok((await drawnLabels(page)).includes('nap ×5'));
  await press(page, '?');
  assert.match(await page.locator('#help').innerText(), /Next or previous match[^]*Zoom out by one frame/);
  await press(page, 'Escape');
  assert.ok(await page.locator('#help').isHidden());
});

check('finds what is too narrow to draw, and steps through matches', BY_CALLS, async (page) => {
  assert.ok(!(await drawnLabels(page)).includes('needle ×1'));
  await search(page, 'needle');
  assert.ok((await drawnLabels(page)).includes('needle ×1'));
  await search(page, '^(serve|weigh)$');
  assert.match(await textOf(page, '#search-result'), /^99\.9% of calls · 71 calls · \d+ paths · 1 of \d+$/);
  await press(page, 'n', 'n', 'N');
  assert.match(await textOf(page, '#search-result'), / 2 of \d+$/);
  assert.equal(await selected(page), 'weigh');
  await search(page, 'no(such');
  assert.equal(await textOf(page, '#search-result'), 'Not a regex, so taken as text · No match');
});

check('sorts the table, and carries its selection to every view', [], async (page) => {
  await click(page, '#tabs >> text=Functions');
  await click(page, '.functions .head >> text=Calls');
  const calls = (await rowsOf(page, '.functions')).map((row) => `${row[3]} ${row[2]}`);
  assert.deepEqual(calls.slice(0, 4), ['count 112,600', 'weigh 67', 'descend 60', 'nap 5']);
  await click(page, '.functions >> text=weigh');
  await press(page, 'Enter');
  const listed = async (selector) => (await rowsOf(page, selector)).map(([name, count]) => `${name} ${count}`).sort();
  const isSite = (row) => /^(shop\.c:\d+|any line) /.test(row);
  const isNested = (row) => row.startsWith('with nested calls');
  const edges = async (selector) => (await listed(selector)).filter((row) => !isSite(row) && !isNested(row));
  assert.deepEqual(await edges('#callers'), [`${HOSTILE_ZONE} 1`, 'descend 60', 'main 2', 'serve 4']);
  assert.ok((await edges('#callees')).includes('count 112,600'));
  await click(page, '#callers .neighbours >> text=descend');
  assert.deepEqual(await edges('#callers'), ['descend 59', 'main 1']);
  assert.deepEqual((await listed('#callers')).filter(isSite).map((row) => row.split(' ')[1]).sort(), ['1', '59']);
  await press(page, 'b', '5');
  assert.match(await textOf(page, '#source-view .code'), /×67\d+static void weigh\(int times\)/);
  assert.match(await textOf(page, '#source-view .code'), /count\(.*\);count ×113k/);
  await press(page, '1');
  assert.equal(await page.evaluate(() => window.iflame.view.cursor.frame === window.iflame.selectedFrame), true);
});

check('keeps only the rows in sight as elements', [], async (page) => {
  await press(page, '5');
  const first = async () => (await rowsOf(page, '.code'))[0][2];
  await press(page, 'Home');
  assert.equal(await first(), '1');
  assert.ok((await rowsOf(page, '.code')).length < 40);
  await press(page, 'End');
  assert.notEqual(await first(), '1');
  assert.match(await textOf(page, '.code .chosen'), /\d+}$/);
}, { viewport: { width: 1200, height: 600 } });

check('shows time by line, and the durations of calls', [], async (page) => {
  await press(page, '5');
  assert.match((await rowsOf(page, '.hot-lines'))[0][0], /^spin:\d+$/);
  const rows = await rowsOf(page, '.code');
  assert.match(rows.find((row) => row[3].includes('the hot line'))[0], /^~[\d.]+ ms[\d.]+%$/);
  assert.ok(rows.some((row) => row[3].endsWith('"</script><!--" stays text. */')));

  await search(page, '^nap$');
  assert.match(await textOf(page, '#durations'), /^Call durations: median ~?[\d.]+ m?s .* longest ~?[\d.]+ m?s$/);
  const { x, y, width } = await page.locator('.histogram').boundingBox();
  const bars = new Map();
  for (let across = 0; across < width; across += width / 30) {
    await page.mouse.move(x + across, y + 20);
    if (await page.locator('#tooltip').isHidden()) continue;
    bars.set(await textOf(page, '#tooltip h3'), parseInt((await textOf(page, '#tooltip dd')).replace('~', '')));
  }
  assert.equal([...bars.values()].reduce((sum, calls) => sum + calls, 0), 5);
});

check('picks threads and labels, whose names stay text', BY_CALLS, async (page) => {
  await click(page, '#pick-threads');
  await click(page, 'dialog[open] label:has-text("</script>\\"")');
  assert.match(await textOf(page, '#pick-threads'), /^<\/script>"\\xff \(tid \d+\)$/);
  assert.match(await textOf(page, '#run-facts'), / 40,005 calls/);
  await press(page, 'Escape', 'L', 'ArrowDown', 'Space', 'Enter');
  const labels = await drawnLabels(page);
  assert.ok(labels.includes('request=buy') && labels.includes('request=</script>&=."\\xff'), labels.join());
  // A quick key still goes to the list that has just closed.
  await page.locator('#pick-labels + dialog input').first().dispatchEvent('keydown', { key: 'L' });
  await click(page, 'dialog[open] label:has-text("&=.")');
  assert.match(await textOf(page, '#run-facts'), / 10,001 calls/);
  assert.equal(await page.locator('img').count(), 0);
});

for (const rank of [0, 1]) shop.run('./shop', [], { IFLAME_OUTPUT: 'job/', PMI_RANK: rank, PMI_SIZE: 2 });

check('picks processes, and keeps them apart or adds them up', ['job', '--by-process', ...BY_CALLS], async (page) => {
  const calls = async () => Number(/ ([\d,]+) calls/.exec(await textOf(page, '#run-facts'))[1].replaceAll(',', ''));
  const headings = async () => (await drawnLabels(page)).filter((label) => /^(rank|main)/.test(label)).sort();
  const callsOf = (input) => JSON.parse(shop.report('--json', input)).functions.reduce((sum, f) => sum + f.calls, 0);
  assert.equal(await calls(), callsOf('job'));
  assert.equal(await textOf(page, '#pick-processes'), 'All processes, apart');
  assert.deepEqual((await headings()).filter((label) => label.startsWith('rank')), ['rank 0', 'rank 1']);

  await press(page, 'P');
  await click(page, 'dialog[open] label:has-text("rank 1")');
  assert.equal(await textOf(page, '#pick-processes'), 'rank 1, apart');
  assert.equal(await calls(), callsOf('job') / 2);
  await click(page, 'dialog[open] label:has-text("Keep apart")');
  await click(page, 'dialog[open] label:has-text("All processes")');
  assert.equal(await calls(), callsOf('job'));
  assert.ok(!(await headings()).includes('rank 1'));

  // The very next key is the page's again.
  await page.keyboard.press('Enter');
  await press(page, '3');
  assert.ok(await page.locator('#table-view').isVisible());
});

check('opens again as the URL says, and bears a wrong one', BY_CALLS, async (page) => {
  await press(page, 't', 'j', 'l', 'Enter', '+', 'o');
  const labels = await drawnLabels(page);
  await page.waitForURL(/alphabetical/);
  await page.reload().then(() => settled(page));
  assert.deepEqual(await drawnLabels(page), labels);
  assert.equal(await selected(page), 'main');
  assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');

  const names = ['weight', 'zoom', 'function', 'path', 'sort', 'line', 'group', 'callers', 'threads', 'labels'];
  for (const view of ['flame', 'table', 'callers', 'source', 'none']) {
    for (const wrong of [names.slice(0, -2), names]) {
      await page.goto(page.url().replace(/#.*/, `#view=${view}${wrong.map((name) => `&${name}=%25.x,9,1e`).join('')}`));
      await page.waitForFunction((name) => window.iflame.state.get('view') === name, view);
      await press(page, 'j', 'j', '+', 'n');
    }
  }
  assert.equal(await textOf(page, '#tabs [aria-pressed=true]'), 'Flame graph');
});

check('takes new data without losing its place', ['early.bin', ...BY_CALLS], async (page) => {
  await search(page, 'descend');
  await press(page, 'Escape', 'Enter');
  const scroller = page.locator('#flame-view .flame');
  await scroller.evaluate((element) => element.scrollTo(0, 200));
  const [zoom, path] = [await stateOf(page, 'zoom'), await stateOf(page, 'path')];
  const labels = await drawnLabels(page);
  await page.evaluate((packed) => window.iflame.setData(window.iflame.unpackData(packed)), shop.packed());
  await settled(page);
  assert.match(await textOf(page, '#run-facts'), / 112,7\d\d calls/);
  assert.deepEqual(await drawnLabels(page), labels);
  assert.deepEqual([await stateOf(page, 'zoom'), await stateOf(page, 'path')], [zoom, path]);
  assert.equal(await scroller.evaluate((element) => element.scrollTop), 200);
  assert.equal(await selected(page), 'descend');
});

check("shows the report's warnings and options", ['--hide', '<b>', '--invert', '--no-source'], async (page) => {
  assert.match(await textOf(page, '#notices'), /^Warning.*: no function matches --hide '<b>'/);
  assert.equal(await textOf(page, '#flame-view [aria-pressed=true]'), 'Inverted');
  await press(page, '5');
  assert.match(await textOf(page, '#source-view .empty'), /again with --source/);
});

it('runs no script and makes no request that the page did not bring', async () => {
  shop.report('-o', 'page.html');
  const page = await browser.newPage();
  await page.goto(pathToFileURL(shop.path('page.html')).href);
  const refused = await page.evaluate(() => new Promise((resolve) => {
    const directives = [];
    addEventListener('securitypolicyviolation', (event) => {
      if (directives.push(event.effectiveDirective) === 2) resolve(directives.sort());
    });
    document.body.append(Object.assign(document.createElement('script'), { textContent: 'document.title = 1' }));
    fetch('data:,').catch(() => {});
  }));
  assert.deepEqual(refused, ['connect-src', 'script-src-elem']);
});
