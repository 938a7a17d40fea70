import { dirname, isAbsolute, join } from 'node:path';
import { groupBy } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { SkillsError } from '../base/errors.js';
import { enforceLimit, LIMITS } from '../base/limits.js';
import { isWithin, joinPath, nameOf, parentOf, portablePath } from '../base/paths.js';
import { METADATA_FILE } from '../model/metadata.js';
import { CATALOGUE_FILES } from './plugins/formats.js';
import { type Store, type TakeBytes, type Tree, type TreeEntry, WORKFLOW_FOLDERS } from './tree.js';

// These names are left out because they differ between two checkouts of the same content.
const IGNORED_NAMES =
  /^(\.git|node_modules|\.skillsrc\.local|\.skillsrc-installed|__pycache__|\.venv|\.DS_Store|Thumbs\.db)$/;

const REGISTRY_FOLDERS = ['skills', ...WORKFLOW_FOLDERS];

/** A file is measured and hashed only on demand, since most files of a large folder belong to no skill. */
class FolderEntry implements TreeEntry {
  private cachedSize: number | undefined;

  constructor(
    readonly kind: 'file' | 'link',
    readonly path: string,
    readonly store: FolderStore,
  ) {}

  get size(): number {
    // The target of a link may lie outside the source, so none of these getters looks at it.
    if (this.kind === 'link') return 0;
    this.cachedSize ??= this.store.disk.size(this.path);
    return this.cachedSize;
  }

  get id(): string {
    if (this.kind === 'link') return 'link';
    const file = this.size > LIMITS.file.max ? 'too large' : this.store.disk.file(this.path);
    return typeof file === 'string' ? file : file.hash;
  }

  get executable(): boolean {
    if (this.kind === 'link') return false;
    const file = this.store.disk.file(this.path);
    return typeof file !== 'string' && file.executable;
  }
}

class FolderStore implements Store {
  listSkipped?: (path: string) => Tree;

  constructor(readonly disk: Disk) {}

  async read(entries: readonly TreeEntry[], take: TakeBytes): Promise<void> {
    for (const entry of entries as readonly FolderEntry[]) {
      const { kind, path } = entry;
      const bytes = kind === 'link' ? this.linkTarget(path) : this.disk.read(path);
      if (!bytes) throw new SkillsError('source_changed', `${path} disappeared while it was being read`, 'try again.');
      take(entry, bytes);
    }
  }

  private linkTarget(path: string): Buffer {
    try {
      // Resolving the link throws if it is part of a loop.
      this.disk.realPath(path);
      const target = this.disk.linkTarget(path);
      return Buffer.from(isAbsolute(target) ? portablePath(dirname(path), target) : target.replaceAll('\\', '/'));
    } catch {
      // A loop of links, a socket or a device has no target in the source. An absolute target gets it skipped.
      return Buffer.from('/');
    }
  }
}

function listSubfolders(
  store: FolderStore,
  root: string,
  subfolders: readonly string[],
  skip: Pick<ReadonlySet<string>, 'has'>,
): Tree {
  const tree = new Map<string, TreeEntry>();
  const walk = (folder: string): void => {
    for (const { name, kind } of store.disk.list(join(root, folder))) {
      const path = joinPath(folder, name);
      const absolute = join(root, path);
      if (IGNORED_NAMES.test(name) || skip.has(absolute)) continue;
      if (kind === 'folder') walk(path);
      else tree.set(path, new FolderEntry(kind, absolute, store));
    }
    enforceLimit('sourceFiles', tree.size, root, 'source_refused');
  };
  for (const subfolder of subfolders) walk(subfolder);
  return tree;
}

/** Lists every file below a folder, leaving out the absolute paths in `skip`. */
export function readWholeFolder(disk: Disk, root: string, skip: ReadonlySet<string>): Tree {
  return listSubfolders(new FolderStore(disk), root, [''], skip);
}

/** Lists those of the paths that exist below a folder, which other packages' files share. */
export function readListedFiles(disk: Disk, root: string, paths: readonly string[]): Tree {
  const store = new FolderStore(disk);
  const tree = new Map<string, TreeEntry>();
  const wanted = paths.filter((path) => !path.split('/').some((name) => IGNORED_NAMES.test(name)));
  enforceLimit('sourceFiles', wanted.length, root, 'source_refused');
  for (const [folder, members] of groupBy(wanted.toSorted(), parentOf)) {
    const listing = disk.list(join(root, folder), { kinds: ['file', 'link'] });
    const kinds = new Map(listing.map(({ name, kind }) => [name, kind]));
    for (const path of members) {
      const kind = kinds.get(nameOf(path));
      if (kind === 'file') tree.set(path, new FolderEntry(kind, join(root, path), store));
      if (kind === 'link') tree.set(path, linkedEntry(root, path, store));
    }
  }
  return tree;
}

/** uv can install each file as a link to the same path in its cache. Any other link is treated as in a folder. */
function linkedEntry(root: string, path: string, store: FolderStore): FolderEntry {
  const { disk } = store;
  const target = disk.realPath(join(root, path));
  const isCachedCopy = target.endsWith(`/${path}`) && disk.kind(target) === 'file';
  return isCachedCopy
    ? new FolderEntry('file', disk.absolute(target), store)
    : new FolderEntry('link', join(root, path), store);
}

/** Lists a path outside a registry's own folders. The walk starts at the root, so that it passes through no link. */
function listBesideSkills(store: FolderStore, root: string, wanted: string, skip: ReadonlySet<string>): Tree {
  if (REGISTRY_FOLDERS.some((folder) => isWithin(folder, wanted))) return new Map();
  const isSkipped = (absolute: string): boolean => {
    const path = portablePath(root, absolute);
    return skip.has(absolute) || !(isWithin(path, wanted) || isWithin(wanted, path));
  };
  return listSubfolders(store, root, [''], { has: isSkipped });
}

/** Lists a source that is a folder, leaving out the absolute paths in `skip`. */
export function readSourceFolder(disk: Disk, root: string, skip: ReadonlySet<string>): Tree {
  // Only a registry's skills and workflows need listing, unless they hold a link, which may lead anywhere in it.
  const isRegistry = disk.kind(join(root, 'skills', METADATA_FILE)) === 'file';
  // A marketplace catalogue may name any folder too.
  if (isRegistry && CATALOGUE_FILES.every((file) => disk.kind(join(root, file)) === 'missing')) {
    const store = new FolderStore(disk);
    store.listSkipped = (path) => listBesideSkills(store, root, path, skip);
    const tree = listSubfolders(store, root, REGISTRY_FOLDERS, skip);
    if (![...tree.values()].some((entry) => entry.kind === 'link')) return tree;
  }
  return readWholeFolder(disk, root, skip);
}
