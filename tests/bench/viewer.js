// Prints how long a page takes to open and to redraw, in Chromium without a GPU.
//
// Usage: node tests/bench/viewer.js PAGE ROUNDS

import { pathToFileURL } from 'node:url';

import { launchBrowser } from '../viewer/browser.js';

/** Zooms in, pans and zooms out, and so also draws the whole several times. */
const KEYS = [...'+-+-+-++++dddd++++aaaa0'];

/** Runs in the page. Reading a pixel back makes the browser do the drawing that it would put off. */
function timeKey(key) {
  const { iflame } = window;
  const start = performance.now();
  dispatchEvent(new KeyboardEvent('keydown', { key }));
  iflame.draw();
  const copy = new OffscreenCanvas(1, 1).getContext('2d');
  for (const canvas of document.querySelectorAll('.view:not(.away) canvas')) copy.drawImage(canvas, 0, 0);
  copy.getImageData(0, 0, 1, 1);
  return performance.now() - start;
}

function describeSize() {
  const { profile, view } = window.iflame;
  const tracks = view.board.lanes.flatMap(({ pieces, waits }) => [...pieces, waits]);
  return `${profile.count} frames, ${tracks.reduce((sum, { count }) => sum + count, 0)} events`;
}

async function measure(browser, url, times) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  await page.goto(url);
  await page.waitForSelector('body[aria-busy=false]');
  times.open.push(await page.evaluate(() => new Promise(requestAnimationFrame).then(() => performance.now())));
  for (const key of KEYS) times.redraw.push(await page.evaluate(timeKey, key));
  return page;
}

function printRow(title, values) {
  const sorted = values.sort((one, other) => one - other);
  const cells = [sorted[sorted.length >> 1], sorted.at(-1)].map((ms) => ms.toFixed(0).padStart(12));
  console.log(title.padEnd(24) + cells.join(''));
}

const [file, rounds] = process.argv.slice(2);
const browser = await launchBrowser();
const times = { flame: { open: [], redraw: [] }, timeline: { open: [], redraw: [] } };
let size;
for (let round = 0; round < Number(rounds); round++) {
  for (const view of Object.keys(times)) {
    const page = await measure(browser, `${pathToFileURL(file)}#view=${view}`, times[view]);
    if (view === 'timeline') size = await page.evaluate(describeSize);
    await page.close();
  }
}
console.log(`Chromium ${browser.version()}, ${size}`);
console.log(`${''.padEnd(24)}  median, ms  worst, ms`);
for (const [view, { open, redraw }] of Object.entries(times)) {
  printRow(`${view}: open`, open);
  printRow(`${view}: redraw`, redraw);
}
await browser.close();
