// Who calls one function and what it calls, each as a list and as a flame graph that starts from that function.

import { remember } from '../../core/cache.js';
import { make, updateChildren } from '../../core/dom.js';
import { NeighbourCell } from '../model/neighbours.js';
import { FlameGraph, trailOf } from '../page/flame_graph.js';
import { Rows, tableCell } from '../page/rows.js';
import { makeButton } from '../page/widgets.js';
import { createFlame } from './flame.js';
import { weightHeading } from './function_cells.js';
import { neighbourRows } from './neighbour_rows.js';

/** @import { Cell } from '../model/cells.js' */
/** @import { View } from '../page/shell.js' */
/** @import { App } from './app.js' */

const OVERLAP_NOTE = 'Recursive calls overlap: widths are scaled.';

class NeighbourPane {
  /**
   * @param {CallersView} view
   * @param {'callers' | 'callees'} direction
   */
  constructor(view, direction) {
    const { app } = view;
    this.app = app;
    this.direction = direction;
    this.memory = remember();
    /** The name under which the state keeps the cursor's path. Only one of the panes has a cursor. */
    this.cursorName = `${direction}Cursor`;
    this.rows = new Rows(app, {
      name: `${direction}List`,
      className: 'neighbours',
      height: 24,
      pick: (index) => view.open(this.content.rows[index].frame),
    });
    this.flame = createFlame(app, {
      name: direction,
      root: () => this.content.root,
      cursor: () => (app.state.get(this.cursorName) ? this.content.root.follow(app.state.get(this.cursorName)) : null),
      pick: (cell) => view.point(this, cell),
      open: (cell) => (cell.frame === app.subjectFrame ? this.flame.zoomTo(this.content.root) : view.open(cell.frame)),
    });
    this.words = direction === 'callers' ? 'Callers of ' : 'Called by ';
    this.name = make('code');
    this.heading = tableCell('title', this.words, this.name);
    this.note = make('span');
    this.reset = makeButton('Reset zoom', 'Show all (0)', () => this.flame.zoomTo(this.content.root));
    const graph = make('div', { className: 'graph' }, this.flame.element, make('p', {}, this.note, this.reset));
    this.element = make('div', { id: direction, className: 'pane' }, this.rows.element, graph);
  }

  /** All that the state keeps for it. */
  get stateNames() {
    return [this.direction, this.cursorName, this.flame.scroll.name, this.rows.scroll.name];
  }

  get content() {
    const { app: { functions, profile, weight, subjectFrame }, direction } = this;
    return this.memory([functions, weight.metric, subjectFrame], () => {
      const sums = functions.sumsOf(subjectFrame);
      const root = new NeighbourCell({ profile, metric: weight.metric, direction, byName: false }, sums);
      const overlaps = sums.total.nodes.length < sums.nodes.length && !root.weighsOwnCalls;
      return { root, overlaps, rows: neighbourRows(sums, direction === 'callers', weight) };
    });
  }

  draw() {
    const { weight, profile, subjectFrame, state } = this.app;
    const { root, rows, overlaps } = this.content;
    const names = profile.namesOf(subjectFrame);
    const columns = [
      { heading: this.heading, width: 120, grows: 1 },
      { heading: tableCell('number', 'Calls'), width: 100 },
      { heading: tableCell('number', root.weighsOwnCalls ? 'Share' : weightHeading('Total', weight)), width: 156 },
    ];
    this.rows.draw(columns, rows.length, (index, fit) => ({ ...rows[index], cells: rows[index].cells(fit) }));
    this.name.title = names.name;
    updateChildren(this.name, [new Text(this.rows.fitterOf(columns)(names, this.words.length))]);
    updateChildren(this.note, [new Text(overlaps ? OVERLAP_NOTE : '')]);
    this.reset.hidden = !state.get(this.direction);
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
    /** @type {string[]} the functions that were left by opening another */
    this.visited = [];
    element.append(...this.panes.map((pane) => pane.element));
    const switchPanes = () => {
      const other = this.panes[1 - this.panes.indexOf(this.active)];
      this.point(other, other.content.root);
    };
    this.keys = [
      { keys: ['x'], help: 'Switch between callers and callees', run: switchPanes },
      { keys: ['b'], help: 'Back to the last function', run: () => this.goBack() },
      ...FlameGraph.keys(() => this.active.flame),
    ];
  }

  /** The pane that has the keyboard. */
  get active() {
    return this.app.state.choice('pane', this.panes.map((pane) => ({ name: pane.direction, pane }))).pane;
  }

  /** @type {(pane: NeighbourPane, cell: Cell | null) => void} */
  point(pane, cell) {
    const cursors = this.panes.map((each) => [each.cursorName, cell && each === pane ? trailOf(cell) : '']);
    this.app.state.set({ pane: pane === this.panes[0] ? '' : pane.direction, ...Object.fromEntries(cursors) });
  }

  /** @param {number} frame */
  open(frame) {
    const { profile, subjectFrame } = this.app;
    if (profile.isHeading(frame) || frame === subjectFrame) return;
    this.visited.push(profile.idOf(subjectFrame));
    this.app.select(frame);
  }

  goBack() {
    const id = this.visited.pop();
    if (id) this.app.select(this.app.data.frames.find(id));
  }

  /** A zoom, a cursor or a scroll holds for one function, which `panesOf` names, however another comes to be shown. */
  draw() {
    const { state, profile, subjectFrame } = this.app;
    const [id, names] = [profile.idOf(subjectFrame), this.panes.flatMap((pane) => pane.stateNames)];
    if (![id, ''].includes(state.get('panesOf'))) state.note(Object.fromEntries(names.map((name) => [name, ''])));
    this.panes.forEach((pane) => pane.draw());
    state.note({ panesOf: names.some((name) => state.get(name)) ? id : '' });
  }
}
