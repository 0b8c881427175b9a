// The requests to iflame-ctl serve, and what they tell of the server: whether it answers, is late, or is gone.

/** A request may take this long before the page says that the server is late, unless it usually takes longer. */
const LATE_MS = 3000;
/** A request is given up, to be made again, once it has taken this many times as long. */
const PATIENCE_FACTOR = 4;
const FAILURES_UNTIL_GONE = 3;
/** The statuses with which iflame-ctl refuses a token, and a request that it cannot carry out. */
const [FORBIDDEN, CONFLICT] = [403, 409];

const TROUBLES = {
  failed: { title: 'Reconnecting', cause: '' },
  late: { title: 'No answer', cause: 'The server does not answer. It may be stopped or very busy.' },
  gone: { title: 'Server gone', cause: 'The server cannot be reached. If it has ended, run iflame-ctl serve again.' },
  replaced: { title: 'Server gone', cause: 'Another server has this port. Open the URL that it printed.' },
};

/** What the server says when it cannot do as it is asked. */
export class Refusal extends Error {}
class WrongToken extends Error {}

/**
 * @type {(method: string, path: string, parameters?: Record<string, string>, signal?: AbortSignal) =>
 *   Promise<Response>}
 */
export async function askServer(method, path, parameters = {}, signal) {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  // With no referrer at all, a browser would also send "null" as the Origin.
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...parameters })}`, {
    method,
    signal,
    referrerPolicy: 'strict-origin',
  });
  if (response.status === CONFLICT) throw new Refusal(await response.text());
  if (response.status === FORBIDDEN) throw new WrongToken();
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

export class Connection {
  /** @param {() => void} onLate */
  constructor(onLate) {
    this.onLate = onLate;
    /** How many requests have got no answer since the last refresh that did. */
    this.failures = 0;
    this.isLate = false;
    /** Whether another server has taken the port, so that this page's token is of no use. */
    this.isReplaced = false;
    /** How long the last request for data took. */
    this.dataMs = 0;
  }

  /** @type {(method: string, path: string, parameters?: Record<string, string>) => Promise<any>} the answer's JSON */
  async ask(method, path, parameters) {
    const start = performance.now();
    const lateMs = Math.max(LATE_MS, path === 'data' ? 2 * this.dataMs : 0);
    const timer = setTimeout(() => {
      this.isLate = true;
      this.onLate();
    }, lateMs);
    const signal = AbortSignal.timeout(Math.ceil(PATIENCE_FACTOR * lateMs));
    try {
      return await (await askServer(method, path, parameters, signal)).json();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (!signal.aborted) this.failures++;
      this.isLate = signal.aborted;
      this.isReplaced = error instanceof WrongToken;
      throw error;
    } finally {
      clearTimeout(timer);
      if (path === 'data') this.dataMs = performance.now() - start;
    }
  }

  /** Is called when the server has answered all requests of a refresh. */
  recover() {
    this.failures = 0;
    this.isLate = this.isReplaced = false;
  }

  /** @returns {{ title: string, cause: string } | null} null while all is well */
  get trouble() {
    if (this.isReplaced) return TROUBLES.replaced;
    if (this.isLate) return TROUBLES.late;
    if (this.failures >= FAILURES_UNTIL_GONE) return TROUBLES.gone;
    return this.failures ? TROUBLES.failed : null;
  }
}
