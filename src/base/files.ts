import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAbsent, systemCode } from './errors.js';

const swept = new Set<string>();

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** A name beside a path that no other process uses. What killed processes left there is cleared. */
export function temporaryName(path: string): string {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true });
  if (!swept.has(folder)) {
    swept.add(folder);
    for (const name of readdirSync(folder)) {
      const pid = /\.skillsrc-(\d+)\.tmp$/.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) remove(join(folder, name));
    }
  }
  return `${path}.skillsrc-${process.pid}.tmp`;
}

/** A reader sees the old file or the new one, never a part. */
export function writeAtomic(path: string, data: Buffer | string, mode?: number): void {
  const temporary = temporaryName(path);
  try {
    writeFileSync(temporary, data, { mode });
    renameSync(temporary, path);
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

/** With all that is in it. */
export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process that nobody has reaped still answers.
    return !/\) Z /.test(readIfPresent(`/proc/${pid}/stat`)?.toString() ?? '');
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}
