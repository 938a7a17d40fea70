import { messageOf } from '../base/errors.js';
import type { LoaderEntry } from './snapshot.js';
import type { Metrics } from './types.js';

const SAVE_AFTER_MS = 5000;

/** Counts loads in memory and saves them now and then, so that a load never waits for the database or fails with it. */
export class UsageCounter {
  private unsavedLoads = new Map<string, { loads: number; lastLoaded: string }>();
  private savedMetrics = { cacheHits: 0, cacheMisses: 0, evictions: 0 };
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();

  constructor(
    private readonly database: string,
    private readonly currentState: () => { skills: Iterable<LoaderEntry>; metrics: Metrics },
    private readonly onFailure: (message: string) => void,
  ) {}

  count(id: string): void {
    const loads = (this.unsavedLoads.get(id)?.loads ?? 0) + 1;
    this.unsavedLoads.set(id, { loads, lastLoaded: new Date().toISOString() });
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  save(): Promise<void> {
    const { skills, metrics } = this.currentState();
    const { unsavedLoads, savedMetrics } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.unsavedLoads = new Map();
    this.savedMetrics = metrics;
    const rows = [...skills].map(({ id, path, header }) => ({
      id,
      path,
      hash: header.hash,
      size: header.bodyOffset + header.bodySize,
      lastLoaded: null,
      loads: 0,
      ...unsavedLoads.get(id),
    }));
    const cache = {
      hits: metrics.cacheHits - savedMetrics.cacheHits,
      misses: metrics.cacheMisses - savedMetrics.cacheMisses,
      evictions: metrics.evictions - savedMetrics.evictions,
      memoryBytes: metrics.memoryUsageBytes,
    };
    this.saving = this.saving
      .then(async () => (await import('./statistics.js')).recordUsage(this.database, rows, cache, this.onFailure))
      .catch((error: unknown) => this.onFailure(messageOf(error)));
    return this.saving;
  }
}
