// Small elements that several views use.

import { byId, make } from '../../core/dom.js';
import { factList } from '../../core/tooltip.js';

/** @import { Fact } from '../../core/tooltip.js' */

/** @type {(colour: string) => HTMLElement} takes the name of a colour in theme.css */
export function swatch(colour) {
  const element = make('i', { className: 'swatch' });
  element.style.background = `var(--${colour})`;
  return element;
}

/** @type {(colour: string, text: string, className?: string) => HTMLElement} */
export const legendItem = (colour, text, className = '') => make('span', { className }, swatch(colour), text);

/** @type {(text: string, title: string, onclick: () => void) => HTMLButtonElement} */
export const makeButton = (text, title, onclick) => make('button', { title, onclick }, text);

/** @type {(element: HTMLElement, isOn: unknown) => HTMLElement} */
export function setPressed(element, isOn) {
  element.setAttribute('aria-pressed', String(Boolean(isOn)));
  return element;
}

/** @type {(text: string, title: string, isOn: boolean, onclick: () => void) => HTMLElement} */
export const choiceButton = (text, title, isOn, onclick) => setPressed(makeButton(text, title, onclick), isOn);

/**
 * Lays out the panel below the views, which describes the selection in columns.
 * @param {() => void} onclick closes it
 * @param {HTMLElement[]} beside the columns
 */
export function detailsPanel(onclick, ...beside) {
  const [panel, heading, columns] = [byId('details'), make('h2'), make('div', { className: 'columns' })];
  const close = make('button', { className: 'icon', title: 'Close (Esc)', onclick }, '✕');
  const body = make('div', { className: 'body' }, columns, ...beside);
  panel.append(make('div', { className: 'bar' }, heading, close), body);
  return { panel, heading, columns };
}

/** @type {(title: string, facts: Iterable<Fact>) => HTMLElement} */
export const factColumn = (title, facts) => make('div', {}, make('h3', {}, title), factList(facts));
