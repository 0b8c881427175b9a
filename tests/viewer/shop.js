// Builds and runs shop.c in a folder of its own, and reports on it.

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const HOSTILE_ZONE = `</script><img src=x onerror='alert(1)'>"\\xff`;

export class Shop {
  folder = mkdtempSync(join(tmpdir(), 'iflame-page-'));

  constructor() {
    copyFileSync(new URL('programs/shop.c', import.meta.url), this.path('shop.c'));
    this.record('shop', 'trace.bin');
  }

  path(name) {
    return join(this.folder, name);
  }

  run(command, words, variables = {}) {
    const env = { ...process.env, ...variables };
    return execFileSync(command, words, { cwd: this.folder, env, stdio: 'pipe', encoding: 'utf8', maxBuffer: 1e8 });
  }

  record(program, trace, flags = [], variables = {}) {
    this.run('iflame-cc', ['-O1', '-pthread', 'shop.c', '-o', program, ...flags]);
    this.run(`./${program}`, [], { IFLAME_OUTPUT: trace, ...variables });
  }

  report(...words) {
    return this.run('iflame-report', words);
  }

  /** The data of the page that these options give, still packed. */
  packed(...words) {
    return JSON.parse(/<script id="data"[^>]*>([^<]*)<\/script>/.exec(this.report('--html', ...words))[1]);
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }
}
