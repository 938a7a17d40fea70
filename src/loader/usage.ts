import { messageOf, SkillsError } from '../base/errors.js';
import { categoryOf, type LoaderEntry } from '../scopes/served-skills.js';
import type { StatisticsView } from '../statistics/schema.js';
import type { Store } from '../statistics/store.js';
import type { Metrics } from './types.js';

const SAVE_AFTER_MS = 5000;

/** Counts loads in memory and saves them now and then, so that a load never waits for the database or fails with it. */
export class UsageCounter {
  private unsavedLoads = new Map<string, { loads: number; lastLoaded: string }>();
  private savedMetrics = { cacheHits: 0, cacheMisses: 0, evictions: 0 };
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();
  private store: Promise<Store> | undefined;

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
    const rows = [...skills].map((skill) => ({
      id: skill.id,
      category: categoryOf(skill),
      path: skill.path,
      hash: skill.header.hash,
      size: skill.header.bodyOffset + skill.header.bodySize,
      lastLoaded: null,
      loads: 0,
      ...unsavedLoads.get(skill.id),
    }));
    const cache = {
      hits: metrics.cacheHits - savedMetrics.cacheHits,
      misses: metrics.cacheMisses - savedMetrics.cacheMisses,
      evictions: metrics.evictions - savedMetrics.evictions,
      memoryBytes: metrics.memoryUsageBytes,
    };
    this.saving = this.saving
      .then(async () => (await import('../statistics/usage.js')).recordUsage(await this.openStore(), rows, cache))
      .catch((error: unknown) => this.onFailure(messageOf(error)));
    return this.saving;
  }

  /** Saves the counts, and gives the rows of a view. */
  async read(view: StatisticsView): Promise<Record<string, unknown>[]> {
    await this.save();
    const { readView } = await import('../statistics/usage.js');
    return readView(await this.openStore(), view).catch((error: unknown) => {
      throw new SkillsError('io_failure', `${this.database} cannot be read: ${messageOf(error)}`, undefined, error);
    });
  }

  async close(): Promise<void> {
    await this.save();
    const { store } = this;
    this.store = undefined;
    await store?.then((opened) => opened.close()).catch((error: unknown) => this.onFailure(messageOf(error)));
  }

  private openStore(): Promise<Store> {
    this.store ??= import('../statistics/store.js').then(({ openStore }) => openStore(this.database, this.onFailure));
    return this.store;
  }
}
