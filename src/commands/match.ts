import { type ProjectOptions, workingFolder } from '../project/locate.js';
import { type Match, type MatchQuery, matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index/open.js';
import type { MatchIndex } from '../routing/types.js';
import { enclosingRegistry } from './shared/enclosing-registry.js';

export type Matcher = (query: MatchQuery) => Match[];

export interface MatcherOptions extends ProjectOptions {
  /** Matches the registry's own skills, even where the registry is a project too. */
  readonly registry?: boolean;
}

async function registryIndex(folder: string): Promise<MatchIndex> {
  const [{ openRegistry }, { matchIndexOf }] = await Promise.all([
    import('../authoring/authored-folder.js'),
    import('../authoring/preview.js'),
  ]);
  return matchIndexOf(await openRegistry(folder));
}

async function chooseIndex(options: MatcherOptions): Promise<MatchIndex> {
  const registry = enclosingRegistry(options);
  if (options.registry || registry?.comesFirst) return registryIndex(workingFolder(options));
  const index = await openMatchIndex(options);
  const hasNoProjectSkills = index.skills.every(({ scope }) => scope !== 'repo');
  if (!registry || registry.isProject || !hasNoProjectSkills) return index;
  // The registry is only a guess here. If its skills/ or plugins/ folder holds no skill, the usual index answers.
  return registryIndex(registry.root).catch(() => index);
}

/** Opens the match index once, for any number of queries. The `defaults` apply to each of them. */
export async function openMatcher(options: MatcherOptions, defaults: MatchQuery = {}): Promise<Matcher> {
  const index = await chooseIndex(options);
  const folder = workingFolder(options);
  return (query) => matchSkills(index, { ...defaults, ...query }, folder);
}
