import { dirname, resolve, sep } from 'node:path';
import { ProbeSet } from './cache/probe-set.js';
import { joinPath, nameOf, parentOf, portablePath } from './paths.js';
import {
  type Answers,
  type DiskEntry,
  describeBytes,
  failureOf,
  hasSignature,
  inTreeOrder,
  isStillTrue,
  type Kind,
  type Listed,
  lstat,
  type Probe,
  type Query,
  READERS,
  type Reader,
  type RegularFile,
  readRegular,
  type Signature,
  type StoredFilter,
  settledSignature,
  usesSignature,
} from './probe.js';

export type { DiskEntry, Listed as ListedEntry, RegularFile };

/** Chooses entries of a folder. A narrow filter keeps a remembered result valid while other entries come and go. */
export interface ListFilter {
  readonly kinds?: readonly Listed['kind'][];
  readonly name?: RegExp;
}

/** Chooses the real folders, and leaves out links to folders. */
export const FOLDERS: ListFilter = { kinds: ['folder'] };

/** What a path holds after this process changed it. There is no `file` if it was deleted. */
export interface DiskChange {
  readonly path: string;
  readonly file?: RegularFile & { readonly signature: Signature | undefined };
}

/** A folder exists or is missing, or else a file or link stands in its place or in that of a folder above it. */
type FolderState = 'folder' | 'missing' | { readonly obstacle: string };

/** A read-only view of the file system from a root folder. It records every read with its result, as a probe. */
export class Disk {
  readonly root: string;
  private readonly recorded = new ProbeSet();
  private readonly earlier = new ProbeSet();
  private readonly folderStates = new Map<string, FolderState>();
  private readonly filesWithoutLinks = new Map<string, DiskEntry>();

  /** The probes of an `earlier` run spare reading the files and folders that have not changed since. */
  constructor(root: string, earlier: readonly Probe[] = []) {
    this.root = root;
    for (const probe of earlier) if (probe.signature) this.earlier.set(probe);
  }

  absolute(path: string): string {
    // `resolve` is slow enough to show in a run that reads thousands of files, so plain paths are joined directly.
    const isPlain = sep === '/' && path !== '' && !/\.\/|\/\/|[./]$/.test(path);
    if (!isPlain) return resolve(this.root, path);
    return path.startsWith('/') ? path : `${this.root}/${path}`;
  }

  kind(path: string): Kind {
    return this.answer('kind', path);
  }

  /** The size in bytes. It is 0 for a folder and for a missing file. */
  size(path: string): number {
    return this.answer('size', path);
  }

  file(path: string): DiskEntry {
    const seen = this.filesWithoutLinks.get(path);
    if (seen && seen !== 'link') return seen;
    const entry = this.answer('file', path);
    // The caller may go on to use the link's target, so a change to the target must count as a change too.
    if (entry === 'link') this.answer('bytes', path);
    return entry;
  }

  /** Reads a file, following links. */
  read(path: string): Buffer | undefined {
    let bytes: Buffer | undefined;
    const request: Probe = { query: 'bytes', path: this.absolute(path) };
    this.probe(request, (absolute, stats) => {
      bytes = readRegular(absolute, stats);
      return describeBytes(bytes);
    });
    return bytes;
  }

  /** Reads a file that counts as absent if it cannot be read. */
  readIfPermitted(path: string): Buffer | undefined {
    try {
      return this.read(path);
    } catch {
      return undefined;
    }
  }

  /** A file's content, which is empty if the file is missing. */
  readOrEmpty(path: string): Buffer {
    return this.read(path) ?? Buffer.alloc(0);
  }

  /** The sorted entries of a folder. A missing folder has none. */
  list(path: string, { kinds, name }: ListFilter = {}): Listed[] {
    const filter = kinds || name ? { kinds, pattern: name?.source, flags: name?.flags } : undefined;
    return [...this.answer('entries', path, filter)];
  }

  /** Every file and link below a folder, without following links. */
  filesBelow(folder: string): string[] {
    return this.list(folder).flatMap(({ name, kind }) =>
      kind === 'folder' ? this.filesBelow(joinPath(folder, name)) : joinPath(folder, name),
    );
  }

  /** Resolves the links in a path, and gives the result relative to the root. */
  realPath(path: string): string {
    return portablePath(this.root, this.answer('realPath', path));
  }

  /** The text that a link holds. It throws if the path is not a link. */
  linkTarget(path: string): string {
    return this.answer('linkTarget', path);
  }

  /** Reads an environment variable that decides which folder is read next. Its value is stored, so it must be no secret. */
  variable(name: string): string | undefined {
    const probe: Probe = { query: 'variable', path: name, answer: READERS.variable(name, undefined) };
    this.recorded.set(probe);
    return process.env[name];
  }

  /** The file or link that stands where this folder, or one above it, should be. */
  obstacle(folder: string): string | undefined {
    const state = this.folderState(folder);
    return typeof state === 'string' ? undefined : state.obstacle;
  }

  /** Whether the folder is missing, and nothing would keep it from being made. */
  isVacant(folder: string): boolean {
    return this.folderState(folder) === 'missing';
  }

