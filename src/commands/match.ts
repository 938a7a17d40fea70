import { type ProjectOptions, workingFolder } from '../project/locate.js';
import { type Match, type MatchQuery, matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index.js';

export type Matcher = (query: MatchQuery) => Match[];

/** Opens the match index once, for any number of queries. The `defaults` apply to each of them. */
export async function openMatcher(options: ProjectOptions, defaults: MatchQuery = {}): Promise<Matcher> {
  const index = await openMatchIndex(options);
  const folder = workingFolder(options);
  return (query) => matchSkills(index, { ...defaults, ...query }, folder);
}
