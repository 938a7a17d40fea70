import { groupBy } from '../base/collections.js';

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

/** Holds the bytes of a source's files: a Git cache, an archive or a folder. */
export interface Store {
  /** Downloads what is needed to set each entry's size, without holding it in memory. */
  measure?(entries: readonly TreeEntry[]): Promise<void>;
  read(entries: readonly TreeEntry[]): Promise<Buffer[]>;
  /** Lists the files at or below a path, in a source whose tree holds only the parts that offer skills. */
  listSkipped?(path: string): Tree;
}

/** The files of one version of a source, by path. */
export type Tree = ReadonlyMap<string, TreeEntry>;

/** What the lock keeps of a source, so that everyone gets the same content. */
export interface Pin {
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

/** A ref to read. It is read at its pin if it has one, and otherwise at its newest commit. */
export interface WantedRef {
  readonly ref: string | undefined;
  readonly pin: Pin | undefined;
  /** The position in the config that names the ref, for error messages. */
  readonly where: string;
}

export interface FetchedTree {
  readonly tree: Tree;
  readonly pin: Pin;
  /** A message for each thing that the source offers but that could not be used. */
  readonly problems?: readonly string[];
  /** Takes out what the source does not offer as skills. It is not used where the config names a folder with `path`. */
  readonly narrow?: (tree: Tree, blobs: BlobLoader) => Promise<Tree>;
}

/** Reads entries in one batch for each store, and keeps the bytes. */
export class BlobLoader {
  private readonly bytes = new Map<TreeEntry, Buffer>();

  async measure(entries: readonly TreeEntry[]): Promise<void> {
    const unmeasured = entries.filter((entry) => entry.kind !== 'submodule' && entry.size === undefined);
    await Promise.all([...groupBy(unmeasured, (entry) => entry.store)].map(([store, group]) => store.measure?.(group)));
  }

  async load(entries: readonly TreeEntry[]): Promise<void> {
    const missing = [...new Set(entries)].filter((entry) => !this.bytes.has(entry));
    await this.measure(missing);
    const batches = [...groupBy(missing, (entry) => entry.store)].map(async ([store, group]) => {
      const contents = await store.read(group);
      for (const [index, entry] of group.entries()) this.bytes.set(entry, contents[index] as Buffer);
    });
    await Promise.all(batches);
  }

  get(entry: TreeEntry): Buffer {
    const bytes = this.bytes.get(entry);
    if (!bytes) throw new Error(`${entry.id} was read before it was loaded`);
    return bytes;
  }
}
