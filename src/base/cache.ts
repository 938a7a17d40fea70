import { readFileSync, statSync } from 'node:fs';
import { lazy } from './collections.js';
import { writeAtomic } from './files.js';
import { keyOf } from './hash.js';
import { VERSION } from './package.js';
import { cacheFolder } from './user-folders.js';

/** Remembered work about one project. It is dropped when the tool changes, and failing to use it is never an error. */
export class CacheFile<T> {
  private readonly path: string;
  private readonly build = `${VERSION} ${__filename} ${statSync(__filename).mtimeMs}`;

  constructor(projectRoot: string, name: string) {
    this.path = cacheFolder('projects', keyOf(projectRoot), `${name}.json`);
  }

  read(): T | undefined {
    try {
      const stored = JSON.parse(readFileSync(this.path, 'utf8')) as { build: string; value: T };
      return stored.build === this.build ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: T): void {
    try {
      writeAtomic(this.path, JSON.stringify({ build: this.build, value }));
    } catch {
      // The next run works it out again.
    }
  }
}

/** Results by key, kept between runs. Saving keeps only what this run asked for. */
export class Memo<T> {
  private readonly file: CacheFile<[string, T][]>;
  private readonly stored = lazy(() => new Map(this.file.read()));
  private readonly used = new Map<string, T>();
  private grew = false;

  constructor(projectRoot: string, name: string) {
    this.file = new CacheFile(projectRoot, name);
  }

  has(key: string): boolean {
    return this.stored().has(key);
  }

  get(key: string, compute: () => T): T {
    const stored = this.stored();
    if (!stored.has(key)) {
      stored.set(key, compute());
      this.grew = true;
    }
    const value = stored.get(key) as T;
    this.used.set(key, value);
    return value;
  }

  save(): void {
    if (this.grew) this.file.write([...this.used]);
    this.grew = false;
  }
}
