import { posix } from 'node:path';
import { messageOf, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { enforceLimit, LIMITS } from '../../base/limits.js';
import { leavesRoot, nameOf, parentOf, pathBelow, relativePath } from '../../base/paths.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Address } from '../address.js';
import type { FetchedTree, Network, Pin, Store, Tree, TreeEntry } from '../tree.js';
import { cachedDownload, type Download, download } from './downloads.js';
import { type Visit, walkArchive } from './unpack.js';

interface Packed extends TreeEntry {
  id: string;
  /** Its place in the archive. */
  readonly index: number;
  readonly target: string | undefined;
}

class ArchiveStore implements Store {
  constructor(
    private readonly file: Download,
    private readonly label: string,
  ) {}

  async walk(visit: Visit): Promise<void> {
    try {
      await walkArchive(this.file.path, this.label, visit);
    } catch (error) {
      if (error instanceof SkillsError) throw error;
      throw new SkillsError(
        'source_refused',
        `${this.label} is not a sound archive: ${messageOf(error)}`,
        'check that the URL gives the file itself, and not a web page.',
      );
    }
  }

  async read(entries: readonly TreeEntry[]): Promise<Buffer[]> {
    const packed = entries as readonly Packed[];
    const wanted = new Set(packed.filter((entry) => entry.target === undefined).map((entry) => entry.index));
    const found = new Map<number, Buffer>();
    let next = 0;
    await this.walk(() => {
      const index = next++;
      return wanted.has(index) ? (bytes) => found.set(index, bytes) : undefined;
    });
    return packed.map(({ index, target }) => found.get(index) ?? Buffer.from(target ?? ''));
  }
}

/** Lists an archive by its headers. `seconds` is its first member's time. */
export async function listArchive(file: Download, label: string): Promise<{ tree: Tree; seconds: number | undefined }> {
  const store = new ArchiveStore(file, label);
  const tree = new Map<string, TreeEntry>();
  let [index, total] = [-1, 0];
  let seconds: number | undefined;
  await store.walk((member) => {
    index++;
    total += member.size;
    seconds ??= member.seconds;
    enforceLimit('sourceBytes', total, label, 'source_refused');
    enforceLimit('sourceFiles', index, label, 'source_refused');
    if (leavesRoot(member.path) || member.path.split(/[\\/]/).includes('..')) {
      throw new SkillsError(
        'source_refused',
        `${label} holds the path ${JSON.stringify(member.path)}, which escapes the archive`,
      );
    }
    const path = posix.normalize(member.path);
    // macOS adds "._" files, which hold only its own attributes.
    if (member.type === 'folder' || nameOf(path).startsWith('._')) return undefined;
    const linked = posix.normalize(member.target ?? '/');
    const hard = leavesRoot(linked) ? '/' : relativePath(parentOf(path), linked);
    const target = { file: undefined, link: member.target, 'hard link': hard, other: '/' }[member.type];
    const entry: Packed = {
      kind: member.type === 'file' ? 'file' : 'link',
      id: `${file.digest} ${index}`,
      executable: member.executable,
      size: member.size,
      store,
      index,
      target,
    };
    tree.set(path, entry);
    // Mirrored copies of a skill are told by their SKILL.md.
    if (entry.kind !== 'file' || nameOf(path) !== SKILL_FILE || member.size > LIMITS.skillFile.max) return undefined;
    return (bytes) => {
      entry.id = hashContent(bytes);
    };
  });
  return { tree, seconds };
}

/** The tree inside the one folder that wraps it, or the tree itself. */
export function unwrap(tree: Tree, isWrapper: (folder: string) => boolean = () => true): Tree {
  const top = [...tree.keys()][0]?.split('/')[0] ?? '';
  const wrapped = [...tree.keys()].every((path) => path.startsWith(`${top}/`)) && isWrapper(top);
  return wrapped ? new Map([...tree].map(([path, entry]) => [pathBelow(top, path), entry])) : tree;
}

export function requireLocked(pin: Pin | undefined, digest: string, address: Address): void {
  if (!pin?.digest || pin.digest === digest) return;
  const message = `${address.label} no longer serves the locked content (${pin.digest.slice(0, 19)}, now ${digest.slice(0, 19)})`;
  throw new SkillsError(
    'source_changed',
    message,
    '`skills diff --update` shows the change, and `skills update` takes it.',
  );
}

export async function openArchive(address: Address, pin: Pin | undefined, network: Network): Promise<FetchedTree> {
  const file =
    (await cachedDownload(pin?.digest)) ??
    (await download({ url: address.location + (address.query ?? ''), address }, 'sourceBytes', network));
  requireLocked(pin, file.digest, address);
  const { tree } = await listArchive(file, address.label);
  const isWrapper = (top: string): boolean => !/^(skills$|\.)/.test(top) && !tree.has(`${top}/${SKILL_FILE}`);
  return { tree: unwrap(tree, isWrapper), pin: { digest: file.digest } };
}
