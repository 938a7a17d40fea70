import type { Tier } from '../indexes/catalog.js';
import type { Scope } from '../loader/types.js';
import type { Applicability, Gates } from '../model/gates.js';
import type { SearchIndex } from './search-index.js';

/** What matching needs to know about a skill. Empty lists are left out, to keep the stored index small. */
export interface MatchableSkill {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  /** The path is relative to the project's root, or absolute if the skill lies outside the project. */
  readonly path: string;
  readonly scope: Scope;
  readonly tier: Tier;
  readonly tokens: number;
  readonly keywords?: readonly string[];
  readonly globs?: readonly string[];
  readonly broadGlobs?: readonly string[];
  readonly exclude?: readonly string[];
  readonly foundations?: readonly string[];
  readonly gates?: Gates;
  readonly applicability?: Applicability;
}

/** A row of the router, which leads from file patterns to a category. */
export interface Route {
  readonly category: string;
  readonly patterns: readonly string[];
}

/** The skills of all scopes, ready for matching. */
export interface MatchIndex {
  readonly root: string;
  readonly skills: readonly MatchableSkill[];
  readonly routes: readonly Route[];
  /** The skills' text. A document's number is the position of its skill in `skills`. */
  readonly searchIndex: SearchIndex;
}
