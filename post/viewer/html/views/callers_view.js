// Who calls one function and what it calls, each as a list and as a flame graph that starts from that function.

import { getOrAdd, remember } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { formatCount, formatShare } from '../../core/numbers.js';
import { sitesOf } from '../model/call_sites.js';
import { Cell } from '../model/cells.js';
import { Sum } from '../model/sum.js';
import { FlameGraph } from '../page/flame_graph.js';
import { meterCell, Rows, tableCell } from '../page/rows.js';
import { createFlame } from './flame.js';
import { callsCell, nameCell, weightCell, weightHeading } from './function_cells.js';
import { formatSiteTotal, heaviestSitesFirst } from './site_cells.js';

/** @import { CallSite } from '../model/call_sites.js' */
/** @import { Weight } from '../model/data.js' */
/** @import { FunctionSums } from '../model/functions.js' */
/** @import { View } from '../page/shell.js' */
/** @import { App } from './app.js' */

/**
 * The calls between the function and each neighbour, heaviest first. The callers' totals add up to the function's.
 * @param {FunctionSums} sums
 * @param {boolean} ofCallers
 * @param {string} metric
 */
function listNeighbours({ functions, nodes, total }, ofCallers, metric) {
  const { profile } = functions;
  const outermost = new Set(Array.from(total.nodes));
  /** @type {Map<number, number[]>} */
  const groups = new Map();
  for (const node of ofCallers ? nodes : Array.from(nodes).flatMap((own) => [...profile.childrenOf(own)])) {
    const frame = profile.frame[ofCallers ? profile.parent[node] : node];
    getOrAdd(groups, frame, () => []).push(node);
  }
  const neighbours = Array.from(groups, ([frame, members]) => {
    const tops = ofCallers ? members.filter((node) => outermost.has(node)) : functions.outermostAmong(members);
    return { frame, own: new Sum(profile, members, false), total: new Sum(profile, tops, true) };
  });
  return neighbours.sort(
    (a, b) => b.total.amount(metric) - a.total.amount(metric) || b.own.amount('calls') - a.own.amount('calls'),
  );
}

/** @type {(site: CallSite, weight: Weight, whole: number) => HTMLElement[]} */
function siteCells(site, weight, whole) {
  const { file, line, values } = site;
  const value = weight.metric === 'calls' ? undefined : values[weight.metric];
  return [
    tableCell('place site', line ? `${file?.replace(/.*\//, '') ?? 'line'}:${line}` : 'any line'),
    tableCell('number', values.calls === undefined ? '–' : formatCount(values.calls)),
    value === undefined
      ? meterCell('–', 0)
      : meterCell(formatSiteTotal(site, weight), value / whole, formatShare(value, whole)),
  ];
}

class NeighbourPane {
  /**
   * @param {CallersView} view
   * @param {'callers' | 'callees'} direction
   */
  constructor(view, direction) {
    const { app } = view;
    this.view = view;
    this.direction = direction;
    this.memory = remember();
    /** @type {string | null} the cursor's path */
    this.trail = null;
    this.rows = new Rows(() => app.redraw(), {
      className: 'neighbours',
      height: 24,
      pick: (index) => view.open(this.content.rows[index].frame),
    });
    this.flame = createFlame(app, {
      name: direction,
      root: () => this.content.root,
      cursor: () => (this.trail === null ? null : this.content.root.follow(this.trail)),
      pick: (cell) => view.point(this, cell?.path ?? null),
      open: (cell) => view.open(cell.frame),
    });
    this.element = make('div', { id: direction, className: 'pane' }, this.rows.element, this.flame.element);
  }

  get content() {
    const { functions, profile, weight, subjectFrame } = this.view.app;
    const { direction } = this;
    return this.memory([functions, weight.metric, subjectFrame], () => {
      const sums = functions.sumsOf(subjectFrame);
      const shape = { profile, metric: weight.metric, direction, byName: false };
      const ofCallers = direction === 'callers';
      const sites = sitesOf(profile).filter((site) => (ofCallers ? site.callee : site.caller) === subjectFrame);
      heaviestSitesFirst(sites, weight.metric);
      // Each neighbour is followed by its call sites.
      const rows = listNeighbours(sums, ofCallers, weight.metric).flatMap((neighbour) => {
        const own = sites.filter((site) => (ofCallers ? site.caller : site.callee) === neighbour.frame);
        return [null, ...own].map((site) => ({ ...neighbour, site }));
      });
      return { root: new Cell(shape, null, subjectFrame, sums.total.nodes), rows };
    });
  }

  draw() {
    const { weight, profile, functions, subjectFrame } = this.view.app;
    const { root, rows } = this.content;
    const ofCallers = this.direction === 'callers';
    const name = make('code', {}, profile.nameOf(subjectFrame));
    const title = tableCell('title', ofCallers ? 'Callers of ' : 'Called by ', name);
    const headings = [title, tableCell('number', 'Calls'), tableCell('number', weightHeading('Total', weight))];
    this.rows.draw(headings, rows.length, (index) => {
      const { frame, own, total, site } = rows[index];
      if (site) return { cells: siteCells(site, weight, root.weight), className: 'site' };
      const named = nameCell(frame, ofCallers ? functions.sumsOf(frame).own : own);
      return { cells: [named, callsCell(own), weightCell(total, weight, root.weight)], className: '' };
    });
    this.flame.draw();
  }
}

/** @implements {View} */
export class CallersView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    this.panes = [new NeighbourPane(this, 'callers'), new NeighbourPane(this, 'callees')];
    this.active = this.panes[0];
    /** @type {string[]} the functions that were left by opening another */
    this.visited = [];
    element.append(...this.panes.map((pane) => pane.element));
    const other = () => this.panes[1 - this.panes.indexOf(this.active)];
    this.keys = [
      { keys: ['x'], help: 'Switch between callers and callees', run: () => this.point(other(), '') },
      { keys: ['b'], help: 'Back to the last function', run: () => this.show(this.visited.pop()) },
      ...FlameGraph.keys(() => this.active.flame),
    ];
  }

  /** @type {(pane: NeighbourPane, trail: string | null) => void} */
  point(pane, trail) {
    this.active = pane;
    for (const each of this.panes) each.trail = each === pane ? trail : null;
    this.app.redraw();
  }

  /** @param {string | undefined} id */
  show(id) {
    if (!id) return;
    this.point(this.active, null);
    this.app.state.set({ function: id, path: '', callers: '', callees: '' });
  }

  /** @param {number} frame */
  open(frame) {
    const { profile, subjectFrame } = this.app;
    if (profile.isHeading(frame) || frame === subjectFrame) return;
    this.visited.push(profile.idOf(subjectFrame));
    this.show(profile.idOf(frame));
  }

  draw() {
    this.panes.forEach((pane) => pane.draw());
  }
}
