// The theme's colours, for drawing on a canvas. theme.css defines them.

/** @import { Frames } from '../model/data.js' */

export class Palette {
  constructor() {
    this.style = getComputedStyle(document.documentElement);
    /** @type {Map<string, string>} */
    this.cache = new Map();
  }

  /** @param {string} name of a custom property, without its dashes */
  get(name) {
    const value = this.cache.get(name) ?? this.style.getPropertyValue(`--${name}`).trim();
    this.cache.set(name, value);
    return value;
  }

  /**
   * The same colour as in the SVG. Text on it takes the colour 'frame-ink'.
   * @param {Frames} frames
   * @param {number} frame
   */
  ofFrame(frames, frame) {
    return this.get(`c${frames.colour[frame]}`);
  }
}
