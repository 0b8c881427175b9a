// Draws how long a function's calls took, on a scale of powers of ten.

import { make } from '../../core/dom.js';
import { formatCount, formatDuration, formatShare } from '../../core/numbers.js';
import { hideTooltip, showTooltip } from '../../core/tooltip.js';
import { makeCanvas, Pen } from '../page/canvas.js';

/** @import { Description } from '../../core/tooltip.js' */
/** @import { Distribution } from '../model/durations.js' */
/** @import { Palette } from '../page/canvas.js' */

const AXIS_HEIGHT = 18;
const AXIS_MARGIN = 22;
const LEAST_BAR_HEIGHT = 2;
const LEAST_DECADES = 3;

/** The trace keeps few steps for each path, so finer bars would show gaps that are not there. */
const BARS_PER_DECADE = 6;

/** @param {Distribution} distribution gives the calls of each bar, by its number from 1 ns on */
function histogramBars(distribution) {
  /** @type {Map<number, number>} */
  const bars = new Map();
  for (const [position, calls] of distribution.steps) {
    const bar = Math.floor(BARS_PER_DECADE * Math.log10(Math.max(1, distribution.stepNs(position))));
    bars.set(bar, (bars.get(bar) ?? 0) + calls);
  }
  return bars;
}

export class Histogram {
  constructor() {
    this.canvas = makeCanvas('Histogram of call durations');
    this.element = make('div', { className: 'histogram' }, this.canvas);
    /** @type {{ left: number, right: number, description: Description }[]} */
    this.bars = [];
    this.canvas.onpointerleave = hideTooltip;
    this.canvas.onpointermove = (event) => {
      const bar = this.bars.find(({ left, right }) => event.offsetX >= left && event.offsetX < right);
      showTooltip(event, bar?.description);
    };
  }

  /**
   * @param {Palette} palette
   * @param {Distribution} all
   * @param {Distribution} part is drawn over it in a stronger colour
   * @param {boolean} estimated
   */
  draw(palette, all, part, estimated) {
    const { clientWidth: width, clientHeight: height } = this.element;
    const pen = new Pen(this.canvas, palette, width, height);
    const [bars, partBars] = [all, part].map(histogramBars);
    this.bars = [];
    if (bars.size === 0) return;

    const longest = Math.log10(Math.max(1, all.longest));
    const first = Math.floor(Math.min(...bars.keys()) / BARS_PER_DECADE);
    const most = Math.max(LEAST_DECADES, Math.floor(longest) + 1);
    const least = Math.min(first, most - LEAST_DECADES);
    const axisWidth = width - 2 * AXIS_MARGIN;
    /** @type {(exponent: number) => number} */
    const xOf = (exponent) => Math.round(AXIS_MARGIN + ((exponent - least) / (most - least)) * axisWidth);
    const floor = height - AXIS_HEIGHT;

    pen.useFont('11px', 'sans', { textAlign: 'center' });
    for (let exponent = least; exponent <= most; exponent++) {
      pen.fill('rule').fillRect(xOf(exponent), 0, 1, floor + 3);
      pen.fill('muted').fillText(formatDuration(10 ** exponent).replace(/\.0+/, ''), xOf(exponent), height - 3);
    }
    pen.fill('muted').fillRect(AXIS_MARGIN, floor, axisWidth + 1, 1);

    const tallest = Math.max(...bars.values());
    for (const [bar, calls] of bars) {
      const exponents = [bar / BARS_PER_DECADE, (bar + 1) / BARS_PER_DECADE];
      const [left, right] = exponents.map(xOf);
      for (const [colour, amount] of Object.entries({ meter: calls, bar: partBars.get(bar) ?? 0 })) {
        const size = amount && Math.max(LEAST_BAR_HEIGHT, Math.round((amount / tallest) * floor));
        pen.fill(colour).fillRect(left + 1, floor - size, Math.max(1, right - left - 1), size);
      }
      const heading = exponents.map((exponent) => formatDuration(exponent && 10 ** exponent)).join(' to ');
      const count = (estimated ? '~' : '') + formatCount(Math.round(calls));
      const share = formatShare(calls, all.calls);
      this.bars.push({ left, right, description: [heading, [['calls', `${count} (${share})`]]] });
    }
    // The longest call is known even where too few are like it to make a bar.
    pen.fill('ink').fill(new Path2D(`M${xOf(longest)} ${floor + 1}l4 5h-8z`));
  }
}
