import { groupBy, unique } from '../base/collections.js';
import { bytesOfContent, type Piece, Spool } from '../base/content.js';

/** The folders in which a source may keep its workflows. */
export const WORKFLOW_FOLDERS = ['.agents/workflows', '.agent/workflows'];

/** One file of a source. Its bytes stay in the store until they are asked for. */
export interface TreeEntry {
  readonly kind: 'file' | 'link' | 'submodule';
  /** Entries with the same id have the same content. Most stores know the id without reading the file. */
  readonly id: string;
  readonly executable: boolean;
  /** In a partial clone, the size is unknown until the store has measured the entry. */
  size: number | undefined;
  readonly store: Store;
}

export type TakeBytes = (entry: TreeEntry, bytes: Buffer) => void;

/** Holds the bytes of a source's files: a Git cache, an archive or a folder. */
export interface Store {
  /** Downloads what is needed to set each entry's size, without holding it in memory. */
  measure?(entries: readonly TreeEntry[]): Promise<void>;
  /** Hands each entry's bytes to `take` as they arrive, in any order. The entries have been measured. */
  read(entries: readonly TreeEntry[], take: TakeBytes): Promise<void>;
  /** Lists the files at or below a path, in a source whose tree holds only the parts that offer skills. */
  listSkipped?(path: string): Tree;
}

/** The files of one version of a source, by path. */
export type Tree = ReadonlyMap<string, TreeEntry>;

/** The exact version of a source, as the lock keeps it. */
export interface Revision {
  readonly commit?: string;
  /** A hash of the content, for a source that has no commits. */
  readonly digest?: string;
  /** The commit's date. */
  readonly date?: string;
  /** Whether the ref is a branch, which moves, rather than a tag or a commit. */
  readonly branch?: boolean;
  /** The version of a source that is a package. For the built-in registry, it is this package's. */
  readonly package?: string;
}

/** A ref to read. It is read at its locked commit if it has one, and otherwise at its newest commit. */
export interface WantedRef {
  readonly ref: string | undefined;
  readonly revision: Revision | undefined;
  /** The position in the config that names the ref, for error messages. */
  readonly where: string;
}

export interface FetchedTree {
  readonly tree: Tree;
  readonly revision: Revision;
  /** A message for each thing that the source offers but that could not be used. */
  readonly problems?: readonly string[];
  /** Takes out what the source does not offer as skills. It is not used where the config names a folder with `path`. */
  readonly narrow?: (tree: Tree, blobs: BlobLoader) => Promise<Tree>;
}

/** Reads entries in one batch for each store, and keeps the bytes in a spool. */
export class BlobLoader {
  readonly spool = new Spool();
  private readonly pieces = new Map<TreeEntry, Piece>();

  async measure(entries: readonly TreeEntry[]): Promise<void> {
    const unmeasured = entries.filter((entry) => entry.kind !== 'submodule' && entry.size === undefined);
    await Promise.all([...groupBy(unmeasured, (entry) => entry.store)].map(([store, group]) => store.measure?.(group)));
  }

  async load(entries: readonly TreeEntry[]): Promise<void> {
    const missing = unique(entries).filter((entry) => !this.pieces.has(entry));
    await this.measure(missing);
    const take: TakeBytes = (entry, bytes) => this.pieces.set(entry, this.spool.keep(bytes));
    await Promise.all([...groupBy(missing, (entry) => entry.store)].map(([store, group]) => store.read(group, take)));
  }

  get(entry: TreeEntry): Buffer {
    return bytesOfContent(this.pieceOf(entry));
  }

  /** Like `get`, for a caller that only hands the bytes on. */
  pieceOf(entry: TreeEntry): Piece {
    const piece = this.pieces.get(entry);
    if (!piece) throw new Error(`${entry.id} was read before it was loaded`);
    return piece;
  }
}
