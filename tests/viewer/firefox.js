// Starts an ordinary Firefox, which Playwright drives through the standard protocol WebDriver BiDi. Playwright can do
// less through that than it can in Chromium. This file makes up the difference, so that one test serves both browsers.

import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requirePackage } from './packages.js';
import { until } from './stage.js';

const { firefox } = requirePackage('playwright-core');

// Playwright turns most of Firefox's own requests off. Without host names, the rest have nowhere to go.
const OFFLINE = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

// One process for all pages costs less than one for each.
const FRUGAL = {
  'fission.autostart': false,
  'dom.ipc.processCount': 1,
  'dom.ipc.processPrelaunch.enabled': false,
  'dom.ipc.keepProcessesAlive.file': 1,
  'dom.ipc.keepProcessesAlive.web': 1,
};

/** For each browser, its program, its folder for downloads, and the other browsers that were started on its behalf. */
const launches = new WeakMap();

export async function launchFirefox(executablePath, settings = {}) {
  const downloadsPath = mkdtempSync(join(tmpdir(), 'iflame-downloads-'));
  const browser = await firefox.launch({
    channel: 'moz-firefox',
    executablePath,
    downloadsPath,
    firefoxUserPrefs: { ...OFFLINE, ...FRUGAL, ...settings },
    // A release of Firefox heeds services.settings.server only with this variable.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
  });
  const others = new Map();
  launches.set(browser, { executablePath, downloadsPath, others });
  return browser.on('disconnected', () => {
    rmSync(downloadsPath, { recursive: true, force: true });
    others.forEach(async (other) => (await other).close());
  });
}

/** Scripts and the theme can be set only for a whole Firefox. So a page that needs them changed gets another one. */
function browserFor(browser, { javaScriptEnabled = true, colorScheme }) {
  const isDark = colorScheme === 'dark';
  if (javaScriptEnabled && !isDark) return browser;
  const { executablePath, others } = launches.get(browser);
  const settings = { 'javascript.enabled': javaScriptEnabled, 'ui.systemUsesDarkTheme': Number(isDark) };
  const key = JSON.stringify(settings);
  if (!others.has(key)) others.set(key, launchFirefox(executablePath, settings));
  return others.get(key);
}

/**
 * Firefox takes two clicks for a double click only if they come in one command, and Playwright sends four.
 * Playwright has no public way to send a command, so this depends on its version.
 */
function mendDoubleClicks(page) {
  const { mouse, delegate } = page._connection.toImpl(page);
  const click = mouse.click.bind(mouse);
  const press = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));
  mouse.click = async (progress, x, y, options) => {
    if (options?.clickCount !== 2) return click(progress, x, y, options);
    await mouse.move(progress, x, y);
    return delegate.rawMouse._performActions(progress, [...press, ...press]);
  };
}

export async function newFirefoxPage(browser, options) {
  const page = await (await browserFor(browser, options)).newPage(options);
  mendDoubleClicks(page);
  return page;
}

/** Playwright does not report a download that a script made, so this looks for the file. */
export async function firefoxDownload(page, start) {
  const { downloadsPath } = launches.get(page.context().browser());
  const before = readdirSync(downloadsPath);
  await start();
  return until(() => {
    // An empty file holds the name until the one that ends in .part is complete.
    const name = readdirSync(downloadsPath).find((file) => !before.includes(file) && !file.endsWith('.part'));
    const path = name && join(downloadsPath, name);
    return path && statSync(path, { throwIfNoEntry: false })?.size && { name, path };
  });
}
