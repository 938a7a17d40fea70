import { mkdirSync, rmdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoized } from './collections.js';
import { SkillsError, systemCode } from './errors.js';
import { entriesOf, remove, removeFile } from './files.js';
import { shortHash } from './hash.js';
import { isRunning, startTicksOf, startTimeOf } from './os/processes.js';
import { lstat } from './probe.js';

// Each contender puts a claim, which is an empty file, in the mutex's folder. It holds the mutex if it then sees no
// other live claim. A claim's name identifies its process, so the claim of a killed process is cleared at once.
// (proper-lockfile can only wait for a lock to grow old, and it gives the lock away while a long synchronous write
// keeps its timer from running.)

export interface Wait {
  /** The process that holds the mutex, in words, such as "process 4120". */
  readonly holder: string;
  readonly folder: string;
}

/** Called once for each process that keeps this one waiting for more than a moment. */
export type OnWait = (wait: Wait) => void;

interface Claim {
  readonly name: string;
  readonly isLocal: boolean;
  readonly pid: number;
  /** When the claim's process started, in milliseconds since 1970. */
  readonly startTime: number;
  /** The system's own mark of that start, which is exact. Only a claim made on Linux has it. */
  readonly startTicks: string | undefined;
}

const MAX_WAIT_MS = 600_000;
const ANNOUNCE_AFTER_MS = 300;
const HEARTBEAT_MS = 5_000;
/** A process on another machine cannot be looked up, so it counts as dead once its heartbeat has stopped this long. */
const MAX_REMOTE_SILENCE_MS = 60_000;
const START_TIME_TOLERANCE_MS = 100;
/** Outside Linux a start time takes a program to look up, which is not worth it for a claim made a moment ago. */
const LOOK_UP_AFTER_MS = process.platform === 'linux' ? Number.NEGATIVE_INFINITY : 1000;
const MAX_WRITE_ATTEMPTS = 20;
const OWN_START_TIME = Math.round(Date.now() - process.uptime() * 1000);
let claimCount = 0;

function newClaimName(): string {
  const parts = [shortHash(hostname()), process.pid, OWN_START_TIME, claimCount++, startTicksOf(process.pid)];
  return parts.filter((part) => part !== undefined).join('-');
}

function parseClaim(name: string): Claim {
  const [host, pid, startTime, _count, startTicks] = name.split('-');
  return { name, isLocal: host === shortHash(hostname()), pid: Number(pid), startTime: Number(startTime), startTicks };
}

function claimsIn(folder: string): Claim[] {
  return entriesOf(folder).map((path) => parseClaim(basename(path)));
}

/** Whether the process that now has a claim's id is not the one that made the claim. */
const isPidReused = memoized(async (claimName: string): Promise<boolean> => {
  const { pid, startTime, startTicks } = parseClaim(claimName);
  const actualTicks = startTicksOf(pid);
  if (startTicks && actualTicks) return startTicks !== actualTicks;
  // An earlier start proves nothing, since a shell that has run for hours may turn into Node with `exec`.
  return (await startTimeOf(pid)) > startTime + START_TIME_TOLERANCE_MS;
});

async function isLive({ name, isLocal, pid, startTime }: Claim, folder: string): Promise<boolean> {
  const silence = Date.now() - (lstat(join(folder, name))?.mtimeMs ?? 0);
  if (!isLocal) return silence < MAX_REMOTE_SILENCE_MS;
  if (silence > MAX_WAIT_MS) return false;
  // In a restarted container, this process may have the id of the one that was killed.
  if (pid === process.pid) return startTime === OWN_START_TIME;
  return isRunning(pid) && (silence < LOOK_UP_AFTER_MS || !(await isPidReused(name)));
}

async function firstLive(claims: readonly Claim[], folder: string): Promise<Claim | undefined> {
  for (const claim of claims) if (await isLive(claim, folder)) return claim;
  return undefined;
}

function writeClaim(folder: string, name: string, attempt = 1): void {
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), '');
  } catch (error) {
    // The last holder may have removed the folder between the two calls.
    if (systemCode(error) !== 'ENOENT' || attempt === MAX_WRITE_ATTEMPTS) throw error;
    writeClaim(folder, name, attempt + 1);
  }
}

/** Tries to take the mutex. A contender that meets a live rival withdraws, and the winner clears the dead claims. */
async function tryClaim(folder: string, name: string): Promise<boolean> {
  writeClaim(folder, name);
  const rivals = claimsIn(folder).filter((claim) => claim.name !== name);
  if (await firstLive(rivals, folder)) {
    removeFile(join(folder, name));
    return false;
  }
  for (const dead of rivals) remove(join(folder, dead.name));
  return true;
}

function describeHolder({ pid, isLocal }: Claim): string {
  if (!Number.isInteger(pid)) return 'an unknown process';
  return isLocal ? `process ${pid}` : `process ${pid} on another machine`;
}

/** Waits until the mutex is free and `take` succeeds. */
async function waitForTurn(folder: string, take: () => Promise<boolean>, onWait?: OnWait): Promise<void> {
  const began = Date.now();
  const announced = new Set<string>();
  for (;;) {
    const claim = await firstLive(claimsIn(folder), folder);
    if (!claim && (await take())) return;
    const holder = claim ? describeHolder(claim) : 'another process';
    const waited = Date.now() - began;
    if (waited > MAX_WAIT_MS) {
      throw new SkillsError('busy', `${holder} has held ${folder} for ten minutes`, 'let it finish, or end it.');
    }
    if (claim && waited > ANNOUNCE_AFTER_MS && !announced.has(holder)) {
      announced.add(holder);
      onWait?.({ holder, folder });
    }
    // The delay is random so that two contenders that withdrew together do not meet again.
    await sleep(10 + Math.random() * 40);
  }
}

/** Waits until nobody holds the mutex, without writing anything. */
export function untilFree(folder: string, onWait?: OnWait): Promise<void> {
  return waitForTurn(folder, async () => true, onWait);
}

export async function withMutex<T>(folder: string, work: () => Promise<T>, onWait?: OnWait): Promise<T> {
  const name = newClaimName();
  const claimPath = join(folder, name);
  await waitForTurn(folder, () => tryClaim(folder, name), onWait);
  const heartbeat = setInterval(() => {
    if (lstat(claimPath)) utimesSync(claimPath, new Date(), new Date());
  }, HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    removeFile(claimPath);
    try {
      rmdirSync(folder);
    } catch {
      // Another contender has already put its claim in the folder.
    }
  }
}
