import { detached } from '../collections.js';
import { CacheFile, jsonListSection, parseSection } from './file.js';

/** Results that depend only on their keys, such as hashes of content. Saving keeps the keys that this run used. */
export class Memo<T> {
  private readonly file: CacheFile;
  private results: Map<string, T> | undefined;
  private readonly used = new Map<string, T>();
  private hasNewResults = false;

  constructor(projectRoot: string, name: string) {
    this.file = new CacheFile(projectRoot, name);
  }

  has(key: string): boolean {
    return this.stored().has(key);
  }

  get(key: string, compute: () => T): T {
    const stored = this.stored();
    if (!stored.has(key)) {
      stored.set(key, detached(compute()));
      this.hasNewResults = true;
    }
    const value = stored.get(key) as T;
    this.used.set(key, value);
    return value;
  }

  /** Stores the results at the end of a run, and frees their memory. */
  save(): void {
    if (this.hasNewResults) this.file.write([jsonListSection(this.used)]);
    this.hasNewResults = false;
    this.results = undefined;
    this.used.clear();
  }

  private stored(): Map<string, T> {
    this.results ??= new Map(parseSection<[string, T][] | null>(this.file.read()?.[0]));
    return this.results;
  }
}
