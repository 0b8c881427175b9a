// Holds the data, and works out what follows from it and the state.

import { remember } from '../../core/cache.js';
import { Functions } from '../model/functions.js';
import { findMatches } from '../model/matches.js';
import { Profile } from '../model/profile.js';
import { Shell } from '../page/shell.js';

/** @import { Data, Tree } from '../model/data.js' */
/** @import { Tab } from '../page/shell.js' */

/** @typedef {Tab<App> & { suits?: (data: Data) => boolean }} ViewKind a view, which gets a tab if it suits the data */

/**
 * Makes the views show other values than the data's, such as those of a range of time.
 * @typedef {object} Narrowing
 * @property {string} caption
 * @property {(data: Data) => Data} derive is called again for new data; see since.js
 * @property {() => void} clear is called when the user dismisses it
 */

export class App extends Shell {
  /**
   * @param {Data} data
   * @param {ViewKind[]} kinds the first is the default
   */
  constructor(data, kinds) {
    const { weight, inverted, group, sort } = data.settings;
    const defaults = { weight, inverted: inverted ? '1' : '', group: group ?? '', sort: sort ?? 'self' };
    super(kinds.filter(({ suits }) => suits?.(data) ?? true), defaults);
    this.data = data;
    /** @type {Narrowing | null} */
    this.narrowing = null;
    this.memory = {
      shown: remember(),
      profile: remember(),
      functions: remember(),
      matches: remember(),
      heaviest: remember(),
    };
  }

  /** @param {Data} data replaces the old, whose sources it inherits if it has none. The state stays. */
  setData(data) {
    this.data = data.sources ? data : { ...data, sources: this.data.sources };
    this.redraw();
  }

  /** The data, narrowed. */
  get shown() {
    const { data, narrowing } = this;
    return this.memory.shown([data, narrowing], () => narrowing?.derive(data) ?? data);
  }

  /** @param {Tree | undefined} tree whether the pickers take it. Labels of one key are alternatives. */
  takes(tree) {
    const threads = this.state.get('threads');
    const labels = new URLSearchParams(this.state.get('labels'));
    if (threads && !(tree && threads.split('.').includes(String(tree.tid)))) return false;
    const processes = this.state.get('processes');
    if (processes && !processes.split('/').includes(encodeURIComponent(tree?.process ?? ''))) return false;
    return [...labels.keys()].every((key) =>
      tree?.labels.some((label) => label[0] === key && labels.getAll(key).includes(label[1])),
    );
  }

  /** All of the state that `takes` depends on. */
  get picks() {
    return ['processes', 'threads', 'labels'].map((name) => this.state.get(name));
  }

  get profile() {
    const { shown, state } = this;
    const group = state.get('group');
    const choice = { takes: this.takes.bind(this), group };
    return this.memory.profile([shown, ...this.picks, group], () => new Profile(shown, choice));
  }

  get functions() {
    const { profile } = this;
    return this.memory.functions([profile], () => new Functions(profile));
  }

  /** Null while nothing is searched for. */
  get matches() {
    const [profile, query] = [this.profile, this.state.get('search')];
    return this.memory.matches([profile, query], () => (query ? findMatches(profile, query) : null));
  }

  get weight() {
    return this.state.choice('weight', this.shown.weights);
  }

  get knowsTimePerCall() {
    return this.profile.knows('time') && this.profile.knows('calls');
  }

  /** Whether frames are coloured by time per call. */
  get showsHeat() {
    return Boolean(this.state.get('heat')) && this.knowsTimePerCall;
  }

  /** The frame that is selected in all views, or -1. */
  get selectedFrame() {
    const id = this.state.get('function');
    return id ? this.data.frames.find(id) : -1;
  }

  /** The selected frame, or else the one with the most weight of its own. */
  get subjectFrame() {
    const { selectedFrame, functions, weight } = this;
    if (selectedFrame >= 0) return selectedFrame;
    return this.memory.heaviest([functions, weight.metric], () => {
      const sums = functions.column(weight.metric, false);
      return functions.frames.reduce((a, b) => (sums[b] > sums[a] ? b : a), functions.frames[0] ?? 0);
    });
  }

  /** The node of the profile, if one path of the selected function is selected; or -1. */
  get selectedNode() {
    const path = this.state.get('path');
    return path ? this.profile.findPath(path) : -1;
  }

  /**
   * @param {number} frame or -1 for none
   * @param {number} node of the profile, or -1 for all paths of the frame
   */
  select(frame, node = -1) {
    const id = frame < 0 || this.profile.isHeading(frame) ? '' : this.data.frames.id[frame];
    this.state.set({ function: id, path: node > 0 ? this.profile.pathOf(node) : '', cursor: '' });
  }

  /** Clears the selection, or else the narrowing. */
  backOut() {
    if (['function', 'path', 'cursor'].some((name) => this.state.get(name))) this.select(-1);
    else this.narrowing?.clear();
  }
}
