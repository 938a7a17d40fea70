import { mkdirSync, readdirSync, rmdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAbsent, SkillsError, systemCode } from './errors.js';
import { isRunning, remove, removeFile } from './files.js';
import { keyOf } from './hash.js';
import { lstat } from './probe.js';

// Each contender puts a claim in a folder, and holds the mutex if it then sees no other live claim. A claim names its
// process, so a killed one's is cleared at once. (proper-lockfile can only wait for a lock to grow old, and it gives
// the lock away while a long synchronous write keeps its timer from running.)

const PATIENCE_MS = 600_000;
const HEARTBEAT_MS = 5_000;
const FOREIGN_SILENCE_MS = 60_000;
const STARTED = Math.round(Date.now() - process.uptime() * 1000);
let claims = 0;

function liveClaims(folder: string): string[] {
  const here = keyOf(hostname());
  try {
    return readdirSync(folder).filter((name) => {
      const [host, pid] = name.split('-');
      // In a restarted container, this process may have the id of the one that was killed.
      if (host === here && Number(pid) === process.pid && !name.includes(`-${STARTED}-`)) return false;
      const silence = Date.now() - (lstat(join(folder, name))?.mtimeMs ?? 0);
      return host === here ? isRunning(Number(pid)) && silence < PATIENCE_MS : silence < FOREIGN_SILENCE_MS;
    });
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

function tryClaim(folder: string, name: string): boolean {
  try {
    if (liveClaims(folder).length > 0) return false;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), '');
    const present = readdirSync(folder);
    const alone = liveClaims(folder).every((other) => other === name);
    for (const other of present) if (alone !== (other === name)) remove(join(folder, other));
    return alone;
  } catch (error) {
    // The last holder removed the folder just now.
    if (systemCode(error) === 'ENOENT') return false;
    throw error;
  }
}

async function waitUntil(done: () => boolean, folder: string, onWait?: () => void): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let round = 0; !done(); round++) {
    if (round === 10) onWait?.();
    if (Date.now() > deadline) {
      throw new SkillsError('busy', `another process has held ${folder} for ten minutes`, 'let it finish, or end it.');
    }
    await sleep(10 + Math.random() * 40);
  }
}

/** Waits until nobody holds the mutex, without writing anything. */
export function untilFree(folder: string, onWait?: () => void): Promise<void> {
  return waitUntil(() => liveClaims(folder).length === 0, folder, onWait);
}

export async function withMutex<T>(folder: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  const name = `${keyOf(hostname())}-${process.pid}-${STARTED}-${claims++}`;
  const claim = join(folder, name);
  await waitUntil(() => tryClaim(folder, name), folder, onWait);
  const heartbeat = setInterval(() => lstat(claim) && utimesSync(claim, new Date(), new Date()), HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    removeFile(claim);
    try {
      rmdirSync(folder);
    } catch {
      // Another contender is already in it.
    }
  }
}
