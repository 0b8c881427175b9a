// Tells a drag from a click.

const DRAG_DISTANCE = 4;

/** @typedef {(event: PointerEvent) => void} DragMove */

/**
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => DragMove} begin gives what follows each move of a drag
 * @param {(event: PointerEvent) => void} click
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
    if (down && !move) click(event);
    down = null;
  });
}
