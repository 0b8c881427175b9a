// The selected function's source with the samples and the calls of each line, beside the heaviest lines of the profile.

import { getOrAdd, remember } from '../../core/cache.js';
import { make, updateChildren } from '../../core/dom.js';
import { fitName } from '../../core/label.js';
import { formatCount, formatShare, formatShortCount } from '../../core/numbers.js';
import { stepThrough } from '../../core/search.js';
import { mergeSites, sitesOf } from '../model/call_sites.js';
import { KIND } from '../model/data.js';
import { meterCell, Rows, tableCell } from '../page/rows.js';
import { formatFigure } from './describe.js';
import { weightHeading } from './function_cells.js';
import { formatSiteTotal, heaviestSitesFirst, SITE_NAME_COLUMNS } from './site_cells.js';
import { SourceText } from './syntax.js';

/** @import { CallSite } from '../model/call_sites.js' */
/** @import { Functions } from '../model/functions.js' */
/** @import { Profile } from '../model/profile.js' */
/** @import { View } from '../page/shell.js' */
/** @import { App } from './app.js' */

/** @typedef {{ frame: number, owner: number, file: string | null, line: number, amount: number }} HotLine */

/**
 * Heaviest first. `owner` is the frame of the line's function.
 * @param {Profile} profile
 * @param {string} metric
 */
function listHotLines({ data: { nodes }, frames, target }, metric) {
  /** @type {Map<number, HotLine>} */
  const lines = new Map();
  const values = nodes.values[metric] ?? [];
  for (let node = 1; node < values.length; node++) {
    const frame = nodes.frame[node];
    if (frames.kind[frame] !== KIND.line || target[node] < 0 || !values[node]) continue;
    // The line of a wait is below the library function, and belongs to its caller.
    let above = nodes.parent[node];
    if (nodes.values.blocked?.[node]) {
      do above = nodes.parent[above];
      while (frames.kind[nodes.frame[above]] === KIND.zone);
    }
    const owner = nodes.frame[above];
    const create = () => ({ frame, owner, file: frames.file[frame], line: frames.line[frame], amount: 0 });
    getOrAdd(lines, frame, create).amount += values[node];
  }
  return [...lines.values()].sort((a, b) => b.amount - a.amount);
}

/**
 * Allocations have paths but no lines, so a function's own are shown where it starts.
 * @param {Functions} functions
 * @param {string} metric
 * @returns {HotLine[]}
 */
function listHotFunctions(functions, metric) {
  const { file, line } = functions.profile.frames;
  const amounts = functions.column(metric, false);
  return Array.from(functions.frames)
    .filter((frame) => amounts[frame] && file[frame])
    .map((frame) => ({ frame, owner: frame, file: file[frame], line: line[frame], amount: amounts[frame] }))
    .sort((a, b) => b.amount - a.amount);
}

/** @implements {View} */
export class SourceView {
  /**
   * @param {App} app
   * @param {HTMLElement} element
   */
  constructor(app, element) {
    this.app = app;
    this.memory = { hot: remember(), text: remember(), margin: remember(), sites: remember() };
    const pick = (/** @type {number} */ index) => this.goTo(this.hotLines[index]);
    this.list = new Rows(app, { name: 'lines', className: 'hot-lines', height: 24, pick });
    this.code = new Rows(app, { name: 'code', className: 'code', height: 19, pick: (i) => this.pickLine(i + 1) });
    this.note = make('p', { className: 'empty' });
    element.append(this.list.element, this.code.element, this.note);
    /** @param {number} backwards */
    const nextHot = (backwards) =>
      stepThrough(this.hotLines, this.hotIndex, backwards ? -1 : 1, (hot) => this.goTo(hot));
    this.keys = [
      ...this.code.keys(() => this.place.line - 1),
      { keys: [']', '['], help: 'Next or previous of the heaviest lines', isGradual: true, run: nextHot },
    ];
  }

