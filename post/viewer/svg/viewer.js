// What is zoomed, selected and searched for, and the actions that change it.

import { sortChanges } from '../core/change.js';
import { describeFrame, describeMatches } from './describe.js';
import { byId } from './dom.js';
import { DRAWN_ROWS, drawGraph, sizeGraph } from './graph.js';
import { ROW_HEIGHT, callerBands, layOut, partFrom } from './layout.js';
import { findMatches } from '../core/search.js';
import { hideTooltip, showTooltip } from './tooltip.js';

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
    /** @type {Scene} */
    this.scene = { profile, boxes: [], strips: [], width: 0, matches: null, selected: null };
    this.bands = profile.bands;
    /** In a diff, what is gone through while nothing is searched for. */
    this.changes = sortChanges(profile.frames.filter((frame) => frame.parent && frame.change?.tone));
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
    this.bands = this.zoomed ? callerBands(view.frame) : this.profile.bands;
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
    showTooltip(describeFrame(this.profile, frame), origin.left + box.x, origin.top + y + ROW_HEIGHT / 2);
  }

  /** @param {(frame: Frame) => Frame | null | undefined} step */
  moveSelection(step) {
    const { selected } = this.scene;
    this.select(selected ? (step(selected) ?? selected) : this.view.frame);
  }

  /** @param {string} query */
  search(query) {
    this.scene.matches = query ? findMatches(this.profile, query) : null;
    this.matchIndex = -1;
    this.showMatches();
    this.draw();
  }

  showMatches() {
    const { matches } = this.scene;
    byId('matched').textContent = matches ? describeMatches(this.profile, matches, this.matchIndex) : '';
  }

  /** @param {1 | -1} direction */
  goToMatch(direction) {
    const frames = this.scene.matches?.frames ?? this.changes;
    if (frames.length === 0) return;
    const from = this.matchIndex < 0 && direction < 0 ? 0 : this.matchIndex;
    this.matchIndex = (from + direction + frames.length) % frames.length;
    const frame = frames[this.matchIndex];
    this.zoom({ frame });
    this.select(frame);
    this.showMatches();
    if (!this.scene.matches) byId('matched').textContent = `change ${this.matchIndex + 1} of ${frames.length}`;
  }
}
