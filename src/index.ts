// The package's whole public interface. Whatever is exported here has to keep working in every later release.

import type { SyncReport } from './model/report.js';
import { findProject, workingFolder } from './project/locate.js';
import type { Match, MatchQuery } from './routing/match.js';
import type { SyncOptions } from './sync/options.js';

export { type ErrorCode, type Notice, SkillsError } from './base/errors.js';
export { SkillLoader } from './loader/skill-loader.js';
export type {
  CacheStatistics,
  HandlerReport,
  Inventory,
  LoaderEvent,
  LoaderOptions,
  Logger,
  Metrics,
  Skill,
  SkillMetadata,
  Watcher,
} from './loader/types.js';
export type { LoadError, Scope, Shadowed } from './scopes/types.js';
export type { StatisticsView } from './statistics/schema.js';
export type { Match, MatchQuery, SyncOptions, SyncReport };

/** Does what `skills sync` does. It throws a `SkillsError` where the command would stop with an error. */
export async function sync(options: SyncOptions = {}): Promise<SyncReport> {
  return (await import('./commands/sync/sync.js')).sync(findProject(options), options);
}

/** What `sync` would do, as plain data. It writes nothing into the project. */
export function planSync(options: Omit<SyncOptions, 'dryRun'> = {}): Promise<SyncReport> {
  return sync({ ...options, dryRun: true });
}

/** Does what `skills match` does in the project at or above `cwd`. Unlike the command, it never reads a registry. */
export async function match(query: MatchQuery & { readonly cwd?: string }): Promise<Match[]> {
  const [{ openMatchIndex }, { matchSkills }] = await Promise.all([
    import('./routing/match-index/open.js'),
    import('./routing/match.js'),
  ]);
  return matchSkills(await openMatchIndex(query), query, workingFolder(query));
}
