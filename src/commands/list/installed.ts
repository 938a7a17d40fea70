import { groupBy } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import type { IndexedSkill, Tier } from '../../indexes/catalog.js';
import { scanReadable } from '../../installed/scan.js';
import type { PluginReport } from '../../model/report.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Config } from '../../project/config/types.js';
import { loadProject } from '../../project/load.js';
import { findProject, type ProjectOptions } from '../../project/locate.js';
import { type Lock, type LockedSkill, parseSourceKey } from '../../project/lock/lock.js';
import { personalConfig, readPersonalText, withPersonalLock } from '../../project/personal.js';
import { type Provenance, provenanceFinder } from '../shared/provenance.js';

/** A row of `skills list`. */
export interface ListedSkill extends Provenance {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  readonly path: string;
  readonly tier: Tier;
  /** The source's label, or `local` for a skill of the user's own. */
  readonly source: string;
  readonly tokens: number;
  /** It is set if only the user may start the skill. */
  readonly manualOnly?: boolean;
}

/** Turns a source's key in the lock into the name by which the config knows it. */
function sourceLabel(key: string | undefined, config: Config): string {
  if (key === undefined) return 'local';
  const { id } = parseSourceKey(key);
  const address = [config.registry, ...config.requests].find((origin) => origin.address.id === id)?.address;
  return address && address.kind !== 'builtin' ? address.label : id;
}

export function toListedSkill(skill: IndexedSkill, config: Config): ListedSkill {
  const { name, category, info, tier } = skill;
  return {
    name,
    category,
    description: info.description,
    path: `${skill.folders[0]}/${SKILL_FILE}`,
    tier,
    source: sourceLabel(skill.source, config),
    tokens: info.tokens,
    manualOnly: skill.manualOnly || undefined,
  };
}

/** An installed plugin, with the names of its parts. */
export type ListedPlugin = Pick<PluginReport, 'name' | 'skills' | 'commands' | 'subagents'>;

function pluginsIn({ skills }: Lock): ListedPlugin[] {
  return [...groupBy(skills, ([, { plugin }]) => plugin)].flatMap(([name, parts]) => {
    const namesOf = (isOfKind: (part: LockedSkill) => boolean | undefined): string[] =>
      parts.filter(([, part]) => isOfKind(part)).map(([partName]) => partName);
    if (name === undefined) return [];
    return {
      name,
      skills: namesOf(({ workflow, subagent }) => !workflow && !subagent),
      commands: namesOf(({ workflow }) => workflow),
      subagents: namesOf(({ subagent }) => subagent),
    };
  });
}

export function listInstalled(options: ProjectOptions): {
  skills: ListedSkill[];
  plugins: ListedPlugin[];
  notices: Notice[];
} {
  const team = loadProject(findProject(options));
  const loaded = withPersonalLock(team);
  const personal = personalConfig(readPersonalText(team.project, team.disk), team);
  const config = { ...team.config, requests: [...team.config.requests, ...personal.requests] };
  const provenanceOf = provenanceFinder(team);
  const { catalog, notices } = scanReadable(loaded, loaded.lock);
  loaded.parsedSkills.save();
  const skills = catalog.categories.flatMap((category) => category.skills);
  return {
    skills: skills.map((skill) => ({ ...toListedSkill(skill, config), ...provenanceOf(skill.name) })),
    plugins: pluginsIn(loaded.lock),
    notices,
  };
}
