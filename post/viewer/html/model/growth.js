// How much a heap has grown, and where. Blocks that are freed on one path and allocated again on another have only
// changed owners, so what some paths have lost is set against what others have gained. The paths then add up to the
// growth of the heap, and none shows more than it has gained together with its callees.

import { ChildIndex } from './child_index.js';

/** @import { Nodes } from './data.js' */

/**
 * Numbers the paths, of which each thread and set of labels has a node of its own.
 * @param {Nodes} nodes
 */
function mergeThreads({ count, parent, frame }) {
  const paths = new ChildIndex(count);
  const pathOf = new Int32Array(count);
  for (let node = 1; node < count; node++) {
    if (parent[node]) pathOf[node] = paths.obtain(pathOf[parent[node]], frame[node]);
  }
  return { paths, pathOf };
}

/**
 * A loss is first set against the same path in other threads, which is exact, and then against the nearest paths that
 * gained, in proportion. `moved` is the bytes of the second kind.
 * @param {Nodes} nodes
 * @param {Float64Array} changes of each node's live bytes, with their signs
 * @returns {{ growth: Float64Array, moved: number }}
 */
export function netGrowth(nodes, changes) {
  const { paths, pathOf } = mergeThreads(nodes);
  const [gross, net, gains, losses, kept] = Array.from({ length: 5 }, () => new Float64Array(paths.count));
  changes.forEach((change, node) => {
    gross[pathOf[node]] += Math.max(0, change);
    net[pathOf[node]] += change;
  });
  let moved = 0;
  for (let path = paths.count - 1; path >= 0; path--) {
    const [gain, loss] = [gains[path] + Math.max(0, net[path]), losses[path] + Math.max(0, -net[path])];
    const cancelled = Math.min(gain, loss);
    moved += cancelled;
    kept[path] = gain ? (gain - cancelled) / gain : 1;
    gains[paths.parent[path]] += gain - cancelled;
    losses[paths.parent[path]] += loss - cancelled;
  }
  for (let path = 1; path < paths.count; path++) kept[path] *= kept[paths.parent[path]];
  // Rounding the running sum keeps the whole exact.
  let sum = 0;
  const growth = changes.map((change, node) => {
    const [path, before] = [pathOf[node], Math.round(sum)];
    if (change > 0 && net[path] > 0) sum += change * (net[path] / gross[path]) * kept[path];
    return Math.round(sum) - before;
  });
  return { growth, moved };
}
