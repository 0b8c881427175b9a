// The panel below the views: the selected path's and function's figures, and the histogram of its durations.

import { remember } from '../../core/cache.js';
import { make, updateChildren } from '../../core/dom.js';
import { fitName } from '../../core/label.js';
import { countOf, formatShare } from '../../core/numbers.js';
import { Cell } from '../model/cells.js';
import { Distribution } from '../model/durations.js';
import { DetailsPanel, factColumn } from '../page/details_panel.js';
import { phrases } from '../page/widgets.js';
import { cellFacts, formatFigure, functionFacts, placeOf } from './describe.js';
import { frameSwatch } from './function_cells.js';
import { Histogram } from './histogram.js';

/** @import { Fact } from '../../core/tooltip.js' */
/** @import { Shape } from '../model/cells.js' */
/** @import { FunctionSums } from '../model/functions.js' */
/** @import { App } from './app.js' */

/** Roughly, in pixels. The style sheet cuts a name that is still too long. */
const HEADING_CHARACTER_WIDTH = 8;

/** @type {(app: App, node: number) => Iterable<Fact>} */
function pathFacts({ profile, weight }, node) {
  /** @type {Shape} */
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
  const memory = remember();
  const histogram = new Histogram();
  const caption = make('h3', { id: 'durations' });
  const chart = make('div', { className: 'chart', hidden: app.data.run.imported }, caption, histogram.element);
  const panel = new DetailsPanel(app, () => app.select(-1), chart);
  const { heading, columns } = panel;

  /** @type {(frame: number, node: number) => void} */
  const fill = (frame, node) => {
    const { frames, target, data } = app.profile;
    const sums = app.functions.sumsOf(frame);
    const place = make('span', { title: frames.file[frame] ?? '' }, placeOf(frames, frame));
    const [plain, full] = [frames.name[frame], frames.fullName[frame]];
    const names = { name: full.startsWith(plain) ? full : plain, shortName: frames.shortName[frame] };
    const room = Math.floor(innerWidth / HEADING_CHARACTER_WIDTH) - placeOf(frames, frame).length - 10;
    const name = make('code', { title: full }, fitName(names, room));
    updateChildren(heading, [frameSwatch(frame, sums.own), name, place]);

    const paths = sums.nodes.length;
    const own = node > 0 ? [factColumn(paths > 1 ? 'This path' : 'Its only path', pathFacts(app, node))] : [];
    const title = paths > 1 ? `All ${countOf(paths, 'path')}` : paths ? 'Its only path' : 'Not in what is shown';
    const all = own.length && paths === 1 ? [] : [factColumn(title, functionFacts(sums, app.weight))];
    updateChildren(columns, [...own, ...all]);

    const recorded = app.functions.recordedNodesOf(frame).filter((each) => target[each] === node);
    const part = node > 0 ? new Distribution(data.durations, recorded) : sums.distribution;
    updateChildren(caption, phrases(durationCaption(sums)));
    histogram.draw(app.palette, sums.distribution, part, sums.quantile(0.5)?.estimated ?? true);
  };

  app.painters.push(() => {
    // The other views are about all paths of a function, and one path's count would seem to contradict theirs.
    const [selectedFrame, selectedNode] = [app.selectedFrame, app.kind.name === 'flame' ? app.selectedNode : -1];
    const size = () => [innerWidth, panel.element.offsetHeight];
    const inputs = [app.profile, app.weight, app.palette, selectedFrame, selectedNode];
    const update = () => memory([...inputs, ...size()], () => fill(selectedFrame, selectedNode));
    panel.show(selectedFrame < 0 ? null : update);
  });
}
