// Under the timeline's lanes: a heap's summary, its live bytes over time, and the sizes of its blocks.

import { make, updateChildren } from '../../core/dom.js';
import { makeBar, paintChoices } from '../page/widgets.js';
import { HeapCurve } from './heap_curve.js';
import { SIZE_MEASURES, SizeHistogram } from './heap_sizes.js';

/** @import { TimeWindow } from './time_window.js' */

export class HeapPanel {
  /** @param {TimeWindow} time */
  constructor(time) {
    this.app = time.app;
    this.curve = new HeapCurve(time);
    this.sizes = new SizeHistogram();
    this.summary = make('p', { id: 'heap-summary' });
    this.heaps = make('select', { id: 'heap', ariaLabel: 'Heap' });
    this.heaps.onchange = () => this.app.state.set({ heap: this.heaps.value });
    this.measures = make('div', { className: 'segments' });
    this.sizeBar = makeBar(make('h2', {}, 'Block sizes, in bytes'), this.measures);
    const bar = makeBar(make('h2', {}, 'Live memory'), this.heaps, this.summary);
    this.element = make('div', { id: 'memory' }, bar, this.curve.element, this.sizeBar, this.sizes.element);
  }

  get heap() {
    const { data: { heaps }, state } = this.app;
    return heaps.find(({ name }) => name === state.get('heap')) ?? heaps.find((heap) => heap.on_paths) ?? heaps[0];
  }

  /** @param {number} width of the lanes */
  draw(width) {
    const { data: { heaps }, state } = this.app;
    const measure = state.choice('sizes', SIZE_MEASURES);
    const { name: chosen, summary, obstacle, curves, size_classes: classes } = this.heap;
    const remarks = [
      obstacle,
      state.get('recent') && 'over the whole run',
      curves.length > 1 && 'one curve a process',
      curves.some(({ cut }) => cut) && 'the curve ends early, for lack of room',
    ];
    this.heaps.hidden = heaps.length < 2;
    updateChildren(this.heaps, heaps.map(({ name }) => make('option', { value: name }, name)));
    if (this.heaps.value !== chosen) this.heaps.value = chosen;
    paintChoices(this.measures, state, 'sizes', SIZE_MEASURES, measure.name);
    this.summary.title = [summary, ...remarks.filter(Boolean)].join(' · ');
    updateChildren(this.summary, [new Text(this.summary.title)]);
    this.summary.className = obstacle ? 'warning' : '';
    this.curve.element.hidden = !curves.length;
    this.sizeBar.hidden = this.sizes.element.hidden = !classes?.length;
    this.sizes.draw(classes ?? [], measure);
    if (curves.length) this.curve.draw(curves, width);
  }
}
