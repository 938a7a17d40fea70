import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hashContent } from '../base/hash.js';
import { displayPath } from '../base/paths.js';
import { buildCatalog, type Catalog, type FoundSkill } from '../indexes/catalog.js';
import type { CategoryRouting } from '../model/routing.js';
import { type ParsedSkill, parseSkill } from '../model/skill.js';
import type { Lock } from '../project/lock/lock.js';
import { findSkillFiles } from '../scopes/skill-files.js';
import { categoryOf, isManualOnly, type LoaderEntry, type Snapshot, takeSnapshot } from '../scopes/snapshot.js';
import type { Scopes, SkillsSetup } from './scopes.js';

export interface ScopedEntry {
  readonly entry: LoaderEntry;
  readonly parsed: ParsedSkill;
  /** The hash of the text that was parsed. */
  readonly hash: string;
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

export type AllScopes = ScopedCatalog & Pick<Snapshot, 'errors' | 'shadowed' | 'readable'>;

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function foundSkillOf(entry: LoaderEntry, parsed: ParsedSkill, root: string, lock: Lock): FoundSkill {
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
    info: parsed.info,
    manualOnly: isManualOnly(entry),
    paths: routedAs?.paths,
    foundations: routedAs?.foundations ?? [],
  };
}

/** Reads each of these skills whole, and sorts them by the rules in the project's lock and the user-wide one. */
export function catalogOfEntries(
  skills: readonly LoaderEntry[],
  root: string,
  lock: Lock,
  userWideLock: Lock | undefined,
): ScopedCatalog {
  const entries = new Map<string, ScopedEntry>();
  for (const entry of skills) {
    // This fails only for a file that has changed just now, which the next command will notice.
    attempt(() => {
      const bytes = readFileSync(entry.target);
      const parsed = parseSkill(bytes);
      entries.set(entry.id, {
        entry,
        parsed,
        hash: hashContent(bytes),
        found: foundSkillOf(entry, parsed, root, lock),
      });
    });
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

/** Reads every skill whole. The project's disk records the reads, so that a stored result can be checked later. */
export async function readAllScopes(
  setup: SkillsSetup,
  { folders, userWide }: Scopes,
  leftOut: ReadonlySet<string> = new Set(),
): Promise<AllScopes> {
  const { disk, lock } = setup;
  const found = findSkillFiles(disk, folders);
  // Recording each file before it is parsed means that a change in between makes the result stale, and never wrong.
  // A file that cannot be read is among the snapshot's errors.
  for (const { target } of found.files) attempt(() => disk.file(target));
  const { skills, ...others } = await takeSnapshot(folders, found);
  const wanted = [...skills.values()].filter(({ id }) => !leftOut.has(id));
  return { ...catalogOfEntries(wanted, setup.project.root, lock, userWide?.lock), ...others };
}
