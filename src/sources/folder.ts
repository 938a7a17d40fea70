import { dirname, isAbsolute, join } from 'node:path';
import type { Disk } from '../base/disk.js';
import { SkillsError } from '../base/errors.js';
import { enforceLimit, LIMITS } from '../base/limits.js';
import { joinPath, portablePath } from '../base/paths.js';
import { METADATA_FILE } from '../model/metadata.js';
import { type Store, type Tree, type TreeEntry, WORKFLOW_FOLDERS } from './tree.js';

// Left out because they differ between two checkouts of the same content.
const IGNORED = /^(\.git|node_modules|\.skillsrc\.local|__pycache__|\.venv|\.DS_Store|Thumbs\.db)$/;

/** Hashed only when asked, since most files of a large folder belong to no skill. */
class FolderEntry implements TreeEntry {
  private measured: number | undefined;

  constructor(
    readonly kind: 'file' | 'link',
    readonly path: string,
    readonly store: FolderStore,
  ) {}

  get size(): number {
    this.measured ??= this.store.disk.size(this.path);
    return this.measured;
  }

  get id(): string {
    if (this.kind === 'link') return 'link';
    const file = this.size > LIMITS.file.max ? 'too large' : this.store.disk.file(this.path);
    return typeof file === 'string' ? file : file.hash;
  }

  get executable(): boolean {
    const file = this.store.disk.file(this.path);
    return typeof file !== 'string' && file.executable;
  }
}

class FolderStore implements Store {
  constructor(readonly disk: Disk) {}

  async read(entries: readonly TreeEntry[]): Promise<Buffer[]> {
    return (entries as readonly FolderEntry[]).map(({ kind, path }) => {
      const bytes = kind === 'link' ? this.target(path) : this.disk.read(path);
      if (!bytes) throw new SkillsError('source_changed', `${path} disappeared while it was being read`, 'try again.');
      return bytes;
    });
  }

  private target(path: string): Buffer {
    try {
      this.disk.realPath(path);
      const target = this.disk.linkTarget(path);
      return Buffer.from(isAbsolute(target) ? portablePath(dirname(path), target) : target.replaceAll('\\', '/'));
    } catch {
      // A loop, a socket or a device: no target inside the source, so it is refused like any such link.
      return Buffer.from('/');
    }
  }
}

function readFolder(disk: Disk, root: string, parts: readonly string[], skip: ReadonlySet<string>): Tree {
  const store = new FolderStore(disk);
  const tree = new Map<string, TreeEntry>();
  const walk = (folder: string): void => {
    for (const { name, kind } of disk.list(join(root, folder))) {
      const path = joinPath(folder, name);
      const absolute = join(root, path);
      if (IGNORED.test(name) || skip.has(absolute)) continue;
      if (kind === 'folder') walk(path);
      else tree.set(path, new FolderEntry(kind, absolute, store));
    }
    enforceLimit('sourceFiles', tree.size, root, 'source_refused');
  };
  for (const part of parts) walk(part);
  return tree;
}

/** Lists a folder, leaving out the absolute paths in `skip`. */
export function readSourceFolder(disk: Disk, root: string, skip: ReadonlySet<string>): Tree {
  // In a registry nothing else can hold a skill, but a link may lead anywhere in it.
  const isRegistry = disk.kind(join(root, 'skills', METADATA_FILE)) === 'file';
  const parts = isRegistry ? readFolder(disk, root, ['skills', ...WORKFLOW_FOLDERS], skip) : undefined;
  return parts && ![...parts.values()].some((entry) => entry.kind === 'link')
    ? parts
    : readFolder(disk, root, [''], skip);
}
