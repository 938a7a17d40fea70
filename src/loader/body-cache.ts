import { LRUCache } from 'lru-cache';
import { lstat, signatureOf } from '../base/probe.js';
import type { LoaderEntry } from './inventory.js';
import { readWhole } from './read.js';
import type { LoaderOptions, Metrics } from './types.js';

const DEFAULT_BYTES = 100_000_000;

interface Body {
  readonly markdown: string;
  readonly hash: string;
}

/** Bodies by path, within a budget. Each hit is checked against the file. */
export class BodyCache {
  private readonly bodies: LRUCache<string, Body>;
  private readonly reading = new Map<string, Promise<Body>>();
  private readonly keeps: boolean;
  private readonly counts = { cacheHits: 0, cacheMisses: 0, evictions: 0, hashMismatches: 0, reads: 0 };

  constructor({ maxMemoryBytes = DEFAULT_BYTES, maxEntries, ttlMs }: LoaderOptions) {
    this.keeps = maxMemoryBytes > 0 && maxEntries !== 0 && ttlMs !== 0;
    this.bodies = new LRUCache({
      maxSize: Math.max(1, Math.floor(maxMemoryBytes)),
      max: maxEntries || undefined,
      ttl: ttlMs ? Math.ceil(ttlMs) : undefined,
      ttlResolution: 0,
      dispose: (_body, _path, reason) => {
        if (reason === 'evict') this.counts.evictions++;
      },
    });
  }

  /** Brings the skill's head up to date if its file has changed. */
  async load(skill: LoaderEntry): Promise<{ markdown: string; hit: boolean }> {
    const { path, head } = skill;
    const kept = this.bodies.get(path);
    const isCurrent = kept?.hash === head.hash && head.signature !== '' && head.signature === signatureOf(lstat(path));
    const shared = this.reading.get(path);
    const body = isCurrent ? kept : await (shared ?? this.read(skill));
    const hit = body.hash === kept?.hash || shared !== undefined;
    this.counts[hit ? 'cacheHits' : 'cacheMisses']++;
    return { markdown: body.markdown, hit };
  }

  forget(path: string): void {
    this.bodies.delete(path);
  }

  clear(): void {
    this.bodies.clear();
  }

  metrics(): Omit<Metrics, 'skills'> {
    this.bodies.purgeStale();
    const { cacheHits, cacheMisses } = this.counts;
    return {
      ...this.counts,
      cacheHitRate: cacheHits / (cacheHits + cacheMisses || 1),
      cachedEntries: this.bodies.size,
      memoryUsageBytes: this.bodies.calculatedSize,
    };
  }

  private read(skill: LoaderEntry): Promise<Body> {
    const { path } = skill;
    this.counts.reads++;
    const reading = readWhole(path)
      .then(
        ({ head, markdown }) => {
          if (head.hash !== skill.head.hash) this.counts.hashMismatches++;
          skill.head = head;
          const body = { markdown, hash: head.hash };
          if (this.bodies.peek(path)?.hash === head.hash) return body;
          this.bodies.delete(path);
          // The cache itself declines a body that is larger than its whole budget.
          if (this.keeps) this.bodies.set(path, body, { size: Math.max(1, head.bodySize) });
          return body;
        },
        (error: unknown) => {
          this.bodies.delete(path);
          throw error;
        },
      )
      .finally(() => this.reading.delete(path));
    this.reading.set(path, reading);
    return reading;
  }
}
