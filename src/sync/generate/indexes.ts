import { layoutFor } from '../../agents/layout.js';
import { AGENTS, findAgent, inTableOrder } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import { FOLDERS } from '../../base/disk.js';
import { type Notice, resultOrError, SkillsError } from '../../base/errors.js';
import { parentOf } from '../../base/paths.js';
import { INDEX_FILE, isIndexName } from '../../indexes/category-index.js';
import { looksGenerated } from '../../indexes/generated-files.js';
import { SKILL_INDEX_FILE } from '../../indexes/skill-index.js';
import type { Records } from '../../installed/records.js';
import type { FileChange } from '../../model/transaction.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import type { IndexFile } from './index-files.js';

export interface GeneratedFiles {
  readonly changes: readonly FileChange[];
  /** The hash of our part of each generated file that exists once the changes are made. */
  readonly hashes: ReadonlyMap<string, string>;
  readonly notices: readonly Notice[];
}

export type IndexesInput = Pick<LoadedProject, 'disk' | 'config' | 'layout' | 'lock' | 'state' | 'managedFolders'>;

/** The skills folders that a lock's agents were given indexes in. */
function indexedFolders(lock: Lock, { disk, layout }: IndexesInput): string[] {
  const agents = inTableOrder(lock.agents.flatMap((id) => findAgent(id) ?? []));
  const lockedLayout = resultOrError(() => layoutFor(agents, disk, layout.global));
  const roots = lockedLayout instanceof SkillsError ? [] : lockedLayout.roots.map((root) => root.path);
  return [...roots, ...[...lock.skills.values()].flatMap((skill) => skill.folders)];
}

/** The index files that an earlier sync may have left, in this checkout or in a teammate's. */
export function findExistingIndexes(
  input: IndexesInput,
  { locks, localStateCounts }: Records,
  skillFolders: ReadonlySet<string>,
): string[] {
  const { disk, lock, state, layout, managedFolders } = input;
  const isOfCustomAgent = (folder: string): boolean => !AGENTS.some((agent) => agent.folder === folder);
  const roots = unique([
    ...layout.roots.map((root) => root.path),
    // No lock says where a custom agent reads, so the local state always counts for such a folder.
    ...state.folders.filter((folder) => localStateCounts || isOfCustomAgent(folder)),
    ...locks.flatMap((record) => indexedFolders(record, input)),
  ]);
  // An index inside a skill is a part of that skill, unless the skill is named like a category.
  const mayBeCategory = (root: string, name: string): boolean =>
    locks.some(({ categories }) => categories.has(name)) ||
    (localStateCounts && state.generated.has(`${root}/${name}/${INDEX_FILE}`)) ||
    !(lock.skills.has(name) || skillFolders.has(`${root}/${name}`));
  const folders = roots
    .filter((root) => managedFolders.has(root) && disk.obstacle(root) === undefined)
    .flatMap((root) => {
      const categories = disk.list(root, FOLDERS).filter(({ name }) => mayBeCategory(root, name));
      return [root, ...categories.map(({ name }) => `${root}/${name}`)];
    });
  return folders.flatMap((folder) =>
    disk
      .list(folder, { kinds: ['file'], name: /^(_INDEX|skill-index)/ })
      .filter(({ name }) => isIndexName(name) || name === SKILL_INDEX_FILE)
      .map(({ name }) => `${folder}/${name}`),
  );
}

/** Plans the index files at these paths. One that has changed since we wrote it is backed up, and the user's own stays. */
export function planIndexes(
  paths: readonly string[],
  wanted: ReadonlyMap<string, IndexFile>,
  { disk, state, config }: IndexesInput,
): GeneratedFiles {
  const changes: FileChange[] = [];
  const hashes = new Map<string, string>();
  const notices: Notice[] = [];
  for (const path of paths) {
    const index = wanted.get(path);
    const actual = disk.fileWithoutLinks(path);
    const actualHash = typeof actual === 'string' ? undefined : actual.hash;
    const isAsWritten = actual === 'missing' || (actualHash !== undefined && actualHash === state.generated.get(path));
    const isGenerated = (): boolean =>
      actualHash !== undefined && (actualHash === index?.hash || looksGenerated(path, disk.readOrEmpty(path)));
    if (!isAsWritten && !isGenerated()) {
      const message = `${path} was not written, since ${disk.obstacle(parentOf(path)) ?? path} is yours`;
      if (index)
        notices.push({
          level: 'error',
          code: 'index_blocked',
          message,
          hint: 'rename your file or folder, then sync again.',
          path,
        });
      continue;
    }
    // Match exact paths only; otherwise overriding a category would stop its index from updating.
    if (actualHash !== undefined && config.overrides.some((entry) => `/${path}`.endsWith(`/${entry}`))) continue;
    if (index) hashes.set(path, index.hash);
    if (actualHash !== index?.hash)
      changes.push({ path, bytes: index?.bytes ?? null, hash: index?.hash, backup: !isAsWritten });
  }
  return { changes, hashes, notices };
}
