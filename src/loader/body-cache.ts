import { LRUCache } from 'lru-cache';
import { hasSignature, lstat } from '../base/probe.js';
import { readSkillFile } from '../scopes/read.js';
import { checkHeader, type LoaderEntry } from '../scopes/served-skills.js';
import type { CacheStatistics, LoaderEvent, LoaderOptions, Metrics } from './types.js';

const DEFAULT_MAX_BYTES = 100_000_000;

interface Body {
  readonly id: string;
  readonly bytes: number;
  readonly markdown: string;
  readonly hash: string;
}

/** Keeps skills' bodies by path, within a memory budget. A cached body is served only while its file is unchanged. */
export class BodyCache {
  private readonly bodies: LRUCache<string, Body>;
  private readonly pendingReads = new Map<string, Promise<Body>>();
  private readonly isEnabled: boolean;
  private readonly maxMemoryBytes: number;
  private readonly counts = { cacheHits: 0, cacheMisses: 0, evictions: 0, hashMismatches: 0, reads: 0 };

  constructor(
    { maxMemoryBytes = DEFAULT_MAX_BYTES, maxEntries, ttlMs }: LoaderOptions,
    private readonly emit: (event: LoaderEvent) => void,
  ) {
    this.maxMemoryBytes = maxMemoryBytes;
    this.isEnabled = maxMemoryBytes > 0 && maxEntries !== 0 && ttlMs !== 0;
    this.bodies = new LRUCache({
      maxSize: Math.max(1, Math.floor(maxMemoryBytes)),
      max: maxEntries || undefined,
      ttl: ttlMs ? Math.ceil(ttlMs) : undefined,
      ttlResolution: 0,
      // This runs once the cache is consistent again, so a listener may read its statistics.
      disposeAfter: ({ id, bytes }, _path, reason) => {
        if (reason === 'evict') this.counts.evictions++;
        if (reason === 'evict' || reason === 'expire')
          emit({ event: 'skill_evicted', id, reason: reason === 'evict' ? 'full' : 'expired', bytes });
      },
    });
  }

  /** Returns a skill's body. If its file has changed, the skill's header is brought up to date too. */
  async load(skill: LoaderEntry): Promise<string> {
    const { target, header } = skill;
    const cached = this.bodies.get(target);
    const isCurrent = cached?.hash === header.hash && hasSignature(lstat(target), header.signature);
    const pendingRead = this.pendingReads.get(target);
    const body = isCurrent ? cached : await (pendingRead ?? this.startRead(skill));
    const isHit = body.hash === cached?.hash || pendingRead !== undefined;
    this.counts[isHit ? 'cacheHits' : 'cacheMisses']++;
    this.emit({ event: 'skill_loaded', id: skill.id, cached: isHit });
    return body.markdown;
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

  statistics(): CacheStatistics {
    const { maxMemoryBytes } = this;
    const metrics = this.metrics();
    return { ...metrics, maxMemoryBytes, memoryUtilization: metrics.memoryUsageBytes / (maxMemoryBytes || 1) };
  }

  /** Loads of the same skill that arrive during the read share its result. */
  private startRead(skill: LoaderEntry): Promise<Body> {
    const pending = this.read(skill).finally(() => this.pendingReads.delete(skill.target));
    this.pendingReads.set(skill.target, pending);
    return pending;
  }

  private async read(skill: LoaderEntry): Promise<Body> {
    const { target } = skill;
    this.counts.reads++;
    const { header, markdown } = await readSkillFile(target).catch((error: unknown) => {
      this.bodies.delete(target);
      throw error;
    });
    checkHeader(skill, header);
    if (header.hash !== skill.header.hash) this.counts.hashMismatches++;
    skill.header = header;
    const body = { id: skill.id, bytes: header.bodySize, markdown, hash: header.hash };
    if (this.bodies.peek(target)?.hash === header.hash) return body;
    this.bodies.delete(target);
    // The LRU cache itself declines a body that is larger than its whole budget.
    if (this.isEnabled) this.bodies.set(target, body, { size: Math.max(1, header.bodySize) });
    return body;
  }
}
