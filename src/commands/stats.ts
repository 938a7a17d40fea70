import { type Notice, warning } from '../base/errors.js';
import { readUsage } from '../loader/statistics.js';
import { loadProject } from '../project/load.js';
import { findProject, type ProjectOptions } from '../project/locate.js';
import { loaderFor, statisticsPath } from '../routing/scopes.js';

export interface Stats {
  readonly enabled: boolean;
  readonly loads: number;
  readonly hitRate: number;
  readonly mostUsed: readonly { readonly name: string; readonly loads: number; readonly lastLoaded: string | null }[];
  readonly neverUsed: readonly string[];
  readonly largest: readonly { readonly name: string; readonly bytes: number }[];
  readonly notices: readonly Notice[];
}

const MAX_ROWS = 10;

/** Reports how the skills that exist now have been used on this machine. */
export async function readStats(options: ProjectOptions): Promise<Stats> {
  const loaded = loadProject(findProject(options));
  const { config, project } = loaded;
  const notices: Notice[] = [];
  const { skills } = await loaderFor(loaded).initialize();
  const usage = config.stats
    ? await readUsage(statisticsPath(project), (message) => notices.push(warning('database_failed', message)))
    : { skills: [], hits: 0, misses: 0 };
  const existingIds = new Set(skills.map((skill) => skill.id));
  const used = usage.skills
    .filter(({ id, loads }) => loads > 0 && existingIds.has(id))
    .sort((a, b) => b.loads - a.loads);
  const usedIds = new Set(used.map(({ id }) => id));
  return {
    enabled: config.stats,
    loads: usage.hits + usage.misses,
    hitRate: usage.hits / (usage.hits + usage.misses || 1),
    mostUsed: used.slice(0, MAX_ROWS).map(({ id, loads, lastLoaded }) => ({ name: id, loads, lastLoaded })),
    neverUsed: config.stats ? [...existingIds].filter((id) => !usedIds.has(id)) : [],
    largest: skills
      .map(({ id, bodyOffset, bodySize }) => ({ name: id, bytes: bodyOffset + bodySize }))
      .sort((a, b) => b.bytes - a.bytes)
      .slice(0, MAX_ROWS),
    notices,
  };
}
