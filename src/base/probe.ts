import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isAbsent } from './errors.js';
import { hashContent } from './hash.js';

// A question put to the disk, with its answer. Asking all of a run's questions again tells whether the run would
// end the same way. As in Git's index, a file whose size and times are unchanged is not read again.

export type Kind = 'file' | 'folder' | 'link' | 'missing';
export type Question = 'kind' | 'content' | 'real' | `names ${string}`;

/** The signature is '' where it cannot vouch for the answer. */
export type Probe = [question: Question, path: string, answer: string, signature: string];

export function lstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** Devices, sockets and pipes count as links: none of them is ever opened or replaced. */
function kindOf(stats: Stats | undefined): Kind {
  return !stats ? 'missing' : stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'link';
}

export function signatureOf(stats: Stats | undefined): string {
  return !stats || stats.isSymbolicLink() ? '' : `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`;
}

/**
 * A second change within one tick of the file system's clock would leave the times as they are. So a signature
 * counts only if the file was already older than a tick at `knownAt`, when its content was known.
 */
export function settledSignature(stats: Stats | undefined, knownAt: number): string {
  if (!stats) return '';
  const tick = stats.ctimeMs % 1000 === 0 ? 2000 : 20;
  return stats.ctimeMs < knownAt - tick ? signatureOf(stats) : '';
}

export function contentAnswer(hash: string, executable: boolean): string {
  return `${executable ? 'x' : '-'}${hash}`;
}

export function isExecutable(stats: Stats): boolean {
  return (stats.mode & 0o100) !== 0;
}

/** Reads a regular file, or the one that a link leads to. */
export function readRegular(path: string, stats: Stats | undefined): Buffer | undefined {
  try {
    return stats && (stats.isSymbolicLink() ? statSync(path) : stats).isFile() ? readFileSync(path) : undefined;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function describeContent(stats: Stats | undefined, bytes: Buffer | undefined): string {
  const hash = bytes ? hashContent(bytes) : '';
  return stats?.isFile() ? contentAnswer(hash, isExecutable(stats)) : kindOf(stats) + hash;
}

/** Sorted names. A folder's ends in "/", and a link's in "@". */
function listNames(path: string, pattern: string): string[] {
  try {
    const filter = new RegExp(pattern);
    return readdirSync(path, { withFileTypes: true })
      .map((entry) => entry.name + (entry.isDirectory() ? '/' : entry.isFile() ? ' ' : '@'))
      .filter((name) => filter.test(name))
      .sort();
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** Where a path leads, even if it or a link's target does not exist yet. */
export function realPath(path: string, hops = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isAbsent(error) || hops > 40 || dirname(path) === path) throw error;
    const parent = realPath(dirname(path), hops);
    const isLink = lstat(path)?.isSymbolicLink();
    return isLink ? realPath(resolve(parent, readlinkSync(path)), hops + 1) : join(parent, basename(path));
  }
}

export function ask(question: Question, path: string, stats: Stats | undefined): string {
  if (question === 'kind') return kindOf(stats);
  if (question === 'content') return describeContent(stats, readRegular(path, stats));
  if (question === 'real') return realPath(path);
  return stats ? listNames(path, question.slice('names '.length)).join('\0') : '';
}

/** Asks again. `refreshed` means that the answers hold, and that some signatures were renewed in place. */
export function recheck(probes: Iterable<Probe>): 'same' | 'refreshed' | 'changed' {
  let refreshed = false;
  for (const probe of probes) {
    const [question, path, answer, signature] = probe;
    const stats = lstat(path);
    if (signature && signature === signatureOf(stats)) continue;
    const now = Date.now();
    if (ask(question, path, stats) !== answer) return 'changed';
    if (question === 'kind' || question === 'real') continue;
    probe[3] = settledSignature(stats, now);
    refreshed ||= probe[3] !== signature;
  }
  return refreshed ? 'refreshed' : 'same';
}
