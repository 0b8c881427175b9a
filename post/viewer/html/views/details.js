// The panel below the views: the selected path's and function's figures, and the histogram of its durations.

import { formatShare } from '../../core/numbers.js';
import { Cell } from '../model/cells.js';
import { cellFacts, countOf, formatFigure, functionFacts, placeOf } from './describe.js';
import { byId, make, updateChildren } from '../../core/dom.js';
import { Distribution } from '../model/durations.js';
import { frameSwatch } from './function_cells.js';
import { Histogram } from './histogram.js';
import { remember } from '../page/shell.js';
import { factList } from '../../core/tooltip.js';

/** @import { App } from './app.js' */
/** @import { FunctionSums } from '../model/functions.js' */

/** @type {(app: App, node: number) => Iterable<[string, string]>} */
function pathFacts({ profile, weight }, node) {
  /** @type {import('../model/cells.js').Shape} */
  const shape = { profile, metric: weight.metric, direction: 'callees', byName: false };
  const above = profile.parent[node];
  const caller = new Cell(shape, null, profile.frame[above], [above]);
  return cellFacts(new Cell(shape, caller, profile.frame[node], [node]), weight);
}

/** @param {FunctionSums} sums */
function durationCaption(sums) {
  const { distribution, own } = sums;
  if (own.profile.data.isPart && !own.profile.data.durations) return 'Durations are kept only for the whole run';
  if (!distribution.calls) return 'No call was timed';
  const figures = { median: sums.quantile(0.5), p99: sums.quantile(0.99), '▴ longest': sums.longest() };
  const parts = Object.entries(figures).flatMap(([term, figure]) => (figure ? `${term} ${formatFigure(figure)}` : []));
  const calls = own.amount('calls');
  if (distribution.calls < 0.999 * calls) parts.push(`covers ${formatShare(distribution.calls, calls)} of calls`);
  return `Call durations: ${parts.join(' · ')}`;
}

/** @param {App} app */
export function installDetails(app) {
  const panel = byId('details');
  const memory = remember();
  const histogram = new Histogram();
  const heading = make('h2');
  const columns = make('div', { className: 'columns' });
  const caption = make('h3', { id: 'durations' });
  const close = make('button', { className: 'icon', title: 'Close (Esc)', onclick: () => app.select(-1) }, '✕');
  const chart = make('div', { className: 'chart', hidden: app.data.run.imported }, caption, histogram.element);
  panel.append(make('div', { className: 'bar' }, heading, close), make('div', { className: 'body' }, columns, chart));

  /** @type {(frame: number, node: number) => void} */
  const fill = (frame, node) => {
    const { frames, target, data } = app.profile;
    const sums = app.functions.sumsOf(frame);
    const place = make('span', { title: frames.file[frame] ?? '' }, placeOf(frames, frame));
    const [plain, full] = [frames.name[frame], frames.fullName[frame]];
    const name = make('code', { title: full }, full.startsWith(plain) ? full : plain);
    updateChildren(heading, [frameSwatch(frame, sums.own), name, place]);

    /** @type {(title: string, facts: Iterable<[string, string]>) => HTMLElement} */
    const column = (title, facts) => make('div', {}, make('h3', {}, title), factList(facts));
    const paths = sums.nodes.length;
    const own = node > 0 ? [column(paths > 1 ? 'This path' : 'Its only path', pathFacts(app, node))] : [];
    const title = paths > 1 ? `All ${countOf(paths, 'path')}` : paths ? 'Its only path' : 'Not in what is shown';
    updateChildren(columns, own.length && paths === 1 ? own : [...own, column(title, functionFacts(sums, app.weight))]);

    const recorded = app.functions.recordedNodesOf(frame).filter((each) => target[each] === node);
    const part = node > 0 ? new Distribution(data.durations, recorded) : sums.distribution;
    caption.textContent = durationCaption(sums);
    histogram.draw(app.palette, sums.distribution, part, sums.quantile(0.5)?.estimated ?? true);
  };

  app.painters.push(() => {
    const { selectedFrame, selectedNode } = app;
    panel.hidden = selectedFrame < 0;
    const inputs = [app.profile, app.weight, app.palette, selectedFrame, selectedNode, innerWidth];
    memory(inputs, () => selectedFrame >= 0 && fill(selectedFrame, selectedNode));
  });
}
