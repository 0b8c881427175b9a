// The search box, and what it says about the matches.

import { formatCount, formatShare } from '../../svg/viewer/numbers.js';
import { remember } from './app.js';
import { countOf } from './describe.js';
import { byId } from './dom.js';
import { stepThrough } from './matches.js';
import { Sum } from './sum.js';

/** @import { App } from './app.js' */
/** @import { Matches } from './matches.js' */

/** @type {(matches: Matches, app: App) => string[]} nested matches weigh once */
function matchFacts({ profile, nodes, outermost, literal }, { weight: { metric, meaning } }) {
  const facts = literal ? ['Not a regex, so taken as text'] : [];
  if (nodes.length === 0) return [...facts, 'No match'];
  const [total, own] = [new Sum(profile, outermost, true), new Sum(profile, nodes, false)];
  const share = formatShare(total.amount(metric), profile.whole(metric));
  facts.push(`${total.isEstimate(metric) ? '~' : ''}${share} of ${meaning}`);
  if (own.knows('calls')) facts.push(countOf(own.amount('calls'), 'call'));
  return [...facts, countOf(nodes.length, 'path')];
}

/**
 * For a view with no way of its own: selects the matching functions in turn, heaviest first.
 * @type {(app: App, step: number) => [number, number]}
 */
function goToMatchingFunction(app, step) {
  const totals = app.functions.column(app.weight.metric, true);
  const { matches } = app;
  const found = app.functions.frames.filter((frame) => matches?.frames[frame]).sort((a, b) => totals[b] - totals[a]);
  const index = stepThrough(found.indexOf(app.selectedFrame), step, found.length);
  if (index >= 0) app.select(found[index]);
  return [index, found.length];
}

/** @param {App} app */
export function installSearch(app) {
  const { state } = app;
  const input = /** @type {HTMLInputElement} */ (byId('search'));
  const result = byId('search-result');
  const memory = remember();
  /** Which match was gone to, which holds until anything else changes. */
  let position = { text: '', state: '' };

  /** @param {number} step */
  const go = (step) => {
    if (!app.matches) return;
    const [index, count] = app.view.goToMatch?.(step) ?? goToMatchingFunction(app, step);
    const none = app.matches.nodes.length ? `none has ${app.weight.meaning} of its own here` : '';
    const text = count ? `${formatCount(index + 1)} of ${formatCount(count)}` : none;
    position = { text, state: String(state.values) };
    app.redraw();
  };
  input.oninput = () => state.set({ search: input.value });
  input.onkeydown = (event) => {
    if (event.key === 'Enter') go(event.shiftKey ? -1 : 1);
    else if (event.key === 'Escape') state.set({ search: '' });
    else return;
    input.blur();
  };
  byId('next-match').onclick = () => go(1);
  byId('previous-match').onclick = () => go(-1);
  app.keys.push(
    { keys: ['/'], help: 'Search by regular expression', run: () => (input.focus(), input.select()) },
    { keys: ['n', 'N'], help: 'Next or previous match', run: (index) => go(index ? -1 : 1) },
  );
  app.painters.push(() => {
    const { matches } = app;
    if (input.value !== state.get('search')) input.value = state.get('search');
    for (const id of ['next-match', 'previous-match']) byId(id).toggleAttribute('disabled', !matches);
    result.hidden = !matches;
    const facts = memory([matches, app.weight], () => (matches ? matchFacts(matches, app) : []));
    const holds = position.text && position.state === String(state.values);
    result.textContent = [...facts, ...(holds ? [position.text] : [])].join(' · ');
  });
}
