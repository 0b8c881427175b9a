// The figures of a call site, as the Source and Callers views show them.

import { MARK } from '../model/data.js';
import { formatFigure } from './describe.js';

/** @import { CallSite } from '../model/call_sites.js' */
/** @import { Weight } from '../model/data.js' */

/** A function's name is cut to this where it stands beside a site. */
export const SITE_NAME_COLUMNS = 28;

/** @type {(site: CallSite, weight: Weight) => string} */
export function formatSiteTotal({ values, marks }, weight) {
  const [value, isTime] = [values[weight.metric], weight.unit === 'ns'];
  const estimated = isTime && (marks & MARK.totalEstimated) !== 0;
  const lowerBound = isTime && (marks & (MARK.partlyTimed | MARK.lastSeen)) !== 0;
  return formatFigure(value === undefined ? null : { value, estimated, lowerBound }, weight);
}

/** @type {(sites: CallSite[], metric: string) => CallSite[]} */
export const heaviestSitesFirst = (sites, metric) =>
  sites.sort((a, b) => (b.values[metric] ?? 0) - (a.values[metric] ?? 0) || a.line - b.line);
