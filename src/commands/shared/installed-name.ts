import { SkillsError } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import type { ParsedSkill } from '../../model/skill.js';
import { hasDeclaredName } from '../../model/skill-pattern.js';
import { type LoadedProject, loadNearestOrEmpty } from '../../project/load.js';
import type { ProjectOptions } from '../../project/locate.js';
import { lockedIdentity } from '../../project/lock/lock.js';
import { hasPersonalLayer, loadPersonalLayer, withTeamLock } from '../../project/personal.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { sourceAccess } from '../../sources/snapshot.js';
import { lockedRequests } from '../../sync/resolve/locked-requests.js';
import { withPins } from '../../sync/resolve/pins.js';
import { resolveRequests } from '../../sync/resolve/resolve-requests.js';
import { lockedRevisions } from '../../sync/resolve/resolve-sources.js';
import { type Candidate, findCandidates } from '../../sync/select/candidates.js';
import { lockedNames } from '../../sync/select/naming.js';

/** How Claude Code calls a part of a plugin, as in `kit:review`. */
export const QUALIFIED_NAME = /^([\w-]+):([\w:-]+)$/;

/** An installed skill, workflow or sub-agent, with its main file as the source has it. */
export interface SourceVersion extends Candidate {
  readonly installedName: string;
  readonly parsed: ParsedSkill;
}

/** Reads what is installed from the cache of its sources. If the cache lacks one of them, it gives nothing. */
export async function readSourceVersions(loaded: LoadedProject): Promise<SourceVersion[]> {
  const { config, lock } = loaded;
  const installedNames = new Map([...lock.skills].map(([name, skill]) => [lockedIdentity(skill), name]));
  try {
    const access = sourceAccess({ offline: true });
    const { resolved } = await resolveRequests(
      withPins(lockedRequests(config, lock), config),
      lockedRevisions(lock),
      loaded,
      access,
    );
    const { candidates } = findCandidates(resolved, config.disabledCategories, lockedNames(lock));
    const parsedFiles = await readSkillFiles(
      candidates.map(({ artifact }) => artifact),
      access.blobs,
    );
    return candidates.flatMap((candidate) => {
      const [installedName, parsed] = [installedNames.get(candidate.identity), parsedFiles.get(candidate.artifact)];
      return installedName && parsed ? { ...candidate, installedName, parsed } : [];
    });
  } catch (error) {
    // The command that asked reports its name as unknown, which is the more useful message.
    if (error instanceof SkillsError) return [];
    throw error;
  }
}

/** The nearest project, and after it its personal layer if it has one. */
export function layersOfNearestProject(options: ProjectOptions): LoadedProject[] {
  const team = loadNearestOrEmpty(options);
  return hasPersonalLayer(team.project, team.disk) ? [team, withTeamLock(loadPersonalLayer(team))] : [team];
}

async function installedNameIn(loaded: LoadedProject, name: string): Promise<string | undefined> {
  const [byFolder, ...others] = [...loaded.lock.skills].filter(([, { path }]) => nameOf(path) === name);
  if (byFolder && others.length === 0) return byFolder[0];
  // An installed copy's front matter has the installed name, so only the source still knows the declared one.
  const versions = await readSourceVersions(loaded);
  const [, plugin, part = name] = QUALIFIED_NAME.exec(name) ?? [];
  const isMeant = ({ artifact, parsed }: SourceVersion): boolean =>
    plugin === undefined
      ? hasDeclaredName(name, parsed.info)
      : artifact.plugin?.name === plugin &&
        (hasDeclaredName(part, parsed.info) || [artifact.name, artifact.folder].includes(part.replaceAll(':', '-')));
  return versions.find(isMeant)?.installedName;
}

/**
 * The installed name of the skill that its source calls `name`, in its folder's name, in its front matter or
 * as `plugin:name`.
 * It gives `name` itself if that is an installed name, or if no skill has it.
 */
export async function installedNameOf(name: string, options: ProjectOptions): Promise<string> {
  const layers = layersOfNearestProject(options).filter(({ lock }) => lock.skills.size > 0);
  if (layers.some(({ lock }) => lock.skills.has(name))) return name;
  for (const layer of layers) {
    const installedName = await installedNameIn(layer, name);
    if (installedName) return installedName;
  }
  return name;
}
