// The cells that tables of functions share.

import { make } from '../../core/dom.js';
import { formatShare } from '../../core/numbers.js';
import { shareInterval } from '../model/share.js';
import { meterCell, tableCell } from '../page/rows.js';
import { swatch } from '../page/widgets.js';
import { figureOf, formatFigure } from './describe.js';

/** @import { Weight } from '../model/data.js' */
/** @import { Sum } from '../model/sum.js' */
/** @import { Fit } from '../page/rows.js' */

const SWATCH_COLUMNS = 3;

/** @type {(frame: number, own: Sum) => HTMLElement} */
export const frameSwatch = (frame, { profile, uninstrumented }) =>
  swatch(uninstrumented ? 'uninstrumented' : `c${profile.frames.colour[frame]}`);

/** @type {(frame: number, own: Sum, fit: Fit) => HTMLElement} */
export function nameCell(frame, own, fit) {
  const { profile } = own;
  const name = make('span', { title: profile.frames.fullName[frame] }, fit(profile.namesOf(frame), SWATCH_COLUMNS));
  return tableCell('name', frameSwatch(frame, own), name);
}

/** @type {(sum: Sum, metric: string, whole: number) => string} as share_sign in post/view/share.c */
function shareSign(sum, metric, whole) {
  if (!sum.isOfLowerBound(metric)) return '';
  if (!sum.isLowerBound(metric)) return sum.amount(metric) ? '<' : '';
  if (sum.profile.data.trees.length > 1) return '~';
  return sum.amount(metric) < whole ? '>' : '';
}

/** @type {(sum: Sum, weight: Weight, whole?: number) => HTMLElement} marks a share with too few samples by '?' */
export function weightCell(sum, weight, whole = sum.profile.whole(weight.metric)) {
  const { metric } = weight;
  const figure = figureOf(sum, metric);
  if (!figure) return meterCell('–', 0);
  const doubt = shareInterval(sum, metric)?.uncertain ? '?' : '';
  const share = formatShare(figure.value, whole).replace(/^(?=\d)/, shareSign(sum, metric, whole)) + doubt;
  const cell = meterCell(formatFigure(figure, weight), figure.value / whole, share);
  if (doubt) cell.title = 'Too few samples to settle this share';
  return cell;
}

/** @type {(own: Sum) => HTMLElement} */
export const callsCell = (own) =>
  tableCell('number', formatFigure(figureOf(own, own.countMetric), { unit: 'count' }));

/** @type {(word: string, weight: Weight) => string} */
export const weightHeading = (word, { replacesTime, title, meaning }) => `${word} ${replacesTime ? title : meaning}`;
