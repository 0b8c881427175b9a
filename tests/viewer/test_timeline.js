// Uses the timeline as a person would, on real traces of events.c.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { BAND } from '../../post/viewer/html/timeline/layout.js';
import { launchBrowser, withPage } from './browser.js';
import { Stage } from './stage.js';

const HOSTILE_FUNCTION = `</script><img src=x onerror='alert(1)'>`;
const NAP_NS = 30e6;

const stage = new Stage();
stage.build('programs/events.c', 'events', '--iflame-time-all');
const browser = await launchBrowser();
after(() => browser.close().then(() => stage.remove()));

const settled = (page) => page.waitForSelector('body[aria-busy=false]');
const spanOf = (page) => page.evaluate(() => window.iflame.view.time.span);
const lengthOf = ([from, to]) => to - from;
const slowCall = (page, name) => page.locator('#slowest li button', { has: page.getByText(name, { exact: true }) });

function check(title, use, { scenario = 'story', variables = {} } = {}) {
  it(title, () => {
    stage.run('./events', [scenario], variables);
    stage.run('iflame-report', ['-o', 'page.html']);
    const url = `${pathToFileURL(stage.path('page.html'))}#view=timeline&everyCall=1`;
    return withPage(browser, url, {}, (page) => settled(page).then(() => use(page)));
  });
}

async function type(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
}

/** The first event of a kind ('waits', 'marks', 'pauses') or of a function, and the point of its middle. */
function locate(page, what, laneIndex = 0) {
  const find = ([wanted, index, sizes]) => {
    const { view, data } = window.iflame;
    const { lane, waitsTop, marksTop, rowsTop } = view.board.bands[index];
    const isWanted = (path) => data.frames.name[lane.paths.frames[path]] === wanted;
    const row = lane.rows.findIndex(({ subjects, count }) => subjects.slice(0, count).some(isWanted));
    const track = lane[wanted] ?? lane.rows[row];
    const event = row < 0 ? 0 : track.subjects.findIndex(isWanted);
    const top = { waits: waitsTop, marks: marksTop }[wanted] ?? rowsTop + Math.max(0, row) * sizes.row;
    const [start, end] = [track.starts[event], track.ends[event]];
    const box = view.board.canvas.getBoundingClientRect();
    const [from, to] = view.time.span;
    const x = box.left + (((start + end) / 2 - from) / (to - from)) * box.width;
    return { start, end, count: track.count, x, y: box.top + top + 3 - view.board.element.scrollTop };
  };
  return page.evaluate(find, [what, laneIndex, BAND]);
}

async function tooltipAt(page, { x, y }) {
  await page.mouse.move(x, y);
  await settled(page);
  assert.ok(await page.isVisible('#tooltip'));
  return page.innerText('#tooltip');
}

async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
  await settled(page);
}

const colourAt = (page, point) =>
  page.locator('#lanes').evaluate((canvas, { x, y }) => {
    const { left, top } = canvas.getBoundingClientRect();
    const copy = new OffscreenCanvas(1, 1).getContext('2d');
    copy.drawImage(canvas, -Math.floor(x - left), -Math.floor(y - top));
    const [...bytes] = copy.getImageData(0, 0, 1, 1).data.slice(0, 3);
    return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  }, point);

/** The commonest colour near a point, as a letter of a label may be at the point itself. */
async function fillAround(page, { x, y }) {
  const colours = await Promise.all(Array.from({ length: 15 }, (_, step) => colourAt(page, { x: x + step - 7, y })));
  const count = (colour) => colours.filter((other) => other === colour).length;
  return colours.reduce((best, colour) => (count(colour) > count(best) ? colour : best));
}

const flameColourOf = (page, name) =>
  page.evaluate((wanted) => {
    const { palette, data } = window.iflame;
    return palette.get(`c${data.frames.colour[data.frames.name.indexOf(wanted)]}`);
  }, name);

const selectedCall = (page) =>
  page.evaluate(() => {
    const { view, data, selectedFrame } = window.iflame;
    return view.cursorSpan && [data.frames.name[selectedFrame], ...view.cursorSpan];
  });

