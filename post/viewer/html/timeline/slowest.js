// The list of the slowest calls, of all functions or of the selected one, by the chosen weight and in the range.

import { remember } from '../../core/cache.js';
import { unpackColumn } from '../../core/columns.js';
import { make, updateChildren } from '../../core/dom.js';
import { fitName } from '../../core/label.js';
import { formatCount, formatDuration } from '../../core/numbers.js';
import { ACTIVITIES, omissionOf, timeOfCall } from '../model/slow_calls.js';
import { EVENT_FLAG } from '../model/track.js';
import { KeptScroll } from '../page/scroll.js';
import { makeBar, setPressed } from '../page/widgets.js';
import { formatInstant, parseSpan } from './axis.js';
import { describeCallees, describeSplit } from './breakdown.js';
import { labelsText, pathText } from './event_facts.js';
import { findPlace, placeText, spanOfCall } from './place.js';

/** @import { Lane } from '../model/lanes.js' */
/** @import { Figure, SlowCall } from '../model/slow_calls.js' */
/** @import { Board } from './board.js' */

/** @typedef {SlowCall & { lane: Lane }} ListedCall */

const SLOWEST_SHOWN = 50;
/** The pixels of the list's width that a name cannot have: beside a call's length, and in the heading's button. */
const [BESIDE_ITEM, BESIDE_BUTTON] = [112, 182];

/** @type {Record<string, Figure | undefined>} */
const FIGURE_OF_WEIGHT = { time: 'whole', cpu: 'running', blocked: 'blocked', preempted: 'preempted' };

const OMISSIONS = ['', 'enclosing', 'idle', 'repeating an inner call'];

/**
 * Also gives how many calls were left out for each reason, and the most that a call can have and be missing.
 * @param {Board} board
 * @param {number} frame or -1 for all
 * @param {Figure} figure
 * @param {boolean} omits whether to leave out the calls that are long without being slow
 * @returns {{ calls: ListedCall[], omitted: number[], unranked: number }}
 */
function findSlowest(board, frame, figure, omits) {
  /** @type {(one: SlowCall, other: SlowCall) => number} */
  const longestFirst = (one, other) => timeOfCall(other, figure) - timeOfCall(one, figure);
  /** @type {ListedCall[]} */
  const calls = [];
  const omitted = OMISSIONS.map(() => 0);
  let unranked = 0;
  const [from, to] = parseSpan(board.app.state.get('range')) ?? [0, Infinity];
  const isInRange = (/** @type {SlowCall} */ { start, duration }) => start < to && start + duration > from;
  for (const lane of board.lanes) {
    const taken = board.takenPaths(lane);
    const counts = (/** @type {number} */ path) => taken[path] && (frame < 0 || lane.paths.frames[path] === frame);
    const wanted = lane.slowest.filter((call) => counts(call.path) && isInRange(call) && timeOfCall(call, figure));
    for (const call of omits ? wanted : []) omitted[omissionOf(call, figure)]++;
    const longest = wanted.filter((call) => !omits || !omissionOf(call, figure)).sort(longestFirst);
    calls.push(...longest.slice(0, SLOWEST_SHOWN).map((call) => ({ ...call, lane })));
    unpackColumn(lane.facts.slowest.unranked[figure]).forEach((ns, path) => {
      if (ns > unranked && counts(path)) unranked = ns;
    });
  }
  if (omits && !calls.length) return findSlowest(board, frame, figure, false);
  return { calls: calls.sort(longestFirst).slice(0, SLOWEST_SHOWN), omitted, unranked };
}

/**
 * A bar as long as the call's share of the longest, in the colours of what it did.
 * @type {(call: SlowCall, figure: Figure, longest: number) => string}
 */
function barOf({ duration, breakdown }, figure, longest) {
  const activities = ACTIVITIES.filter((activity) => figure === 'whole' || figure === activity);
  /** @type {[string, number][]} */
  const parts = breakdown ? activities.map((activity) => [activity, breakdown[activity]]) : [['meter', duration]];
  let sum = 0;
  const stops = parts.map(([colour, ns]) => `var(--${colour}) 0 ${((100 * (sum += ns)) / longest).toFixed(1)}%`);
  return `linear-gradient(to right, ${stops.join(', ')}, transparent 0)`;
}

export class SlowestList {
  /** @param {Board} board */
  constructor(board) {
    this.app = board.app;
    this.board = board;
    this.memory = { calls: remember(), items: remember() };
    const scope = (/** @type {string} */ slowest) => () => this.app.state.set({ slowest });
    this.all = make('button', { onclick: scope('all') }, 'All');
    this.selected = make('button', { onclick: scope('') });
    this.list = make('ol');
    this.width = 0;
    this.scroll = new KeptScroll(this.app, 'slowestTop', this.list);
    this.omissions = make('p');
    this.note = make('p');
    const choice = make('div', { className: 'segments' }, this.all, this.selected);
    const heading = makeBar(make('h2', {}, 'Slowest calls'), choice);
    this.element = make('aside', { id: 'slowest' }, heading, this.list, this.omissions, this.note);
  }

