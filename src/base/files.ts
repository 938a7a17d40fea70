import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isAbsent, systemCode } from './errors.js';
import { isRunning } from './os/processes.js';

/** Windows gives these codes while another program, such as a virus scanner or an editor, holds a file open. */
const HELD_FILE_CODES = ['EBUSY', 'EPERM', 'EACCES'];
/** The pauses add up to about five seconds. */
const RETRY_PAUSES_MS = [10, 20, 50, 100, 200, 400, 700, 1000, 1000, 1500];

const sweptFolders = new Set<string>();

/** Repeats a change while its file seems to be held. Other systems meet held files too, on Windows' drives and shares. */
export function retryWhileHeld<T>(change: (isRetry: boolean) => T): T {
  for (let attempt = 0; ; attempt++) {
    try {
      return change(attempt > 0);
    } catch (error) {
      const pause = RETRY_PAUSES_MS[attempt];
      if (pause === undefined || !HELD_FILE_CODES.includes(systemCode(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

export function rename(from: string, to: string): void {
  retryWhileHeld(() => renameSync(from, to));
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** The absolute paths of a folder's entries. A missing folder has none. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** Gives a name beside a path that no other process uses, and deletes the temporary files of killed processes there. */
export function temporaryName(path: string): string {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true });
  if (!sweptFolders.has(folder)) {
    sweptFolders.add(folder);
    for (const name of readdirSync(folder)) {
      const pid = /\.skillsrc-(\d+)\.tmp$/.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) remove(join(folder, name));
    }
  }
  return `${path}.skillsrc-${process.pid}.tmp`;
}

/** Writes a file so that a reader sees either the old content or the new, and never a part. */
export function writeAtomic(path: string, data: Buffer | string | Iterable<Uint8Array | string>, mode?: number): void {
  const temporary = temporaryName(path);
  try {
    const file = openSync(temporary, 'w', mode);
    try {
      for (const chunk of typeof data === 'string' || Buffer.isBuffer(data) ? [data] : data) writeFileSync(file, chunk);
    } finally {
      closeSync(file);
    }
    rename(temporary, path);
  } catch (error) {
    remove(temporary);
    throw error;
  }
}

export function removeFile(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
}

/** Removes a file, or a folder with everything in it. A missing path is not an error. */
export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}
