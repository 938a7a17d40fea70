import { lazy } from '../base/collections.js';
import { parentOf } from '../base/paths.js';
import { COMMENT_MARKERS } from '../indexes/managed-block.js';
import { pathsMatchingIgnoreRules } from '../project/git-queries.js';
import type { LoadedProject } from '../project/load.js';
import { isPrivate } from '../project/locate.js';
import type { InstalledFiles } from './files.js';
import type { Records } from './records.js';

/** Which record each installed file needs once a sync is complete. */
export interface Sharing {
  /** Whether Git carries the file to the team, or will once it is committed. The lock then records its base. */
  isShared(path: string): boolean;
  needsReceipt(path: string): boolean;
}

/** Asks Git which of these installed files it will ignore. They need not exist yet. */
export async function findSharing(
  files: readonly { readonly path: string }[],
  { tracked, receiptFolders }: Records,
  { isOverridden }: InstalledFiles,
  { project, disk, config }: Pick<LoadedProject, 'project' | 'disk' | 'config'>,
): Promise<Sharing> {
  if (isPrivate(project)) return { isShared: () => false, needsReceipt: () => false };
  const isUntracked = (path: string): boolean => tracked !== undefined && !tracked.has(path);
  // Our block in `.gitignore` is about to be rewritten or removed, so Git's answer does not hold for a path that the
  // block is going to list, or that it lists now.
  const isInNewBlock = (path: string): boolean => config.gitignore && !isOverridden(path);
  const currentRules = lazy(() => new Set(disk.read('.gitignore')?.toString().split(/\r?\n/)));
  const isLeavingBlock = (path: string): boolean =>
    currentRules().has(config.gitignore ? `/${path}` : COMMENT_MARKERS.start);
  const toAsk = files
    .map(({ path }) => path)
    .filter(
      (path) => isUntracked(path) && !isInNewBlock(path) && !isLeavingBlock(path) && !disk.obstacle(parentOf(path)),
    );
  const matchingRules = await pathsMatchingIgnoreRules(project.root, toAsk);
  const isIgnored = (path: string): boolean => !tracked?.has(path) && (isInNewBlock(path) || matchingRules.has(path));
  // If the project ignores any skill, or still has receipts from when it did, every untracked file needs a receipt.
  const usesReceipts = receiptFolders.size > 0 || files.some(({ path }) => isIgnored(path));
  return {
    isShared: (path) => !isIgnored(path),
    needsReceipt: (path) => isIgnored(path) || (usesReceipts && isUntracked(path)),
  };
}
