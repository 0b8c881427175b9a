// Opens pages in the Chromium that is on PATH, or that $CHROMIUM names. With TEST_BROWSER=firefox, it is the Firefox
// on PATH or in $FIREFOX.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { firefoxDownload, launchFirefox, newFirefoxPage } from './firefox.js';
import { requirePackage } from './packages.js';

const { chromium } = requirePackage('playwright-core');

const BROWSER = process.env.TEST_BROWSER || 'chromium';
assert.match(BROWSER, /^(chromium|firefox)$/, 'TEST_BROWSER must be chromium or firefox');
export const isFirefox = BROWSER === 'firefox';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

function findProgram(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? paths.find(existsSync);
  assert.ok(path, `${BROWSER} is not on PATH: install it, or name it in $${variable}`);
  return path;
}

export function launchBrowser() {
  if (isFirefox) return launchFirefox(findProgram('FIREFOX', ['firefox-esr', 'firefox']));
  // The first has no windows to set up, and so opens a page in half the time.
  const executablePath = findProgram('CHROMIUM', ['chromium-headless-shell', 'chromium', 'chromium-browser']);
  return chromium.launch({ executablePath, args: OFFLINE });
}

/** Runs `use` on a new page, and fails if the page logs, throws, opens a dialog or asks another origin. */
export async function withPage(browser, url, options, use) {
  const settings = { viewport: { width: 1400, height: 800 }, ...options };
  const page = await (isFirefox ? newFirefoxPage(browser, settings) : browser.newPage(settings));
  const complaints = [];
  const isOwn = (asked) => asked.startsWith(url.startsWith('file:') ? 'file:' : `${new URL(url).origin}/`);
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => isOwn(request.url()) || complaints.push(request.url()));
  try {
    await page.goto(url);
    return await use(page);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/** Calls `start`, and gives the name and the path of the file that the page then downloads. */
export async function downloadFrom(page, start) {
  if (isFirefox) return firefoxDownload(page, start);
  const [download] = await Promise.all([page.waitForEvent('download'), start()]);
  return { name: download.suggestedFilename(), path: await download.path() };
}
