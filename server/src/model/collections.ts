/** The key's value, which is made first if there is none. */
export function entryIn<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: NoInfer<V>): unknown },
  key: K,
  make: () => NoInfer<V>,
): V {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = make();
  map.set(key, value);
  return value;
}

/** Remembers an answer for each key, such as whether a group of pods matches a selector. */
export function once<K, V>(compute: (key: K) => V): (key: K) => V {
  const answers = new Map<K, V>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

/** Works the value out when it is first asked for. */
export function lazily<T>(compute: () => T): () => T {
  let known: { value: T } | undefined;
  return () => {
    known ??= { value: compute() };
    return known.value;
  };
}

/** A count of zero takes no room. */
export function addToCount<K>(counts: Map<K, number>, key: K, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

export function sumOf<T>(items: Iterable<T>, measure: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += measure(item);
  return sum;
}

/** Zero if there are no items. */
export function mostOf<T>(items: Iterable<T>, measure: (item: T) => number): number {
  let most = 0;
  for (const item of items) most = Math.max(most, measure(item));
  return most;
}

/** Infinite if there are no items. */
export function leastOf<T>(items: Iterable<T>, measure: (item: T) => number): number {
  let least = Infinity;
  for (const item of items) least = Math.min(least, measure(item));
  return least;
}

/** Groups and their items keep the order in which they were met. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function firstOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const firsts = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** The largest multiple of `step`, up to `most`, for which `holds` is true; it must be true of all smaller ones. */
export function largestWhere(
  most: number,
  step: number,
  holds: (amount: number) => boolean,
): number {
  let low = 0;
  let high = Math.floor(Math.min(most, Number.MAX_SAFE_INTEGER / 2) / step);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle * step)) low = middle;
    else high = middle - 1;
  }
  return low * step;
}

/** By a text that is worked out once for each item. */
export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item);
}
