import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { detached } from '../base/collections.js';
import { displayPath } from '../base/paths.js';
import { buildCatalog, type Catalog, type FoundSkill } from '../indexes/catalog.js';
import type { CategoryRouting } from '../model/routing.js';
import { type ParsedSkill, parseSkill, type SkillInfo } from '../model/skill.js';
import type { Lock } from '../project/lock/lock.js';
import type { Scopes, SkillsSetup } from './command-scopes.js';
import type { SkillHeader } from './read.js';
import { categoryOf, isManualOnly, type LoaderEntry, readServedSkills, type ServedSkills } from './served-skills.js';
import { findSkillFiles } from './skill-files.js';

export interface ScopedEntry {
  readonly entry: LoaderEntry;
  readonly found: FoundSkill;
}

/** The skills of every scope, sorted into categories as the indexes sort the project's. */
export interface ScopedCatalog {
  readonly catalog: Catalog;
  /** There is an entry for each name in the catalog. */
  readonly entries: ReadonlyMap<string, ScopedEntry>;
  /** The rules by which the categories were made. */
  readonly routings: ReadonlyMap<string, CategoryRouting>;
}

export type AllScopes = ScopedCatalog & Pick<ServedSkills, 'errors' | 'shadowed' | 'readable'>;

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function foundSkillOf(entry: LoaderEntry, info: SkillInfo, root: string, lock: Lock): FoundSkill {
  // A skill that shadows one of the project's takes over its place in the router.
  const shadowedSkill = entry.searchFolder.scope === 'user' ? lock.skills.get(entry.id) : undefined;
  const routedAs = shadowedSkill ?? entry.locked;
  return {
    name: entry.id,
    category: shadowedSkill?.category ?? categoryOf(entry),
    folders: [displayPath(root, dirname(entry.path))],
    tier: entry.markedTier ?? 'always',
    source: entry.locked?.source,
    sourcePath: routedAs?.path,
    info,
    manualOnly: isManualOnly(entry),
    paths: routedAs?.paths,
    foundations: routedAs?.foundations ?? [],
  };
}

/** Reads a skill whole. This fails only for a file that has changed just now, which the next command will notice. */
export function readEntry({ target }: LoaderEntry): ParsedSkill | undefined {
  return attempt(() => parseSkill(readFileSync(target)));
}

/** Gives what a skill says about itself, if that is known without reading it. */
type KnownInfo = (entry: LoaderEntry) => SkillInfo | undefined;

/** Sorts skills by the rules in the project's lock and the user-wide one. Their texts are not kept. */
export function catalogOfEntries(
  skills: readonly LoaderEntry[],
  root: string,
  lock: Lock,
  userWideLock: Lock | undefined,
  knownInfo?: KnownInfo,
): ScopedCatalog {
  const entries = new Map<string, ScopedEntry>();
  for (const entry of skills) {
    const info = knownInfo?.(entry) ?? detached(readEntry(entry)?.info ?? null);
    if (info) entries.set(entry.id, { entry, found: foundSkillOf(entry, info, root, lock) });
  }

  const foundSkills = Array.from(entries.values(), ({ found }) => found);
  // The user-wide rules for a category apply only if the project has no skill in it, or matching would differ from
  // the project's indexes.
  const userWideRoutings = new Map<string, CategoryRouting>(userWideLock?.categories);
  for (const { name, category } of foundSkills)
    if (entries.get(name)?.entry.searchFolder.scope === 'repo') userWideRoutings.delete(category);
  const routings = new Map([...userWideRoutings, ...lock.categories]);
  return { catalog: buildCatalog(foundSkills, routings), entries, routings };
}

/**
 * Finds and sorts the skills of all scopes. A skill is parsed in full unless `knownInfo` has it. The project's disk
 * records the reads, so that a stored result can be checked later.
 */
export async function readAllScopes(
  setup: SkillsSetup,
  { folders, userWide }: Scopes,
  leftOut: ReadonlySet<string> = new Set(),
  knownInfo?: KnownInfo,
): Promise<AllScopes> {
  const { disk, lock } = setup;
  const found = findSkillFiles(disk, folders);
  // Recording each file before it is parsed means that a change in between makes the result stale, and never wrong.
  // A file that cannot be read is among the snapshot's errors.
  const recorded = new Map(found.files.map(({ target }) => [target, attempt(() => disk.file(target))]));
  // Most copies of a skill are equal, and then share one header.
  const headersByHash = new Map<string, SkillHeader>();
  const { skills, ...others } = await readServedSkills(folders, found, async ({ target }, read) => {
    const file = recorded.get(target);
    const header = (typeof file === 'object' && headersByHash.get(file.hash)) || detached(await read());
    headersByHash.set(header.hash, header);
    return header;
  });
  const wanted = [...skills.values()].filter(({ id }) => !leftOut.has(id));
  return { ...catalogOfEntries(wanted, setup.project.root, lock, userWide?.lock, knownInfo), ...others };
}
