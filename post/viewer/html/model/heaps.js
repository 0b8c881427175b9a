// The heaps that heaps.c writes. Apart from `summary` and `curves`, the fields are those of --json.

import { unpackColumns } from '../../core/columns.js';
import { firstNotBefore } from './track.js';

/** @import { Column } from './data.js' */
/** @import { Span } from './track.js' */

/**
 * @typedef {Record<'allocations' | 'bytes' | 'live_blocks' | 'live_bytes' | 'least_size', number>
 *   & Record<'allocations_per_second' | 'greatest_blocks' | 'greatest_bytes' | 'greatest_size', number | null>
 * } SizeClass
 */

/**
 * One process's live bytes, as the steps of time in which they changed; see `struct heap_step`.
 * @template [Numbers=Float64Array]
 * @typedef {{ pid: number, end: number, cut: boolean }
 *   & Record<'starts' | 'ends' | 'greatest' | 'last', Numbers>} Curve
 */

/**
 * @template [Numbers=Float64Array]
 * @typedef {object} Heap
 * @property {string} name
 * @property {boolean} on_paths
 * @property {string | null} obstacle
 * @property {string} summary
 * @property {SizeClass[] | null} size_classes
 * @property {Curve<Numbers>[]} curves
 */

/** @type {(heap: Heap<Column>) => Heap} */
export function unpackHeap(heap) {
  const curves = heap.curves.map(({ pid, end, cut, ...columns }) => ({ pid, end, cut, ...unpackColumns(columns) }));
  return { ...heap, curves };
}

/**
 * The most that was live between two times, what was live at the second, and the span that this is known for: a step
 * that reaches beyond them counts whole. Null outside the curve.
 * @type {(curve: Curve, from: number, to: number) => { greatest: number, last: number, span: Span } | null}
 */
export function levelBetween({ starts, ends, greatest, last, end }, from, to) {
  if (to < starts[0] || from > end) return null;
  let step = firstNotBefore(starts.length, (i) => ends[i] <= from && ends[i] < end);
  const before = step ? last[step - 1] : 0;
  const level = { greatest: before, last: before, span: /** @type {Span} */ ([from, to]) };
  for (; step < starts.length && starts[step] <= to; step++) {
    level.greatest = Math.max(level.greatest, greatest[step]);
    level.last = last[step];
    level.span = [Math.min(level.span[0], starts[step]), Math.max(level.span[1], ends[step])];
  }
  return level;
}
