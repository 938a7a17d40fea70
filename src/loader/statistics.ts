import { copyFileSync, existsSync } from 'node:fs';
import type { Database } from 'node-sqlite3-wasm';
import { messageOf } from '../base/errors.js';
import { remove, rename } from '../base/files.js';
import { withMutex } from '../base/mutex.js';

const SCHEMA_VERSION = 1;
const SCHEMA = `
  CREATE TABLE skills (
    id TEXT PRIMARY KEY, path TEXT NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL,
    last_loaded TEXT, load_count INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE cache_stats (
    time TEXT NOT NULL, hits INTEGER NOT NULL, misses INTEGER NOT NULL, evictions INTEGER NOT NULL, memory_bytes INTEGER NOT NULL
  );
  PRAGMA user_version = ${SCHEMA_VERSION};`;
const SAVE_SKILL = `
  INSERT INTO skills VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    path = excluded.path, hash = excluded.hash, size = excluded.size,
    last_loaded = coalesce(excluded.last_loaded, last_loaded), load_count = load_count + excluded.load_count`;
const SELECT_SKILLS =
  'SELECT id, path, hash, size, last_loaded AS lastLoaded, load_count AS loads FROM skills ORDER BY id';
const SAVE_CACHE_STATS = 'INSERT INTO cache_stats VALUES (?, ?, ?, ?, ?)';
const SELECT_CACHE_TOTALS = 'SELECT total(hits) AS hits, total(misses) AS misses FROM cache_stats';

export interface SkillUsage {
  readonly id: string;
  readonly path: string;
  readonly hash: string;
  readonly size: number;
  readonly lastLoaded: string | null;
  readonly loads: number;
}

export interface CacheUsage {
  readonly hits: number;
  readonly misses: number;
  readonly evictions: number;
  readonly memoryBytes: number;
}

/** Runs one transaction on a copy of the database, and then puts the copy in its place. */
async function transactOnCopy<T>(path: string, work: (database: Database) => T): Promise<T> {
  const sqlite = await import('node-sqlite3-wasm');
  const copy = `${path}.work`;
  for (const leftover of [copy, `${copy}.lock`, `${copy}-journal`]) remove(leftover);
  if (existsSync(path)) copyFileSync(path, copy);
  let result: T;
  try {
    const database = new (sqlite.default ?? sqlite).Database(copy);
    try {
      const version = Number(database.get('PRAGMA user_version')?.user_version);
      if (version > SCHEMA_VERSION) throw new Error(`${path} has schema ${version}, from a newer skillsrc`);
      database.exec(`PRAGMA synchronous = OFF; BEGIN; ${version === 0 ? SCHEMA : ''}`);
      result = work(database);
      database.exec('COMMIT');
    } finally {
      database.close();
    }
    rename(copy, path);
  } finally {
    remove(copy);
  }
  return result;
}

/**
 * This build of SQLite locks a database with a folder, which a killed process would leave behind. So processes take
 * turns through our own mutex, and each works on a copy. A damaged database is set aside, and a new one is started.
 */
function withDatabase<T>(
  path: string,
  work: (database: Database) => T,
  onDamage: (message: string) => void,
): Promise<T> {
  return withMutex(`${path}.busy`, async () => {
    try {
      return await transactOnCopy(path, work);
    } catch (error) {
      if (!/not a database|malformed|corrupt/i.test(messageOf(error))) throw error;
      rename(path, `${path}.damaged`);
      onDamage(`${path} was damaged, and is now ${path}.damaged`);
      return transactOnCopy(path, work);
    }
  });
}

/** Adds counts to those that the database already holds. */
export function recordUsage(
  path: string,
  skills: readonly SkillUsage[],
  cache: CacheUsage,
  onDamage: (message: string) => void,
): Promise<void> {
  const save = (database: Database): void => {
    for (const { id, path: file, hash, size, lastLoaded, loads } of skills)
      database.run(SAVE_SKILL, [id, file, hash, size, lastLoaded, loads]);
    const { hits, misses, evictions, memoryBytes } = cache;
    if (hits + misses > 0)
      database.run(SAVE_CACHE_STATS, [new Date().toISOString(), hits, misses, evictions, memoryBytes]);
  };
  return withDatabase(path, save, onDamage);
}

export interface StoredUsage {
  readonly skills: readonly SkillUsage[];
  readonly hits: number;
  readonly misses: number;
}

export function readUsage(path: string, onDamage: (message: string) => void): Promise<StoredUsage> {
  const read = (database: Database): StoredUsage => {
    const skills = database.all(SELECT_SKILLS) as unknown as SkillUsage[];
    const totals = database.get(SELECT_CACHE_TOTALS);
    return { skills, hits: Number(totals?.hits), misses: Number(totals?.misses) };
  };
  return withDatabase(path, read, onDamage);
}
