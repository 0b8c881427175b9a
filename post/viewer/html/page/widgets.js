// Small elements that several views use.

import { make, updateChildren, withAttributes, withStyle } from '../../core/dom.js';

/** @import { Key } from './shell.js' */
/** @import { State } from './state.js' */

/** @type {(colour: string) => HTMLElement} takes the name of a colour in theme.css */
export const swatch = (colour) => withStyle(make('i', { className: 'swatch' }), 'background', `var(--${colour})`);

/** @type {(colour: string, text: string, className?: string) => HTMLElement} */
export const legendItem = (colour, text, className = '') => make('span', { className }, swatch(colour), text);

/** @param {string} text gives its parts between dots, so that a line breaks there and not within a figure */
export const phrases = (text) =>
  text.split(' · ').flatMap((part) => [new Text(' · '), make('span', { className: 'phrase' }, part)]).slice(1);

/** @type {(text: string, title: string, onclick: () => void) => HTMLButtonElement} */
export const makeButton = (text, title, onclick) => make('button', { title, onclick }, text);

/** @type {(text: string, key: Key) => HTMLButtonElement} does what a key does, and names the key in its title */
export const keyButton = (text, { keys, help, run }) => makeButton(text, `${help} (${keys[0]})`, () => run(0));

/** @type {(element: HTMLElement, isOn: unknown) => HTMLElement} */
export const setPressed = (element, isOn) => withAttributes(element, { 'aria-pressed': Boolean(isOn) });

/** @type {(...children: HTMLElement[]) => HTMLElement} a row of controls, or a panel's heading */
export const makeBar = (...children) => make('div', { className: 'bar' }, ...children);

/**
 * Fills an element with a button for each choice. A click puts the choice's name into the state, under `setting`.
 * @type {(parent: Element, state: State, setting: string,
 *   choices: { name: string, title: string, help: string }[], chosen: string) => void}
 */
export function paintChoices(parent, state, setting, choices, chosen) {
  const buttons = choices.map(({ name, title, help }) =>
    setPressed(makeButton(title, help, () => state.set({ [setting]: name })), name === chosen),
  );
  updateChildren(parent, buttons);
}
