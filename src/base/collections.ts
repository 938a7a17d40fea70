/** Orders by code unit, so that the result never depends on the machine's locale. */
export function compare(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

export function sortBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ item, key: key(item) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ item }) => item);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Keeps the first item for each key. */
export function uniqueBy<T>(items: Iterable<T>, key: (item: T) => unknown): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) if (!first.has(key(item))) first.set(key(item), item);
  return [...first.values()];
}

export type NonEmpty<T> = [T, ...T[]];

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const groupKey = key(item);
    const group = groups.get(groupKey);
    if (group) group.push(item);
    else groups.set(groupKey, [item]);
  }
  return groups;
}

/** Splits items into lists whose sizes add up to at most `maxSize`. An item that is larger than that stands alone. */
export function* batchesOf<T>(
  items: Iterable<T>,
  maxSize: number,
  sizeOf: (item: T) => number = () => 1,
): Generator<T[]> {
  let batch: T[] = [];
  let size = 0;
  for (const item of items) {
    const itemSize = sizeOf(item);
    if (batch.length > 0 && size + itemSize > maxSize) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(item);
    size += itemSize;
  }
  if (batch.length > 0) yield batch;
}

export function sum<T>(items: Iterable<T>, value: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += value(item);
  return total;
}

export function sortedEntries<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map.keys()].sort().map((key) => [key, map.get(key) as T]);
}

export function sortedRecord<T>(map: ReadonlyMap<string, T>): Record<string, T> {
  const record: Record<string, T> = Object.create(null);
  for (const key of [...map.keys()].sort()) record[key] = map.get(key) as T;
  return record;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows keys through untrusted data, and gives `undefined` where the data has another shape. */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  let current = value;
  for (const key of keys) {
    if (!isRecord(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

/** Computes a value on first use. */
export function lazy<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}

/** Computes each key's value once. */
export function memoized<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}

/**
 * Like `Promise.all`, but it waits until every promise has settled and then throws the first failure in the list.
 * The error that the user sees thus never depends on timing.
 */
export async function allInOrder<T extends readonly unknown[] | []>(
  promises: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  for (const result of await Promise.allSettled(promises)) if (result.status === 'rejected') throw result.reason;
  return Promise.all(promises);
}

/** Runs a task once its turn has come. */
export type Limiter = <T>(task: () => Promise<T>) => Promise<T>;

/** Lets at most this many tasks run at a time. Once one has failed, those that are still waiting fail with its error. */
export function limitedTo(maxRunning: number): Limiter {
  const waiting: (() => void)[] = [];
  let running = 0;
  let failure: { error: unknown } | undefined;
  return async (task) => {
    if (running < maxRunning) running++;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      if (failure) throw failure.error;
      return await task();
    } catch (error) {
      failure ??= { error };
      throw error;
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}

/**
 * Copies plain data through JSON. A string that was cut out of a file's text keeps all of that text in memory, and its
 * copy does not.
 */
export function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
