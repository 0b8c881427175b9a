// What the search box says about a profile's matches.

import { remember } from '../../core/cache.js';
import { countOf, formatShare } from '../../core/numbers.js';
import { stepThrough } from '../../core/search.js';
import { Sum } from '../model/sum.js';
import { installSearchBox } from '../page/search_box.js';

/** @import { Matches } from '../model/matches.js' */
/** @import { App } from './app.js' */

/** @type {(matches: Matches, app: App) => string[]} nested matches weigh once */
function matchFacts({ nodes, outermost, remarks }, { profile, weight: { metric, meaning } }) {
  const facts = [...remarks];
  if (nodes.length === 0) return [...facts, 'No match'];
  const [total, own] = [new Sum(profile, outermost, true), new Sum(profile, nodes, false)];
  const share = formatShare(total.amount(metric), profile.whole(metric));
  facts.push(`${total.isEstimate(metric) ? '~' : ''}${share} of ${meaning}`);
  if (own.knows(own.countMetric)) facts.push(countOf(own.amount(own.countMetric), 'call'));
  return [...facts, countOf(nodes.length, 'path')];
}

/**
 * For a view with no way of its own: selects the matching functions in turn, heaviest first.
 * @type {(app: App, step: number) => [number, number]}
 */
function goToMatchingFunction(app, step) {
  const { functions, matches, weight } = app;
  const found = functions.heaviestFirst(functions.frames.filter((frame) => matches?.frames[frame]), weight.metric);
  return stepThrough(found, found.indexOf(app.selectedFrame), step, (frame) => app.select(frame));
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
