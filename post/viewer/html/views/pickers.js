// The lists to choose processes, threads and labels from. With nothing ticked, all are shown.

import { getOrAdd } from '../../core/cache.js';
import { byId, clamp, make, updateChildren } from '../../core/dom.js';
import { formatWeight } from '../../core/numbers.js';
import { threadTitle } from '../model/data.js';
import { meterCell } from '../page/rows.js';
import { keyButton } from '../page/widgets.js';

/** @import { Tree } from '../model/data.js' */
/** @import { App } from './app.js' */

/** @typedef {{ value: string, title: string, amount: number }} PickerItem */
/** @typedef {{ group: string, title: string, items: Map<string, PickerItem> }} PickerSection */

/**
 * @typedef {object} PickerKind
 * @property {'processes' | 'threads' | 'labels'} name in the state
 * @property {string} key
 * @property {string} separator between the values in the state
 * @property {(tree: Tree) => { group: string, section: string, value: string, title: string }[]} of
 */

/** @type {PickerKind[]} */
const PICKER_KINDS = [
  {
    name: 'processes',
    key: 'P',
    separator: '/',
    of: ({ process }) =>
      process ? [{ group: 'process', section: 'Processes', value: encodeURIComponent(process), title: process }] : [],
  },
  {
    name: 'threads',
    key: 'T',
    separator: '.',
    of: (tree) => [{ group: 'thread', section: 'Threads', value: String(tree.tid), title: threadTitle(tree) }],
  },
  {
    name: 'labels',
    key: 'L',
    separator: '&',
    of: ({ labels }) =>
      labels.map(([key, title]) => {
        return { group: `label:${key}`, section: key, value: String(new URLSearchParams([[key, title]])), title };
      }),
  },
];

/** @type {(app: App, kind: PickerKind) => PickerSection[]} */
function pickerSections({ shown: { nodes, trees }, weight }, kind) {
  const totals = nodes.values[weight.metric]?.slice() ?? new Float64Array(nodes.count);
  for (let node = nodes.count - 1; node > 0; node--) totals[nodes.parent[node]] += totals[node];
  /** @type {Map<string, PickerSection>} */
  const sections = new Map();
  for (const tree of trees) {
    for (const { group, section, value, title } of kind.of(tree)) {
      const { items } = getOrAdd(sections, group, () => ({ group, title: section, items: new Map() }));
      items.set(value, { value, title, amount: (items.get(value)?.amount ?? 0) + totals[tree.node] });
    }
  }
  return [...sections.values()];
}

class Picker {
  /**
   * @param {App} app
   * @param {PickerKind} kind
   */
  constructor(app, kind) {
    this.app = app;
    this.kind = kind;
    /** @type {Map<HTMLInputElement, () => boolean>} with whether the state has them ticked */
    this.boxes = new Map();
    this.key = { keys: [kind.key], help: `Choose ${kind.name}`, run: () => this.open() };
    this.button = Object.assign(keyButton('', this.key), { id: `pick-${kind.name}` });
    this.dialog = make('dialog', { className: 'picker' });
    this.dialog.addEventListener('click', (event) => event.target === this.dialog && this.dialog.close());
    this.dialog.onclose = () => this.button.blur();
    this.dialog.onkeydown = (event) => this.handleKey(event);
    byId('pickers').append(this.button, this.dialog);
  }

  get chosen() {
    return this.app.state.get(this.kind.name).split(this.kind.separator).filter(Boolean);
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (!this.dialog.open) return; // Its control keeps the focus for a moment after it has closed.
    const controls = [...this.dialog.querySelectorAll('input')];
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    const at = controls.findIndex((control) => control === document.activeElement);
    if (step) controls[clamp(at + step, 0, controls.length - 1)].focus();
    else if (event.key === 'Enter' || event.key === this.kind.key) this.dialog.close();
    else return;
    event.preventDefault();
  }

  /** @type {(title: string, isOn: () => boolean, turn: (on: boolean) => void) => HTMLElement} */
  tickBox(title, isOn, turn) {
    const box = make('input', { type: 'checkbox', checked: isOn() });
    box.addEventListener('change', () => turn(box.checked));
    this.boxes.set(box, isOn);
    return make('label', { title }, box, make('span', {}, title));
  }

  /** @param {string[]} values */
  choose(values) {
    this.app.state.set({ [this.kind.name]: values.join(this.kind.separator) });
  }

  /** @param {PickerSection} section */
  sectionElement({ group, title, items }) {
    const { state, weight } = this.app;
    const heaviest = [...items.values()].reduce((most, { amount }) => Math.max(most, amount), 0);
    const rows = [...items.values()].map(({ value, title: text, amount }) => {
      const others = () => this.chosen.filter((other) => other !== value);
      const row = this.tickBox(text, () => this.chosen.includes(value), (on) => {
        this.choose(on ? [...others(), value] : others());
      });
      row.append(meterCell(formatWeight(amount, weight), amount / heaviest));
      return row;
    });
    const apart = this.tickBox('Keep apart', () => state.get('group') === group, (on) => {
      state.set({ group: on ? group : '', zoom: '', path: '', cursor: '' });
    });
    return make('section', {}, make('div', { className: 'heading' }, make('h2', {}, title), apart), ...rows);
  }

  open() {
    const { dialog, button, kind } = this;
    if (button.hidden) return;
    this.boxes.clear();
    const all = this.tickBox(`All ${kind.name}`, () => this.chosen.length === 0, () => {
      this.choose([]);
      this.app.redraw();
    });
    const sections = pickerSections(this.app, kind).map((section) => this.sectionElement(section));
    dialog.replaceChildren(make('div', {}, all, ...sections));
    dialog.showModal();
    const { bottom, right } = button.getBoundingClientRect();
    Object.assign(dialog.style, { top: `${bottom + 4}px`, left: `${Math.max(4, right - dialog.offsetWidth)}px` });
  }

  draw() {
    const { button, kind, chosen, app } = this;
    const items = app.data.trees.flatMap(kind.of);
    const count = new Set(items.map(({ value }) => value)).size;
    const isApart = items.some(({ group }) => group === app.state.get('group'));
    const single = chosen.length === 1 && items.find(({ value }) => value === chosen[0])?.title;
    const summary = single || (chosen.length ? `${chosen.length} of ${count} ${kind.name}` : `All ${kind.name}`);
    button.hidden = count < (kind.name === 'labels' ? 1 : 2) && !chosen.length && !isApart;
    updateChildren(button, [new Text(summary + (isApart ? ', apart' : ''))]);
    button.classList.toggle('narrowed', chosen.length > 0);
    for (const [box, isOn] of this.boxes) box.checked = isOn();
  }
}

/** @param {App} app */
export function installPickers(app) {
  for (const kind of PICKER_KINDS) {
    const picker = new Picker(app, kind);
    app.painters.push(() => picker.draw());
    app.keys.push(picker.key);
  }
}
