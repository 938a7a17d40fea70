import { readFileSync, statSync } from 'node:fs';
import { lazy } from './collections.js';
import { writeAtomic } from './files.js';
import { createSha256, shortHash } from './hash.js';
import { VERSION } from './package.js';
import { type Probe, recheck, signatureOf } from './probe.js';
import { unicodeEscape } from './text.js';
import { cacheFolder } from './user-folders.js';

// Every result that one run remembers for the next is stored through `CacheFile`. A cache only saves time: if it is
// missing, damaged, unwritable or switched off, the result is computed again.

/** The variables that decide which folders a command reads. A result from other values of them is not reused. */
const FOLDER_VARIABLES = ['HOME', 'USERPROFILE', 'XDG_CONFIG_HOME', 'SKILLS_ORG_DIR'];

const buildId = lazy(() => `${VERSION} ${__filename} ${signatureOf(statSync(__filename))}`);

function isCacheEnabled(): boolean {
  return ['', '0', 'false', undefined].includes(process.env.SKILLS_NO_CACHE);
}

/** The checksum covers the build too, so a file that another build of the tool wrote is ignored like a damaged one. */
function checksumOf(json: Buffer): string {
  return createSha256().update(buildId()).update(json).digest('hex');
}

/** A large file is read much faster if it holds only ASCII, so every other character is written as an escape. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\u0080-\uffff]/g, unicodeEscape);
}

/** One remembered value of a project. The file holds a checksum on its first line, and then the value as JSON. */
class CacheFile<T> {
  constructor(
    private readonly projectRoot: string,
    private readonly name: string,
  ) {}

  read(): T | undefined {
    if (!isCacheEnabled()) return undefined;
    try {
      const bytes = readFileSync(this.path());
      const lineEnd = bytes.indexOf('\n');
      const json = bytes.subarray(lineEnd + 1);
      return bytes.toString('latin1', 0, lineEnd) === checksumOf(json) ? JSON.parse(json.toString()) : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: T): void {
    if (!isCacheEnabled()) return;
    try {
      const json = Buffer.from(asciiJson(value));
      writeAtomic(this.path(), Buffer.concat([Buffer.from(`${checksumOf(json)}\n`), json]));
    } catch {
      // The next run computes the value again.
    }
  }

  private path(): string {
    return cacheFolder('projects', shortHash(this.projectRoot), this.name);
  }
}

/** Results that depend only on their keys, such as hashes of content. Saving keeps the keys that this run used. */
export class Memo<T> {
  private readonly file: CacheFile<[string, T][]>;
  private readonly stored = lazy(() => new Map(this.file.read()));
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
      stored.set(key, compute());
      this.hasNewResults = true;
    }
    const value = stored.get(key) as T;
    this.used.set(key, value);
    return value;
  }

  save(): void {
    if (this.hasNewResults) this.file.write([...this.used]);
    this.hasNewResults = false;
  }
}

/** A result that depends on the file system. It is valid until one of the reads behind it would turn out differently. */
export class ProbedResult<T> {
  private readonly file: CacheFile<{ value?: T; probes: readonly Probe[]; inputs: string }>;
  private readonly inputs: string;

  /** `otherInputs` are whatever else the result depends on, such as the name of the config file. */
  constructor(projectRoot: string, name: string, otherInputs: readonly string[]) {
    this.file = new CacheFile(projectRoot, name);
    const folders = FOLDER_VARIABLES.map((variable) => process.env[variable]);
    // Git's configuration decides which files it ignores. It may hold a token, so only a hash of it is stored.
    const gitConfig = Object.entries(process.env).filter(([name]) => name.startsWith('GIT_CONFIG_'));
    this.inputs = shortHash(JSON.stringify([otherInputs, folders, gitConfig.sort()]));
  }

  /** The stored result, if it is still valid. */
  get(): T | undefined {
    const stored = this.file.read();
    if (stored?.value === undefined || stored.inputs !== this.inputs) return undefined;
    const freshness = recheck(stored.probes);
    if (freshness === 'refreshed') this.file.write(stored);
    return freshness === 'changed' ? undefined : stored.value;
  }

  /** The stored probes, valid or not. A new `Disk` uses them to skip the files that have not changed. */
  probes(): readonly Probe[] {
    return this.file.read()?.probes ?? [];
  }

  set(value: T | undefined, probes: readonly Probe[]): void {
    this.file.write({ value, probes, inputs: this.inputs });
  }
}
