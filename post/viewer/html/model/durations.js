// How long single calls took, as in post/model/paths/distribution.c.

/** @import { Durations } from './data.js' */

const STEPS_PER_DOUBLING = 16;

/** @param {number} position */
export function stepStartNs(position) {
  if (position < STEPS_PER_DOUBLING) return position;
  return (STEPS_PER_DOUBLING + (position % STEPS_PER_DOUBLING)) * 2 ** (Math.floor(position / STEPS_PER_DOUBLING) - 1);
}

export class Distribution {
  /**
   * @param {Durations | null} durations
   * @param {Iterable<number>} nodes of the data
   */
  constructor(durations, nodes) {
    this.calls = 0;
    this.shortest = Infinity;
    this.longest = 0;
    /** @type {Map<number, number>} */
    const byPosition = new Map();
    for (const node of durations ? nodes : []) {
      const { starts, position, calls, shortest, longest } = /** @type {Durations} */ (durations);
      const callsBefore = this.calls;
      for (let step = starts[node]; step < starts[node + 1]; step++) {
        if (calls[step]) byPosition.set(position[step], (byPosition.get(position[step]) ?? 0) + calls[step]);
        this.calls += calls[step];
      }
      // Calls can come to 0 ns once the profiler's cost is taken off.
      if (longest[node] || this.calls > callsBefore) this.shortest = Math.min(this.shortest, shortest[node]);
      this.longest = Math.max(this.longest, longest[node]);
    }
    /** Positions with their calls, rising. */
    this.steps = [...byPosition].sort((a, b) => a[0] - b[0]);
  }

  get isEmpty() {
    return this.shortest === Infinity;
  }

  /** @param {number} share of the calls that took no longer than the result */
  quantile(share) {
    let seen = 0;
    const found = this.steps.find(([, calls]) => (seen += calls) >= share * this.calls);
    return found ? this.stepNs(found[0]) : this.longest;
  }

  /** @param {number} position gives its middle, or for the last step the longest call, which is known exactly */
  stepNs(position) {
    const [start, end] = [stepStartNs(position), stepStartNs(position + 1)];
    return this.longest < end ? this.longest : Math.max(this.shortest, start + Math.floor((end - start) / 2));
  }
}