  /** Samples give lines only running time, and waits blocked time. */
  get weight() {
    const { weight, shown } = this.app;
    const [running, time] = ['cpu', 'time'].map((wanted) => shown.weights.find(({ metric }) => metric === wanted));
    const isKept = ['samples', 'blocked'].includes(weight.metric) || weight.replacesTime || shown.run.imported;
    return isKept ? weight : (running ?? time ?? weight);
  }

  get hotLines() {
    const [{ profile, functions }, { metric, replacesTime }] = [this.app, this.weight];
    return this.memory.hot([profile, metric], () => {
      const lines = listHotLines(profile, metric);
      return lines.length || !(replacesTime || profile.data.run.imported) ? lines : listHotFunctions(functions, metric);
    });
  }

  get hotIndex() {
    const { file, line, frame } = this.place;
    return this.hotLines.findIndex((hot) => hot.line === line && hot.file === file && hot.owner === frame);
  }

  /** The state's line counts only for the function that it was chosen in. Otherwise it is the heaviest. */
  get place() {
    const { state, selectedFrame, data: { frames } } = this.app;
    const frame = selectedFrame >= 0 ? selectedFrame : (this.hotLines[0]?.owner ?? this.app.subjectFrame);
    const [id, number] = state.get('line').split('.');
    const chosen = id === frames.id[frame] ? Number(number) : 0;
    const hot = this.hotLines.find(({ owner, line }) => owner === frame && (!chosen || line === chosen));
    return { frame, file: hot?.file ?? frames.file[frame], line: hot?.line ?? (chosen || frames.line[frame]) };
  }

  /** @param {{ owner: number, line: number }} place */
  goTo(place) {
    if (place.owner !== this.app.selectedFrame) this.app.select(place.owner);
    this.app.state.set({ line: `${this.app.data.frames.id[place.owner]}.${place.line}` });
  }

  /** @param {number} line selects the function that starts there or was sampled there, if any */
  pickLine(line) {
    const { file, frame } = this.place;
    const { owner } = this.marginOf(file).get(line) ?? {};
    this.goTo({ owner: owner !== undefined && this.app.data.frames.file[owner] === file ? owner : frame, line });
  }

  /** @param {string | null} file gives the weight of its lines, and the calls of the functions that start there */
  marginOf(file) {
    const { hotLines, app: { functions } } = this;
    return this.memory.margin([hotLines, file], () => {
      const { frames } = functions.profile;
      const calls = functions.column('calls', false);
      /** @type {Map<number, { amount: number, calls: number, owner: number }>} */
      const margin = new Map();
      /** @type {(line: number, owner: number) => { amount: number, calls: number }} */
      const at = (line, owner) => getOrAdd(margin, line, () => ({ amount: 0, calls: 0, owner }));
      for (const hot of hotLines) if (hot.file === file) at(hot.line, hot.owner).amount += hot.amount;
      for (const frame of functions.frames) {
        if (frames.file[frame] === file && calls[frame]) at(frames.line[frame], frame).calls += calls[frame];
      }
      return margin;
    });
  }

  /** @param {string | null} file gives the calls that each of its lines makes, heaviest first */
  sitesIn(file) {
    const { profile, weight } = this.app;
    return this.memory.sites([profile, file, weight.metric], () => {
      const own = sitesOf(profile).filter((site) => site.file === file);
      const merged = mergeSites(own, ({ line, callee }) => `${line}.${callee}`);
      /** @type {Map<number, CallSite[]>} */
      const lines = new Map();
      for (const site of heaviestSitesFirst(merged, weight.metric)) getOrAdd(lines, site.line, () => []).push(site);
      return lines;
    });
  }

  /** @param {CallSite} site */
  siteNote(site) {
    const { profile, weight } = this.app;
    const { calls, [weight.metric]: total } = site.values;
    const cost = total === undefined || weight.metric === 'calls' ? '' : ` ${formatSiteTotal(site, weight)}`;
    const name = fitName(profile.namesOf(site.callee), SITE_NAME_COLUMNS);
    const title = calls === undefined ? 'Its count from this line is unknown' : `${formatCount(calls)} calls`;
    const count = calls === undefined ? '' : ` ×${formatShortCount(calls)}`;
    return make('span', { className: 'call', title }, name + count + cost);
  }

