// Sends keys to the view or the page, and lists them in the help.

import { byId, make } from '../../core/dom.js';

/** @import { Key, Shell } from './shell.js' */

/** @type {Record<string, string>} */
const KEY_SIGNS = { ArrowLeft: '←', ArrowDown: '↓', ArrowUp: '↑', ArrowRight: '→', Escape: 'Esc', ' ': 'Space' };

/** @type {(title: string, keys: Key[]) => HTMLElement} */
function helpSection(title, keys) {
  const rows = keys.flatMap((key) => [
    make('dt', {}, ...key.keys.map((name) => make('kbd', {}, name.replace(/[^+]+$/, (end) => KEY_SIGNS[end] ?? end)))),
    make('dd', {}, key.help),
  ]);
  return make('section', {}, make('h2', {}, title), make('dl', {}, ...rows));
}

/** @param {KeyboardEvent} event whether the focused control has its own use for the key */
function belongsToControl({ target, key }) {
  // A dialog's control keeps the focus for a moment after it has closed.
  if (!(target instanceof Element) || target.closest('dialog:not([open])')) return false;
  if (target.matches('input, select, textarea') || target.closest('dialog')) return true;
  return (key === 'Enter' || key === ' ') && target.matches('button, summary, a');
}

/** @param {Shell} app */
export function installKeys(app) {
  const help = /** @type {HTMLDialogElement} */ (byId('help'));
  const showHelp = () => {
    const own = app.view.keys?.length ? [helpSection(app.kind.title, app.view.keys)] : [];
    byId('help-keys').replaceChildren(helpSection('Everywhere', app.keys), ...own);
    help.showModal();
  };
  const backOut = () => {
    if (app.state.get('search')) app.state.set({ search: '' });
    else app.backOut();
  };
  app.keys.push(
    { keys: ['Escape'], help: 'Clear the search, then the selection', run: backOut },
    { keys: ['?'], help: 'This help', run: showHelp },
  );
  byId('show-help').onclick = showHelp;
  help.onclick = () => help.close();
  help.addEventListener('keydown', (event) => event.key === '?' && help.close());

  // A button that was clicked would keep Enter from the view.
  addEventListener('click', ({ detail }) => {
    const focused = document.activeElement;
    if (detail && focused instanceof HTMLElement && focused.matches('button, summary')) focused.blur();
  });
  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || belongsToControl(event)) return;
    const name = event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
    const key = [...(app.view.keys ?? []), ...app.keys].find(({ keys }) => keys.includes(name));
    if (!key) return;
    event.preventDefault();
    if (!event.repeat) app.state.beginStep(key.isGradual ? 'moving' : '');
    key.run(key.keys.indexOf(name));
  });
}
