// Drawing on a canvas, in the colours and fonts that theme.css names.

import { getOrAdd } from '../../core/cache.js';
import { make, withAttributes } from '../../core/dom.js';

/** @typedef {string | CanvasPattern} Paint a colour's name, or a pattern */

/** The values of one theme. */
export class Palette {
  constructor() {
    this.style = getComputedStyle(document.documentElement);
    /** @type {Map<string, string>} */
    this.cache = new Map();
    const ruler = Object.assign(contextOf(make('canvas')), { font: `12px ${this.get('mono')}` });
    /** How wide a character is in the font in which lists give names. */
    this.columnWidth = ruler.measureText('M').width;
  }

  /** @param {string} name of a custom property, without its dashes */
  get(name) {
    return getOrAdd(this.cache, name, () => this.style.getPropertyValue(`--${name}`).trim());
  }
}

/** @type {(label: string, properties?: Partial<HTMLCanvasElement>) => HTMLCanvasElement} */
export const makeCanvas = (label, properties) =>
  withAttributes(make('canvas', properties), { role: 'img', 'aria-label': label });

/** @type {(canvas: HTMLCanvasElement, settings?: CanvasRenderingContext2DSettings) => CanvasRenderingContext2D} */
export function contextOf(canvas, settings) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', settings));
}

/** Makes one drawing, in CSS pixels. */
export class Pen {
  /**
   * Gives the canvas as many pixels as it takes on the screen, and clears it.
   * @param {HTMLCanvasElement} canvas
   * @param {Palette} palette
   * @param {number} width
   * @param {number} height
   */
  constructor(canvas, palette, width, height) {
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    this.palette = palette;
    this.width = width;
    this.height = height;
    this.context = contextOf(canvas);
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, width, height);
  }

  /** @param {Paint} paint returns the context, ready to fill with it */
  fill(paint) {
    this.context.fillStyle = typeof paint === 'string' ? this.palette.get(paint) : paint;
    return this.context;
  }

  /** @type {(colour: string, lineWidth: number, dashes?: number[]) => CanvasRenderingContext2D} the same for lines */
  stroke(colour, lineWidth, dashes = []) {
    this.context.setLineDash(dashes);
    return Object.assign(this.context, { strokeStyle: this.palette.get(colour), lineWidth });
  }

  /** @type {(size: string, family: 'sans' | 'mono', settings?: Partial<CanvasTextDrawingStyles>) => void} */
  useFont(size, family, settings) {
    Object.assign(this.context, { font: `${size} ${this.palette.get(family)}` }, settings);
  }

  /** @param {string} text */
  widthOf(text) {
    return this.context.measureText(text).width;
  }

  /** @type {(colour: string) => Paint} */
  hatching(colour) {
    const tile = make('canvas', { width: 7, height: 7 });
    const context = Object.assign(contextOf(tile), { strokeStyle: this.palette.get(colour), lineWidth: 1.5 });
    context.stroke(new Path2D('M-1 8L8-1M-1 1L1-1M6 8L8 6'));
    return this.context.createPattern(tile, 'repeat') ?? colour;
  }
}
