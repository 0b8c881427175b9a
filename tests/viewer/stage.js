// A scratch folder in which programs are built, run and served. It ends the processes that it started.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PATIENCE_MS = 60000;

/** Returns the first answer of `ask` that is true. */
export async function until(ask) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`this never came true: ${ask}`);
}

/** Returns the exit status, or null if the signal killed it. */
export async function stop(child, signal = 'SIGKILL') {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, 'exit');
  }
  return child.exitCode;
}

export class Stage {
  folder = mkdtempSync(join(tmpdir(), 'iflame-stage-'));
  children = [];

  path(name) {
    return join(this.folder, name);
  }

  options(variables) {
    return { cwd: this.folder, env: { ...process.env, ...variables } };
  }

  run(command, words, variables = {}) {
    return execFileSync(command, words, { ...this.options(variables), stdio: 'pipe', encoding: 'utf8' });
  }

  /** `source` is relative to this file. */
  build(source, program, ...options) {
    const path = fileURLToPath(new URL(source, import.meta.url));
    this.run('iflame-cc', ['-O1', '-pthread', ...options, path, '-o', program]);
  }

  start(command, words, variables = {}) {
    const child = spawn(command, words, { ...this.options(variables), stdio: ['ignore', 'pipe', 'inherit'] });
    this.children.push(child);
    return child;
  }

  /** Starts a program, and waits until its trace is there. */
  async record(command, words, variables = {}) {
    const child = this.start(command, words, variables);
    await until(() => {
      try {
        return this.run('iflame-report', ['--info']).includes(String(child.pid));
      } catch {
        return false;
      }
    });
    return child;
  }

  async serve(...words) {
    const server = this.start('iflame-ctl', ['serve', 'trace.bin', ...words]);
    for await (const url of createInterface({ input: server.stdout })) return { server, url };
    throw new Error('iflame-ctl serve printed no URL');
  }

  async stopAll() {
    await Promise.all(this.children.splice(0).map((child) => stop(child)));
    rmSync(this.path('trace.bin'), { force: true });
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }
}
