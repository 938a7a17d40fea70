import { createHash } from 'node:crypto';
import { unique } from '../../base/collections.js';
import { type Disk, FOLDERS } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { LIMITS } from '../../base/limits.js';
import { joinPath, leavesRoot, nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { toLf } from '../../base/text.js';
import { INDEX_FILE } from '../../indexes/category-index.js';
import { looksGenerated } from '../../indexes/generated-files.js';
import type { Written } from '../../installed/ownership.js';
import { withoutCategory } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { LoadedProject } from '../../project/load.js';
import { lockExists } from '../../project/lock/lock.js';
import { GitSource } from '../../sources/git/source.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Desired } from '../render/render.js';
import type { Selection } from '../select/select.js';
import type { MisplacedCopy } from './moves.js';

// The agent-skills-standard tool copies a registry's files unchanged into <category>/<skill>/, and keeps no lock.
// This module gives its files the records that it never made, and the ordinary plan then moves them.

export interface Migration {
  readonly written: ReadonlyMap<string, Written>;
  /** The source's versions of the files that the user has edited, by hash. */
  readonly bases: ReadonlyMap<string, Buffer>;
  /** Every folder that the other tool installed. */
  readonly folders: readonly string[];
  /** Those of its folders that hold a selected skill. */
  readonly misplaced: readonly MisplacedCopy[];
  /** The other tool's bridges and indexes. */
  readonly leftovers: readonly string[];
}

const NO_MIGRATION: Migration = { written: new Map(), bases: new Map(), folders: [], misplaced: [], leftovers: [] };

type MigrationInput = Pick<LoadedProject, 'project' | 'disk' | 'layout' | 'lock' | 'state'>;

/** The registry's folder that an installed one was copied from. `name` is set if it holds a selected skill. */
interface RegistryFolder {
  readonly snapshot: Snapshot;
  readonly sourcePath: string;
  readonly name?: string;
}

interface NestedCopy extends RegistryFolder {
  readonly path: string;
  readonly skillsFolder: string;
}

const BRIDGE_NAME = /^agent-skill-standard-rule\./;
const BRIDGE_FOLDERS = ['.agent/rules', '.claude/rules', '.codex/rules', '.gemini/rules', '.opencode/rules'];

function looseKey(category: string, folder: string): string {
  return `${category}/${withoutCategory(folder, category)}`;
}

/** Everything that the registries offer, by `category/folder`. Later entries are the better matches. */
function originalsOf({ snapshots, skills, sharedReferences }: Selection): Map<string, RegistryFolder> {
  const originals = new Map<string, RegistryFolder>();
  for (const snapshot of snapshots.filter(({ contents }) => contents.metadata)) {
    for (const { category, folder, path } of snapshot.contents.skills)
      originals.set(looseKey(category, folder), { snapshot, sourcePath: path });
    for (const [category, { path }] of snapshot.contents.references)
      originals.set(looseKey(category, 'references'), { snapshot, sourcePath: path });
  }
  for (const { artifact, snapshot, name } of skills.filter(({ request }) => request.kind === 'category')) {
    const { category, folder, path } = artifact;
    for (const key of [looseKey(category, folder), `${category}/${folder}`])
      originals.set(key, { snapshot, sourcePath: path, name });
  }
  for (const { category, artifact, snapshot } of sharedReferences)
    originals.set(looseKey(category, 'references'), { snapshot, sourcePath: artifact.path });
  return originals;
}

function findNestedCopies(selection: Selection, desired: Desired, { disk, layout }: MigrationInput): NestedCopy[] {
  const agentFolders = layout.agents.flatMap((agent) => [agent.folder, ...(agent.formerFolders ?? [])]);
  const categoryFolders = unique(agentFolders.map((folder) => disk.realPath(folder)))
    .filter((folder) => !leavesRoot(folder) && disk.obstacle(folder) === undefined)
    .flatMap((skillsFolder) => disk.list(skillsFolder, FOLDERS).map(({ name }) => ({ skillsFolder, category: name })))
    .filter(
      ({ skillsFolder, category }) =>
        disk.file(`${skillsFolder}/${category}/${SKILL_FILE}`) === 'missing' || desired.categories.has(category),
    );
  if (categoryFolders.length === 0) return [];
  const originals = originalsOf(selection);
  return categoryFolders.flatMap(({ skillsFolder, category }) =>
    disk.list(`${skillsFolder}/${category}`, FOLDERS).flatMap(({ name }) => {
      const original = originals.get(`${category}/${name}`) ?? originals.get(looseKey(category, name));
      return original ? { ...original, skillsFolder, path: `${skillsFolder}/${category}/${name}` } : [];
    }),
  );
}

/** The ids that Git would give this content, as it is and with LF line ends. */
function gitBlobIds(bytes: Buffer): string[] {
  const withLf = Buffer.from(toLf(bytes.toString('latin1')), 'latin1');
  return [bytes, withLf].map((blob) => createHash('sha1').update(`blob ${blob.length}\0`).update(blob).digest('hex'));
}

/** The ids of all blobs that the registries ever held, which tell an old version of a file from an edit. */
async function pastBlobIds(snapshots: readonly Snapshot[]): Promise<Set<string>> {
  const stores = unique(snapshots.map(({ tree }) => tree.values().next().value?.store));
  const histories = stores
    .filter((store) => store instanceof GitSource)
    .map((store) =>
      store.historicalBlobIds().catch((error: unknown) => {
        // Without the history, whatever differs counts as an edit.
        if (error instanceof SkillsError) return [];
        throw error;
      }),
    );
  return new Set((await Promise.all(histories)).flatMap((ids) => [...ids]));
}

/** Finds, for each file of the nested copies, the version of the registry that it holds or was edited from. */
async function identifyFiles(
  copies: readonly NestedCopy[],
  desired: Desired,
  disk: Disk,
  blobs: BlobLoader,
): Promise<Pick<Migration, 'written' | 'bases'>> {
  const files = copies.flatMap(({ path: folder, snapshot, sourcePath }) =>
    disk.filesBelow(folder).flatMap((path) => {
      const actual = disk.fileWithoutLinks(path);
      const entry = snapshot.tree.get(joinPath(sourcePath, pathBelow(folder, path)));
      if (typeof actual === 'string') return [];
      return { path, snapshot, hash: actual.hash, entry: entry?.kind === 'file' ? entry : undefined };
    }),
  );
  const entries = files.flatMap(({ entry }) => entry ?? []);
  await blobs.measure(entries);
  const readable = new Set(entries.filter((entry) => (entry.size ?? 0) <= LIMITS.file.max));
  await blobs.load([...readable]);

  const written = new Map<string, Written>();
  const bases = new Map<string, Buffer>();
  for (const { path, hash, entry } of files) {
    if (!entry || !readable.has(entry)) continue;
    const base = hashContent(blobs.get(entry));
    written.set(path, { base });
    if (base !== hash) bases.set(base, blobs.get(entry));
  }
  const differing = files.filter(
    ({ path, hash }) => hash !== written.get(path)?.base && hash !== desired.files.get(path)?.hash,
  );
  const pastIds = await pastBlobIds(unique(differing.map(({ snapshot }) => snapshot)));
  for (const { path, hash } of differing) {
    if (gitBlobIds(disk.readOrEmpty(path)).some((id) => pastIds.has(id))) written.set(path, { base: hash });
  }
  return { written, bases };
}

function findLeftovers(copies: readonly NestedCopy[], { disk, layout }: MigrationInput): string[] {
  const ourBridgeFolders = layout.agents.flatMap(({ bridge }) => (bridge ? parentOf(bridge.path) : []));
  const bridges = unique([...BRIDGE_FOLDERS, ...ourBridgeFolders])
    .filter((folder) => folder !== '' && disk.obstacle(folder) === undefined)
    .flatMap((folder) =>
      disk.list(folder, { kinds: ['file'], name: BRIDGE_NAME }).map(({ name }) => `${folder}/${name}`),
    );
  const indexes = unique(copies.map(({ path }) => `${parentOf(path)}/${INDEX_FILE}`)).filter((path) =>
    looksGenerated(path, disk.readOrEmpty(path)),
  );
  return [...bridges, ...indexes];
}

/**
 * Looks for the other tool's files, but only on a checkout's first sync. Once a project has a lock, the committed
 * files have been migrated by whoever made it, so only those that Git does not track are left.
 */
export async function findMigration(
  selection: Selection,
  desired: Desired,
  input: MigrationInput & { readonly tracked: ReadonlySet<string> | undefined },
  blobs: BlobLoader,
): Promise<Migration> {
  const { disk, layout, lock, state, tracked } = input;
  const hasLock = lockExists(lock);
  if (layout.global || input.project.personal || (hasLock && state.generated.size > 0)) return NO_MIGRATION;
  const isLeftToMigrate = (path: string): boolean => !hasLock || !tracked?.has(path);

  const found = findNestedCopies(selection, desired, input).filter(({ path }) =>
    disk.filesBelow(path).every(isLeftToMigrate),
  );
  // Shared references lie where ours do, so by themselves they are no sign of the other tool.
  const copies = found.some(({ path }) => nameOf(path) !== 'references') ? found : [];
  return {
    ...(await identifyFiles(copies, desired, disk, blobs)),
    folders: copies.map(({ path }) => path),
    misplaced: copies.flatMap(({ path, skillsFolder, name }) => (name ? { path, skillsFolder, name } : [])),
    leftovers: findLeftovers(copies, input).filter(isLeftToMigrate),
  };
}
