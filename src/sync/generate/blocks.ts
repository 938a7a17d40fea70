import { realProjectPath } from '../../agents/layout.js';
import type { Bridge } from '../../agents/table.js';
import { groupBy, unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { hashContent, sha256 } from '../../base/hash.js';
import { leavesRoot } from '../../base/paths.js';
import {
  COMMENT_MARKERS,
  MARKDOWN_MARKERS,
  type Markers,
  readBlock,
  withBlock,
  withoutBlock,
} from '../../indexes/managed-block.js';
import { ROUTER_FILE } from '../../indexes/router.js';
import type { FileChange } from '../../model/transaction.js';
import { requireRoomForFile } from './cannot-write.js';
import type { GeneratedFiles } from './indexes.js';

/** Our part of a file that is otherwise the user's. */
export interface Block {
  readonly path: string;
  readonly markers: Markers;
  /** The text between the markers. Without one, the block is removed. */
  readonly body: string | undefined;
  /** The text that the file starts with if we create it. */
  readonly preamble?: string;
}

const READ_THE_ROUTER = `Before you edit a file or start a task, follow the Skills section of \`${ROUTER_FILE}\` in the project's root.`;

export function bridgeBlock(bridge: Bridge, isWanted: boolean): Block {
  return {
    path: bridge.path,
    markers: MARKDOWN_MARKERS,
    body: isWanted ? (bridge.imports ?? READ_THE_ROUTER) : undefined,
    preamble: bridge.frontMatter && `---\n${bridge.frontMatter}\n---\n`,
  };
}

/** A block of rules in a file such as `.gitignore`. Without rules, a block that the file has is removed. */
export function commentBlock(path: string, rules: readonly string[], disk: Disk): Block[] {
  const isNeeded = rules.length > 0 || disk.read(path)?.includes(COMMENT_MARKERS.start);
  return isNeeded ? [{ path, markers: COMMENT_MARKERS, body: rules.join('\n') || undefined }] : [];
}

/** A formatter may pad a table, wrap a line or escape a character. Undoing that would only make it do so again. */
function isSameMarkdown(first: string | undefined, second: string | undefined): boolean {
  const wordsOf = (text: string): string =>
    text
      .replaceAll('\\', '')
      .replace(/-{3,}/g, '-')
      .replace(/\s*\|\s*/g, '|')
      .replace(/\s+/g, ' ');
  return first !== undefined && second !== undefined && wordsOf(first) === wordsOf(second);
}

/** Where Git cannot make links, it checks a link out as a small file that holds the name of its target. */
function isLinkAsText(bytes: Buffer): boolean {
  return /^(\.\/)?(AGENTS|CLAUDE)\.md$/.test(bytes.toString('latin1', 0, 20));
}

/** `writtenHash` is the hash of the body that this checkout last wrote. Any other body is backed up. */
function planBlock(path: string, block: Block, writtenHash: string | undefined, disk: Disk): FileChange | undefined {
  const { markers, body, preamble } = block;
  const before = disk.read(path);
  if (!before) {
    if (body === undefined) return undefined;
    requireRoomForFile(path, disk);
    return { path, bytes: withBlock(preamble ? Buffer.from(preamble) : undefined, body, markers, path) };
  }
  if (isLinkAsText(before)) return undefined;
  const oldBody = readBlock(before, markers, path);
  if (oldBody === body || (markers === MARKDOWN_MARKERS && isSameMarkdown(oldBody, body))) return undefined;
  const after = body === undefined ? withoutBlock(before, markers, path) : withBlock(before, body, markers, path);
  const isOnlyOurPreamble = after && preamble && hashContent(after) === sha256(preamble);
  const backup = oldBody !== undefined && sha256(oldBody) !== writtenHash;
  return { path, bytes: isOnlyOurPreamble ? null : (after ?? null), backup };
}

/** Plans the blocks. Paths that are links to one file share one block, and the links stay. */
export function planBlocks(
  blocks: readonly Block[],
  writtenHashes: ReadonlyMap<string, string>,
  disk: Disk,
): Omit<GeneratedFiles, 'notices'> {
  const reachable = blocks.filter(({ path, body }) => body !== undefined || !leavesRoot(disk.realPath(path)));
  const changes: FileChange[] = [];
  const hashes = new Map<string, string>();
  for (const [path, group] of groupBy(reachable, (block) => realProjectPath(disk, block.path, false))) {
    const [first] = group;
    const bodies = unique(group.flatMap(({ body }) => body ?? []));
    // A bridge that is the router's own file has nothing to add to it.
    const block = first.path === ROUTER_FILE || bodies.length === 0 ? first : { ...first, body: bodies.join('\n') };
    const change = planBlock(path, block, writtenHashes.get(path), disk);
    if (change) changes.push(change);
    if (block.body !== undefined) hashes.set(path, sha256(block.body));
  }
  return { changes, hashes };
}
