import { join, posix } from 'node:path';
import { groupBy, memoized, unique } from '../../base/collections.js';
import type { Disk, ListedEntry, ListFilter } from '../../base/disk.js';
import { ancestorsOf, joinPath, leavesRoot, nameOf, parentOf, portablePath } from '../../base/paths.js';
import type { Kind } from '../../base/probe.js';
import { type IsIgnored, ignoreRules } from './ignore-rules.js';
import { findRepository, type IndexEntry, type Repository, readFromIndex } from './repository.js';

const MAX_LINK_HOPS = 8;
const VISIBLE_NAME = /^[^.]/;

export interface Listing {
  readonly fileNames: readonly string[];
  readonly folderNames: readonly string[];
}

/**
 * The files that a commit of the project would hold: the tracked ones, even outside a sparse checkout, and the
 * untracked ones that Git does not ignore. Submodules and other nested repositories are left out, because a clone
 * need not have them.
 */
export class ProjectFiles {
  private readonly trackedFiles = new Set<string>();
  private readonly trackedFolders = new Set<string>();
  private readonly submodules = new Set<string>();
  /** The tracked files that Git does not expect on disk, by their folder. */
  private readonly sparseFiles: ReadonlyMap<string, readonly IndexEntry[]>;
  /** The names of the subfolders that lead to `sparseFiles`, by their parent. */
  private readonly sparseFolders = new Map<string, Set<string>>();
  private readonly sparseContent = new Map<string, Buffer | undefined>();
  private readonly isIgnored: IsIgnored;

  static async open(disk: Disk, offline: boolean): Promise<ProjectFiles> {
    const repository = await findRepository(disk);
    const files = new ProjectFiles(disk, repository, offline);
    await files.preloadIgnoreFiles();
    // A project in a folder that the repository around it ignores altogether is no part of that repository.
    const isOutside = files.isIgnored('', true) && !files.trackedFolders.has('');
    return isOutside ? new ProjectFiles(disk, undefined, offline) : files;
  }

  private constructor(
    private readonly disk: Disk,
    private readonly repository: Repository | undefined,
    private readonly offline: boolean,
  ) {
    const index = repository?.index ?? [];
    for (const entry of index) this.track(entry);
    const sparse = index.filter(({ skipWorktree, kind }) => skipWorktree && kind !== 'submodule');
    this.sparseFiles = groupBy(sparse, ({ path }) => parentOf(path));
    for (const folder of this.sparseFiles.keys()) {
      if (folder === '' || leavesRoot(folder)) continue;
      for (const path of [folder, ...ancestorsOf(folder)]) {
        const names = this.sparseFolders.get(parentOf(path)) ?? new Set();
        this.sparseFolders.set(parentOf(path), names.add(nameOf(path)));
      }
    }

    const top = repository?.top ?? disk.root;
    const rootFromTop = portablePath(top, disk.root);
    const isIgnoredFromTop = ignoreRules({
      gitignoreIn: (folder) => this.gitignoreText(portablePath(disk.root, join(top, folder, '.gitignore'))),
      excludes: repository?.excludeFiles.map((path) => disk.readIfPermitted(path)?.toString() ?? '') ?? [],
      ignoreCase: repository?.ignoreCase ?? false,
    });
    this.isIgnored = (path, isFolder) => isIgnoredFromTop(joinPath(rootFromTop, path), isFolder);
  }

  /** Whether tracked files may be absent without a way to tell which. */
  get mayBeIncomplete(): boolean {
    return this.repository?.mayLackFiles ?? false;
  }

  /**
   * The sorted names of a folder's visible subfolders, and of its files whose whole name matches a pattern. `Disk`
   * records only these names, so any other file may come and go without making the next sync read everything again.
   */
  list(folder: string, filePattern: RegExp): Listing {
    const wholeName = new RegExp(`^(?:${filePattern.source})$`);
    const namesOnDisk = (filter: ListFilter): string[] =>
      this.listOnDisk(folder, filter)
        .filter(({ name, kind }) => this.includes(joinPath(folder, name), kind === 'folder'))
        .map(({ name }) => name);
    const fileNames = [
      ...namesOnDisk({ kinds: ['file', 'link'], name: wholeName }),
      ...(this.sparseFiles.get(folder) ?? []).map(({ path }) => nameOf(path)).filter((name) => wholeName.test(name)),
    ];
    const folderNames = [
      ...namesOnDisk({ kinds: ['folder'], name: VISIBLE_NAME }),
      ...[...(this.sparseFolders.get(folder) ?? [])].filter((name) => VISIBLE_NAME.test(name)),
    ];
    return { fileNames: unique(fileNames).sort(), folderNames: unique(folderNames).sort() };
  }

