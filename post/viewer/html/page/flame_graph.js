// A flame graph that can be zoomed, panned and walked through. It keeps its zoom and its cursor as paths, so that
// they outlast new data.

import { clamp, make } from '../../core/dom.js';
import { showTooltip } from '../../core/tooltip.js';
import { BoxPainter, ROW_HEIGHT } from './box_paint.js';
import { makeCanvas, Pen } from './canvas.js';
import { onDragOrClick, readWheel, trackHover, walkingKeys, zoomingKeys } from './gestures.js';
import { KeptScroll } from './scroll.js';

/** @import { Description } from '../../core/tooltip.js' */
/** @import { Box, Look } from './box_paint.js' */
/** @import { DragMove } from './gestures.js' */
/** @import { Key, Shell } from './shell.js' */

/**
 * @template Cell
 * @typedef {object} FlameOptions
 * @property {string} name the state keeps its zoom under this name
 * @property {() => Cell} root
 * @property {() => Cell | null} cursor the cell that the keys start from
 * @property {(cell: Cell | null) => void} pick moves the cursor
 * @property {(cell: Cell) => void} [open] for a double click or Enter, in place of zooming
 * @property {(boxes: BoxPainter<any>) => Look<Cell>} look is asked anew for each drawing
 * @property {(cell: Cell) => Description} describe
 * @property {() => string} meaning of widths
 */

const GLIDE_MS = 160;
const LEAST_SPAN = 1e-9;

/** @param {{ path: string }} cell gives its path for the state, where '' means none. No frame has the id "top". */
export const trailOf = ({ path }) => path || 'top';

/** @template {Box<Cell> & { parent: Cell | null, path: string, follow: (path: string) => Cell }} Cell */
export class FlameGraph {
  /**
   * @param {Shell} app
   * @param {FlameOptions<Cell>} options
   */
  constructor(app, options) {
    this.app = app;
    this.options = options;
    this.canvas = makeCanvas('Flame graph');
    this.sheet = make('div', {}, this.canvas);
    this.element = make('div', { className: 'flame' }, this.sheet);
    /** What is in sight, as shares of the root. */
    this.edges = [0, 1];
    /** @type {{ from: number[], start: number } | null} */
    this.glide = null;
    this.hover = trackHover(app, this.canvas, ({ pointerId }) => this.canvas.hasPointerCapture(pointerId));
    /** @type {{ cell: Cell, isZoom?: boolean } | null} to scroll to at the next drawing */
    this.wanted = null;
    this.scroll = new KeptScroll(app, `${options.name}Top`, this.element);
    this.canvas.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    this.canvas.addEventListener('dblclick', (event) => this.open(this.cellAt(event) ?? options.root()));
    onDragOrClick(this.canvas, (down) => this.drag(down), (event) => options.pick(this.cellAt(event)));
  }

  /** The zoom is a cell's path, and after a comma the part of that cell that is in sight. */
  get target() {
    const root = this.options.root();
    const [, path, from, to] = /^(.*?)(?:,([-\d.e]+),([-\d.e]+))?$/s.exec(this.app.state.get(this.options.name)) ?? [];
    const cell = root.follow(path);
    const part = Number(from) < Number(to) ? [Number(from), Number(to)] : [0, 1];
    const edges = part.map((share) => clamp((cell.offset + share * cell.weight) / root.weight, 0, 1));
    return { cell, edges: edges[0] < edges[1] ? edges : [0, 1] };
  }

  /** @param {Cell} cell */
  zoomTo(cell) {
    const isCalm = matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.glide = isCalm ? null : { from: this.edges, start: performance.now() };
    this.app.state.set({ [this.options.name]: cell.path });
    this.wanted = { cell, isZoom: true };
    this.app.redraw();
  }

  /** @type {(left: number, span: number) => void} as shares of the root */
  moveTo(left, span) {
    const { cell } = this.target;
    const whole = this.options.root().weight;
    const width = clamp(span, LEAST_SPAN, 1);
    const start = clamp(left, 0, 1 - width);
    const part = [start, start + width].map((share) => +((share * whole - cell.offset) / cell.weight).toPrecision(12));
    this.app.state.set({ [this.options.name]: width === 1 || !whole ? '' : `${cell.path},${part}` });
  }

  /** @type {(factor: number, anchor: number) => void} the anchor is a share of the width, and stays in place */
  magnify(factor, anchor) {
    const [left, right] = this.target.edges;
    const span = clamp((right - left) / factor, LEAST_SPAN, 1);
    this.moveTo(left + anchor * (right - left - span), span);
  }

  /** @param {number} share of the width */
  pan(share) {
    const [left, right] = this.target.edges;
    this.moveTo(left + share * (right - left), right - left);
  }

  /** @param {Cell} cell is brought into sight, wide enough to be seen */
  reveal(cell) {
    const [left, right] = this.target.edges.map((share) => share * this.options.root().weight);
    /** @type {(span: number) => boolean} */
    const isSeenIn = (span) => (cell.weight / span) * this.element.clientWidth >= ROW_HEIGHT;
    const overlap = Math.min(right, cell.offset + cell.weight) - Math.max(left, cell.offset);
    if (overlap < Math.min(cell.weight, right - left) / 2 || !isSeenIn(right - left)) {
      let frame = cell;
      while (frame.parent && isSeenIn(frame.parent.weight)) frame = frame.parent;
      this.zoomTo(frame);
    }
    this.wanted = { cell };
    this.app.redraw();
  }

