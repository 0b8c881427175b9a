// The search box, and going from match to match.

import { byId } from '../../core/dom.js';
import { formatCount } from '../../core/numbers.js';

/** @import { Shell } from './shell.js' */

/**
 * @typedef {object} Finder
 * @property {() => string[] | null} facts about what was found; null while there is nothing to go through
 * @property {(step: number) => [index: number, count: number]} go
 * @property {() => string} excuse for a view that shows none of them
 */

/** @type {(app: Shell, finder: Finder) => void} */
export function installSearchBox(app, finder) {
  const { state } = app;
  const input = /** @type {HTMLInputElement} */ (byId('search'));
  const result = byId('search-result');
  /** Which match was gone to, which holds until anything else changes. */
  let position = { text: '', version: -1 };

  /** @param {number} step */
  const go = (step) => {
    if (!finder.facts()) return;
    const [index, count] = finder.go(step);
    const text = count ? `${formatCount(index + 1)} of ${formatCount(count)}` : finder.excuse();
    position = { text, version: state.version };
    app.redraw();
  };
  input.oninput = () => state.set({ search: input.value });
  input.onkeydown = (event) => {
    if (event.key === 'Enter') go(event.shiftKey ? -1 : 1);
    else if (event.key === 'Escape') {
      state.beginStep();
      state.set({ search: '' });
    } else return;
    input.blur();
  };
  byId('next-match').onclick = () => go(1);
  byId('previous-match').onclick = () => go(-1);
  app.keys.push(
    { keys: ['/'], help: 'Search by regular expression', run: () => (input.focus(), input.select()) },
    { keys: ['n', 'N'], help: 'Next or previous match', isGradual: true, run: (index) => go(index ? -1 : 1) },
  );
  app.painters.push(() => {
    const facts = finder.facts();
    if (input.value !== state.get('search')) input.value = state.get('search');
    for (const id of ['next-match', 'previous-match']) byId(id).toggleAttribute('disabled', !facts);
    const holds = position.text && position.version === state.version;
    result.textContent = facts ? [...facts, ...(holds ? [position.text] : [])].join(' · ') : '';
    result.hidden = !result.textContent;
  });
}
