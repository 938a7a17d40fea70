import { NO_LOCK } from '../project/lock/lock.js';
import { type Match, type MatchQuery, matchSkills } from '../routing/match.js';
import { matchIndexOfScopes } from '../routing/match-index/build.js';
import type { MatchIndex } from '../routing/types.js';
import { catalogOfEntries } from '../scopes/all-scopes.js';
import type { LoaderEntry } from '../scopes/served-skills.js';

function indexOf(skills: readonly LoaderEntry[]): MatchIndex {
  const installations = skills.flatMap(({ searchFolder }) => searchFolder.installation ?? []);
  const ofProject = installations.find(({ project }) => !project.global);
  const root = ofProject?.project.root ?? process.cwd();
  const userWideLock = installations.find(({ project }) => project.global)?.lock;
  const index = matchIndexOfScopes(root, catalogOfEntries(skills, root, ofProject?.lock ?? NO_LOCK, userWideLock));
  // The loader has checked the gates already, against its own `env` and `config`.
  return { ...index, skills: index.skills.map((skill) => ({ ...skill, gates: undefined })) };
}

/** Ranks a loader's skills as `skills match` ranks a project's. The index is kept until a skill changes. */
export class Matcher {
  private cached: { readonly key: string; readonly index: MatchIndex } | undefined;

  match(skills: readonly LoaderEntry[], query: MatchQuery): Match[] {
    const key = JSON.stringify(skills.map(({ id, path, header, markedTier }) => [id, path, header.hash, markedTier]));
    if (this.cached?.key !== key) this.cached = { key, index: indexOf(skills) };
    return matchSkills(this.cached.index, query, process.cwd());
  }
}
