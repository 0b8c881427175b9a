// The page works out its own numbers. They must be those of the other reports.

import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { after, it } from 'node:test';

import { rootCell } from '../../post/viewer/html/model/cells.js';
import { unpackColumn } from '../../post/viewer/core/columns.js';
import { unpackData } from '../../post/viewer/html/model/data.js';
import { dataSince } from '../../post/viewer/html/model/since.js';
import { Functions } from '../../post/viewer/html/model/functions.js';
import { Profile } from '../../post/viewer/html/model/profile.js';
import { shareInterval } from '../../post/viewer/html/model/share.js';
import { Shop } from './shop.js';

const shop = new Shop();
after(() => shop.remove());

const load = (...words) => unpackData(shop.packed(...words));
const merge = (data, choice = {}) => new Profile(data, { takes: () => true, group: '', ...choice });
const folded = (...words) => shop.report('--folded', ...words).trimEnd().split('\n').sort();

/** The lines of --folded, from a flame graph's cells. Namesakes, as in libc and the vDSO, share a line. */
function foldCells(profile, metric, direction = 'callees') {
  const weights = new Map();
  const fold = (cell, names) => {
    const own = cell.children.reduce((rest, child) => rest - child.weight, cell.weight);
    const path = names.join(';');
    if (own) weights.set(path, (weights.get(path) ?? 0) + own);
    for (const child of cell.children) fold(child, [...names, profile.nameOf(child.frame)]);
  };
  fold(rootCell({ profile, metric, direction, byName: false }), []);
  return Array.from(weights, ([path, weight]) => `${path} ${weight}`).sort();
}

function assertClose(actual, expected, margin, what) {
  if (expected === null) assert.equal(actual ?? null, null, what);
  else assert.ok(Math.abs(actual - expected) <= margin, `${what}: ${actual} is not ${expected}`);
}

function assertSameFunctions(...words) {
  const profile = merge(load(...words));
  const functions = new Functions(profile);
  const expected = JSON.parse(shop.report('--json', ...words)).functions;
  assert.equal(functions.frames.length, expected.length);
  for (const row of expected) {
    const sums = functions.sumsOf(profile.frames.find(row.id));
    const { own, total } = sums;
    assert.deepEqual(
      [row.name, own.value('calls'), own.value('time'), total.value('time'), own.value('blocked')],
      [row.name, row.calls, row.self_ns, row.total_ns, row.self_blocked_ns],
    );
    if (row.total_ns !== null) assert.equal(total.estimated, row.total_estimated || row.partly_timed, row.name);
    if (row.self_ns !== null) assert.equal(own.estimated, row.self_estimated || row.partly_timed, row.name);
    assertClose(sums.mean()?.value, row.mean_ns, 0.001 * row.mean_ns + 0.1, `mean of ${row.name}`);
    // Weights are rounded, which can tip a tie between two steps.
    const tie = sums.distribution.quantile(0.505) - sums.distribution.quantile(0.495);
    assertClose(sums.quantile(0.5)?.value, row.p50_ns, tie, `median of ${row.name}`);
    assertClose(sums.longest()?.value, row.max_ns, 0, `longest of ${row.name}`);
    assertClose(shareInterval(own, 'time')?.low, row.self_share_low, 0.001, `interval of ${row.name}`);
    assertClose(shareInterval(total, 'time')?.high, row.total_share_high, 0.001, `interval of ${row.name}`);
  }
}

it('gives a call that was open at kill -9 a width and a lower bound', () => {
  const source = 'void setup(void) { usleep(2000); } void stuck(void) { raise(9); } int main() { setup(); stuck(); }';
  writeFileSync(shop.path('hang.c'), `#include <signal.h>\n#include <unistd.h>\n${source}`);
  shop.run('iflame-cc', ['hang.c', '-o', 'hang']);
  assert.throws(() => shop.run('./hang', [], { IFLAME_OUTPUT: 'hang.bin', IFLAME_SAMPLE: 'off' }));
  const profile = merge(load('hang.bin'));
  const [main] = rootCell({ profile, metric: 'time', direction: 'callees', byName: false }).children;
  const [setup, stuck] = main.children;
  assert.equal(profile.nameOf(stuck.frame), 'stuck');
  assert.ok(stuck.weight > setup.weight && profile.data.run.endUnknown);
  assert.equal(stuck.offset + stuck.weight, main.offset + main.weight);
  const sums = [main.sum, main.own, setup.sum, stuck.own];
  assert.deepEqual(sums.map((sum) => sum.isLowerBound('time')), [true, false, false, true]);
});

