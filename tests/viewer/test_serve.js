// Talks to iflame-ctl serve without a browser: its guards, its answers and its ends.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { after, afterEach, beforeEach, it } from 'node:test';

import { Stage, stop, until } from './stage.js';

const ROUTES = ['GET /', 'GET /data', 'GET /status', 'GET /snapshot', 'POST /pause', 'POST /resume'];

const stage = new Stage();
stage.build('../../examples/server.c', 'server');
let program, server, port, token;

beforeEach(async () => {
  program = await stage.record('./server', ['600']);
  const served = await stage.serve();
  ({ server } = served);
  [, port, token] = /^http:\/\/127\.0\.0\.1:(\d+)\/\?token=([0-9a-f]{32})$/.exec(served.url);
});
afterEach(() => stage.stopAll());
after(() => stage.remove());

async function ask(route, { query = `token=${token}`, headers = {}, body } = {}) {
  const [method, path] = route.split(' ');
  const sent = request({ host: '127.0.0.1', port, method, path: `${path}?${query}`, headers, agent: false });
  const [response] = await once(sent.end(body), 'response');
  const bytes = await buffer(response);
  return { code: response.statusCode, headers: response.headers, bytes, text: String(bytes) };
}

const status = async () => JSON.parse((await ask('GET /status')).text);

async function assertRefused(options) {
  for (const route of ROUTES.slice(0, -1)) {
    const { code, text } = await ask(route, options);
    assert.equal(code, 403, `${route} ${JSON.stringify(options)}`);
    assert.ok(!text.includes(token));
  }
  assert.equal((await status()).paused, false);
}

it('listens on loopback only', () => {
  const wanted = `:${Number(port).toString(16).toUpperCase().padStart(4, '0')}`;
  const sockets = readFileSync('/proc/net/tcp', 'utf8').split('\n').map((line) => line.trim().split(/ +/));
  const inodes = readdirSync(`/proc/${server.pid}/fd`).map((fd) => readFileSync(`/proc/${server.pid}/fdinfo/${fd}`));
  const own = sockets.filter((fields) => fields[3] === '0A' && inodes.join().includes(`ino:\t${fields[9]}\n`));
  assert.deepEqual(own.map((fields) => fields[1]), [`0100007F${wanted}`]);
});

it('shows the source, but not the arguments', async () => {
  await until(async () => (await status()).threads.length > 1);
  const { run, sources } = JSON.parse((await ask('GET /data', { query: `token=${token}&sources=1` })).text);
  assert.equal(run.command, './server');
  assert.ok(Object.values(sources).some(({ text }) => text?.includes('int main(')));
});

it('needs the whole token', async () => {
  const other = (digit) => (digit === '0' ? '1' : '0');
  const wrong = ['', token.slice(1), `${token}0`, token.replace(/^./, other), token.replace(/.$/, other)];
  for (const query of ['', 'token', ...wrong.map((text) => `token=${text}`)]) await assertRefused({ query });
  assert.ok(!(await stage.serve()).url.includes(token));
});

it('checks Host and Origin', async () => {
  for (const Host of [`other.invalid:${port}`, '127.0.0.1.invalid', 'localhost:1@other.invalid']) {
    await assertRefused({ headers: { Host } });
  }
  for (const Origin of ['http://other.invalid', 'null', 'http://127.0.0.1:1', `https://127.0.0.1:${port}`]) {
    await assertRefused({ headers: { Origin } });
  }
  const tunnelled = { Host: 'localhost:8000', Origin: 'http://localhost:8000' };
  assert.equal((await ask('POST /resume', { headers: tunnelled })).code, 200);
});

it('changes nothing without POST, and serves no file', async () => {
  for (const method of ['GET', 'HEAD', 'PUT', 'OPTIONS']) assert.equal((await ask(`${method} /pause`)).code, 405);
  assert.equal((await status()).paused, false);
  for (const path of ['/trace.bin', '/server', '/../trace.bin', '/%2e%2e/trace.bin', stage.path('trace.bin')]) {
    assert.equal((await ask(`GET ${path}`)).code, 404, path);
  }
});

it('keeps its answers out of caches, frames and referrers', async () => {
  for (const route of ROUTES) {
    const { code, headers, text } = await ask(route);
    assert.equal(code, 200, route);
    assert.equal(headers['cache-control'], 'no-store');
    assert.equal(headers['referrer-policy'], 'strict-origin');
    assert.match(headers['content-security-policy'], /frame-ancestors 'none'/);
    assert.ok(!text.includes(token));
  }
});

it('switches the process and single threads', async () => {
  assert.equal(JSON.parse((await ask('POST /pause', { body: 'ignored' })).text).paused, true);
  assert.equal(JSON.parse((await ask('POST /resume')).text).paused, false);
  const { ref } = await until(async () => (await status()).threads.find(({ name }) => name === 'worker-1'));
  const pause = (thread) => ask('POST /pause', { query: `token=${token}&thread=${thread}` });
  for (const thread of ['', 'x', '-1', '4294967296', '1x']) assert.equal((await pause(thread)).code, 400, thread);
  assert.equal((await pause(ref + 1)).code, 409);
  const { paused, threads } = JSON.parse((await pause(ref)).text);
  assert.equal(paused, false);
  assert.deepEqual(threads.filter(({ recorded }) => !recorded).map(({ name }) => name), ['worker-1']);
});

it('outlasts the program and its trace', async () => {
  const first = await status();
  await stop(program);
  assert.deepEqual(await status(), { ...first, running: false, threads: [] });
  assert.match((await ask('POST /pause')).text, /no longer running/);
  rmSync(stage.path('trace.bin'));
  assert.match((await status()).problem, /trace\.bin/);
  assert.equal((await ask('GET /data')).code, 409);
  writeFileSync(stage.path('trace.bin'), 'something else');
  assert.match((await status()).problem, /not an iflame trace/);
  assert.equal((await ask('GET /snapshot')).code, 409);
  rmSync(stage.path('trace.bin'));
  await stage.record('./server', ['600']);
  assert.notEqual((await status()).run, first.run);
  assert.equal((await ask('GET /data')).code, 200);
});

it('holds no more files after many requests', async () => {
  const held = () => readdirSync(`/proc/${server.pid}/fd`).length;
  const before = held();
  for (let round = 0; round < 5; round++) for (const route of ROUTES) await ask(route);
  await until(() => held() <= before);
});

it('names a port that is taken, and frees its own at a signal', async () => {
  assert.throws(() => stage.run('iflame-ctl', ['serve', '--port', port]), { status: 2, stderr: /cannot listen on/ });
  assert.throws(() => stage.run('iflame-ctl', ['serve', 'server']), { status: 2, stderr: /not an iflame trace/ });
  await ask('GET /data');
  assert.equal(await stop(server, 'SIGINT'), 0);
  const again = await stage.serve('--port', port);
  assert.equal(new URL(again.url).port, port);
  assert.equal(await stop(again.server, 'SIGTERM'), 0);
  assert.equal(program.exitCode, null);
});
