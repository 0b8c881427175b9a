// The histogram of a heap's size classes.

import { make, updateChildren, withStyle } from '../../core/dom.js';
import { formatCount, formatShare, formatShortCount, formatSize } from '../../core/numbers.js';
import { hideTooltip, showTooltip } from '../../core/tooltip.js';

/** @import { Fact } from '../../core/tooltip.js' */
/** @import { SizeClass } from '../model/heaps.js' */

/** @type {{ name: 'allocations' | 'bytes' | 'live_bytes' | 'greatest_bytes', title: string, help: string }[]} */
export const SIZE_MEASURES = [
  { name: 'allocations', title: 'allocations', help: 'How many blocks of each size were allocated' },
  { name: 'bytes', title: 'bytes', help: 'The bytes that were allocated in blocks of each size' },
  { name: 'live_bytes', title: 'live', help: 'The bytes that are live in blocks of each size' },
  { name: 'greatest_bytes', title: 'most live', help: 'The most bytes that were ever live in blocks of each size' },
];

/** @param {number} bytes gives "512", "7.8K", "64M", which fit a narrow column */
function formatShortSize(bytes) {
  const [digits, unit] = formatSize(bytes).split(' ');
  return Number(Number(digits).toFixed(Number(digits) < 10 ? 1 : 0)) + (unit === 'B' ? '' : unit[0]);
}

/** @type {(size: SizeClass) => number} */
const classNumber = ({ least_size: least }) => (least ? Math.round(Math.log2(least - 1)) + 1 : 0);

/** @type {(size: SizeClass, all: number) => Generator<Fact>} */
function* sizeFacts(size, all) {
  const rate = size.allocations_per_second;
  yield ['allocations', `${formatCount(size.allocations)} (${formatShare(size.allocations, all)})`];
  if (rate !== null) yield ['a second', rate < 100 ? String(rate) : formatCount(Math.round(rate))];
  yield ['bytes', formatSize(size.bytes)];
  yield ['live blocks', formatCount(size.live_blocks)];
  yield ['live bytes', formatSize(size.live_bytes)];
  if (size.greatest_blocks !== null) yield ['most blocks', formatCount(size.greatest_blocks)];
  if (size.greatest_bytes !== null) yield ['most bytes', formatSize(size.greatest_bytes)];
}

export class SizeHistogram {
  constructor() {
    this.element = make('div', { id: 'sizes' });
    /** @type {(SizeClass | undefined)[]} for each column */
    this.shown = [];
    this.element.onpointerleave = hideTooltip;
    this.element.onpointermove = (event) => {
      const column = [...this.element.children].findIndex((child) => event.composedPath().includes(child));
      const size = this.shown[column];
      if (!size) return hideTooltip();
      const most = size.greatest_size === null ? 'and more' : `to ${formatCount(size.greatest_size)}`;
      const all = this.shown.reduce((sum, other) => sum + (other?.allocations ?? 0), 0);
      showTooltip(event, [`Blocks of ${formatCount(size.least_size)} ${most} bytes`, sizeFacts(size, all)]);
    };
  }

  /** @type {(classes: SizeClass[], measure: (typeof SIZE_MEASURES)[number]) => void} */
  draw(classes, { name: key }) {
    const numbers = classes.map(classNumber);
    const length = classes.length ? numbers[numbers.length - 1] - numbers[0] + 1 : 0;
    this.shown = Array.from({ length }, (_, i) => classes[numbers.indexOf(numbers[0] + i)]);
    const tallest = Math.max(1, ...classes.map((size) => size[key] ?? 0));
    const format = key === 'allocations' ? formatShortCount : formatShortSize;
    const columns = this.shown.map((size, i) => {
      const value = size ? size[key] : 0;
      const bar = withStyle(make('i', { hidden: !value }), '--share', String((value ?? 0) / tallest));
      const limit = size?.greatest_size === null ? 'more' : `≤${formatShortSize(2 ** (numbers[0] + i))}`;
      const figure = value === null ? '–' : value ? format(value) : '';
      return make('div', {}, make('b', {}, figure), bar, make('small', {}, limit));
    });
    updateChildren(this.element, columns);
  }
}
