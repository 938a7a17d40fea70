import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { displayPath } from '../base/paths.js';
import { buildCatalog, type Catalog, type FoundSkill, ownCategory } from '../indexes/catalog.js';
import { findSkillFiles } from '../loader/skill-files.js';
import { isManualOnly, type LoaderEntry, type Snapshot, takeSnapshot } from '../loader/snapshot.js';
import type { CategoryRouting } from '../model/routing.js';
import { type ParsedSkill, parseSkill } from '../model/skill.js';
import type { Scopes, SkillsSetup } from './scopes.js';

export interface ScopedEntry {
  readonly entry: LoaderEntry;
  readonly parsed: ParsedSkill;
}

/** The skills of every scope, sorted into categories as the indexes sort the project's. */
export interface AllScopes extends Pick<Snapshot, 'errors' | 'shadowed'> {
  readonly catalog: Catalog;
  /** There is an entry for each name in the catalog. */
  readonly entries: ReadonlyMap<string, ScopedEntry>;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function foundSkillOf({ entry, parsed }: ScopedEntry, { project, lock }: SkillsSetup): FoundSkill {
  // A skill that shadows one of the project's takes over its place in the router.
  const shadowedSkill = entry.searchFolder.scope === 'user' ? lock.skills.get(entry.id) : undefined;
  const routedAs = shadowedSkill ?? entry.locked;
  return {
    name: entry.id,
    category: routedAs?.category ?? ownCategory(parsed.info, entry.parent),
    folders: [displayPath(project.root, dirname(entry.path))],
    tier: entry.markedTier ?? 'always',
    source: entry.locked?.source,
    sourcePath: routedAs?.path,
    info: parsed.info,
    manualOnly: isManualOnly(entry),
    paths: routedAs?.paths,
    foundations: routedAs?.foundations ?? [],
  };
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
  const { skills, errors, shadowed } = await takeSnapshot(folders, found);

  const entries = new Map<string, ScopedEntry>();
  for (const entry of skills.values()) {
    // This fails only for a file that has changed just now, which the next command will notice.
    const parsed = attempt(() => parseSkill(readFileSync(entry.target)));
    if (parsed && !leftOut.has(entry.id)) entries.set(entry.id, { entry, parsed });
  }

  const foundSkills = Array.from(entries.values(), (scoped) => foundSkillOf(scoped, setup));
  // The user-wide rules for a category apply only if the project has no skill in it, or matching would differ from
  // the project's indexes.
  const routings = new Map<string, CategoryRouting>(userWide?.lock.categories);
  for (const { name, category } of foundSkills)
    if (skills.get(name)?.searchFolder.scope === 'repo') routings.delete(category);
  const catalog = buildCatalog(foundSkills, new Map([...routings, ...lock.categories]));
  return { catalog, entries, errors, shadowed };
}
