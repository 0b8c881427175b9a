// What the search box says about a profile's matches.

import { formatShare } from '../../core/numbers.js';
import { countOf } from './describe.js';
import { installSearchBox, stepThrough } from '../page/search_box.js';
import { remember } from '../page/shell.js';
import { Sum } from '../model/sum.js';

/** @import { App } from './app.js' */
/** @import { Matches } from '../model/matches.js' */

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
  const memory = remember();
  installSearchBox(app, {
    facts: () => memory([app.matches, app.weight], () => app.matches && matchFacts(app.matches, app)),
    go: (step) => app.view.goToMatch?.(step) ?? goToMatchingFunction(app, step),
    excuse: () => (app.matches?.nodes.length ? `none has ${app.weight.meaning} of its own here` : ''),
  });
}