  /** @param {number} amount */
  amountCell(amount) {
    const { unit, metric } = this.weight;
    const text = formatFigure({ value: amount, estimated: unit === 'ns' }, this.weight);
    return meterCell(text, amount / this.hotLines[0].amount, formatShare(amount, this.app.profile.whole(metric)));
  }

  drawList() {
    const { hotLines, hotIndex, app: { profile } } = this;
    const [first] = hotLines;
    const none = this.weight.replacesTime ? 'None has a source' : 'No sample has a line';
    const title = tableCell('title', first ? `Heaviest ${first.frame === first.owner ? 'functions' : 'lines'}` : none);
    const amounts = { heading: tableCell('number', weightHeading('Self', this.weight)), width: 148 };
    this.list.draw([{ heading: title, width: 80, grows: 1 }, amounts], hotLines.length, (index, fit) => {
      const { frame, owner, amount } = hotLines[index];
      const [name, { name: long, shortName: short }] = [profile.nameOf(frame), profile.namesOf(owner)];
      // A line is named after its function, but has no short name of its own.
      const names = { name, shortName: name.startsWith(long) ? short + name.slice(long.length) : name };
      const cells = [tableCell('name', make('span', { title: names.name }, fit(names))), this.amountCell(amount)];
      return { cells, className: index === hotIndex ? 'chosen' : '' };
    });
  }

  /** @type {(text: string, newer: boolean, path: string) => void} */
  drawCode(text, newer, path) {
    const { file, line, frame } = this.place;
    const source = this.memory.text([text], () => new SourceText(text));
    const margin = this.marginOf(file);
    const sites = this.sitesIn(file);
    const warning = make('b', {}, newer ? 'Newer than the binary, so lines may have moved: ' : '');
    const columns = [
      { heading: tableCell('number', weightHeading('Self', this.weight)), width: 140 },
      { heading: tableCell('number', 'Calls'), width: 64 },
      { heading: tableCell('number', 'Line'), width: 56 },
      { heading: tableCell('title', warning, make('code', { title: path }, path)), width: 120, grows: 1 },
    ];
    this.code.draw(columns, source.lines.length, (index) => {
      const { amount, calls, owner } = margin.get(index + 1) ?? {};
      const count = tableCell('number', calls ? `×${formatShortCount(calls)}` : '');
      if (calls) count.title = formatCount(calls);
      const notes = (sites.get(index + 1) ?? []).map((site) => this.siteNote(site));
      const cells = [
        amount ? this.amountCell(amount) : tableCell(''),
        count,
        tableCell(owner === frame ? 'number line own' : 'number line', String(index + 1)),
        tableCell('text', ...source.highlight(index), make('span', { className: 'calls' }, ...notes)),
      ];
      return { cells, className: index + 1 === line ? 'chosen' : '' };
    });
  }

  draw() {
    const { file, line, frame } = this.place;
    const { sources, frames } = this.app.data;
    const source = file && sources && Object.keys(sources).includes(file) ? sources[file] : null;
    const selection = `${file} ${line} ${frames.id[frame]}`;
    if (this.code.scroll.shouldSeek(selection)) this.code.reveal(line - 1, true);
    if (this.list.scroll.shouldSeek(selection)) this.list.reveal(this.hotIndex);
    this.drawList();
    this.code.element.hidden = source?.text === undefined;
    this.note.hidden = !this.code.element.hidden;
    const path = source?.foundAt ?? file ?? '';
    if (source?.text !== undefined) return this.drawCode(source.text, Boolean(source.newer), path);
    const lacking = this.app.data.run.imported ? 'Nothing in the profile' : 'No debug information';
    let text = `${lacking} names the source of ${frames.name[frame]}.`;
    if (!sources) text = 'Run iflame-report again with --source to see the code here. This page holds none.';
    else if (source) text = `${path} is not shown: ${source.problem}.`;
    updateChildren(this.note, [new Text(text)]);
  }
}
