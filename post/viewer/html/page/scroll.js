// Keeps in the state how far an element is scrolled, so that a reload or Back shows the same part of it.
//
// A view also scrolls by itself, to bring a new selection into sight. It must not do so when the URL has just brought
// both the selection and the place, which is why that decision is made here.

/** @import { Shell } from './shell.js' */

export class KeptScroll {
  /**
   * @param {Shell} app
   * @param {string} name in the state, whose value is the pixels from the top, and after an 'x' those from the left
   * @param {HTMLElement} element
   */
  constructor(app, name, element) {
    this.state = app.state;
    this.name = name;
    this.element = element;
    /** The state's value and version, and the element's height, at the last drawing. */
    this.drawn = { text: '', version: -1, height: 0 };
    /** The selection that the view has shown last, or '' for none. */
    this.selection = '';
    element.addEventListener('scroll', () => app.redraw());
  }

  /** Whether this is the first drawing of what a reload, a link or Back has brought. */
  get isArriving() {
    return this.state.isFromUrl && this.state.version !== this.drawn.version;
  }

  /** Whether the URL has just said where to scroll, so that the view must not choose another place. */
  get isGiven() {
    return this.isArriving && this.state.get(this.name) !== '';
  }

  /** @param {string} selection whether it is new to the view, which should then bring it into sight */
  shouldSeek(selection) {
    const isNew = selection !== this.selection;
    this.selection = selection;
    return isNew && selection !== '' && !this.isGiven;
  }

  /** @param {number} y in the content: whether it went out of sight because the element shrank, as for a panel */
  hasLost(y) {
    const { scrollTop, clientHeight } = this.element;
    return !this.isArriving && y >= scrollTop + clientHeight && y < scrollTop + this.drawn.height;
  }

  /**
   * Is called before a drawing, to go where the state says if that has changed.
   * @param {(top: number) => void} [makeRoom] for content whose height is known only as far as it was drawn
   */
  restore(makeRoom) {
    const text = this.state.get(this.name);
    // Back may also have closed the panel, and the browser scrolls an element that has grown.
    if (text === this.drawn.text && !this.isArriving) return;
    const [top, left = 0] = text.split('x').map((part) => Number(part) || 0);
    makeRoom?.(top);
    this.element.scrollTo(left, top);
  }

  /** Is called after a drawing. With a selection even 0 is kept, since no value would ask for a search for it. */
  keep() {
    const { scrollTop, scrollLeft, clientHeight: height } = this.element;
    const [top, left] = [scrollTop, scrollLeft].map(Math.round);
    const text = left ? `${top}x${left}` : top || this.selection ? String(top) : '';
    this.drawn = { text, version: this.state.version, height };
    this.state.note({ [this.name]: text });
  }
}
