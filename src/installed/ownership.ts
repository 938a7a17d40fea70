import type { DiskEntry } from '../base/disk.js';
import { baseInLock, type Lock } from '../project/lock/lock.js';

/** What a record says about a file that a sync wrote. */
export interface Written {
  /**
   * The hash of the source's version that the file was installed from, and so of the version that any edit started
   * from. It is `UNKNOWN_BASE` where the records cannot tell.
   */
  readonly base: string;
  /** The hashes of other versions from a source that the file may hold, as after a run that was killed. */
  readonly otherVersions?: readonly string[];
}

export const UNKNOWN_BASE = '';

/**
 * - `ours`: the file holds a source's bytes, so a sync may replace or delete it without a backup.
 * - `edited`: a sync wrote the file, and someone has changed it since.
 * - `overridden`: `custom_overrides` covers the path, whatever it holds.
 * - `own`: no sync wrote what is there.
 */
export type FileState = 'ours' | 'edited' | 'overridden' | 'own' | 'missing';

export interface ClassifiedFile {
  readonly state: FileState;
  readonly actual: DiskEntry;
  /** The version that the file holds, or that its edit started from. It is absent if no record lists the path. */
  readonly base: string | undefined;
}

/** The result for a path that holds no file and that no record lists. All such paths share it, to save memory. */
export const NEVER_THERE: ClassifiedFile = { state: 'missing', actual: 'missing', base: undefined };

/** The one ownership rule: a file is ours only while its hash is that of a source's version that a record lists. */
export function classifyFile(actual: DiskEntry, written: Written | undefined, isOverridden: boolean): ClassifiedFile {
  const recorded = written?.base;
  if (actual === 'missing' && !written) return NEVER_THERE;
  if (actual === 'missing') return { state: 'missing', actual, base: recorded };
  if (typeof actual === 'string') return { state: isOverridden ? 'overridden' : 'own', actual, base: recorded };

  const isUnchanged = actual.hash === recorded || written?.otherVersions?.includes(actual.hash) === true;
  const base = isUnchanged ? actual.hash : recorded;
  if (isOverridden) return { state: 'overridden', actual, base };
  if (isUnchanged) return { state: 'ours', actual, base };
  return { state: written ? 'edited' : 'own', actual, base };
}

/** What one lock says about a path. Generated files rely on this alone, since they must not depend on local records. */
export function writtenInLock(lock: Lock, path: string): Written | undefined {
  const base = baseInLock(lock, path);
  if (base === undefined) return undefined;
  const locked = lock.files.get(path);
  return locked === undefined || locked === base ? { base } : { base, otherVersions: [locked] };
}