  /** Like `file`, but it never looks through a link, and reads nothing below a folder that is missing. */
  fileWithoutLinks(path: string): DiskEntry {
    let entry = this.filesWithoutLinks.get(path);
    if (!entry) {
      const parent = this.folderState(parentOf(path));
      if (parent === 'folder') entry = this.file(path);
      else entry = parent === 'missing' ? 'missing' : 'link';
      this.filesWithoutLinks.set(path, entry);
    }
    return entry;
  }

  /** The hash of the regular file at a path, if there is one that no link leads to. */
  hashAt(path: string): string | undefined {
    const file = this.fileWithoutLinks(path);
    return typeof file === 'string' ? undefined : file.hash;
  }

  probes(): Probe[] {
    return this.recorded.all();
  }

  /** Whether every read would still give the same result. The contents of the `ignoredFiles` are not compared. */
  isUnchanged(ignoredFiles: Iterable<string> = []): boolean {
    const ignored = new Set(Array.from(ignoredFiles, (path) => this.absolute(path)));
    const isIgnored = ({ query, path }: Probe): boolean => (query === 'file' || query === 'bytes') && ignored.has(path);
    return this.probes().every((probe) => isIgnored(probe) || isStillTrue(probe));
  }

  /** Takes in this process's own writes and deletions, so that the probes describe the disk as it now is. */
  recordChanges(changes: readonly DiskChange[]): void {
    const written = changes.filter(({ file }) => file).map(({ path }) => path);
    const { created, others } = this.foldersAbove(written);
    this.filesWithoutLinks.clear();
    this.folderStates.clear();
    this.repeatReadsAffectedBy(changes);
    for (const { path, file } of changes) {
      const answer = file ? { hash: file.hash, executable: file.executable } : 'missing';
      this.recorded.set({ query: 'file', path: this.absolute(path), answer, signature: file?.signature });
    }
    // The run could not look into a folder that was missing, but the next run will. Such a folder holds just what was
    // written into it. Each other folder above the files is recorded as being a real folder.
    for (const [folder, entries] of created) {
      const answer = inTreeOrder(entries);
      this.recorded.set({ query: 'entries', path: this.absolute(folder), answer, signature: undefined });
      if (!created.has(parentOf(folder))) this.folderState(folder);
    }
    for (const folder of others) this.folderState(folder);
  }

  /** The folders above some new files. Those that the run found missing are `created`, and come with their entries. */
  private foldersAbove(files: readonly string[]): { created: Map<string, Listed[]>; others: Set<string> } {
    const created = new Map<string, Listed[]>();
    const others = new Set(['']);
    const add = (path: string, kind: Listed['kind']): void => {
      const folder = parentOf(path);
      if (!created.has(folder) && !others.has(folder)) {
        add(folder, 'folder');
        const wasAbsent = created.has(parentOf(folder)) || (this.folderStates.get(folder) ?? 'folder') !== 'folder';
        if (wasAbsent) created.set(folder, []);
        else others.add(folder);
      }
      created.get(folder)?.push({ name: nameOf(path), kind });
    };
    for (const path of files) add(path, 'file');
    return { created, others };
  }

  private repeatReadsAffectedBy(changes: readonly DiskChange[]): void {
    const affected = new Set<string>();
    for (const change of changes) {
      for (let path = this.absolute(change.path); !affected.has(path); path = dirname(path)) affected.add(path);
    }
    for (const probe of this.probes()) {
      const { query, path, filter } = probe;
      if (query === 'file' || !affected.has(path)) continue;
      this.recorded.delete(probe);
      try {
        this.answer(query, path, filter);
      } catch {
        // The failure has been recorded in place of an answer.
      }
    }
  }

  private folderState(folder: string): FolderState {
    if (folder === '') return 'folder';
    let state = this.folderStates.get(folder);
    if (state) return state;
    state = this.folderState(parentOf(folder));
    if (state === 'folder') {
      const kind = this.kind(folder);
      state = kind === 'folder' || kind === 'missing' ? kind : { obstacle: folder };
    }
    this.folderStates.set(folder, state);
    return state;
  }

  /** Gives the answer that this run already has, or an earlier run's if it is still valid, or else reads the disk. */
  private answer<Q extends Query>(query: Q, path: string, filter?: StoredFilter): Answers[Q] {
    const request: Probe = { query, path: this.absolute(path), filter };
    const recorded = this.recorded.get(request);
    if (recorded && !recorded.failure) return recorded.answer as Answers[Q];
    const earlier = this.earlier.get(request);
    return this.probe(request, (absolute, stats) =>
      earlier && hasSignature(stats, earlier.signature)
        ? (earlier.answer as Answers[Q])
        : READERS[query](absolute, stats, filter),
    );
  }

  /** Reads the disk and records the result. The first result stays, so that a change during the run is noticed. */
  private probe<Q extends Query>(request: Probe, read: Reader<Q>): Answers[Q] {
    const { query, path, filter } = request;
    try {
      const readAt = Date.now();
      const stats = lstat(path);
      const answer = read(path, stats);
      const signature = usesSignature(query) ? settledSignature(stats, readAt) : undefined;
      if (!this.recorded.get(request)) this.recorded.set({ query, path, filter, answer, signature });
      return answer;
    } catch (error) {
      if (!this.recorded.get(request)) this.recorded.set({ query, path, filter, failure: failureOf(error) });
      throw error;
    }
  }
}
