import { posix } from 'node:path';
import { groupBy } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { messageOf, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { enforceLimit, LIMITS } from '../../base/limits.js';
import { leavesRoot, nameOf, parentOf, pathBelow, relativePath } from '../../base/paths.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { SourceAddress } from '../address.js';
import type { NetworkOptions } from '../network.js';
import type { FetchedTree, Revision, Store, TakeBytes, Tree, TreeEntry } from '../tree.js';
import { cachedDownload, type Download, download } from './downloads.js';
import { type ArchiveMember, type MemberVisitor, walkArchive } from './unpack.js';

interface ArchiveEntry extends TreeEntry {
  id: string;
  /** The member's position in the archive. */
  readonly index: number;
  /** Where a link leads, if its header says so. */
  readonly target: string | undefined;
}

class ArchiveStore implements Store {
  constructor(
    private readonly file: Download,
    private readonly label: string,
  ) {}

  async walk(visit: MemberVisitor): Promise<void> {
    try {
      await walkArchive(this.file.path, this.label, visit);
    } catch (error) {
      if (error instanceof SkillsError) throw error;
      throw new SkillsError(
        'source_refused',
        `${this.label} cannot be read as an archive: ${messageOf(error)}`,
        'check that it is a whole .zip or .tar.gz without a password, and not a web page.',
      );
    }
  }

  async read(entries: readonly TreeEntry[], take: TakeBytes): Promise<void> {
    const members = entries as readonly ArchiveEntry[];
    for (const member of members) if (member.target !== undefined) take(member, Buffer.from(member.target));
    const files = groupBy(
      members.filter(({ target }) => target === undefined),
      ({ index }) => index,
    );
    let nextIndex = 0;
    await this.walk(() => {
      const wanted = files.get(nextIndex++);
      if (!wanted) return undefined;
      return (bytes) => {
        for (const entry of wanted) take(entry, bytes);
      };
    });
  }
}

/** The target of a member that is not a regular file. An absolute target gets the member skipped later. */
function linkTargetOf({ type, target }: ArchiveMember, path: string): string | undefined {
  if (type === 'file') return undefined;
  if (type === 'link') return target;
  if (type !== 'hard link') return '/';
  // A hard link names its target from the archive's root, and a symbolic link from its own folder.
  const fromRoot = posix.normalize(target ?? '/');
  return leavesRoot(fromRoot) ? '/' : relativePath(parentOf(path), fromRoot);
}

/** Lists an archive by its headers. `modifiedAt` is the Unix time of its first member. */
export async function listArchive(
  file: Download,
  label: string,
): Promise<{ tree: Tree; modifiedAt: number | undefined }> {
  const store = new ArchiveStore(file, label);
  const tree = new Map<string, TreeEntry>();
  let index = -1;
  let totalBytes = 0;
  let modifiedAt: number | undefined;
  await store.walk((member) => {
    index++;
    totalBytes += member.size;
    modifiedAt ??= member.modifiedAt;
    enforceLimit('sourceBytes', totalBytes, label, 'source_refused');
    enforceLimit('sourceFiles', index, label, 'source_refused');
    if (leavesRoot(member.path) || member.path.split(/[\\/]/).includes('..')) {
      throw new SkillsError(
        'source_refused',
        `${label} holds the path ${JSON.stringify(member.path)}, which escapes the archive`,
      );
    }
    const path = posix.normalize(member.path);
    // macOS adds "._" files, which hold only its own attributes.
    if (member.type === 'folder' || nameOf(path).startsWith('._') || path === '.DS_Store') return undefined;
    const entry: ArchiveEntry = {
      kind: member.type === 'file' ? 'file' : 'link',
      id: `${file.digest} ${index}`,
      executable: member.executable,
      size: member.size,
      store,
      index,
      target: linkTargetOf(member, path),
    };
    tree.set(path, entry);
    // Discovery compares the ids of SKILL.md files to recognise copies of one skill, so these ids are real hashes.
    if (entry.kind !== 'file' || nameOf(path) !== SKILL_FILE || member.size > LIMITS.skillFile.max) return undefined;
    return (bytes) => {
      entry.id = hashContent(bytes);
    };
  });
  return { tree, modifiedAt };
}

/** If all of a tree lies in one top folder, as in most archives, this gives the tree inside that folder. */
export function stripTopFolder(tree: Tree, isWrapper: (folder: string) => boolean = () => true): Tree {
  const top = [...tree.keys()][0]?.split('/')[0] ?? '';
  const wrapped = [...tree.keys()].every((path) => path.startsWith(`${top}/`)) && isWrapper(top);
  return wrapped ? new Map([...tree].map(([path, entry]) => [pathBelow(top, path), entry])) : tree;
}

/** Refuses content that differs from what the lock names. */
export function requireLockedDigest(revision: Revision | undefined, digest: string, address: SourceAddress): void {
  if (!revision?.digest || revision.digest === digest) return;
  const message = `${address.label} no longer serves the locked content (${revision.digest.slice(0, 19)}, now ${digest.slice(0, 19)})`;
  throw new SkillsError(
    'source_changed',
    message,
    '`skills diff --update` shows the change, and `skills update` takes it.',
  );
}

async function archiveContent(file: Download, label: string): Promise<Tree> {
  const { tree } = await listArchive(file, label);
  // A lone `skills/` folder, agent's folder or skill is the content itself, and not a wrapper around it.
  const isWrapper = (top: string): boolean => !/^(skills$|\.)/.test(top) && !tree.has(`${top}/${SKILL_FILE}`);
  return stripTopFolder(tree, isWrapper);
}

export async function openArchive(
  address: SourceAddress,
  revision: Revision | undefined,
  network: NetworkOptions,
): Promise<FetchedTree> {
  const file =
    (await cachedDownload(revision?.digest)) ??
    (await download({ url: address.location + (address.query ?? ''), address }, 'sourceBytes', network));
  requireLockedDigest(revision, file.digest, address);
  return { tree: await archiveContent(file, address.label), revision: { digest: file.digest } };
}

/** Opens an archive on this machine. As with a folder, every sync takes whatever it holds now. */
export async function openLocalArchive(path: string, label: string, disk: Disk): Promise<FetchedTree> {
  enforceLimit('sourceBytes', disk.size(path), label, 'source_refused');
  const file = disk.file(path);
  if (typeof file === 'string')
    throw new SkillsError('source_changed', `${label} disappeared while it was being read`, 'try again.');
  return { tree: await archiveContent({ path, digest: `sha256:${file.hash}` }, label), revision: {} };
}
