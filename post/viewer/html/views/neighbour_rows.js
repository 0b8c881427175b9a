// The rows that list a function's callers or callees. Each of those is followed by its call sites.
// A click on a row opens its `frame`.

import { fitName } from '../../core/label.js';
import { formatCount, formatShare } from '../../core/numbers.js';
import { FOLDED_NAME, listNeighbours } from '../model/neighbours.js';
import { meterCell, placeCell, tableCell } from '../page/rows.js';
import { callsCell, nameCell, weightCell } from './function_cells.js';
import { formatSiteTotal, heaviestSitesFirst, SITE_NAME_COLUMNS } from './site_cells.js';

/** @import { CallSite } from '../model/call_sites.js' */
/** @import { Weight } from '../model/data.js' */
/** @import { FunctionSums } from '../model/functions.js' */
/** @import { Neighbour } from '../model/neighbours.js' */
/** @import { Fit } from '../page/rows.js' */

/** @typedef {{ frame: number, className: string, cells: (fit: Fit) => HTMLElement[] }} NeighbourRow */

const FOLDED_HELP = 'Recursive calls that were too deep to get paths of their own, and were folded onto an outer call';
const NESTED_HELP = 'The total above leaves out calls that lie within another call of the same function. This has all.';

/** @type {(className: string, text: string, title: string) => HTMLElement} */
const titledCell = (className, text, title) => Object.assign(tableCell(className, text), { title });

/** @type {(calls: number | null | undefined) => HTMLElement} */
const countCell = (calls) => tableCell('number', typeof calls === 'number' ? formatCount(calls) : '–');

/** @param {CallSite} site */
const placeOfSite = ({ file, line }) => (line ? `${file?.replace(/.*\//, '') ?? 'line'}:${line}` : 'any line');

/** @type {(sums: FunctionSums, ofCallers: boolean, weight: Weight) => NeighbourRow[]} */
export function neighbourRows(sums, ofCallers, weight) {
  const { functions, functions: { profile } } = sums;
  const { metric } = weight;
  const sharesCalls = ofCallers && metric === 'calls';
  const whole = (sharesCalls ? sums.own : sums.total).amount(metric);
  const { neighbours, folded } = listNeighbours(sums, ofCallers, metric);

  /** @type {(value: number | null | undefined, text?: string) => HTMLElement} */
  const shareCell = (value, text = '') =>
    typeof value === 'number' ? meterCell(text, value / whole, formatShare(value, whole)) : meterCell('–', 0);

  /** @type {(frame: number, site: CallSite, text: string) => NeighbourRow} */
  const siteRow = (frame, site, text) => ({
    frame,
    className: 'site',
    cells: () => [
      placeCell('site', text),
      countCell(site.values.calls),
      sharesCalls
        ? shareCell(site.values.calls)
        : shareCell(metric === 'calls' ? null : site.values[metric], formatSiteTotal(site, weight)),
    ],
  });

  /** @type {(neighbour: Neighbour) => NeighbourRow[]} */
  const rowsOf = ({ frame, own, total, spanned, sites }) => {
    const cells = (/** @type {Fit} */ fit) => [
      frame === profile.frame[0]
        ? tableCell('name', '[no recorded caller]')
        : nameCell(frame, ofCallers ? functions.sumsOf(frame).own : own, fit),
      callsCell(own),
      sharesCalls ? shareCell(own.value('calls')) : weightCell(total, weight, whole),
    ];
    const nested = () =>
      [titledCell('place site', 'with nested calls', NESTED_HELP), tableCell(''), weightCell(spanned, weight, whole)];
    const isNested = !sharesCalls && spanned.amount(metric) > total.amount(metric);
    return [
      { frame, className: '', cells },
      ...heaviestSitesFirst(sites, metric).map((site) => siteRow(frame, site, placeOfSite(site))),
      ...(isNested ? [{ frame, className: 'site', cells: nested }] : []),
    ];
  };

  const rows = neighbours.flatMap(rowsOf);
  if (folded.calls === 0) return rows;
  const cells = () => [
    titledCell('name', FOLDED_NAME, FOLDED_HELP),
    countCell(folded.calls),
    shareCell(sharesCalls ? folded.calls : null),
  ];
  const sites = heaviestSitesFirst(folded.sites, 'calls').map((site) => {
    const frame = ofCallers ? site.caller : site.callee;
    return siteRow(frame, site, `${fitName(profile.namesOf(frame), SITE_NAME_COLUMNS)}, ${placeOfSite(site)}`);
  });
  const foldedRows = [{ frame: sums.frame, className: '', cells }, ...sites];
  // They have no time to be sorted by, but where they are the most calls they must not be overlooked.
  const areMost = neighbours.every(({ own }) => own.amount('calls') < (folded.calls ?? 0));
  return areMost ? [...foldedRows, ...rows] : [...rows, ...foldedRows];
}
