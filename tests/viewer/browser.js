// Opens local files in the Chromium that is on PATH, or that $CHROMIUM names.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { requirePackage } from './packages.js';

const { chromium } = requirePackage('playwright-core');

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  // The first has no windows to set up, and so opens a page in half the time.
  const names = ['chromium-headless-shell', 'chromium', 'chromium-browser'];
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.CHROMIUM ?? paths.find(existsSync);
  assert.ok(path, 'chromium is not on PATH: install it, or name it in $CHROMIUM');
  return path;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findChromium(), args: OFFLINE });
}

/** Runs `use` on a new page, and fails if the page logs, throws, opens a dialog or asks another origin. */
export async function withPage(browser, url, options, use) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ...options });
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
