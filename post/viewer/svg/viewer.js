// What is zoomed, selected and searched for, and the actions that change it.

import { byId } from '../core/dom.js';
import { compileQuery, findNodes, stepThrough } from '../core/search.js';
import { hideTooltip, showTooltip } from '../core/tooltip.js';
import { describeBox, describeFoundFunction, describeMatches } from './describe.js';
import { drawGraph, DRAWN_ROWS, holdsFound, sizeGraph } from './graph.js';
import { markTopFunction } from './header.js';
import { assignIds } from './ids.js';
import { callerBands, layOut, partFrom, recursionBands, ROW_HEIGHT } from './layout.js';

/** @import { Scene } from './graph.js' */
/** @import { Box, View } from './layout.js' */
/** @import { Frame, Profile, ProfileFunction } from './profile.js' */

const MARGIN = 12;

export class Viewer {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.root = profile.frames[0];
    this.scroller = byId('scroller');
    this.searchBox = /** @type {HTMLInputElement} */ (byId('search'));
    /** @type {View} */
    this.view = { frame: this.root };
    const ranks = profile.changeRanks;
    const changes = findNodes(profile.tree, (node) => ranks[node]);
    changes.nodes.sort((a, b) => ranks[b] - ranks[a]);
    /** @type {Scene} */
    this.scene = { boxes: [], strips: [], width: 0, matches: null, changes, selected: null };
    this.ids = assignIds(profile);
    this.bandsAreOpen = false;
    this.query = '';
    /** @type {ProfileFunction | null} whose frames are marked, in place of the matches of a query */
    this.foundFunction = null;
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
    const bands = this.zoomed ? callerBands(this.view.frame) : recursionBands(this.profile);
    Object.assign(scene, layOut(this.view, scene.width, this.bandsAreOpen ? [] : bands));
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
    this.bandsAreOpen = false;
    this.scene.selected = null;
    this.scroller.scrollTop = 0;
    this.arrange();
  }

  zoomOut() {
    const { frame, part } = this.view;
    this.zoom({ frame: part ? frame : (frame.parent ?? frame) });
  }

  openBands() {
    this.bandsAreOpen = true;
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
    this.scene.selected = frame;
    this.scrollTo(box);
    this.describeSelected();
  }

  /** @param {Box} box scrolls no further than it takes to show it */
  scrollTo(box) {
    const y = box.row * ROW_HEIGHT;
    const { scroller } = this;
    scroller.scrollTop = Math.min(y, Math.max(scroller.scrollTop, y + 2 * ROW_HEIGHT - scroller.clientHeight));
    this.draw();
  }

  describeSelected() {
    const box = this.scene.selected && this.boxOf(this.scene.selected);
    if (!box) return;
    const origin = byId('graph').getBoundingClientRect();
    const point = { clientX: origin.left + box.x, clientY: origin.top + (box.row + 0.5) * ROW_HEIGHT };
    const { top, bottom } = this.scroller.getBoundingClientRect();
    if (point.clientY > top && point.clientY < bottom) showTooltip(point, describeBox(this.profile, box));
  }

  /** @param {(frame: Frame) => Frame | null | undefined} step */
  moveSelection(step) {
    const { selected } = this.scene;
    this.select(selected ? (step(selected) ?? selected) : this.view.frame);
  }

  /**
   * Marks the frames whose names match a query, or else those of one function.
   * @param {string} query
   * @param {ProfileFunction | null} item
   */
  search(query, item = null) {
    const { frames, functions, tree } = this.profile;
    const { test, remarks } = compileQuery(query);
    const named = new Set(item ? [item] : functions.filter(({ name, shortName }) => test(name, shortName)));
    this.scene.matches = query || item ? findNodes(tree, (node) => named.has(frames[node].function)) : null;
    this.query = query;
    if (this.searchBox.value !== query) this.searchBox.value = query;
    this.foundFunction = item;
    this.remarks = remarks;
    this.matchIndex = -1;
    markTopFunction(item ? functions.indexOf(item) : -1);
    this.showMatches();
    this.draw();
  }

  /** @param {ProfileFunction} item marks its frames in the whole graph, and scrolls to the widest */
  findFunction(item) {
    this.search('', item);
    this.zoom({ frame: this.root });
    const { scene } = this;
    const marked = scene.boxes.filter((box) => box.kind === 'frame' && box.frame.function === item);
    const widest = marked.sort((a, b) => b.width - a.width)[0] ?? scene.boxes.find((box) => holdsFound(box, scene));
    if (widest) this.scrollTo(widest);
  }

  showMatches() {
    const { profile, foundFunction, matchIndex } = this;
    const { matches, changes } = this.scene;
    const parts = [...this.remarks];
    if (matches && foundFunction) parts.push(...describeFoundFunction(profile, foundFunction, matches, matchIndex));
    else if (matches) parts.push(...describeMatches(profile, matches, matchIndex));
    else if (matchIndex >= 0) parts.push(`change ${matchIndex + 1} of ${changes.nodes.length}`);
    byId('matched').textContent = parts.join(' · ');
    byId('next').textContent = matches ? 'Next ›' : 'Next change ›';
    byId('steps').hidden = (matches ?? changes).nodes.length === 0;
  }

  /** @param {1 | -1} direction */
  goToMatch(direction) {
    const { nodes } = this.scene.matches ?? this.scene.changes;
    if (nodes.length === 0) return;
    [this.matchIndex] = stepThrough(nodes, this.matchIndex, direction, (node) => {
      this.zoom({ frame: this.profile.frames[node] });
      this.select(this.view.frame);
    });
    // A longer text may take another line, which moves the graph and with it the place for the tooltip.
    this.showMatches();
    this.describeSelected();
  }

  /** @returns {import('./address.js').Choices} all that `restore` needs to show the same picture */
  choices() {
    const { frames, functions } = this.ids;
    const { frame, part } = this.view;
    return {
      zoom: frame !== this.root && frames.idOf(frame),
      part: part && `${frames.idOf(frame.children[part.first])}.${part.end - part.first}`,
      open: this.bandsAreOpen,
      search: this.query,
      function: functions.idOf(this.foundFunction),
      match: this.matchIndex + 1,
      select: frames.idOf(this.scene.selected),
      scroll: Math.round(this.scroller.scrollTop),
    };
  }

  /** @param {URLSearchParams} choices */
  restore(choices) {
    const { frames, functions } = this.ids;
    const [zoomed, item] = [frames.find(choices.get('zoom')), functions.find(choices.get('function'))];
    this.search(item ? '' : (choices.get('search') ?? ''), item);
    const match = parseInt(choices.get('match') ?? '');
    if (match > 0 && match <= (this.scene.matches ?? this.scene.changes).nodes.length) this.matchIndex = match - 1;
    if ((choices.has('zoom') && !zoomed) || (choices.has('function') && !item)) {
      this.remarks = ['The address names something that is not in this graph', ...this.remarks];
    }
    this.showMatches();

    const frame = zoomed ?? this.root;
    const [firstId, count] = (choices.get('part') ?? '').split('.');
    const first = frame.children.findIndex((child) => child === frames.find(firstId));
    const end = Math.min(first + parseInt(count), frame.children.length);
    this.view = first >= 0 && end > first ? { frame, part: { first, end } } : { frame };
    this.bandsAreOpen = choices.has('open');
    this.scene.selected = frames.find(choices.get('select'));
    this.arrange();
    this.scroller.scrollTop = Number(choices.get('scroll'));
    this.scrolled();
    this.describeSelected();
  }
}