/** The self time of each path that the views show. */
const pathsShown = (page) =>
  page.evaluate(() => {
    const { profile } = window.iflame;
    const names = [''];
    for (let node = 1; node < profile.count; node++) {
      names[node] = `${names[profile.parent[node]]};${profile.nameOf(profile.frame[node])}`;
    }
    return Object.fromEntries(names.map((name, node) => [name.slice(1), profile.own('time')[node]]));
  });

check('describes calls, waits, marks and pauses, and keeps their names text', async (page) => {
  const describe = async (what, lane) => tooltipAt(page, await locate(page, what, lane));
  assert.match(await describe('early'), /^early\n+duration\n[^]*\nblocked\n[^]*\ncalled from\nmain › tell_story\n/);
  assert.ok((await describe(HOSTILE_FUNCTION)).startsWith(`${HOSTILE_FUNCTION}\n`));
  assert.ok((await describe('<b>zone"\\xff')).startsWith('<b>zone"\\xff\n'));
  assert.ok((await describe('marks')).startsWith('</script>mark"\\xff\n'));
  assert.match(await describe('pauses'), /^Recording paused\n/);
  const early = await locate(page, 'early');
  assert.ok(early.end - early.start >= NAP_NS);
  assert.match(await tooltipAt(page, { ...(await locate(page, 'waits')), x: early.x }), /^(Blocked|Preempted)\n/);
  assert.match(await describe('nap', 1), /\nlabels\nrequest=one\n/);
  assert.equal((await locate(page, 'run_helper', 1)).count, 1);
  assert.match(await slowCall(page, 'run_helper').innerText(), /<\/script>"\\xff · at /);
  assert.equal(await page.locator('img, #tooltip b').count(), 0);
});

check('draws in the colours of the flame graph, in both themes, and dims what is not found', async (page) => {
  const [early, late] = [await locate(page, 'early'), await locate(page, 'late')];
  const light = await fillAround(page, early);
  assert.equal(light, await flameColourOf(page, 'early'));
  await type(page, 't');
  assert.notEqual(await fillAround(page, early), light);
  assert.equal(await fillAround(page, early), await flameColourOf(page, 'early'));
  await page.fill('#search', '^late$');
  await page.waitForSelector('#search-result');
  assert.equal(await fillAround(page, late), await flameColourOf(page, 'late'));
  assert.equal(await fillAround(page, early), await page.evaluate(() => window.iflame.palette.get('dimmed')));
});

check('pans and zooms by keys, wheel, dragging and the minimap', async (page) => {
  const whole = await spanOf(page);
  await type(page, '+', '+', '+');
  const zoomed = await spanOf(page);
  assert.ok(Math.abs(lengthOf(whole) / lengthOf(zoomed) - 1.5 ** 3) < 0.01);
  await type(page, 'd');
  assert.ok(Math.abs((await spanOf(page))[0] - zoomed[0] - lengthOf(zoomed) / 5) < 2);
  await drag(page, { x: 300, y: 600 }, { x: 800, y: 600 });
  assert.ok((await spanOf(page))[0] < zoomed[0]);
  const { x, y, width } = await page.locator('#minimap').boundingBox();
  await drag(page, { x: x + 0.8 * width, y: y + 9 }, { x: x + 0.9 * width, y: y + 9 });
  assert.deepEqual((await spanOf(page)).map((time) => (time / whole[1]).toFixed(2)), ['0.80', '0.90']);
  await type(page, '0');
  assert.deepEqual(await spanOf(page), whole);

  const late = await locate(page, 'late');
  await page.mouse.move(late.x, late.y);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await page.waitForFunction((all) => window.iflame.view.time.span[1] < all, whole[1]);
  assert.ok(Math.abs((await locate(page, 'late')).x - late.x) < 2);
  await page.mouse.dblclick(late.x, late.y);
  assert.ok(Math.abs(lengthOf(await spanOf(page)) - 1.5 * (late.end - late.start)) < 2);
});

check('shares its selection, walks by keys, and opens at the same place from its URL', async (page) => {
  const early = await locate(page, 'early');
  await page.mouse.click(early.x, early.y);
  assert.deepEqual(await selectedCall(page), ['early', early.start, early.end]);
  await page.locator('#details h2', { hasText: 'early' }).waitFor();
  await type(page, 'ArrowRight', 'ArrowRight', 'ArrowDown');
  assert.equal((await selectedCall(page))[0], 'nap');
  await type(page, 'ArrowUp', 'Enter');
  const place = [await selectedCall(page), await spanOf(page)];
  assert.equal(place[0][0], 'late');
  await page.waitForURL(/span=/);
  await page.reload();
  await settled(page);
  assert.deepEqual([await selectedCall(page), await spanOf(page)], place);

  await page.fill('#search', '^nap$');
  await page.waitForSelector('#search-result');
  const starts = new Set();
  for (let i = 0; i < 7; i++) {
    await page.click('#next-match');
    starts.add((await selectedCall(page))[1]);
  }
  assert.equal(starts.size, 6);
});

/** The same as pathsShown, by the command line. */
function pathsReported([from, to]) {
  const lines = stage.run('iflame-report', ['--folded', `--from=${from}ns`, `--to=${to}ns`]).trim().split('\n');
  return Object.fromEntries(lines.map((line) => /^(.*) (\d+)$/.exec(line)).map(([, path, ns]) => [path, Number(ns)]));
}

const plainPaths = (paths) => Object.entries(paths).filter(([path, ns]) => ns && !path.includes('<')).sort();
const rangeOf = (page) => page.evaluate(() => window.iflame.state.get('range').split('-').map(Number));

check('selects from the strip of the whole run, as --from and --to do', async (page) => {
  await type(page, '1');
  const { x, y, width } = await page.locator('#activity canvas').boundingBox();
  const at = (share) => ({ x: x + share * width, y: y + 9 });
  assert.match(await tooltipAt(page, at(0.5)), /\nblocked\n~[\d.]+ threads\n/);
  await drag(page, at(0.05), at(0.95));
  const range = await rangeOf(page);
  assert.deepEqual(plainPaths(await pathsShown(page)), plainPaths(pathsReported(range)));
  assert.match(await page.innerText('#activity p'), /^--from [\d.]+ --to [\d.]+\nEstimated in steps of /);

  await page.mouse.wheel(0, -100);
  await page.waitForURL(/activity=/);
  await drag(page, at(0.05), at(0.95));
  assert.ok(lengthOf(await rangeOf(page)) < 0.9 * lengthOf(range));
  await drag(page, at(0.1), at(0.2));
  const [, end] = await rangeOf(page);
  await type(page, ']');
  assert.equal((await rangeOf(page))[0], end);
  await page.mouse.click(at(0.5).x, at(0.5).y);
  await page.locator('#run-facts', { hasText: /\d calls/ }).waitFor();
});

check('lists only the slow calls that overlap the range', async (page) => {
  const early = await locate(page, 'early');
  const names = () => page.locator('#slowest li b').allTextContents();
  assert.ok((await names()).includes('late'));
  await page.goto(`${page.url()}&range=${Math.ceil(early.start)}-${Math.floor(early.end)}`);
  await page.locator('#activity p', { hasText: '--from' }).waitFor();
  await settled(page);
  assert.ok((await names()).includes('early') && !(await names()).includes('late'));
});

check('gives a range of the timeline its times, and no counts', async (page) => {
  const [early, late, pause] = [await locate(page, 'early'), await locate(page, 'late'), await locate(page, 'pauses')];
  const { y } = await page.locator('#axis').boundingBox();
  await drag(page, { x: early.x, y: y + 9 }, { x: late.x, y: y + 9 });
  assert.match(await page.innerText('#range p'), /^Estimated from the samples and waits/);
  const range = await rangeOf(page);
  const paths = await pathsShown(page);
  assert.deepEqual(plainPaths(paths), plainPaths(pathsReported(range)));
  const within = (path) => Object.keys(paths).reduce((sum, key) => sum + (key.startsWith(path) ? paths[key] : 0), 0);
  assert.ok(within('main;tell_story;early') > 0 && within('main;tell_story;late') > 0);
  assert.ok(within('') < lengthOf(range) - (pause.end - pause.start) / 2);
  for (const key of '13452') await type(page, key);
  assert.ok(!(await page.locator('#weights button').allTextContents()).includes('calls'));
  assert.doesNotMatch(await page.innerText('#run-facts'), /\d calls/);

  await page.waitForURL(/range=/);
  await page.goto(page.url().replace('view=timeline', 'view=flame'));
  await page.reload();
  await settled(page);
  assert.deepEqual(await pathsShown(page), paths);
  await page.click('#narrowing');
  await page.locator('#run-facts', { hasText: /\d calls/ }).waitFor();
});

check(
  'shades where the ring has moved on, and still goes to a slow call there',
  async (page) => {
    const early = await locate(page, 'early');
    assert.ok((await spanOf(page))[1] > early.end);
    await slowCall(page, 'early').click();
    await settled(page);
    assert.deepEqual(await selectedCall(page), ['early', early.start, early.end]);
    const point = await locate(page, 'early');
    assert.equal(await colourAt(page, point), await flameColourOf(page, 'early'));
    const { y } = await locate(page, 'waits');
    assert.match(await tooltipAt(page, { x: point.x, y }), /^Incomplete\n[^]*earlier events overwritten/);
    await page.locator('#slowest .segments button', { hasText: 'early' }).click();
    await settled(page);
    assert.deepEqual(await page.locator('#slowest li b').allTextContents(), ['early']);
    await type(page, 'r');
    assert.ok(Object.keys(await pathsShown(page)).includes('main;churn;early;nap'));
  },
  { scenario: 'churn', variables: { IFLAME_TIMING: 'all', IFLAME_TIMELINE: '16K' } },
);

check(
  'keeps every call that shares a pixel',
  async (page) => {
    await page.fill('#search', '^tick$');
    await page.click('#previous-match');
    await page.locator('#search-result', { hasText: /300,?000 of 300,?000/ }).waitFor();
    await type(page, '0');
    const ticks = await locate(page, 'tick');
    assert.equal(ticks.count, 300001);
    assert.equal(await colourAt(page, ticks), await flameColourOf(page, 'tick'));
  },
  { scenario: 'churn', variables: { IFLAME_TIMING: 'all', IFLAME_TIMELINE: 'all' } },
);

check(
  'collapses a thousand threads, and opens one',
  async (page) => {
    const opened = () => page.evaluate(() => window.iflame.view.board.bands.map(({ open }) => Number(open)).join(''));
    assert.equal(await opened(), '0'.repeat(1001));
    await page.locator('.board').evaluate((board) => (board.scrollTop = board.scrollHeight));
    const { y, height } = await page.locator('.board').boundingBox();
    await page.mouse.click(60, y + height - 20);
    assert.equal(await opened(), `${'0'.repeat(1000)}1`);
    await type(page, 'c');
    assert.equal(await opened(), '1'.repeat(1001));
  },
  { scenario: 'crowd' },
);

check(
  'lists the slowest calls of a run without a timeline',
  async (page) => {
    await slowCall(page, 'late').click();
    await settled(page);
    assert.equal((await selectedCall(page))[0], 'late');
    assert.match(await tooltipAt(page, { ...(await locate(page, 'waits')), x: 500 }), /no timeline was recorded/);
  },
  { variables: { IFLAME_TIMELINE: 'off' } },
);

check('says why a call was slow, ranks by the weight, and leaves out main until asked', async (page) => {
  const names = () => page.locator('#slowest li b').allTextContents();
  await page.locator('#slowest p button', { hasText: 'Leave out' }).click();
  await settled(page);
  assert.ok(!(await names()).includes('main'));
  await page.locator('#slowest p button', { hasText: 'Show' }).click();
  await settled(page);
  assert.equal((await names())[0], 'main');
  assert.match(await slowCall(page, 'nap').first().innerText(), /ms blocked[^]*\nin \w*sleep ~?\d+(\.\d)? ms/);
  await page.evaluate(() => window.iflame.state.set({ weight: 'cpu' }));
  await settled(page);
  const [, time, , split] = (await slowCall(page, 'nap').first().innerText()).split('\n');
  assert.ok(split.startsWith(`${time} running`), `${time} is not the running time in ${split}`);
});

check('bears any state in its URL', async (page) => {
  const whole = await spanOf(page);
  await page.goto(`${page.url()}&span=9-1&range=x&call=1.2.3&flipped=..&lanes=%00&recent=1&slowest=?`);
  await settled(page);
  assert.deepEqual(await spanOf(page), whole);
  await page.goto(`${page.url().split('#')[0]}#view=timeline&span=9999999999999990-9999999999999999&range=1-2`);
  await page.waitForSelector('#range');
  assert.equal((await spanOf(page))[1], whole[1]);
});
