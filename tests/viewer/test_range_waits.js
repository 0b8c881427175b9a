// A range of time has the waits that the lanes draw and that --slowest lists, however coarse the history is.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, it } from 'node:test';

import { unpackColumns } from '../../post/viewer/core/columns.js';
import { unpackData } from '../../post/viewer/html/model/data.js';
import { dataOfRange } from '../../post/viewer/html/model/history.js';
import { lanesOf } from '../../post/viewer/html/model/lanes.js';
import { Profile } from '../../post/viewer/html/model/profile.js';
import { EVENT, eventsBetween, overlapOf } from '../../post/viewer/html/model/track.js';
import { Stage } from './stage.js';

const stage = new Stage();
after(() => stage.remove());
stage.build('programs/turns.c', 'turns', '-g', '--iflame-time-all');

const IN_REQUEST = 'main;request;pthread_mutex_lock';

/** The small sizes give this short run the coarse history of a long one, and a ring that moves on. */
function record(sampler) {
  const trace = `${sampler}.bin`;
  const sizes = { IFLAME_MAX_SIZE: '1M', IFLAME_TIMELINE: '32K' };
  stage.run('./turns', [], { ...sizes, IFLAME_TIMING: 'all', IFLAME_SAMPLER: sampler, IFLAME_OUTPUT: trace });
  stage.run('iflame-report', [trace, '-o', 'page.html']);
  const page = readFileSync(stage.path('page.html'), 'utf8');
  const data = unpackData(JSON.parse(/<script id="data"[^>]*>([^<]*)<\/script>/.exec(page)[1]));
  const lane = lanesOf(data).find(({ paths }) => data.frames.name[paths.frames[1]] === 'main');
  return { trace, data, lane, nameOf: (path) => data.frames.name[lane.paths.frames[path]] };
}

/** The blocked time of the paths that start with these names. */
function blockedInPage(data, span, names) {
  const profile = new Profile(dataOfRange(data, span), { takes: () => true, group: '' });
  const below = (node, name) => profile.childrenOf(node).find((child) => profile.nameOf(profile.frame[child]) === name);
  const node = names.split(';').reduce((above, name) => (above === undefined ? above : below(above, name)), 0);
  return profile.total('blocked')[node] ?? 0;
}

function blockedInReport(trace, [from, to], names) {
  const words = [trace, '--folded', '--weight', 'blocked', '--from', `${from}ns`, '--to', `${to}ns`];
  const lines = stage.run('iflame-report', words).split('\n');
  return Number(lines.find((line) => line.startsWith(`${names} `))?.split(' ')[1] ?? 0);
}

function blockedInLane({ waits }, span) {
  const [first, last] = eventsBetween(waits, ...span);
  let ns = 0;
  for (let event = first; event < last; event++) {
    if ((waits.tags[event] & EVENT.kinds) === EVENT.blocked) ns += overlapOf(waits, event, ...span);
  }
  return ns;
}

const isNear = (ns, truth) => Math.abs(ns - truth) <= truth / 50 + 2000;

for (const sampler of ['auto', 'timer']) {
  const { trace, data, lane, nameOf } = record(sampler);
  const callsOf = (name) => {
    const { count, starts, ends, subjects } = lane.rows[1];
    const events = Array.from({ length: count }, (_, event) => event);
    const isWanted = (event) => nameOf(subjects[event]) === name && starts[event] > lane.facts.completeFrom;
    return events.filter(isWanted).slice(-50).map((event) => [starts[event], ends[event]]);
  };

  it(`gives a call's range the waits that its lane draws, under the sampler "${sampler}"`, () => {
    const spans = callsOf('request').filter((span) => blockedInLane(lane, span));
    assert.ok(spans.length > 0);
    for (const span of spans) {
      const [drawn, inRange] = [blockedInLane(lane, span), blockedInPage(data, span, 'main')];
      assert.ok(isNear(inRange, drawn), `${span}: the range has ${inRange} ns, and the lane ${drawn}`);
      assert.ok(isNear(blockedInPage(data, span, 'main;request'), drawn));
    }
    assert.equal(blockedInReport(trace, spans[0], IN_REQUEST), blockedInPage(data, spans[0], IN_REQUEST));
  });

  it(`gives a slow call's range the waits of its breakdown after the ring has moved on, under "${sampler}"`, () => {
    const isOld = ({ start, duration }) => start + duration < lane.facts.completeFrom;
    const calls = lane.slowest.filter((call) => nameOf(call.path) === 'request' && isOld(call));
    const waiters = calls.filter(({ breakdown, duration }) => breakdown?.blocked > 0.9 * duration);
    assert.ok(waiters.length > 0);
    for (const { start, duration, breakdown } of waiters) {
      const inRange = blockedInPage(data, [start, start + duration], 'main;request');
      assert.ok(Math.abs(inRange - breakdown.blocked) < duration / 8, `${inRange} ns, and not ${breakdown.blocked}`);
    }
  });

  if (sampler === 'timer') continue;
  const skip = !/^Sampler +perf/m.test(stage.run('iflame-report', [trace, '--info'])) && 'needs perf events';
  it("tells a function's waits for a lock from its other waits", { skip }, () => {
    const locks = unpackColumns(data.lockWaits.columns);
    const calls = callsOf('prepare');
    const spans = Array.from(locks.start, (start, i) => [start, start + locks.duration[i]])
      .filter((_, i) => data.timeline[locks.lane[i]] === lane.facts)
      .filter((span) => blockedInLane(lane, span) && calls.some(([from, to]) => span[0] > from && span[0] < to));
    assert.ok(spans.length > 0);
    for (const span of spans) {
      assert.ok(isNear(blockedInPage(data, span, 'main;prepare;pthread_mutex_lock'), blockedInLane(lane, span)));
    }
  });
}
