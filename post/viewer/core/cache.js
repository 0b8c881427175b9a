// Keeps results, so that they are worked out only once.

/** Returns a function that calls `compute` again only when its inputs change. */
export function remember() {
  /** @type {{ inputs: unknown[], result: any } | null} */
  let last = null;
  /** @type {<Result>(inputs: unknown[], compute: () => Result) => Result} */
  return (inputs, compute) => {
    if (!last || inputs.some((input, i) => input !== last?.inputs[i])) last = { inputs, result: compute() };
    return last.result;
  };
}

/** @type {<K, V>(map: { get(key: K): V | undefined, set(key: K, value: V): unknown }, key: K, create: () => V) => V} */
export function getOrAdd(map, key, create) {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
