import { dirname, resolve, sep } from 'node:path';
import { ancestorsOf, joinPath, parentOf, portablePath } from './paths.js';
import {
  type Answers,
  type DiskEntry,
  describeBytes,
  failureOf,
  hasSignature,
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

function keyOfProbe({ query, path, filter }: Probe): string {
  return filter ? `${query} ${JSON.stringify(filter)} ${path}` : `${query} ${path}`;
}

/** A read-only view of the file system from a root folder. It records every read with its result, as a probe. */
export class Disk {
  readonly root: string;
  private readonly recorded = new Map<string, Probe>();
  private readonly earlier = new Map<string, Probe>();
  private readonly folderStates = new Map<string, FolderState>();
  private readonly filesWithoutLinks = new Map<string, DiskEntry>();

  /** The probes of an `earlier` run spare reading the files and folders that have not changed since. */
  constructor(root: string, earlier: readonly Probe[] = []) {
    this.root = root;
    for (const probe of earlier) if (probe.signature) this.earlier.set(keyOfProbe(probe), probe);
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
    this.recorded.set(keyOfProbe(probe), probe);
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
    return [...this.recorded.values()];
  }

  /** Whether every read would still give the same result. The contents of the `ignoredFiles` are not compared. */
  isUnchanged(ignoredFiles: Iterable<string> = []): boolean {
    const ignored = new Set(Array.from(ignoredFiles, (path) => this.absolute(path)));
    const isIgnored = ({ query, path }: Probe): boolean => (query === 'file' || query === 'bytes') && ignored.has(path);
    return this.probes().every((probe) => isIgnored(probe) || isStillTrue(probe));
  }

  /** Takes in this process's own writes and deletions, so that the probes describe the disk as it now is. */
  recordChanges(changes: readonly DiskChange[]): void {
    this.repeatReadsAffectedBy(changes);
    for (const { path, file } of changes) {
      const answer = file ? { hash: file.hash, executable: file.executable } : 'missing';
      const probe: Probe = { query: 'file', path: this.absolute(path), answer, signature: file?.signature };
      this.recorded.set(keyOfProbe(probe), probe);
    }
    this.recordFoldersAbove(changes.filter(({ file }) => file).map(({ path }) => path));
    this.filesWithoutLinks.clear();
  }

  private repeatReadsAffectedBy(changes: readonly DiskChange[]): void {
    const affected = new Set<string>();
    for (const change of changes) {
      for (let path = this.absolute(change.path); !affected.has(path); path = dirname(path)) affected.add(path);
    }
    for (const [key, { query, path, filter }] of [...this.recorded]) {
      if (query === 'file' || !affected.has(path)) continue;
      this.recorded.delete(key);
      try {
        this.answer(query, path, filter);
      } catch {
        // The failure has been recorded in place of an answer.
      }
    }
  }

  /**
   * The run could not look into a folder that was missing, but the next run will. So each folder that was made for
   * these files is listed whole, and each other folder above them is recorded as being a real folder.
   */
  private recordFoldersAbove(files: readonly string[]): void {
    const folders = new Set([...new Set(files.map(parentOf))].flatMap((parent) => [parent, ...ancestorsOf(parent)]));
    const created = new Set<string>();
    const parentsFirst = [...folders].sort();
    for (const folder of parentsFirst) {
      const before = this.folderStates.get(folder);
      if (created.has(parentOf(folder)) || (before && before !== 'folder')) created.add(folder);
    }
    this.folderStates.clear();
    for (const folder of parentsFirst) {
      if (this.folderState(folder) === 'folder' && created.has(folder)) this.noteSubfolders(folder);
    }
  }

  private noteSubfolders(folder: string): void {
    for (const { name, kind } of this.list(folder)) {
      if (kind === 'folder') this.folderStates.set(joinPath(folder, name), 'folder');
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
    const key = keyOfProbe(request);
    const recorded = this.recorded.get(key);
    if (recorded && !recorded.failure) return recorded.answer as Answers[Q];
    const earlier = this.earlier.get(key);
    return this.probe(
      request,
      (absolute, stats) =>
        earlier && hasSignature(stats, earlier.signature)
          ? (earlier.answer as Answers[Q])
          : READERS[query](absolute, stats, filter),
      key,
    );
  }

  /** Reads the disk and records the result. The first result stays, so that a change during the run is noticed. */
  private probe<Q extends Query>(request: Probe, read: Reader<Q>, key = keyOfProbe(request)): Answers[Q] {
    const { query, path, filter } = request;
    try {
      const readAt = Date.now();
      const stats = lstat(path);
      const answer = read(path, stats);
      const signature = usesSignature(query) ? settledSignature(stats, readAt) : undefined;
      if (!this.recorded.has(key)) this.recorded.set(key, { query, path, filter, answer, signature });
      return answer;
    } catch (error) {
      if (!this.recorded.has(key)) this.recorded.set(key, { query, path, filter, failure: failureOf(error) });
      throw error;
    }
  }
}
