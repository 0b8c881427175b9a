// What lies around a diff's views: its verdict, findings and noise above them, and the selection's figures below.

import { byId, make, updateChildren } from '../../core/dom.js';
import { DetailsPanel, factColumn } from '../page/details_panel.js';
import { installHeader, paintHeader } from '../page/header.js';
import { keyButton, setPressed } from '../page/widgets.js';
import { changeRows } from './change.js';

/** @import { DiffApp } from './app.js' */
/** @import { Entries } from './data.js' */

/** @param {string} text has names between backticks */
const withCode = (text) => text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? make('code', {}, part) : part));

/** @param {DiffApp} app */
export function installSummary(app) {
  const { state, data: { words } } = app;
  /** @type {(id: string, texts: string[]) => HTMLElement} */
  const list = (id, texts) => make('ul', { id }, ...texts.map((text) => make('li', {}, ...withCode(text))));
  const lead = make('div', { id: 'lead' }, list('verdict', words.verdict), list('findings', words.findings));
  const summary = make('section', { id: 'summary' }, lead, list('context', words.context));
  summary.setAttribute('aria-label', 'Summary');
  document.querySelector('nav')?.before(summary);
  const key = { keys: ['s'], help: 'Show or hide the summary', run: () => state.toggle('brief') };
  const button = keyButton('Summary', key);
  byId('controls').append(button);
  const notices = words.warnings.map((text) => ({ kind: 'warning', text }));
  installHeader(app, [key]);
  app.painters.push(() => {
    paintHeader(app, words.title, `${words.widths} · only what is above the noise is coloured`, notices);
    summary.hidden = Boolean(state.get('brief'));
    setPressed(button, !summary.hidden);
  });
}

/** @param {DiffApp} app */
export function installSelection(app) {
  const { paths, functions, frames, words } = app.data;
  const panel = new DetailsPanel(app, () => app.backOut());
  const { heading, columns } = panel;
  /** @type {(title: string, entries: Entries, index: number) => HTMLElement[]} */
  const column = (title, entries, index) =>
    index < 0 ? [] : [factColumn(title, changeRows(entries.change(index), words.terms))];

  const fill = () => {
    const { selectedNode: node, selectedFunction } = app;
    const frame = node < 0 ? functions.frame[selectedFunction] : paths.frame[node];
    const isOnly = functions.frame.indexOf(frame) === functions.frame.lastIndexOf(frame);
    const whole = selectedFunction < 0 && isOnly ? functions.frame.indexOf(frame) : selectedFunction;
    updateChildren(heading, [make('code', {}, frames[frame].name), make('span', {}, frames[frame].source)]);
    const trail = make('code', {}, app.namesOn(node).join(' > '));
    updateChildren(columns, [
      ...column('This path', paths, node),
      ...column('All its paths', functions, whole),
      ...(node > 0 ? [make('div', { className: 'trail' }, make('h3', {}, 'Path'), trail)] : []),
    ]);
  };
  app.painters.push(() => panel.show(app.selectedNode < 0 && app.selectedFunction < 0 ? null : fill));
}
