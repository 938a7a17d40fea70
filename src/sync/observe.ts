import type { OwnerOf } from '../installed/owners.js';
import type { Session } from './session.js';

/** What we know of having written a file. */
export interface Written {
  /** While the file has one of these hashes, it is ours. */
  readonly hashes: readonly string[];
  /** The version that an edit would have started from. '' if there was none. */
  readonly base: string;
  /** We set its run bit. */
  readonly executable?: boolean;
}

/** Joins what the lock says with what this checkout did. */
export function lastWritten({ lock, state, disk }: Session, ownerOf: OwnerOf): Map<string, Written> {
  const executable = new Set(state.executable);
  const written = new Map<string, Written>();
  const record = (path: string): void => {
    const locked = lock.files.get(path);
    if (written.has(path) || (locked === undefined && !ownerOf(path))) return;
    const own = state.files.get(path);
    const other = lock.otherFiles.get(path);
    const intent = state.pending.get(path);
    const hashes = [own, locked, other];
    let base = own ?? locked ?? other ?? intent?.base ?? '';
    if (intent) {
      const actual = disk.fileWithoutLinks(path);
      const happened = typeof actual !== 'string' && actual.hash === intent.hash;
      if (intent.movedTo === undefined) hashes.push(intent.base);
      else if (ownerOf(intent.movedTo) && typeof disk.fileWithoutLinks(intent.movedTo) !== 'string')
        hashes.push(intent.hash);
      if (happened && intent.movedTo === undefined) base = intent.base;
    }
    written.set(path, { hashes: hashes.filter(Boolean) as string[], base, executable: executable.has(path) });
  };
  for (const paths of [lock.files, state.files, state.pending]) for (const path of paths.keys()) record(path);
  return written;
}