it('reads numbers of any length', () => {
  assert.deepEqual([...unpackColumn('AfgB__________H')], [0, 31, 32, 2 ** 53 - 1]);
});

const SELECTIONS = [
  [],
  ['--lines'],
  ['--thread', 'clerk'],
  ['--label', 'request=buy'],
  ['--focus', 'descend|spin'],
  ['--hide', 'weigh|[0-9]'],
  ['--collapse-recursion'],
  ['--max-depth', '3'],
  ['--raw-times'],
  ['--since', 'early.bin'],
  ['trace.bin', 'early.bin'],
];

for (const words of SELECTIONS) {
  it(`has the paths and functions of the reports with [${words.join(' ')}]`, () => {
    for (const weight of ['calls', 'time']) {
      const profile = merge(load('--weight', weight, ...words));
      assert.deepEqual(foldCells(profile, weight), folded('--weight', weight, ...words));
    }
    assertSameFunctions(...words);
  });
}

it('inverts, and keeps threads and labels apart, as the command does', () => {
  const data = load();
  const groups = { '': [], thread: ['--by-thread'], 'label:request': ['--by-label', 'request'] };
  for (const [group, words] of Object.entries(groups)) {
    const profile = merge(data, { group });
    assert.deepEqual(foldCells(profile, 'time'), folded(...words));
    assert.deepEqual(foldCells(profile, 'calls', 'inverted'), folded('--invert', '--weight', 'calls', ...words));
    assert.equal(load(...words).settings.group, group || null);
  }
});

it('tells calls of 0 ns from calls without a duration', () => {
  const data = load();
  const { count, frame } = data.nodes;
  const weigh = data.frames.name.indexOf('weigh');
  const last = frame.lastIndexOf(weigh);
  /** Every call of weigh takes 0 ns, except on one path. */
  const figures = (lastNs) => {
    const ns = Float64Array.from(frame, (_, node) => (node === last ? lastNs : 0));
    const calls = data.nodes.values.calls.map((value, node) => (frame[node] === weigh ? value : 0));
    const starts = Int32Array.from({ length: count + 1 }, (_, node) => node);
    const durations = { starts, position: Int32Array.from(ns), calls, shortest: ns, longest: ns };
    const functions = new Functions(merge({ ...data, durations }));
    return [weigh, data.frames.name.indexOf('nap')]
      .map((listed) => functions.sumsOf(listed))
      .map((sums) => [sums.quantile(0.5)?.value, sums.longest()?.value]);
  };
  assert.deepEqual(figures(9), [[0, 9], [undefined, undefined]]);
  assert.deepEqual(figures(0), [[0, 0], [undefined, undefined]]);
});

it('takes times from another run', () => {
  shop.record('plain', 'plain.bin', ['--iflame-no-hooks']);
  const words = ['--times-from', 'plain.bin'];
  const profile = merge(load(...words), { group: 'thread' });
  assert.deepEqual(foldCells(profile, 'calls'), folded('--weight', 'calls', '--by-thread', ...words));
  // Time without a path is shared out in whole nanoseconds, and a page has source lines to share it among too.
  const split = (line) => [line.replace(/ \d+$/, ''), Number(line.split(' ').at(-1))];
  const actual = new Map(foldCells(profile, 'time').map(split));
  const expected = new Map(folded('--weight', 'time', '--by-thread', ...words).map(split));
  assert.deepEqual([...actual.keys()], [...expected.keys()]);
  for (const [path, ns] of expected) assertClose(actual.get(path), ns, 10, path);
  assert.match(profile.data.notices.at(-1).text, /^Times are from \.\/plain/);
  assertSameFunctions('plain.bin');
});

