import { type Notice, warning } from '../base/errors.js';
import { readUse } from '../loader/statistics.js';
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

const TOP = 10;

/** The skills that are there now, with what was counted of them on this machine. */
export async function stats(options: ProjectOptions): Promise<Stats> {
  const loaded = loadProject(findProject(options));
  const { config, project } = loaded;
  const notices: Notice[] = [];
  const { skills } = await loaderFor(loaded).initialize();
  const use = config.stats
    ? await readUse(statisticsPath(project), (message) => notices.push(warning('database_failed', message)))
    : { skills: [], hits: 0, misses: 0 };
  const present = new Set(skills.map((skill) => skill.id));
  const used = use.skills.filter(({ id, loads }) => loads > 0 && present.has(id)).sort((a, b) => b.loads - a.loads);
  const usedIds = new Set(used.map(({ id }) => id));
  return {
    enabled: config.stats,
    loads: use.hits + use.misses,
    hitRate: use.hits / (use.hits + use.misses || 1),
    mostUsed: used.slice(0, TOP).map(({ id, loads, lastLoaded }) => ({ name: id, loads, lastLoaded })),
    neverUsed: config.stats ? [...present].filter((id) => !usedIds.has(id)) : [],
    largest: skills
      .map(({ id, bodyOffset, bodySize }) => ({ name: id, bytes: bodyOffset + bodySize }))
      .sort((a, b) => b.bytes - a.bytes)
      .slice(0, TOP),
    notices,
  };
}
