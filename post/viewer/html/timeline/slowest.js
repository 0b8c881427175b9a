// The list of the slowest calls, of all functions or of the selected one.

import { remember } from '../../core/cache.js';
import { make, updateChildren } from '../../core/dom.js';
import { formatCount, formatDuration } from '../../core/numbers.js';
import { EVENT_FLAG } from '../model/track.js';
import { makeBar, setPressed } from '../page/widgets.js';
import { formatInstant } from './axis.js';
import { labelsText, pathText } from './event_facts.js';
import { findPlace, placeText, spanOfCall } from './place.js';

/** @import { Lane, SlowCall } from '../model/lanes.js' */
/** @import { Board } from './board.js' */

/** @typedef {SlowCall & { lane: Lane }} ListedCall */

const SLOWEST_SHOWN = 50;

/**
 * Also gives the longest that a call can have lasted and be missing from the list.
 * @param {Board} board
 * @param {number} frame or -1 for all
 */
function findSlowest(board, frame) {
  /** @type {ListedCall[]} */
  const calls = [];
  let unlisted = 0;
  for (const lane of board.lanes) {
    const taken = board.takenPaths(lane);
    const counts = (/** @type {number} */ path) => taken[path] && (frame < 0 || lane.paths.frames[path] === frame);
    const longest = lane.slowest.filter(({ path }) => counts(path)).slice(0, SLOWEST_SHOWN);
    calls.push(...longest.map((call) => ({ ...call, lane })));
    lane.paths.unlisted.forEach((ns, path) => ns > unlisted && counts(path) && (unlisted = ns));
  }
  return { calls: calls.sort((one, other) => other.duration - one.duration).slice(0, SLOWEST_SHOWN), unlisted };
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
    this.note = make('p');
    const choice = make('div', { className: 'segments' }, this.all, this.selected);
    const heading = makeBar(make('h2', {}, 'Slowest calls'), choice);
    this.element = make('aside', { id: 'slowest' }, heading, this.list, this.note);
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

  /** @type {(call: ListedCall, longest: number, isOverall: boolean) => HTMLElement} */
  item({ lane, start, duration, ordinal, path, flags }, longest, isOverall) {
    const { data, state } = this.app;
    const value = placeText(lane, path, start);
    const name = data.frames.shortName[lane.paths.frames[path]];
    const length = (flags & (EVENT_FLAG.open | EVENT_FLAG.estimated) ? '≥' : '') + formatDuration(duration);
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
    button.style.setProperty('--share', `${Math.round((100 * duration) / longest)}%`);
    button.setAttribute('aria-current', String(state.get('call') === value));
    return make('li', {}, button);
  }

  draw() {
    const { board, app: { state, selectedFrame, data } } = this;
    const frame = state.get('slowest') === 'all' ? -1 : selectedFrame;
    this.selected.textContent = selectedFrame < 0 ? 'Selected function' : data.frames.shortName[selectedFrame];
    this.selected.disabled = selectedFrame < 0;
    setPressed(this.all, frame < 0);
    setPressed(this.selected, frame >= 0);

    const { calls, unlisted } = this.memory.calls([board.lanes, frame], () => findSlowest(board, frame));
    this.memory.items([calls, state.get('call')], () =>
      updateChildren(this.list, calls.map((call) => this.item(call, calls[0].duration, frame < 0))),
    );
    const mayLack = unlisted > (calls[SLOWEST_SHOWN - 1]?.duration ?? 0);
    const none = calls.length ? '' : 'No call was slow enough to be kept. ';
    this.note.textContent = none + (mayLack ? `Calls of up to ${formatDuration(unlisted)} may be missing.` : '');
  }
}
