import type { Progress } from '../base/progress.js';
import { shortCommit } from '../model/commit-id.js';
import type { SourceAddress } from './address.js';
import type { SourceContents } from './contents.js';
import type { NetworkOptions } from './network.js';
import { BlobLoader, type Revision, type Tree } from './tree.js';

/** A source at one commit or digest. */
export interface Snapshot {
  /** Its key in the lock's `sources`. */
  readonly key: string;
  readonly address: SourceAddress;
  readonly ref: string | undefined;
  readonly revision: Revision;
  readonly tree: Tree;
  /** The tree before its links were followed. Each entry of `tree` stands in it once, at the path that really holds it. */
  readonly storedTree: Tree;
  readonly contents: SourceContents;
  /** Whether the folder to look in does not exist at this commit. */
  readonly isFolderGone: boolean;
}

/** What a command needs to read sources. */
export interface SourceAccess {
  readonly network: NetworkOptions;
  readonly blobs: BlobLoader;
  readonly progress: Progress | undefined;
}

export function sourceAccess({ offline = false, progress }: { offline?: boolean; progress?: Progress }): SourceAccess {
  return {
    network: { offline, beforePrompt: progress?.pause, onWait: progress?.onWait, onFetch: progress?.onFetch },
    blobs: new BlobLoader(),
    progress,
  };
}

/** Names a snapshot in a message, as in `acme/skills at main (4f2a9c1)`. */
export function describeSnapshot({ address, ref, revision }: Snapshot): string {
  if (!revision.commit) return address.label;
  const atRef = ref && ref !== revision.commit ? ` at ${ref}` : '';
  return `${address.label}${atRef} (${shortCommit(revision.commit)})`;
}
