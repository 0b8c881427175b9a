// Draws the cells of a flame graph that are in sight and at least a pixel wide. A subclass says how they look.

/** @import { Paint, Pen } from './canvas.js' */

/**
 * @template Cell
 * @typedef {{ offset: number, weight: number, depth: number, children: Cell[] }} Box
 */

/**
 * @typedef {object} Sight
 * @property {number} left in weight
 * @property {number} right
 * @property {number} top in pixels
 * @property {number} width
 * @property {number} height
 */

export const ROW_HEIGHT = 20;
const LABEL_PADDING = 4;

/** @template {Box<Cell>} Cell */
export class BoxPainter {
  /**
   * @param {Pen} pen
   * @param {Sight} sight
   */
  constructor(pen, sight) {
    this.pen = pen;
    this.sight = sight;
    this.scale = sight.width / (sight.right - sight.left);
    this.markColour = 'accent';
    pen.useFont('12px', 'mono', { textBaseline: 'middle' });
    this.columnWidth = pen.widthOf('M');
  }

  /** @param {Cell} cell */
  paintCell(cell) {
    this.outline(cell, 'ink', 1);
  }

  /** @type {(cell: Cell) => boolean} whether it is marked even where it is too narrow to be drawn */
  holdsMatch() {
    return false;
  }

  /** @param {Cell} cell its part that is in sight */
  boxOf({ offset, weight, depth }) {
    const x = Math.round(Math.max(0, (offset - this.sight.left) * this.scale));
    const end = Math.round(Math.min(this.sight.width, (offset + weight - this.sight.left) * this.scale));
    return { x, y: depth * ROW_HEIGHT - this.sight.top, width: Math.max(1, end - x - 1) };
  }

  /** @type {(paint: Paint, box: { x: number, y: number, width: number }) => void} */
  fillBox(paint, { x, y, width }) {
    this.pen.fill(paint).fillRect(x, y, width, ROW_HEIGHT - 1);
  }

  /** @type {(cell: Cell, colour: string, thickness: number, dashes?: number[]) => void} */
  outline(cell, colour, thickness, dashes = []) {
    const { x, y, width } = this.boxOf(cell);
    if (x >= this.sight.width || cell.offset + cell.weight <= this.sight.left) return;
    const context = this.pen.stroke(colour, thickness, dashes);
    const inset = thickness / 2;
    context.strokeRect(x + inset, y + inset, Math.max(0, width - thickness), ROW_HEIGHT - 1 - thickness);
  }

  /**
   * @param {{ x: number, y: number, width: number }} box
   * @param {string} colour
   * @param {number} fewestColumns
   * @param {(columns: number) => string} fit
   */
  label({ x, y, width }, colour, fewestColumns, fit) {
    const columns = Math.floor((width - LABEL_PADDING - 1) / this.columnWidth);
    if (columns < fewestColumns) return;
    this.pen.fill(colour).fillText(fit(columns), x + LABEL_PADDING, y + ROW_HEIGHT / 2, width - LABEL_PADDING);
  }

  /**
   * One strip stands for a run of siblings that are each narrower than a pixel.
   * @type {(first: Cell, last: Cell, holdsMatch: boolean) => void}
   */
  paintNarrow(first, last, holdsMatch) {
    const weight = last.offset + last.weight - first.offset;
    if (weight * this.scale < 1 && !holdsMatch) return;
    const box = this.boxOf(/** @type {Cell} */ ({ offset: first.offset, weight, depth: first.depth }));
    this.fillBox(holdsMatch ? this.markColour : 'narrow', box);
  }

  /**
   * Returns how many rows are known to be there: those in sight, and a screenful more.
   * @param {Cell} root
   */
  paint(root) {
    const { left, right, top, height } = this.sight;
    const [firstRow, lastRow] = [Math.floor(top / ROW_HEIGHT), (top + height) / ROW_HEIGHT];
    let rows = 0;
    for (const pending = root.weight ? [root] : []; pending.length; ) {
      const cell = /** @type {Cell} */ (pending.pop());
      rows = Math.max(rows, cell.depth + 1);
      if (cell.depth >= firstRow && cell.depth <= lastRow) this.paintCell(cell);
      if (cell.depth > lastRow + height / ROW_HEIGHT) continue;
      const { children } = cell;
      for (let i = 0; i < children.length && children[i].offset < right; i++) {
        const first = children[i];
        if (first.offset + first.weight <= left) continue;
        if (first.weight * this.scale >= 1) {
          pending.push(first);
          continue;
        }
        const holdsMatch = this.holdsMatch(first);
        /** @type {(next: Cell | undefined) => boolean} */
        const joins = (next) => !!next && next.weight * this.scale < 1 && this.holdsMatch(next) === holdsMatch;
        while (joins(children[i + 1])) i++;
        rows = Math.max(rows, first.depth + 1);
        this.paintNarrow(first, children[i], holdsMatch);
      }
    }
    return rows;
  }
}
