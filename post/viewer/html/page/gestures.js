// What the pointer and the keys do on a canvas that can be zoomed and panned.

import { clamp } from '../../core/dom.js';
import { hideTooltip } from '../../core/tooltip.js';

/** @import { Key, Shell } from './shell.js' */

const DRAG_DISTANCE = 4;

/** @typedef {(event: PointerEvent) => void} DragMove */

/**
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => DragMove} begin gives what follows each move of a drag
 * @param {(event: PointerEvent) => void} [click]
 */
export function onDragOrClick(element, begin, click) {
  /** @type {PointerEvent | null} */
  let down = null;
  /** @type {DragMove | null} */
  let move = null;
  element.addEventListener('pointerdown', (event) => ([down, move] = [event.button ? null : event, null]));
  element.addEventListener('pointercancel', () => (down = null));
  element.addEventListener('pointermove', (event) => {
    if (!down || !(event.buttons & 1)) return;
    if (!move && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG_DISTANCE) return;
    if (!move) element.setPointerCapture(event.pointerId);
    move = move ?? begin(down);
    move(event);
  });
  element.addEventListener('pointerup', (event) => {
    if (down && !move) click?.(event);
    down = null;
  });
}

/**
 * Redraws as the pointer moves over an element. The result's `pointer` is null while it is elsewhere or busy.
 * @param {Shell} app
 * @param {HTMLElement} element
 * @param {(pointer: PointerEvent) => unknown} [isBusy]
 */
export function trackHover(app, element, isBusy = ({ buttons }) => buttons) {
  const hover = { pointer: /** @type {MouseEvent | null} */ (null) };
  element.onpointermove = element.onpointerleave = (event) => {
    hover.pointer = event.type === 'pointermove' && !isBusy(event) ? event : null;
    if (!hover.pointer) hideTooltip();
    app.redraw();
  };
  return hover;
}

/** @param {WheelEvent} event gives how many pixels it pans, or null if it does not, and the factor of a zoom */
export function readWheel({ shiftKey, deltaX, deltaY }) {
  const across = shiftKey ? deltaX || deltaY : deltaX;
  const pans = shiftKey || Math.abs(across) > Math.abs(deltaY);
  return { across: pans ? across : null, factor: Math.exp(-clamp(deltaY, -40, 40) / 100) };
}

/** @type {(help: string, walk: (direction: number) => void) => Key} the directions are left, down, up and right */
export const walkingKeys = (help, walk) => ({
  keys: ['ArrowLeft', 'ArrowDown', 'ArrowUp', 'ArrowRight', 'h', 'j', 'k', 'l'],
  help,
  isGradual: true,
  run: (index) => walk(index % 4),
});

/** @type {(of: () => { magnify: (factor: number, anchor: number) => void, pan: (share: number) => void }) => Key[]} */
export const zoomingKeys = (of) => [
  {
    keys: ['-', '+', '='],
    help: 'Zoom out or in, as Ctrl and the wheel do',
    isGradual: true,
    run: (index) => of().magnify(index ? 1.5 : 1 / 1.5, 0.5),
  },
  { keys: ['a', 'd'], help: 'Pan, as dragging does', isGradual: true, run: (index) => of().pan(index ? 0.2 : -0.2) },
];
