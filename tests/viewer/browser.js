// Opens pages in the Chromium that is on PATH, or that $CHROMIUM names. With TEST_BROWSER=firefox, it is the Firefox
// on PATH or in $FIREFOX. Playwright drives an ordinary Firefox through the standard protocol, WebDriver BiDi.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { requirePackage } from './packages.js';

const { chromium, firefox } = requirePackage('playwright-core');

const BROWSER = process.env.TEST_BROWSER || 'chromium';
assert.match(BROWSER, /^(chromium|firefox)$/, 'TEST_BROWSER must be chromium or firefox');
export const isFirefox = BROWSER === 'firefox';

const OFFLINE_CHROMIUM = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

// Playwright turns most of Firefox's own requests off. Without host names, the rest have nowhere to go.
const OFFLINE_FIREFOX = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

// One process for all pages costs less than one for each.
const FRUGAL_FIREFOX = {
  'fission.autostart': false,
  'dom.ipc.processCount': 1,
  'dom.ipc.processPrelaunch.enabled': false,
  'dom.ipc.keepProcessesAlive.file': 1,
  'dom.ipc.keepProcessesAlive.web': 1,
};

function findProgram(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? paths.find(existsSync);
  assert.ok(path, `${BROWSER} is not on PATH: install it, or name it in $${variable}`);
  return path;
}

function launchFirefox(settings) {
  return firefox.launch({
    channel: 'moz-firefox',
    executablePath: findProgram('FIREFOX', ['firefox-esr', 'firefox']),
    firefoxUserPrefs: { ...OFFLINE_FIREFOX, ...FRUGAL_FIREFOX, ...settings },
    // A release of Firefox heeds services.settings.server only with this variable.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
  });
}

export function launchBrowser() {
  if (isFirefox) return launchFirefox();
  // The first has no windows to set up, and so opens a page in half the time.
  const executablePath = findProgram('CHROMIUM', ['chromium-headless-shell', 'chromium', 'chromium-browser']);
  return chromium.launch({ executablePath, args: OFFLINE_CHROMIUM });
}

/** Firefox cannot turn scripts off for one page. Such pages get a second Firefox, which ends with the first. */
const scriptless = new WeakMap();

function withoutScripts(browser) {
  if (!scriptless.has(browser)) {
    const second = launchFirefox({ 'javascript.enabled': false });
    scriptless.set(browser, second);
    browser.on('disconnected', async () => (await second).close());
  }
  return scriptless.get(browser);
}

/** Runs `use` on a new page, and fails if the page logs, throws, opens a dialog or asks another origin. */
export async function withPage(browser, url, options, use) {
  const host = isFirefox && options.javaScriptEnabled === false ? await withoutScripts(browser) : browser;
  const page = await host.newPage({ viewport: { width: 1400, height: 800 }, ...options });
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
