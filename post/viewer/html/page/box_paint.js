// Draws the cells of a flame graph that are in sight and at least a pixel wide. A `Look` fills them in.

/** @import { Paint, Pen } from './canvas.js' */

/**
 * @template Cell
 * @typedef {{ offset: number, weight: number, depth: number, children: Cell[] }} Box
 */

/** @typedef {{ x: number, y: number, width: number }} Rectangle one row high */

/**
 * @template Cell
 * @typedef {object} Look
 * @property {(cell: Cell, box: Rectangle) => void} paintCell
 * @property {(cell: Cell) => boolean} holdsMatch whether it is marked even where it is too narrow to be drawn
 * @property {string} markColour
 */

export const ROW_HEIGHT = 20;
const LABEL_PADDING = 4;

/** @template {Box<Cell>} Cell */
export class BoxPainter {
  /**
   * @param {Pen} pen
   * @param {{ left: number, right: number, top: number }} sight the first two in weight, and `top` in pixels
   */
  constructor(pen, sight) {
    this.pen = pen;
    this.sight = sight;
    this.scale = pen.width / (sight.right - sight.left);
    pen.useFont('12px', 'mono', { textBaseline: 'middle' });
    this.columnWidth = pen.widthOf('M');
  }

  /** @param {{ offset: number, weight: number, depth: number }} cell gives its part that is in sight */
  boxOf({ offset, weight, depth }) {
    const x = Math.round(Math.max(0, (offset - this.sight.left) * this.scale));
    const end = Math.round(Math.min(this.pen.width, (offset + weight - this.sight.left) * this.scale));
    return { x, y: depth * ROW_HEIGHT - this.sight.top, width: Math.max(1, end - x - 1) };
  }

  /** @type {(paint: Paint, box: Rectangle) => void} */
  fillBox(paint, { x, y, width }) {
    this.pen.fill(paint).fillRect(x, y, width, ROW_HEIGHT - 1);
  }

  /** @type {(cell: Cell, colour: string, thickness: number, dashes?: number[]) => void} */
  outline(cell, colour, thickness, dashes = []) {
    const { x, y, width } = this.boxOf(cell);
    if (x >= this.pen.width || cell.offset + cell.weight <= this.sight.left) return;
    const context = this.pen.stroke(colour, thickness, dashes);
    const inset = thickness / 2;
    context.strokeRect(x + inset, y + inset, Math.max(0, width - thickness), ROW_HEIGHT - 1 - thickness);
  }

  /**
   * @param {Rectangle} box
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
   * Returns how many rows are known to be there: those in sight, and a screenful more.
   * @param {Cell} root
   * @param {Look<Cell>} look
   */
  paint(root, look) {
    const { sight: { left, right, top }, pen: { height } } = this;
    const [firstRow, lastRow] = [Math.floor(top / ROW_HEIGHT), (top + height) / ROW_HEIGHT];
    let rows = 0;
    for (const pending = root.weight ? [root] : []; pending.length; ) {
      const cell = /** @type {Cell} */ (pending.pop());
      rows = Math.max(rows, cell.depth + 1);
      if (cell.depth >= firstRow && cell.depth <= lastRow) look.paintCell(cell, this.boxOf(cell));
      if (cell.depth > lastRow + height / ROW_HEIGHT) continue;
      const { children } = cell;
      for (let i = 0; i < children.length && children[i].offset < right; i++) {
        const first = children[i];
        if (first.offset + first.weight <= left) continue;
        if (first.weight * this.scale >= 1) {
          pending.push(first);
          continue;
        }
        // One strip stands for a run of siblings that are each narrower than a pixel.
        const holdsMatch = look.holdsMatch(first);
        /** @type {(next: Cell | undefined) => boolean} */
        const joins = (next) => !!next && next.weight * this.scale < 1 && look.holdsMatch(next) === holdsMatch;
        while (joins(children[i + 1])) i++;
        rows = Math.max(rows, first.depth + 1);
        const weight = children[i].offset + children[i].weight - first.offset;
        if (weight * this.scale < 1 && !holdsMatch) continue;
        const box = this.boxOf({ offset: first.offset, weight, depth: first.depth });
        this.fillBox(holdsMatch ? look.markColour : 'narrow', box);
      }
    }
    return rows;
  }
}