  /** @type {(text: string, isOverall: boolean) => void} */
  visit(text, isOverall) {
    const { board, app } = this;
    const place = findPlace(board.lanes, text);
    if (!place) return;
    // Selecting the call's function would otherwise replace the list under the pointer.
    if (isOverall) app.state.set({ slowest: 'all' });
    board.reveal(place);
    board.time.frame(spanOfCall(place));
  }

  /** @type {(frame: number, taken: number) => string} a C++ name loses its namespaces, and not its end */
  nameOf(frame, taken) {
    const { data: { frames }, palette } = this.app;
    const names = { name: frames.shortName[frame], shortName: frames.shortName[frame] };
    return fitName(names, Math.floor((this.width - taken) / palette.columnWidth));
  }

  /** @type {(call: ListedCall, figure: Figure, longest: number, isOverall: boolean) => HTMLElement} */
  item(call, figure, longest, isOverall) {
    const { lane, start, ordinal, path, flags, breakdown } = call;
    const { data, state } = this.app;
    const value = placeText(lane, path, start);
    const name = this.nameOf(lane.paths.frames[path], BESIDE_ITEM);
    const isLeast = flags & (EVENT_FLAG.open | EVENT_FLAG.estimated);
    const isEstimate = figure !== 'whole' && breakdown?.isSplitEstimated;
    const length = (isLeast ? '≥' : '') + (isEstimate ? '~' : '') + formatDuration(timeOfCall(call, figure));
    const brief = lane.facts.name.replace(/ \(tid .*\)$/, '');
    const hasNamesake = this.board.lanes.some((other) => other !== lane && other.facts.name.startsWith(`${brief} (`));
    const where = [hasNamesake ? lane.facts.name : brief, `at ${formatInstant(start, start / 1e4)}`];
    if (ordinal) where.push(`call ${formatCount(ordinal)}`);
    const title = [pathText(data, lane, path), lane.facts.name, labelsText(data, lane, path)].join('\n').trim();
    const button = make(
      'button',
      { title, value, name: isOverall ? 'overall' : 'selected', onclick: () => this.visit(value, isOverall) },
      make('b', {}, name),
      make('span', {}, length),
      make('small', {}, where.join(' · ')),
    );
    if (breakdown) {
      const split = describeSplit(breakdown).map(([activity, text]) => `${text} ${activity}`);
      const callees = describeCallees(data, breakdown, figure);
      const lines = [split.join(', '), callees ? `in ${callees}` : 'no sample tells where'];
      button.append(...lines.map((line) => make('small', { className: 'why' }, line)));
    }
    button.style.setProperty('--parts', barOf(call, figure, longest));
    button.setAttribute('aria-current', String(state.get('call') === value));
    return make('li', {}, button);
  }

  /** @type {(omitted: number[], showsEvery: boolean) => (string | Node)[]} */
  omissionNote(omitted, showsEvery) {
    const onclick = () => this.app.state.toggle('everyCall');
    const toggle = (/** @type {string} */ text) => make('button', { onclick }, text);
    const reasons = OMISSIONS.flatMap((reason, i) => (i && omitted[i] ? `${formatCount(omitted[i])} ${reason}` : []));
    if (showsEvery) return [toggle('Leave out enclosing and idle calls')];
    return reasons.length ? [`Left out: ${reasons.join(', ')}.`, toggle('Show')] : [];
  }

  draw() {
    const { board, app: { state, selectedFrame, weight } } = this;
    this.width = this.element.clientWidth;
    const frame = state.get('slowest') === 'all' ? -1 : selectedFrame;
    this.selected.textContent = selectedFrame < 0 ? 'Selected function' : this.nameOf(selectedFrame, BESIDE_BUTTON);
    this.selected.disabled = selectedFrame < 0;
    setPressed(this.all, frame < 0);
    setPressed(this.selected, frame >= 0);

    const figure = FIGURE_OF_WEIGHT[weight.name] ?? 'whole';
    const showsEvery = frame < 0 && Boolean(state.get('everyCall'));
    const range = state.get('range');
    const { calls, omitted, unranked } = this.memory.calls([board.lanes, frame, figure, showsEvery, range], () =>
      findSlowest(board, frame, figure, frame < 0 && !showsEvery),
    );
    this.memory.items([calls, state.get('call'), this.width], () => {
      updateChildren(this.list, calls.map((call) => this.item(call, figure, timeOfCall(calls[0], figure), frame < 0)));
      updateChildren(this.omissions, [make('span', {}, ...this.omissionNote(omitted, showsEvery))]);
      this.omissions.hidden = !this.omissions.textContent;
    });
    const last = calls[SLOWEST_SHOWN - 1];
    const length = `${formatDuration(unranked)}${figure === 'whole' ? '' : ` ${figure}`}`;
    this.note.textContent = [
      FIGURE_OF_WEIGHT[weight.name] ? '' : 'This weight does not apply to single calls, so these go by time.',
      calls.length ? '' : `No call ${range ? 'in the range ' : ''}was slow enough to be kept.`,
      unranked > (last ? timeOfCall(last, figure) : 0) ? `Calls of up to ${length} may be missing.` : '',
    ].join(' ').trim();
    this.scroll.restore();
    this.scroll.keep();
  }
}
