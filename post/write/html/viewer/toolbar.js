// What lies above the views: the title, the tabs, the weights and the notices.

import { formatDuration, formatWeight } from '../../svg/viewer/numbers.js';
import { countOf } from './describe.js';
import { byId, make, updateChildren } from './dom.js';
import { hideTooltip } from './tooltip.js';

/** @import { App } from './app.js' */

const MOST_WEIGHT_BUTTONS = 7;

/** @type {Record<string, string>} */
const ENDINGS = { snapshot: ' until saved', running: ' so far', executed: ' until exec', died: ' until it died' };

/** @param {App} app */
function runFacts({ shown, profile, weight }) {
  const { run, settings } = shown;
  const facts = [];
  const ending = run.count > 1 ? ` in ${run.count} runs` : shown.isPart ? '' : (ENDINGS[run.ending ?? ''] ?? '');
  if (run.durationNs) facts.push(formatDuration(run.durationNs) + ending);
  if (profile.knows('calls')) facts.push(countOf(profile.whole('calls'), 'call'));
  if (profile.whole('samples')) facts.push(countOf(profile.whole('samples'), 'sample'));
  if (weight.replacesTime) facts.push(`${weight.meaning}: ${formatWeight(profile.whole(weight.metric), weight)}`);
  if (run.overheadNs) {
    facts.push(`profiler's cost ~${formatDuration(run.overheadNs)}, ${settings.rawTimes ? 'left in' : 'taken out'}`);
  }
  if (settings.selection) facts.push(settings.selection);
  return facts.join(' · ');
}

/** @type {(text: string, title: string, isOn: boolean, onclick: () => void) => HTMLElement} */
function choiceButton(text, title, isOn, onclick) {
  const button = make('button', { title, onclick }, text);
  button.setAttribute('aria-pressed', String(isOn));
  return button;
}

/** @param {App} app */
function paintNotices({ data: { notices } }) {
  const warnings = notices.filter(({ kind }) => kind === 'warning');
  const [first] = [...warnings, ...notices];
  byId('notices').hidden = !first;
  byId('notices').classList.toggle('warning', warnings.length > 0);
  const more = notices.length > 1 ? ` (and ${notices.length - 1} more)` : '';
  byId('first-notice').textContent = first ? `${warnings.length ? 'Warning' : 'Note'}${more}: ${first.text}` : '';
  const others = notices.filter((notice) => notice !== first);
  updateChildren(byId('other-notices'), others.map(({ kind, text }) => make('li', { className: kind }, text)));
}

/**
 * All ten would not fit. Of the family that is not in use, one button leads to it.
 * @param {App} app
 */
function offeredWeights({ shown: { weights }, weight }) {
  if (weights.length <= MOST_WEIGHT_BUTTONS) return weights;
  const others = weights.filter(({ replacesTime }) => replacesTime !== weight.replacesTime);
  return weights.flatMap((each) => {
    if (!others.includes(each) || each.name === 'calls') return each;
    return each === others[0] ? { ...each, title: `${each.name === 'alloc-bytes' ? 'memory' : each.title}…` } : [];
  });
}

/** @param {App} app */
function paintToolbar(app) {
  const { state, narrowing } = app;
  const command = app.data.run.command ?? 'Profile';
  document.title = `${command} – iflame`;
  updateChildren(byId('title'), [make('span', { title: command }, command)]);
  updateChildren(byId('run-facts'), [make('span', { title: runFacts(app) }, runFacts(app))]);
  const tabs = app.kinds.map(({ name, title }, i) =>
    choiceButton(title, `${title} (${i + 1})`, name === app.kind.name, () => state.set({ view: name })),
  );
  const weights = offeredWeights(app).map(({ name, title = name, meaning }) =>
    choiceButton(title, `Weigh by ${meaning} (w)`, name === app.weight.name, () => state.set({ weight: name })),
  );
  updateChildren(byId('tabs'), tabs);
  updateChildren(byId('weights'), weights);
  byId('narrowing').hidden = !narrowing;
  byId('narrowing').textContent = narrowing ? `${narrowing.caption} ✕` : '';
  paintNotices(app);
}

/** @param {App} app */
export function installToolbar(app) {
  const { state } = app;
  const toggleTheme = () => state.set({ theme: app.theme === 'dark' ? 'light' : 'dark' });
  /** @param {number} backwards */
  const nextWeight = (backwards) => {
    const { weights } = app.shown;
    const index = weights.indexOf(app.weight) + (backwards ? weights.length - 1 : 1);
    state.set({ weight: weights[index % weights.length].name });
  };
  byId('theme').onclick = toggleTheme;
  byId('narrowing').onclick = () => app.narrowing?.clear();
  state.subscribe(hideTooltip);
  app.painters.push(() => paintToolbar(app));
  app.keys.push(
    {
      keys: app.kinds.map((_, i) => String(i + 1)),
      help: 'Switch views',
      run: (index) => state.set({ view: app.kinds[index].name }),
    },
    { keys: ['w', 'W'], help: 'Next or previous weight', run: nextWeight },
    { keys: ['t'], help: 'Light or dark theme', run: toggleTheme },
    { keys: ['!'], help: 'Show all warnings', run: () => byId('notices').toggleAttribute('open') },
  );
}
