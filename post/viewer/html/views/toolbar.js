// What lies above the views: the title, the tabs, the weights and the notices.

import { byId } from '../../core/dom.js';
import { countOf, formatDuration, formatSize } from '../../core/numbers.js';
import { stepThrough } from '../../core/search.js';
import { Sum } from '../model/sum.js';
import { installHeader, paintHeader } from '../page/header.js';
import { paintChoices } from '../page/widgets.js';
import { figureOf, formatFigure } from './describe.js';

/** @import { App } from './app.js' */

const MOST_WEIGHT_BUTTONS = 7;

/** @type {Record<string, string>} */
const ENDINGS = { snapshot: ' until saved', running: ' so far', executed: ' until exec', died: ' until it died' };

/** @param {App} app */
function runFacts({ shown, profile, weight }) {
  const { run, settings } = shown;
  const facts = [];
  const isPart = shown.isPart || run.isRange;
  const ending = run.count > 1 ? ` in ${run.count} runs` : isPart ? '' : (ENDINGS[run.ending ?? ''] ?? '');
  const sign = run.endUnknown && !shown.isPart ? '>' : '';
  if (run.durationNs) facts.push(sign + formatDuration(run.durationNs) + ending);
  if (profile.knows('calls')) facts.push(countOf(profile.whole('calls'), 'call'));
  if (profile.whole('samples')) facts.push(countOf(profile.whole('samples'), 'sample'));
  const whole = `${weight.meaning}: ${formatFigure(figureOf(new Sum(profile, [0], true), weight.metric), weight)}`;
  // Otherwise a frame would seem to take longer than the run.
  const hasThreads = shown.trees.some(({ tid, threads }) => threads > 1 || tid !== shown.trees[0].tid);
  const isSummed = weight.unit === 'ns' && hasThreads;
  const isSaid = weight.meaning === 'samples' && profile.whole(weight.metric) === profile.whole('samples');
  if ((weight.replacesTime && !isSaid) || isSummed) facts.push(whole + (isSummed ? ', summed over threads' : ''));
  if (weight.metric === 'leakedBytes' && shown.movedBytes) facts.push(`${formatSize(shown.movedBytes)} changed owners`);
  if (run.overheadNs) {
    facts.push(`profiler's cost ~${formatDuration(run.overheadNs)}, ${settings.rawTimes ? 'left in' : 'taken out'}`);
  }
  if (settings.selection) facts.push(settings.selection);
  return facts.join(' · ');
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
  paintHeader(app, command, runFacts(app), app.data.notices);
  const weights = offeredWeights(app).map(({ name, title = name, meaning }) => {
    return { name, title, help: `Weigh by ${meaning} (w)` };
  });
  paintChoices(byId('weights'), state, 'weight', weights, app.weight.name);
  byId('narrowing').hidden = !narrowing;
  byId('narrowing').textContent = narrowing ? `${narrowing.caption} ✕` : '';
}

/** @param {App} app */
export function installToolbar(app) {
  const { state } = app;
  /** @param {number} backwards */
  const nextWeight = (backwards) => {
    const { weights } = app.shown;
    stepThrough(weights, weights.indexOf(app.weight), backwards ? -1 : 1, ({ name }) => state.set({ weight: name }));
  };
  byId('narrowing').onclick = () => app.narrowing?.clear();
  app.painters.push(() => paintToolbar(app));
  installHeader(app, [{ keys: ['w', 'W'], help: 'Next or previous weight', run: nextWeight }]);
}
