// Waits for a page that iflame-ctl serves.

export const says = (page, text) => page.locator('#live-status', { hasText: text }).waitFor();

export async function refreshed(page, times = 1) {
  for (let i = 0; i < times; i++) {
    await page.evaluate(() => void (window.seen = window.iflame.data));
    await page.waitForFunction(() => window.seen !== window.iflame.data && document.body.ariaBusy === 'false');
  }
}