it('offers only the weights that were recorded', () => {
  shop.record('counting', 'counts.bin', [], { IFLAME_TIMING: 'off', IFLAME_SAMPLE: 'off' });
  assert.deepEqual(load('counts.bin').weights.map(({ name }) => name), ['calls']);
  assertSameFunctions('counts.bin');
});

it('counts the calls of truncated paths', () => {
  const levels = Array.from({ length: 14 }, (_, i) => i + 1);
  const pair = (i) => [`a${i}`, `b${i}`].map((name) => `void ${name}(void) { a${i - 1}(); b${i - 1}(); }\n`).join('');
  const source = `void a0(void) {}\nvoid b0(void) {}\n${levels.map(pair).join('')}int main(void) { a14(); }\n`;
  writeFileSync(shop.path('wide.c'), source);
  shop.run('iflame-cc', ['wide.c', '-o', 'wide']);
  shop.run('./wide', [], { IFLAME_OUTPUT: 'wide.bin', IFLAME_MAX_SIZE: '1M' });
  const lines = foldCells(merge(load('wide.bin')), 'calls');
  assert.ok(lines.some((line) => line.startsWith('[truncated];a0 ')));
  assert.deepEqual(lines, folded('wide.bin', '--weight', 'calls'));
  assertSameFunctions('wide.bin');
});

it('finds what a trace gained since an earlier write', () => {
  shop.record('again', 'late.bin');
  const profile = merge(dataSince(load('late.bin'), load('early.bin')));
  const lines = foldCells(profile, 'calls');
  assert.ok(lines.includes('main;weigh;count 7000') && lines.includes('main;nap 5'), lines.join('\n'));
  assert.deepEqual(lines.filter((line) => /^work|descend/.test(line)), []);
  const functions = new Functions(profile);
  assert.equal(functions.sumsOf(profile.frames.name.indexOf('weigh')).distribution.calls, 2);
});

it('holds the source if it is told to, and notes a newer one', () => {
  const source = () => shop.packed('--source').sources[shop.path('shop.c')];
  assert.deepEqual(source(), { text: readFileSync(shop.path('shop.c'), 'utf8'), newer: false });
  assert.doesNotMatch(shop.report('--html'), /the hot line/);
  const later = new Date(Date.now() + 5000);
  utimesSync(shop.path('shop.c'), later, later);
  assert.equal(source().newer, true);
});

it('leaves out whatever else debug information names', () => {
  const problems = {
    'secret.txt': /not that of a source file/,
    'link.c': /not that of a source file/,
    'pipe.c': /not a regular file/,
    'binary.c': /not text/,
    'huge.c': /larger than/,
    'missing.c': /not found/,
  };
  writeFileSync(shop.path('secret.txt'), 'a secret');
  symlinkSync('secret.txt', shop.path('link.c'));
  shop.run('mkfifo', ['pipe.c']);
  writeFileSync(shop.path('binary.c'), 'a secret\0');
  writeFileSync(shop.path('huge.c'), 'a secret'.repeat(600000));
  const names = Object.keys(problems);
  const functions = names.map((name, i) => `#line 1 "${name}"\nvoid f${i}(void) {}\n`).join('');
  writeFileSync(shop.path('odd.c'), `${functions}int main(void) { ${names.map((_, i) => `f${i}();`).join('')} }\n`);
  shop.run('iflame-cc', ['odd.c', '-o', 'odd']);
  shop.run('./odd', [], { IFLAME_OUTPUT: 'odd.bin' });

  const { sources } = shop.packed('odd.bin', '--source');
  for (const name of names) assert.match(sources[shop.path(name)].problem, problems[name]);
  assert.doesNotMatch(JSON.stringify(sources), /a secret/);
});

it('has each colour of the SVG in both themes', () => {
  const style = (path) => readFileSync(new URL(`../../post/viewer/${path}`, import.meta.url), 'utf8');
  const colours = Array.from(style('svg/picture.css').matchAll(/\.([ct]\d+)\b/g), (found) => found[1]);
  assert.ok(colours.includes('c97'));
  for (const theme of style('html/style/theme.css').split(':root').slice(1)) {
    assert.deepEqual(colours.filter((name) => name !== 't99' && !theme.includes(`--${name}:`)), []);
  }
});
