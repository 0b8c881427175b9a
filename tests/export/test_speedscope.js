// Checks --speedscope against speedscope's schema, and reads the numbers off its own page.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { launchBrowser } from '../viewer/browser.js';
import { requirePackage } from '../viewer/packages.js';
import { Stage } from '../viewer/stage.js';

const Ajv = requirePackage('ajv');
const release = new URL('../../post/viewer/node_modules/speedscope/dist/release/', import.meta.url);
const validate = new Ajv().compile(JSON.parse(readFileSync(new URL('file-format-schema.json', release), 'utf8')));
const stage = new Stage();
let browser;

before(async () => {
  stage.build('../export/program.c', 'app', '--iflame-time-all');
  stage.run('./app', []);
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  stage.remove();
});

function exportFile(...words) {
  stage.run('iflame-report', [...words, '-o', 'out.speedscope.json']);
  const file = JSON.parse(readFileSync(stage.path('out.speedscope.json'), 'utf8'));
  assert.ok(validate(file), JSON.stringify(validate.errors));
  return file;
}

/** Opens the file in speedscope, and returns each function's total and self value in its table. */
async function readTable(name) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(new URL('index.html#view=sandwich', release).href);
  await page.setInputFiles('input[type=file]', stage.path(name));
  await page.waitForSelector('tr:has-text("leaf")');
  const rows = await page.$$eval('tr', (all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
  await page.close();
  return Object.fromEntries(rows.map(([total, self, symbol]) => [symbol, [parseInt(total), parseInt(self)]]));
}

test('speedscope shows the exact counts', async () => {
  assert.equal(exportFile('--weight', 'calls').profiles[0].unit, 'none');
  const table = await readTable('out.speedscope.json');
  assert.deepEqual(table.leaf, [42, 42]);
  assert.deepEqual(table.descend, [100, 100]);
  assert.deepEqual(table.main, [114, 1]);
  assert.deepEqual(table['(1) two words;\n\\xff'], [13, 1]);
});

test('each thread is a profile, and their times add up', () => {
  const { profiles } = exportFile('--by-thread');
  const folded = stage.run('iflame-report', ['--folded']).trim().split('\n');
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  assert.deepEqual(profiles.map(({ name, unit }) => [name.split(' (tid')[0], unit]),
    [['app', 'nanoseconds'], ['odd "\n\\xff', 'nanoseconds']]);
  assert.equal(sum(profiles.map(({ endValue }) => endValue)), sum(folded.map((line) => Number(line.split(' ').pop()))));
});

test('speedscope reads --pprof too', async () => {
  stage.run('iflame-report', ['--weight', 'calls', '-o', 'out.pb.gz']);
  assert.deepEqual((await readTable('out.pb.gz')).leaf, [42, 42]);
});

test('speedscope reads --chrome too', async () => {
  stage.run('iflame-report', ['--focus', 'main', '-o', 'out.perfetto.json']);
  const names = Object.keys(await readTable('out.perfetto.json'));
  for (const name of ['main', 'descend', 'leaf']) assert.ok(names.includes(name), `${name} is not in ${names}`);
});
