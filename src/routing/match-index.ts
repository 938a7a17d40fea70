import { ProbedResult } from '../base/cache.js';
import type { Tier } from '../indexes/catalog.js';
import type { Scope } from '../loader/types.js';
import type { Applicability, Gates } from '../model/gates.js';
import { nearestProject, type ProjectOptions, projectHere } from '../project/locate.js';
import type { SearchIndex } from './rank.js';

// A hook runs on every prompt, so a stored library must open without loading a parser. Keep these imports light.

/** What matching needs of a skill. Lists that would be empty are left out, to keep the stored form small. */
export interface MatchableSkill {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  /** Relative to the project's root, or absolute if it lies outside. */
  readonly path: string;
  readonly scope: Scope;
  readonly tier: Tier;
  readonly tokens: number;
  readonly globs?: readonly string[];
  readonly broadGlobs?: readonly string[];
  readonly exclude?: readonly string[];
  readonly foundations?: readonly string[];
  readonly gates?: Gates;
  readonly applicability?: Applicability;
}

/** The skills of all scopes, ready for matching. */
export interface MatchIndex {
  readonly root: string;
  readonly skills: readonly MatchableSkill[];
  /** The router's rows: each category with its file patterns. */
  readonly routes: readonly (readonly [category: string, patterns: readonly string[]])[];
  readonly index: SearchIndex;
}

/** Built once, and again whenever anything that it was built from has changed. */
export async function openMatchIndex(place: ProjectOptions): Promise<MatchIndex> {
  const project = nearestProject(place) ?? projectHere(place);
  const cache = new ProbedResult<MatchIndex>(project.root, 'match-index', [project.config]);
  const stored = cache.get();
  if (stored) return stored;
  const { library, probes } = await (await import('./build-match-index.js')).buildMatchIndex(place);
  cache.set(library, probes);
  return library;
}
