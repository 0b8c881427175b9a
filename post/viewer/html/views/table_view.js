// The sortable table of functions. A search leaves only its matches.

import { remember } from '../../core/cache.js';
import { Sum } from '../model/sum.js';
import { placeCell, tableCell } from '../page/rows.js';
import { SortedTable } from '../page/sorted_table.js';
import { figureOf, formatFigure, placeOf } from './describe.js';
import { callsCell, nameCell, weightCell, weightHeading } from './function_cells.js';

/** @import { Weight } from '../model/data.js' */
/** @import { Figure, FunctionSums } from '../model/functions.js' */
/** @import { View } from '../page/shell.js' */
/** @import { TableColumn } from '../page/sorted_table.js' */
/** @import { App } from './app.js' */

/** @typedef {TableColumn<FunctionSums>} FunctionColumn */
/** @typedef {(sums: FunctionSums) => Figure} GetFigure */

/** @type {Record<string, string>} */
const COLUMN_HELP = {
  total: 'In the function and all that it calls. Recursion counts once.',
  self: 'In the function itself, without what it calls',
  mean: 'The total, divided by the calls',
  p50: 'Half of the calls took no longer than this, with their callees',
  p99: '99% of the calls took no longer than this, with their callees',
  max: 'The longest call, with its callees',
};

/** @type {(app: App, name: string, title: string, get: GetFigure, unit?: Weight) => FunctionColumn} */
const figureColumn = (app, name, title, get, unit) => ({
  name,
  title,
  help: COLUMN_HELP[name],
  width: 92,
  spare: 1,
  cell: (sums) => tableCell('number', formatFigure(get(sums), unit)),
  sortKeys: () => (frame) => get(app.functions.sumsOf(frame))?.value ?? -1,
});

/**
 * @param {App} app
 * @returns {FunctionColumn[]}
 */
function tableColumns(app) {
  const { profile, weight, functions } = app;
  /** @type {(metric: string, withCallees: boolean) => FunctionColumn['sortKeys']} */
  const bySum = (metric, withCallees) => () => {
    const sums = functions.column(metric, withCallees);
    if (!new Sum(profile, [0], true).isLowerBound(metric)) return (frame) => sums[frame];
    // An open-ended time may be of any size, so it comes before all others.
    const open = functions.column('lastSeen', withCallees);
    return (frame) => sums[frame] + (open[frame] ? profile.whole(metric) + 1 : 0);
  };
  const isTimed = profile.knows('calls') && profile.knows('time') && !weight.replacesTime;
  const others = app.shown.weights.filter((other) => weight.replacesTime && other.replacesTime && other !== weight);
  const hasDurations = isTimed && Boolean(profile.data.durations?.position.length);
  /** @type {(FunctionColumn | false)[]} */
  const columns = [
    { name: 'total', title: weightHeading('Total', weight), help: COLUMN_HELP.total, width: 156,
      sortKeys: bySum(weight.metric, true), cell: ({ total }) => weightCell(total, weight) },
    { name: 'self', title: weightHeading('Self', weight), help: COLUMN_HELP.self, width: 156,
      sortKeys: bySum(weight.metric, false), cell: ({ own }) => weightCell(own, weight) },
    profile.knows('calls') &&
      { name: 'calls', title: 'Calls', width: 100, sortKeys: bySum('calls', false),
        cell: ({ own }) => callsCell(own) },
    { name: 'name', title: 'Function', width: 260, grows: 3, isText: true,
      sortKeys: () => (frame) => profile.nameOf(frame), cell: ({ frame, own }, fit) => nameCell(frame, own, fit) },
    Boolean(weight.replacesTime) && profile.knows('calls') &&
      figureColumn(app, 'mean', 'Total per call', ({ total, own }) => total.perCall(weight.metric, own), weight),
    ...others.map((other) =>
      figureColumn(app, other.name, weightHeading('Total', other), (of) => figureOf(of.total, other.metric), other)),
    isTimed && figureColumn(app, 'mean', 'Mean', (sums) => sums.mean()),
    hasDurations && figureColumn(app, 'p50', 'Median', (sums) => sums.quantile(0.5)),
    hasDurations && figureColumn(app, 'p99', 'p99', (sums) => sums.quantile(0.99)),
    hasDurations && figureColumn(app, 'max', 'Longest', (sums) => sums.longest()),
    (!profile.data.run.imported || functions.frames.some((frame) => placeOf(profile.frames, frame))) &&
    { name: 'source', title: 'Source', width: 160, grows: 1.6, spare: 1, isText: true,
      sortKeys: () => (frame) => placeOf(profile.frames, frame).replace(/\d+$/, (line) => line.padStart(10)),
      cell: ({ frame }) => placeCell('', placeOf(profile.frames, frame)) },
  ];
  // Of those that can be spared, the last goes first.
  return columns.filter((column) => column !== false).map((column, i) => ({ ...column, spare: column.spare && i }));
}

/** @type {(app: App, element: HTMLElement) => View} */
export function createTable(app, element) {
  const memory = remember();
  const heaviestFirst = () => app.functions.heaviestFirst(app.functions.framesOf(app.weight), app.weight.metric);
  return new SortedTable(app, element, {
    className: 'functions',
    columns: () => tableColumns(app),
    defaultSort: 'self',
    items: () => memory([app.functions, app.weight.metric], heaviestFirst),
    matching: (frames) => {
      const { matches } = app;
      return frames.filter((frame) => !matches || matches.frames[frame]);
    },
    rowOf: (frame) => app.functions.sumsOf(frame),
    selection: 'function',
    selected: () => app.selectedFrame,
    select: (frame) => app.select(frame),
    opens: { view: 'callers', help: 'Show callers and callees' },
  });
}
