import { messageOf } from '../base/errors.js';
import type { LoaderEntry } from './inventory.js';
import type { Metrics } from './types.js';

const SAVE_AFTER_MS = 5000;

/** Counts loads in memory and saves them now and then, so that a load never waits for the database or fails with it. */
export class Usage {
  private loads = new Map<string, { loads: number; lastLoaded: string }>();
  private saved = { cacheHits: 0, cacheMisses: 0, evictions: 0 };
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();

  constructor(
    private readonly database: string,
    private readonly current: () => { skills: Iterable<LoaderEntry>; metrics: Metrics },
    private readonly onFailure: (message: string) => void,
  ) {}

  count(id: string): void {
    this.loads.set(id, { loads: (this.loads.get(id)?.loads ?? 0) + 1, lastLoaded: new Date().toISOString() });
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  save(): Promise<void> {
    const { skills, metrics } = this.current();
    const { loads, saved } = this;
    clearTimeout(this.timer);
    [this.timer, this.loads, this.saved] = [undefined, new Map(), metrics];
    const rows = [...skills].map(({ id, path, head }) => ({
      id,
      path,
      hash: head.hash,
      size: head.bodyOffset + head.bodySize,
      lastLoaded: null,
      loads: 0,
      ...loads.get(id),
    }));
    const cache = {
      hits: metrics.cacheHits - saved.cacheHits,
      misses: metrics.cacheMisses - saved.cacheMisses,
      evictions: metrics.evictions - saved.evictions,
      memoryBytes: metrics.memoryUsageBytes,
    };
    this.saving = this.saving
      .then(async () => (await import('./statistics.js')).recordUse(this.database, rows, cache, this.onFailure))
      .catch((error: unknown) => this.onFailure(messageOf(error)));
    return this.saving;
  }
}
