// Where each lane and each of its tracks lies, from the top of the sheet.

/** @import { Lane } from '../model/lanes.js' */
/** @import { Track } from '../model/track.js' */
/** @import { State } from '../page/state.js' */

/**
 * @typedef {object} Band
 * @property {Lane} lane
 * @property {boolean} open
 * @property {number} top of its title
 * @property {number} waitsTop
 * @property {number} marksTop
 * @property {number} rowsTop
 * @property {number} bottom
 */

export const BAND = { title: 21, waits: 7, marks: 17, row: 17, gap: 5 };

/** With more lanes than this they all start closed. */
const OPEN_LANES_MAX = 24;

/** @type {(state: State, laneCount: number) => boolean} */
export function opensLanes(state, laneCount) {
  return state.get('lanes') ? state.get('lanes') === 'open' : laneCount <= OPEN_LANES_MAX;
}

/** @type {(state: State) => Set<string>} the keys of the lanes that are not as the others */
const flippedLanes = (state) => new Set(state.get('flipped').split('.').filter(Boolean));

/** @type {(state: State, lane: Lane) => void} */
export function flipLane(state, { key }) {
  const flipped = flippedLanes(state);
  if (!flipped.delete(key)) flipped.add(key);
  state.set({ flipped: [...flipped].join('.') });
}

/**
 * @param {Lane[]} lanes
 * @param {State} state
 * @returns {Band[]}
 */
export function layOutLanes(lanes, state) {
  const [opens, flipped] = [opensLanes(state, lanes.length), flippedLanes(state)];
  let bottom = 0;
  return lanes.map((lane) => {
    const open = opens !== flipped.has(lane.key);
    const top = bottom;
    const waitsTop = top + BAND.title;
    const marksTop = waitsTop + BAND.waits;
    const rowsTop = marksTop + (open && lane.marks.count ? BAND.marks : 0);
    bottom = rowsTop + (open ? lane.rows.length * BAND.row : 0) + BAND.gap;
    return { lane, open, top, waitsTop, marksTop, rowsTop, bottom };
  });
}

/** @type {(band: Band, y: number) => Track | undefined} none for the title */
export function trackAt({ lane, open, waitsTop, marksTop, rowsTop }, y) {
  if (y < waitsTop) return undefined;
  if (y < marksTop || !open) return lane.waits;
  return y < rowsTop ? lane.marks : lane.rows[Math.floor((y - rowsTop) / BAND.row)];
}
