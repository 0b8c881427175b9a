// Paints a track as one line of pixels and stretches it to a row, which costs the same however many events
// share a pixel. Such a pixel takes the colour of its longest event, or of a highlighted one, and is paler the
// less of it they fill.

import { getOrAdd } from '../../core/cache.js';
import { make } from '../../core/dom.js';
import { eventsBetween } from '../model/track.js';
import { contextOf } from '../page/canvas.js';

/** @import { Track } from '../model/track.js' */
/** @import { Pen } from '../page/canvas.js' */

const PALEST = 0.4;
/** An event this many pixels wide ends in a gap, which parts it from the next. */
const PARTED_WIDTH = 4;

export class Strip {
  /** @param {number} width in device pixels */
  constructor(width) {
    this.context = contextOf(make('canvas', { width, height: 1 }), { willReadFrequently: true });
    this.image = new ImageData(width, 1);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.filled = new Float64Array(width);
    this.scores = new Float64Array(width);
    this.owners = new Int32Array(width);
    /** @type {Map<string, number>} */
    this.colours = new Map();
  }

  /**
   * Any CSS colour, as the four bytes of a pixel.
   * @param {string} colour
   */
  packColour(colour) {
    return getOrAdd(this.colours, colour, () => {
      this.context.clearRect(0, 0, 1, 1);
      this.context.fillStyle = colour;
      this.context.fillRect(0, 0, 1, 1);
      return new Uint32Array(this.context.getImageData(0, 0, 1, 1).data.buffer)[0];
    });
  }

  /**
   * Notes how much of each pixel the events fill, and which of them owns it. Returns whether any is there.
   * @param {Track} track
   * @param {number} from
   * @param {number} to
   * @param {Uint8Array | null} [urgent] for each subject, above 0 if it must show however short it is
   */
  measure(track, from, to, urgent) {
    const { filled, scores, owners } = this;
    const { starts, ends, subjects } = track;
    const width = filled.length;
    const scale = width / (to - from);
    filled.fill(0);
    scores.fill(-1);
    const [first, last] = eventsBetween(track, from, to);
    for (let event = first; event < last; event++) {
      const left = Math.max(0, (starts[event] - from) * scale);
      let right = Math.min(width, (ends[event] - from) * scale);
      if (right - left >= PARTED_WIDTH && right < width) right = Math.floor(right) - 1;
      const bonus = urgent ? urgent[subjects[event]] : 0;
      let x = Math.min(width - 1, left | 0);
      do {
        const part = Math.max(0, Math.min(right, x + 1) - Math.max(left, x));
        filled[x] += part;
        if (part + bonus > scores[x]) {
          scores[x] = part + bonus;
          owners[x] = event;
        }
      } while (++x < right);
    }
    return last > first;
  }

  /** @param {number} least gives the measured events that own this many pixels */
  wideEvents(least) {
    const { owners, scores } = this;
    const wide = [];
    for (let x = 1, run = 1; x < owners.length; x++) {
      run = scores[x] >= 0 && owners[x] === owners[x - 1] ? run + 1 : 1;
      if (run === Math.ceil(least)) wide.push(owners[x]);
    }
    return wide;
  }

  /**
   * Colours the pixels that were measured, and stretches them over a row.
   * @param {Pen} pen
   * @param {number} y
   * @param {number} height
   * @param {(event: number) => number} colourOf as packColour gives it, or 0 for none
   * @param {number} [palest] the opacity of a pixel that is hardly filled
   */
  paint({ context, width }, y, height, colourOf, palest = PALEST) {
    const { pixels, filled, scores, owners } = this;
    const bytes = this.image.data;
    let [owner, colour] = [-1, 0];
    pixels.fill(0);
    for (let x = 0; x < pixels.length; x++) {
      if (scores[x] < 0) continue;
      if (owners[x] !== owner) colour = colourOf((owner = owners[x]));
      pixels[x] = colour;
      if (scores[x] < 1) bytes[4 * x + 3] *= palest + (1 - palest) * Math.min(1, filled[x]);
    }
    this.context.putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.context.canvas, 0, y, width, height);
  }
}
