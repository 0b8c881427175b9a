// The page's callers and callees of recursive functions: one count, every caller, and the figures of --callers.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';

import { formatDuration } from '../../post/viewer/core/numbers.js';
import { unpackData } from '../../post/viewer/html/model/data.js';
import { Functions } from '../../post/viewer/html/model/functions.js';
import { listNeighbours, NeighbourCell } from '../../post/viewer/html/model/neighbours.js';
import { Profile } from '../../post/viewer/html/model/profile.js';
import { Stage } from './stage.js';

const stage = new Stage();
after(() => stage.remove());
stage.build('programs/recursing.c', 'recursing');
stage.run('./recursing', []);

const CALLS = { dive: 1004, even: 151, odd: 151, branch: 1111, work: 2266, main: 1 };

function load(...words) {
  const packed = /<script id="data"[^>]*>([^<]*)<\/script>/.exec(stage.run('iflame-report', ['--html', ...words]))[1];
  const profile = new Profile(unpackData(JSON.parse(packed)), { takes: () => true, group: '' });
  const functions = new Functions(profile);
  const sumsOf = (name) => functions.sumsOf(functions.frames.find((frame) => profile.nameOf(frame) === name));
  const graph = (name, direction, metric) => new NeighbourCell({ profile, metric, direction }, sumsOf(name));
  /** By the neighbours' names, their calls and total times. */
  const list = (name, ofCallers) => {
    const { neighbours, folded } = listNeighbours(sumsOf(name), ofCallers, 'time');
    const rows = neighbours.map(({ frame, own, total }) => [
      frame === profile.frame[0] ? '[no recorded caller]' : profile.nameOf(frame),
      [own.value('calls'), total.knows('time') ? formatDuration(total.amount('time')) : '-'],
    ]);
    return Object.fromEntries(folded.calls === 0 ? rows : [...rows, ['[recursion]', [folded.calls, '-']]]);
  };
  return { profile, sumsOf, graph, list };
}

/** The same from the terminal, where a caller stands two columns further right than the function. */
function reportedCallers(name, words) {
  const lines = stage.run('iflame-report', ['--callers', name, '--limit', '0', ...words]).split('\n');
  const heading = lines.findIndex((line) => line.includes('function and its callers'));
  const column = lines[heading].indexOf('function and its callers');
  const table = lines.slice(heading + 1, lines.indexOf('', heading));
  const rows = table.filter((line) => /^ {2}\S/.test(line.slice(column)));
  return Object.fromEntries(rows.map((line) => {
    const [calls, total] = line.trim().split(/ {2,}/);
    return [line.slice(column + 2).split('  ')[0], [Number(calls.replaceAll(',', '')), total.replace(/^[>~]+/, '')]];
  }));
}

const countsOf = (rows) => Object.fromEntries(Object.entries(rows).map(([name, [calls]]) => [name, calls]));
const namesBelow = (cell) => cell.children.map(({ names }) => names.name).sort();

for (const words of [[], ['--collapse-recursion']]) {
  it(`lists the callers that --callers does, and they add up to the graph's count, with [${words}]`, () => {
    const { graph, list } = load(...words);
    for (const [name, calls] of Object.entries(CALLS)) {
      const rows = list(name, true);
      assert.deepEqual(rows, reportedCallers(name, words));
      assert.equal(Object.values(countsOf(rows)).reduce((sum, each) => sum + each), calls);
      for (const direction of ['callers', 'callees']) assert.equal(graph(name, direction, 'time').calls, calls);
    }
  });
}

const { profile, sumsOf, graph, list } = load();

it('draws every caller, and each caller of those', () => {
  assert.deepEqual(namesBelow(graph('branch', 'callers', 'time')), ['branch', 'main']);
  assert.deepEqual(namesBelow(graph('dive', 'callers', 'time')), ['dive', 'main', 'paddle']);
  assert.deepEqual(namesBelow(graph('even', 'callers', 'time')), ['main', 'odd']);
  const [even] = graph('odd', 'callers', 'time').children;
  assert.deepEqual(namesBelow(even), ['main', 'odd']);
});

it('makes callers as wide as their calls when it weighs by calls', () => {
  for (const name of ['dive', 'even', 'branch']) {
    const widths = graph(name, 'callers', 'calls').children.map(({ names, weight }) => [names.name, weight]);
    assert.deepEqual(Object.fromEntries(widths), countsOf(list(name, true)));
  }
});

it('counts the callees of every level, and tells who made the folded calls', () => {
  assert.deepEqual(countsOf(list('branch', false)), { branch: 1110, work: 1111 });
  assert.deepEqual(countsOf(list('dive', false)), { dive: 66, work: 1004, '[recursion]': 936 });
  assert.deepEqual(countsOf(list('odd', false)), { even: 63, '[recursion]': 87 });
  for (const name of ['branch', 'dive', 'odd']) {
    const listed = countsOf(list(name, false));
    for (const { names, calls } of graph(name, 'callees', 'time').children) {
      if (calls !== null) assert.equal(calls, listed[names.name]);
    }
  }
  const { sites } = listNeighbours(sumsOf('even'), true, 'time').folded;
  assert.deepEqual(sites.map(({ caller, values }) => [profile.nameOf(caller), values.calls]), [['odd', 87]]);
});

it('does not guess who made folded calls where there are no call sites', () => {
  assert.deepEqual(countsOf(load('--collapse-recursion').list('odd', false)), { '[recursion]': null });
});

it('keeps cells within their parents, and scales none that do not overlap', () => {
  const check = (cell, isExact) => {
    if (isExact) assert.equal(cell.weight, cell.sum.amount('time'));
    for (const child of cell.children) {
      assert.ok(child.offset + child.weight <= (cell.offset + cell.weight) * (1 + 1e-9));
      check(child, isExact);
    }
  };
  for (const name of Object.keys(CALLS)) {
    for (const direction of ['callers', 'callees']) check(graph(name, direction, 'time'), /work|main/.test(name));
  }
});
