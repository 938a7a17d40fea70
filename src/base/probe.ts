import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { sortBy } from './collections.js';
import { isAbsent, systemCode } from './errors.js';
import { hashContent, sha256 } from './hash.js';

// A probe is one read of the file system, stored with its result. Repeating all of a run's probes tells whether the
// run would end the same way now. As in Git's index, a file whose size and times are unchanged is not read again.

export type Kind = 'file' | 'folder' | 'link' | 'missing';

export interface RegularFile {
  readonly hash: string;
  readonly executable: boolean;
}

/** A regular file, or the kind of thing that is at the path instead. */
export type DiskEntry = RegularFile | Exclude<Kind, 'file'>;

/** One entry of a folder. */
export interface Listed {
  readonly name: string;
  readonly kind: Exclude<Kind, 'missing'>;
}

/** A filter for a folder's entries, in a form that JSON can hold. */
export interface StoredFilter {
  readonly kinds?: readonly Listed['kind'][];
  readonly pattern?: string;
  readonly flags?: string;
}

/** Each query that can be made about a path, with the type of its answer. */
export interface Answers {
  kind: Kind;
  size: number;
  /** The hash in this answer ignores line ends. */
  file: DiskEntry;
  /** The hash of the exact bytes, read through links. It is `null` where there is no file. */
  bytes: string | null;
  entries: readonly Listed[];
  realPath: string;
  linkTarget: string;
  /** The value of an environment variable that names a folder. It is `null` where the variable is not set. */
  variable: string | null;
}

export type Query = keyof Answers;

/** The size, the two times and the inode of a file or folder. One of them changes whenever its content does. */
export type Signature = ArrayLike<number>;
export const SIGNATURE_LENGTH = 4;

export interface Probe {
  readonly query: Query;
  /** An absolute path, or the name of a variable. */
  readonly path: string;
  readonly filter?: StoredFilter;
  readonly answer?: Answers[Query];
  /** The system's error code, if the read failed. A caller that carries on after a failure relies on it too. */
  readonly failure?: string;
  /** While the path keeps this signature, the answer holds and the path need not be read again. */
  signature?: Signature;
}

const MAX_LINK_HOPS = 40;
const CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

export function lstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** Devices, sockets and pipes count as links, because none of them may ever be opened or replaced. */
function kindOf(entry: Pick<Stats, 'isFile' | 'isDirectory'>): Listed['kind'] {
  if (entry.isFile()) return 'file';
  return entry.isDirectory() ? 'folder' : 'link';
}

/** A link has no signature, since its target can change without it. */
export function signatureOf(stats: Stats | undefined): Signature | undefined {
  return !stats || stats.isSymbolicLink() ? undefined : [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino];
}

/** Whether a file or folder still has a signature. `start` is where that begins in a list of several. */
export function hasSignature(stats: Stats | undefined, signature: Signature | undefined, start = 0): boolean {
  return (
    stats !== undefined &&
    signature !== undefined &&
    stats.size === signature[start] &&
    stats.mtimeMs === signature[start + 1] &&
    stats.ctimeMs === signature[start + 2] &&
    stats.ino === signature[start + 3]
  );
}

/**
 * A signature that was taken at the time `readAt`, unless the file had changed only just before. A second change within
 * one tick of the file system's clock would leave the times as they are, and so would go unnoticed.
 */
export function ifSettled(signature: Signature | undefined, readAt: number): Signature | undefined {
  const changedAt = signature?.[2] ?? Number.POSITIVE_INFINITY;
  const tick = changedAt % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS;
  return changedAt < readAt - tick ? signature : undefined;
}

export function settledSignature(stats: Stats | undefined, readAt: number): Signature | undefined {
  return ifSettled(signatureOf(stats), readAt);
}

export function isExecutable(stats: Stats): boolean {
  return (stats.mode & 0o100) !== 0;
}

/** Reads a regular file, or the one that a link leads to. */
export function readRegular(path: string, stats: Stats | undefined): Buffer | undefined {
  try {
    const target = stats?.isSymbolicLink() ? statSync(path) : stats;
    return target?.isFile() ? readFileSync(path) : undefined;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** Resolves the links in a path, even if the path or a link's target does not exist yet. */
export function realPath(path: string, hops = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isAbsent(error) || hops > MAX_LINK_HOPS || dirname(path) === path) throw error;
    const parent = realPath(dirname(path), hops);
    const isLink = lstat(path)?.isSymbolicLink();
    return isLink ? realPath(resolve(parent, readlinkSync(path)), hops + 1) : join(parent, basename(path));
  }
}

function describeFile(path: string, stats: Stats | undefined): DiskEntry {
  if (!stats) return 'missing';
  const kind = kindOf(stats);
  if (kind !== 'file') return kind;
  const bytes = readRegular(path, stats);
  return bytes ? { hash: hashContent(bytes), executable: isExecutable(stats) } : 'missing';
}

export function describeBytes(bytes: Buffer | undefined): Answers['bytes'] {
  return bytes ? sha256(bytes) : null;
}

/** Sorts as a Git tree is sorted, so that a folder and a commit with the same files are walked alike. */
export function inTreeOrder(entries: readonly Listed[]): Listed[] {
  return sortBy(entries, ({ name, kind }) => (kind === 'folder' ? `${name}/` : name));
}

function listEntries(path: string, { kinds, pattern = '', flags }: StoredFilter = {}): Listed[] {
  try {
    const wantedName = new RegExp(pattern, flags);
    const entries = readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, kind: kindOf(entry) }))
      .filter(({ name, kind }) => (!kinds || kinds.includes(kind)) && wantedName.test(name));
    return inTreeOrder(entries);
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

export type Reader<Q extends Query> = (path: string, stats: Stats | undefined, filter?: StoredFilter) => Answers[Q];

export const READERS: { readonly [Q in Query]: Reader<Q> } = {
  kind: (_path, stats) => (stats ? kindOf(stats) : 'missing'),
  size: (_path, stats) => (stats && !stats.isDirectory() ? stats.size : 0),
  file: describeFile,
  bytes: (path, stats) => describeBytes(readRegular(path, stats)),
  entries: (path, stats, filter) => (stats ? listEntries(path, filter) : []),
  realPath: (path) => realPath(path),
  linkTarget: (path) => readlinkSync(path),
  variable: (name) => process.env[name] ?? null,
};

/** Only these queries are worth a signature. The others cost no more than the check of one, or depend on other paths. */
export function usesSignature(query: Query): boolean {
  return query === 'file' || query === 'bytes' || query === 'entries';
}

export function failureOf(error: unknown): string {
  return systemCode(error) ?? 'unknown';
}

/** Repeats a read, and tells whether it has the same result. If it had to read the path, it renews the probe's signature. */
export function isStillTrue(probe: Probe): boolean {
  const { query, path, filter, answer } = probe;
  try {
    const stats = query === 'variable' ? undefined : lstat(path);
    if (hasSignature(stats, probe.signature)) return true;
    const readAt = Date.now();
    const current = READERS[query](path, stats, filter);
    if (probe.failure) return false;
    if (current !== answer && JSON.stringify(current) !== JSON.stringify(answer)) return false;
    if (usesSignature(query)) probe.signature = settledSignature(stats, readAt);
    return true;
  } catch (error) {
    return failureOf(error) === probe.failure;
  }
}
