import { parentOf } from '../base/paths.js';
import { pathsMatchingIgnoreRules } from '../project/checkout.js';
import type { LoadedProject } from '../project/load.js';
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
  { isOverridden, ownerOf }: InstalledFiles,
  { project, disk, config }: Pick<LoadedProject, 'project' | 'disk' | 'config'>,
): Promise<Sharing> {
  if (project.global) return { isShared: () => false, needsReceipt: () => false };
  const isUntracked = (path: string): boolean => tracked !== undefined && !tracked.has(path);
  // With `gitignore: true`, the rules are about to be written, so Git cannot be asked about them yet.
  const toAsk = config.gitignore
    ? []
    : files.map(({ path }) => path).filter((path) => isUntracked(path) && !disk.obstacle(parentOf(path)));
  const matchingRules = await pathsMatchingIgnoreRules(project.root, toAsk);
  const isIgnored = (path: string): boolean =>
    config.gitignore ? !tracked?.has(path) && !isOverridden(path) : matchingRules.has(path);
  return {
    isShared: (path) => !isIgnored(path),
    // When a project stops ignoring its skills, a folder keeps its receipt until its files are committed.
    needsReceipt: (path) => isIgnored(path) || (isUntracked(path) && receiptFolders.has(ownerOf(path)?.folder ?? '')),
  };
}