  /** @param {string} selection whether it was made elsewhere, so that the view should reveal it */
  shouldSeek(selection) {
    const isZoomGiven = this.scroll.isArriving && this.app.state.get(this.options.name);
    return this.scroll.shouldSeek(selection) && !isZoomGiven;
  }

  /** @param {MouseEvent} event */
  cellAt({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const [left, right] = this.edges;
    /** @type {Cell | undefined} */
    let cell = this.options.root();
    const at = (left + ((clientX - box.left) / box.width) * (right - left)) * cell.weight;
    const depth = Math.floor((clientY - box.top + this.element.scrollTop) / ROW_HEIGHT);
    const pixel = ((right - left) * cell.weight) / box.width;
    while (cell && cell.depth < depth) {
      if (cell.weight < pixel) return null;
      cell = cell.children.find(({ offset, weight }) => at >= offset && at < offset + weight);
    }
    return cell?.weight ? cell : null;
  }

  /** @param {Cell} cell */
  open(cell) {
    if (this.options.open) this.options.open(cell);
    else this.zoomTo(cell);
  }

  /** @type {(down: PointerEvent) => DragMove} */
  drag(down) {
    let last = down;
    return (event) => {
      this.pan((last.clientX - event.clientX) / this.element.clientWidth);
      this.element.scrollTop += last.clientY - event.clientY;
      last = event;
    };
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const width = this.element.clientWidth;
    const { across, factor } = readWheel(event);
    if (event.ctrlKey || event.metaKey) this.magnify(factor, event.offsetX / width);
    else if (across !== null) this.pan(across / width);
    else return;
    event.preventDefault();
  }

  /** @param {number} direction left, down, up or right */
  walk(direction) {
    const from = this.options.cursor();
    const siblings = from?.parent?.children ?? [];
    const at = from ? siblings.indexOf(from) : 0;
    const heaviest = from?.children.reduce((a, b) => (b.weight > a.weight ? b : a), from.children[0]);
    const { cell: zoomed } = this.target;
    const first = zoomed.parent ? zoomed : zoomed.children[0];
    const to = from ? [siblings[at - 1], heaviest, from.parent, siblings[at + 1]][direction] : first;
    if (!to) return;
    this.options.pick(to);
    this.reveal(to);
  }

  /**
   * @param {() => FlameGraph<any>} current the graph that has the keyboard
   * @returns {Key[]}
   */
  static keys(current) {
    const rootOf = () => current().options.root();
    return [
      walkingKeys('Move from frame to frame', (direction) => current().walk(direction)),
      {
        keys: ['Enter'],
        help: 'Zoom to the frame or open it, as a double click does',
        run: () => current().open(current().options.cursor() ?? rootOf()),
      },
      {
        keys: ['Backspace'],
        help: 'Zoom out by one frame',
        isGradual: true,
        run: () => current().zoomTo(current().target.cell.parent ?? rootOf()),
      },
      ...zoomingKeys(current),
      { keys: ['0'], help: 'Show all', run: () => current().zoomTo(rootOf()) },
    ];
  }

  advanceGlide() {
    const { edges } = this.target;
    const progress = this.glide ? (performance.now() - this.glide.start) / GLIDE_MS : 1;
    const from = progress < 1 ? this.glide?.from : null;
    this.edges = from ? edges.map((edge, i) => edge + (from[i] - edge) * (1 - progress) ** 3) : edges;
    if (from) this.app.redraw();
    else this.glide = null;
  }

  /** @param {number} height the sheet is otherwise only as high as the rows that are known from the last drawing */
  makeRoom(height) {
    this.sheet.style.height = `${Math.max(this.sheet.offsetHeight, height + ROW_HEIGHT)}px`;
  }

  scrollToWanted() {
    const { element, wanted } = this;
    if (!wanted) return;
    const { cell: { depth }, isZoom } = wanted;
    // The point of a zoom is to see the callees, so they get half of the height.
    const half = Math.floor((element.clientHeight / ROW_HEIGHT - 1) / 2);
    const bottom = (depth + 1 + (isZoom ? half : Math.min(2, half))) * ROW_HEIGHT;
    this.makeRoom(bottom);
    element.scrollTop = clamp(element.scrollTop, bottom - element.clientHeight, (depth - 2) * ROW_HEIGHT);
    this.wanted = null;
  }

  draw() {
    const { element, scroll, hover: { pointer } } = this;
    const cursor = this.options.cursor();
    this.advanceGlide();
    scroll.restore((top) => this.makeRoom(top + element.clientHeight));
    if (!this.wanted && cursor && scroll.hasLost(cursor.depth * ROW_HEIGHT)) this.wanted = { cell: cursor };
    this.scrollToWanted();
    const root = this.options.root();
    const { clientWidth: width, clientHeight: height, scrollTop: top } = element;
    const [left, right] = this.edges.map((share) => share * root.weight);
    /** @type {BoxPainter<Cell>} */
    const painter = new BoxPainter(new Pen(this.canvas, this.app.palette, width, height), { left, right, top });
    const rows = painter.paint(root, this.options.look(painter));
    this.sheet.style.height = `${Math.max(height, (rows + 2) * ROW_HEIGHT)}px`;
    element.dataset.empty = root.weight ? '' : `No ${this.options.meaning()} here`;
    scroll.keep();
    // Where the graph is less deep than was thought, the browser has scrolled back.
    if (element.scrollTop !== top) this.app.redraw();

    const hovered = pointer && this.cellAt(pointer);
    if (hovered) painter.outline(hovered, 'ink', 1);
    if (cursor) painter.outline(cursor, 'selected', 2);
    if (pointer) showTooltip(pointer, hovered && this.options.describe(hovered));
  }
}
