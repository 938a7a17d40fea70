import { type Notice, warning } from '../base/errors.js';
import { nameOf } from '../base/paths.js';
import type { IndexedSkill } from '../indexes/catalog.js';
import { scanReadable } from '../installed/scan.js';
import { loaderFor } from '../loader/for-command.js';
import { listingTokens } from '../model/skill.js';
import { matchesSkillOrCategory } from '../model/skill-pattern.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import { findProject, type ProjectOptions } from '../project/locate.js';
import { statisticsPath } from '../statistics/path.js';
import { openStore } from '../statistics/store.js';
import { readUsage } from '../statistics/usage.js';

export interface Stats {
  readonly enabled: boolean;
  readonly loads: number;
  readonly hitRate: number;
  readonly mostUsed: readonly { readonly name: string; readonly loads: number; readonly lastLoaded: string | null }[];
  readonly neverUsed: readonly string[];
  readonly largest: readonly { readonly name: string; readonly bytes: number }[];
  /** The listed skills that nothing has opened and that `context.deferred` could move, with their cost at start-up. */
  readonly toDefer: readonly { readonly name: string; readonly tokens: number }[];
  /** Whether the hook counts the skills that agents open by themselves. */
  readonly countsAgents: boolean;
  readonly notices: readonly Notice[];
}

const MAX_ROWS = 10;

/** The unused listed skills that could be deferred. Own skills and those under `context.always` cannot be. */
function findDeferrable(loaded: LoadedProject, used: ReadonlySet<string>): Stats['toDefer'] {
  const { always } = loaded.config.context;
  const isAlwaysListed = ({ name, category, sourcePath, info }: IndexedSkill): boolean =>
    always.some(({ text }) =>
      matchesSkillOrCategory(text, {
        name,
        category,
        folder: nameOf(sourcePath || name),
        declaredName: info.declaredName,
      }),
    );
  return scanReadable(loaded, loaded.lock)
    .catalog.forModel.skills.filter(
      (skill) =>
        skill.tier === 'always' && skill.source !== undefined && !used.has(skill.name) && !isAlwaysListed(skill),
    )
    .map(({ name, info }) => ({ name, tokens: listingTokens(name, info) }))
    .sort((a, b) => b.tokens - a.tokens);
}

/** Reports how the skills that exist now have been used on this machine. */
export async function readStats(options: ProjectOptions): Promise<Stats> {
  const loaded = loadProject(findProject(options));
  const { config, project } = loaded;
  const notices: Notice[] = [];
  const { skills } = await loaderFor(loaded).initialize();
  const usage = config.stats
    ? await readUsage(
        await openStore(statisticsPath(project.root), (message) => notices.push(warning('database_failed', message))),
      )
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
    toDefer: usedIds.size > 0 ? findDeferrable(loaded, usedIds) : [],
    countsAgents: config.stats && config.hooks,
    notices,
  };
}
