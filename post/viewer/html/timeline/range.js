// The selected range of time, to which every view is narrowed.

import { formatDuration } from '../../core/numbers.js';
import { dataOfRange } from '../model/history.js';
import { formatInstant, parseSpan } from './axis.js';

/** @import { Data } from '../model/data.js' */
/** @import { Span } from '../model/track.js' */
/** @import { App, Narrowing } from '../views/app.js' */

/**
 * What is wrong with the figures of a range, or ''.
 * @param {Data} data
 * @param {Span} span
 */
export function doubtOfRange({ history }, [from, to]) {
  if (!history) return 'This profile does not say when its time was spent, so the views show all of it.';
  const step = formatDuration(history.stepNs);
  if (to - from < history.stepNs) {
    return `The range is shorter than a step of ${step}, so it is blurred. Waits that the lanes draw are exact.`;
  }
  return history.isLossy ? 'Some time has no place in the run, and a range may lack it.' : '';
}

/**
 * The narrowing to the range that the state names, or null.
 * @param {App} app
 * @returns {Narrowing | null}
 */
export function rangeNarrowing({ state, data }) {
  const span = parseSpan(state.get('range'));
  if (!span || !data.history) return null;
  const length = span[1] - span[0];
  return {
    caption: `${formatDuration(length)} from ${formatInstant(span[0], length / 10)}`,
    derive: (whole) => dataOfRange(whole, span),
    clear: () => state.set({ range: '', rangeZoom: '' }),
  };
}
