// What is zoomed, selected and searched for, and the actions that change it.

import { byId } from '../core/dom.js';
import { compileQuery, findNodes, stepThrough } from '../core/search.js';
import { hideTooltip, showTooltip } from '../core/tooltip.js';
import { describeBox, describeMatches } from './describe.js';
import { drawGraph, DRAWN_ROWS, sizeGraph } from './graph.js';
import { callerBands, layOut, partFrom, recursionBands, ROW_HEIGHT } from './layout.js';

/** @import { Scene } from './graph.js' */
/** @import { View } from './layout.js' */
/** @import { Frame, Profile } from './profile.js' */

const MARGIN = 12;

export class Viewer {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.root = profile.frames[0];
    this.scroller = byId('scroller');
    /** @type {View} */
    this.view = { frame: this.root };
    const ranks = profile.changeRanks;
    const changes = findNodes(profile.tree, (node) => ranks[node]);
    changes.nodes.sort((a, b) => ranks[b] - ranks[a]);
    /** @type {Scene} */
    this.scene = { boxes: [], strips: [], width: 0, matches: null, changes, selected: null };
    this.bands = recursionBands(profile);
    /** @type {string[]} about the query */
    this.remarks = [];
    this.matchIndex = -1;
    this.drawnRow = 0;
  }

  get zoomed() {
    return this.view.frame !== this.root || this.view.part !== undefined;
  }

  get topRow() {
    return Math.floor(this.scroller.scrollTop / ROW_HEIGHT);
  }

  arrange() {
    const { scene } = this;
    scene.width = Math.max(100, this.scroller.clientWidth - 2 * MARGIN);
    Object.assign(scene, layOut(this.view, scene.width, this.bands));
    sizeGraph(scene);
    byId('reset').hidden = !this.zoomed;
    this.draw();
  }

  draw() {
    hideTooltip();
    this.drawnRow = this.topRow;
    drawGraph(this.scene, this.drawnRow);
  }

  scrolled() {
    if (Math.abs(this.topRow - this.drawnRow) > DRAWN_ROWS / 4) this.draw();
  }

  /** @param {View} view */
  zoom(view) {
    this.view = view;
    this.bands = this.zoomed ? callerBands(view.frame) : recursionBands(this.profile);
    this.scene.selected = null;
    this.scroller.scrollTop = 0;
    this.arrange();
  }

  zoomOut() {
    const { frame, part } = this.view;
    this.zoom({ frame: part ? frame : (frame.parent ?? frame) });
  }

  openBands() {
    this.bands = [];
    this.arrange();
  }

  /** @param {Frame} frame */
  boxOf(frame) {
    return this.scene.boxes.find((box) => box.frame === frame && box.kind !== 'group');
  }

  /**
   * Selects and describes a frame, changing the view if that is what it takes to show it.
   * @param {Frame} frame
   */
  select(frame) {
    if (!this.boxOf(frame) && frame.parent) {
      this.zoom(partFrom(frame.parent, frame.parent.children.indexOf(frame), this.scene.width));
    }
    const box = this.boxOf(frame);
    if (!box) return;
    const y = box.row * ROW_HEIGHT;
    const { scroller } = this;
    scroller.scrollTop = Math.min(y, Math.max(scroller.scrollTop, y + 2 * ROW_HEIGHT - scroller.clientHeight));
    this.scene.selected = frame;
    this.draw();
    const origin = byId('graph').getBoundingClientRect();
    const point = { clientX: origin.left + box.x, clientY: origin.top + y + ROW_HEIGHT / 2 };
    showTooltip(point, describeBox(this.profile, box));
  }

  /** @param {(frame: Frame) => Frame | null | undefined} step */
  moveSelection(step) {
    const { selected } = this.scene;
    this.select(selected ? (step(selected) ?? selected) : this.view.frame);
  }

  /** @param {string} query */
  search(query) {
    const { frames, functions, tree } = this.profile;
    const { test, remarks } = compileQuery(query);
    const named = new Set(functions.filter(({ name, shortName }) => test(name, shortName)));
    this.scene.matches = query ? findNodes(tree, (node) => named.has(frames[node].function)) : null;
    this.remarks = remarks;
    this.matchIndex = -1;
    this.showMatches();
    this.draw();
  }

  showMatches() {
    const { matches } = this.scene;
    const parts = matches ? [...this.remarks, ...describeMatches(this.profile, matches, this.matchIndex)] : [];
    byId('matched').textContent = parts.join(' · ');
  }

  /** @param {1 | -1} direction */
  goToMatch(direction) {
    const { nodes } = this.scene.matches ?? this.scene.changes;
    if (nodes.length === 0) return;
    [this.matchIndex] = stepThrough(nodes, this.matchIndex, direction, (node) => {
      this.zoom({ frame: this.profile.frames[node] });
      this.select(this.view.frame);
    });
    if (this.scene.matches) this.showMatches();
    else byId('matched').textContent = `change ${this.matchIndex + 1} of ${nodes.length}`;
  }
}