  /**
   * Whether a path is a file of the project, or a folder with such a file somewhere below it. Git keeps no empty
   * folder.
   */
  exists(path: string): boolean {
    if (this.sparseFiles.has(path) || this.sparseFolders.has(path) || this.sparseEntry(path)) return true;
    const kind = this.kindOnDisk(path);
    if (kind === 'missing' || !this.includes(path, kind === 'folder')) return false;
    return kind !== 'folder' || this.listOnDisk(path).some(({ name }) => this.exists(joinPath(path, name)));
  }

  /** Fetches in one batch those of the files that only Git's index has. It must be called before `read`. */
  async preload(paths: readonly string[]): Promise<void> {
    if (!this.repository || this.sparseFiles.size === 0) return;
    for (;;) {
      // Reading a link reveals its target, which may have to be fetched in turn.
      const entries = paths
        .map((path) => this.followLinks(path))
        .flatMap((path) => (this.sparseContent.has(path) ? [] : (this.sparseEntry(path) ?? [])));
      if (entries.length === 0) return;
      const blobs = await readFromIndex(this.repository, entries, this.offline);
      for (const [index, { path }] of entries.entries()) this.sparseContent.set(path, blobs[index]);
    }
  }

  /** A file's bytes, through any links. A link to an ignored file leads nowhere, as it would in a clone. */
  read(path: string): Buffer | undefined {
    if (!this.includes(path, false)) return undefined;
    const target = this.followLinks(path);
    if (this.sparseContent.has(target)) return this.sparseContent.get(target);
    return leavesRoot(target) || this.includes(target, false) ? this.disk.read(target) : undefined;
  }

  private track({ path, kind }: IndexEntry): void {
    if (path.startsWith('../')) return;
    (kind === 'submodule' ? this.submodules : this.trackedFiles).add(path);
    for (let folder = parentOf(path); !this.trackedFolders.has(folder); folder = parentOf(folder)) {
      this.trackedFolders.add(folder);
    }
  }

  private includes(path: string, isFolder: boolean): boolean {
    if ((isFolder ? this.trackedFolders : this.trackedFiles).has(path)) return true;
    return !this.isIgnored(path, isFolder) && !this.isInNestedRepository(isFolder ? path : parentOf(path));
  }

  private readonly isInNestedRepository: (folder: string) => boolean = memoized((folder: string) => {
    if (!this.repository || folder === '' || this.trackedFolders.has(folder)) return false;
    if (this.submodules.has(folder) || this.isInNestedRepository(parentOf(folder))) return true;
    return this.kindOnDisk(`${folder}/.git`) !== 'missing';
  });

  // A folder that may not be read, such as a database's volume, holds none of the project's files. So the next two
  // methods answer as if it were empty.

  private listOnDisk(folder: string, filter?: ListFilter): ListedEntry[] {
    try {
      return this.disk.list(folder, filter);
    } catch {
      return [];
    }
  }

  private kindOnDisk(path: string): Kind {
    try {
      return this.disk.kind(path);
    } catch {
      return 'missing';
    }
  }

  /** The index entry of a tracked file that the sparse checkout has left off the disk. */
  private sparseEntry(path: string): IndexEntry | undefined {
    const entry = this.sparseFiles.get(parentOf(path))?.find((candidate) => candidate.path === path);
    return entry && this.kindOnDisk(path) === 'missing' ? entry : undefined;
  }

  /** Where a path leads through the links on disk, and through those links of the index that are loaded. */
  private followLinks(start: string): string {
    let path = start;
    for (let hops = 0; hops < MAX_LINK_HOPS; hops++) {
      if (this.kindOnDisk(path) === 'link') path = this.disk.realPath(path);
      const target = this.sparseEntry(path)?.kind === 'link' ? this.sparseContent.get(path) : undefined;
      if (!target) break;
      path = posix.join(parentOf(path), target.toString());
    }
    return path;
  }

  /** A sparse checkout may lack the `.gitignore` of a folder that is on disk, and Git then reads it from the index. */
  private preloadIgnoreFiles(): Promise<void> {
    const paths = [...this.sparseFiles.values()].flatMap((entries) =>
      entries.map(({ path }) => path).filter((path) => nameOf(path) === '.gitignore'),
    );
    return this.preload(paths.filter((path) => this.kindOnDisk(parentOf(path)) === 'folder'));
  }

  private gitignoreText(path: string): string {
    // Git does not follow a `.gitignore` that is a link.
    const isRegular = this.kindOnDisk(path) === 'file';
    return (isRegular ? this.disk.readIfPermitted(path) : this.sparseContent.get(path))?.toString() ?? '';
  }
}
