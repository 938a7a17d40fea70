import { groupBy } from '../base/collections.js';
import type { OnWait } from '../base/mutex.js';

/** Where a source keeps its workflows. */
export const WORKFLOW_FOLDERS = ['.agents/workflows', '.agent/workflows'];

/** One file of a source. Its bytes stay in the store until they are asked for. */
export interface TreeEntry {
  readonly kind: 'file' | 'link' | 'submodule';
  /** Equal for equal content, and known without reading it where the store allows. */
  readonly id: string;
  readonly executable: boolean;
  /** Unknown in a partial clone, until the store has measured it. */
  size: number | undefined;
  readonly store: Store;
}

export interface Store {
  /** Downloads what is needed to set each entry's size, without holding it in memory. */
  measure?(entries: readonly TreeEntry[]): Promise<void>;
  read(entries: readonly TreeEntry[]): Promise<Buffer[]>;
}

export type Tree = ReadonlyMap<string, TreeEntry>;

/** What the lock keeps of a source, so that everyone gets the same content. */
export interface Pin {
  readonly commit?: string;
  readonly digest?: string;
  /** The commit's date. */
  readonly date?: string;
  /** Whether the ref moves. */
  readonly branch?: boolean;
  /** This package's version, for the built-in registry. */
  readonly package?: string;
}

/** A ref to read: at its pin if there is one, else at its newest. */
export interface WantedRef {
  readonly ref: string | undefined;
  readonly pin: Pin | undefined;
  /** Where the config names it, for errors. */
  readonly where: string;
}

export interface FetchedTree {
  readonly tree: Tree;
  readonly pin: Pin;
  /** What the source offered that could not be used. */
  readonly problems?: readonly string[];
}

export interface Network {
  readonly offline: boolean;
  /** Present on a terminal, and called before Git may ask for a password. */
  readonly beforePrompt?: () => void;
  /** Called when another process holds a source's cache. */
  readonly onWait?: OnWait;
}

/** Reads entries in one batch for each store, and keeps the bytes. */
export class Blobs {
  private readonly bytes = new Map<TreeEntry, Buffer>();

  async measure(entries: readonly TreeEntry[]): Promise<void> {
    const unknown = entries.filter((entry) => entry.kind !== 'submodule' && entry.size === undefined);
    await Promise.all([...groupBy(unknown, (entry) => entry.store)].map(([store, group]) => store.measure?.(group)));
  }

  async load(entries: readonly TreeEntry[]): Promise<void> {
    const missing = [...new Set(entries)].filter((entry) => !this.bytes.has(entry));
    await this.measure(missing);
    const batches = [...groupBy(missing, (entry) => entry.store)].map(async ([store, group]) => {
      (await store.read(group)).forEach((bytes, index) => {
        this.bytes.set(group[index] as TreeEntry, bytes);
      });
    });
    await Promise.all(batches);
  }

  get(entry: TreeEntry): Buffer {
    const bytes = this.bytes.get(entry);
    if (!bytes) throw new Error(`${entry.id} was read before it was loaded`);
    return bytes;
  }
}
