import { dirname } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { displayPath } from '../../base/paths.js';
import type { Probe } from '../../base/probe.js';
import { writtenInLock } from '../../installed/ownership.js';
import { SKILL_FILE, type SkillInfo } from '../../model/skill.js';
import { loadNearestOrEmpty } from '../../project/load.js';
import type { ProjectOptions } from '../../project/locate.js';
import { readDisabled, withPersonalLock } from '../../project/personal.js';
import {
  type AllScopes,
  readAllScopes,
  readEntry,
  type ScopedCatalog,
  type ScopedEntry,
} from '../../scopes/all-scopes.js';
import { scopesOf } from '../../scopes/command-scopes.js';
import type { LoaderEntry } from '../../scopes/served-skills.js';
import { areCopies } from '../../scopes/skill-files.js';
import type { MatchIndex } from '../types.js';
import { createMatchIndex, type SkillContent } from './create.js';
import type { IndexWithOrigins, Origins } from './stored.js';

/** Gives the position of a skill in an earlier index, if it had the same name and text there. */
type EarlierPosition = (entry: LoaderEntry) => number | undefined;

function positionsIn(earlier: IndexWithOrigins | undefined): EarlierPosition {
  const positions = new Map(earlier?.origins.skills.map(({ found, hash }, index) => [`${hash} ${found.name}`, index]));
  return ({ id, header }) => positions.get(`${header.hash} ${id}`);
}

/** Indexes the skills of some scopes. Those that the `earlier` index has are taken from there. */
export function matchIndexOfScopes(
  root: string,
  { catalog, entries }: ScopedCatalog,
  earlier?: { readonly index: MatchIndex; readonly positionOf: EarlierPosition },
): MatchIndex {
  const contentOf = (name: string): SkillContent => {
    const { entry } = entries.get(name) as ScopedEntry;
    const { scope } = entry.searchFolder;
    const position = earlier?.positionOf(entry);
    if (position !== undefined) return { scope, position };
    return { scope, frontmatter: entry.header.frontmatter, markdown: readEntry(entry)?.body ?? '' };
  };
  return createMatchIndex(root, catalog, contentOf, earlier?.index);
}

function originsOf({ root, skills }: MatchIndex, { entries, routings, readable }: AllScopes): Origins {
  const filesById = groupBy(readable, ({ id }) => id);
  const origins = skills.map(({ name }) => {
    const { entry, found } = entries.get(name) as ScopedEntry;
    const lock = entry.searchFolder.installation?.lock;
    const copies = (filesById.get(name) ?? [])
      .filter((file) => areCopies(entry, file))
      .map((file) => ({
        target: file.target,
        folder: displayPath(root, dirname(file.path)),
        written: lock && writtenInLock(lock, `${file.folder}/${SKILL_FILE}`),
      }));
    return { found, hash: entry.header.hash, copies };
  });
  return { skills: origins, routings: [...routings] };
}

/** Builds the index of all scopes, and returns it with the reads that it depends on. */
export async function buildMatchIndex(
  options: ProjectOptions,
  earlier: IndexWithOrigins | undefined,
): Promise<IndexWithOrigins & { probes: Probe[] }> {
  const loaded = withPersonalLock(loadNearestOrEmpty(options));
  // Recording the config even where it is missing lets its creation count as a change.
  loaded.disk.file(loaded.project.config);
  const scopes = scopesOf(loaded);
  const positionOf = positionsIn(earlier);
  const knownInfo = (entry: LoaderEntry): SkillInfo | undefined =>
    earlier?.origins.skills[positionOf(entry) ?? -1]?.found.info;
  const all = await readAllScopes(loaded, scopes, readDisabled(loaded), knownInfo);
  const index = matchIndexOfScopes(loaded.project.root, all, earlier && { index: earlier.index, positionOf });
  // The hook repeats every probe on each prompt. A file's hash also tells its kind, so that probe can be dropped.
  const probes = [...loaded.disk.probes(), ...(scopes.homeDisk?.probes() ?? [])];
  const hashedPaths = new Set(probes.filter(({ query }) => query === 'file').map(({ path }) => path));
  return {
    index: { ...index, countsLoads: loaded.config.stats },
    origins: originsOf(index, all),
    probes: probes.filter(({ query, path }) => query !== 'kind' || !hashedPaths.has(path)),
  };
}
