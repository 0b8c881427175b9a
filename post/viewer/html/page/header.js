// The parts above the views that every page has: the title, the tabs, the notices and the theme's switch.

import { byId, make, updateChildren } from '../../core/dom.js';
import { hideTooltip } from '../../core/tooltip.js';
import { paintChoices, phrases } from './widgets.js';

/** @import { Key, Shell } from './shell.js' */

/** @typedef {{ kind: string, text: string }[]} Notices */

/** @param {Notices} notices */
function paintNotices(notices) {
  const warnings = notices.filter(({ kind }) => kind === 'warning');
  const [first] = [...warnings, ...notices];
  byId('notices').hidden = !first;
  byId('notices').classList.toggle('warning', warnings.length > 0);
  const more = notices.length > 1 ? ` (and ${notices.length - 1} more)` : '';
  byId('first-notice').textContent = first ? `${warnings.length ? 'Warning' : 'Note'}${more}: ${first.text}` : '';
  const others = notices.filter((notice) => notice !== first);
  updateChildren(byId('other-notices'), others.map(({ kind, text }) => make('li', { className: kind }, text)));
}

/** @type {(app: Shell, subject: string, facts: string, notices: Notices) => void} */
export function paintHeader(app, subject, facts, notices) {
  document.title = `${subject} – iflame`;
  updateChildren(byId('title'), [make('span', { title: subject }, subject)]);
  updateChildren(byId('run-facts'), phrases(facts));
  const tabs = app.kinds.map(({ name, title }, i) => ({ name, title, help: `${title} (${i + 1})` }));
  paintChoices(byId('tabs'), app.state, 'view', tabs, app.kind.name);
  paintNotices(notices);
  byId('notices').toggleAttribute('open', Boolean(app.state.get('notes')));
}

/** @type {(app: Shell, keys: Key[]) => void} with the keys of the page's own switches */
export function installHeader(app, keys) {
  const { state } = app;
  const toggleTheme = () => state.set({ theme: app.theme === 'dark' ? 'light' : 'dark' });
  byId('theme').onclick = toggleTheme;
  byId('first-notice').onclick = (event) => {
    event.preventDefault();
    state.toggle('notes');
  };
  state.subscribe(hideTooltip);
  app.keys.push(
    {
      keys: app.kinds.map((_, i) => String(i + 1)),
      help: 'Switch views',
      run: (index) => state.set({ view: app.kinds[index].name }),
    },
    ...keys,
    { keys: ['t'], help: 'Light or dark theme', run: toggleTheme },
    { keys: ['!'], help: 'Show all warnings', run: () => state.toggle('notes') },
  );
}
