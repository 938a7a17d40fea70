import { type Agent, SHARED_FOLDER } from '../../agents/table.js';
import { groupBy, type NonEmpty, unique, uniqueBy } from '../../base/collections.js';
import { nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { Catalog } from '../../indexes/catalog.js';
import { LISTING_FIX, listingProblem } from '../../indexes/listing.js';
import { ignoredPartNotices } from '../../installed/ignored-parts.js';
import { ownersIn } from '../../installed/owners.js';
import type { SkillCopy } from '../../installed/scan.js';
import { SKILL_FILE } from '../../model/skill.js';
import { ignoredPaths } from '../../project/git-queries.js';
import type { LoadedProject } from '../../project/load.js';
import { PERSONAL_CONFIG } from '../../project/locate.js';
import { lockExists } from '../../project/lock/lock.js';
import { readDisabled } from '../../project/personal.js';
import type { Diagnosis } from './diagnosis.js';

/** The folders that an agent lists skills from. The first is the one that a sync installs into. */
function foldersReadBy(agent: Agent, { layout, disk }: Pick<LoadedProject, 'layout' | 'disk'>): string[] {
  const root = layout.roots.find((candidate) => candidate.agents.includes(agent))?.path ?? '';
  if (layout.global) return [root];
  const others = agent.readsShared ? [agent.folder, SHARED_FOLDER] : [agent.folder];
  return unique([root, ...others.map((folder) => disk.realPath(folder))]);
}

function agentIds(agents: readonly Agent[]): string {
  return firstFew(agents.map((agent) => agent.id));
}

/** Checks that each chosen agent sees a skill exactly once. */
export function checkVisibility(
  skill: string,
  copies: NonEmpty<SkillCopy>,
  context: Pick<LoadedProject, 'layout' | 'disk' | 'lock' | 'config'>,
): Diagnosis[] {
  const { layout, lock, disk, config } = context;
  const foldersSeenBy = (agent: Agent): string[] => {
    const roots = foldersReadBy(agent, context);
    const folders = copies.filter(({ skillsFolder }) => roots.includes(skillsFolder)).map(({ folder }) => folder);
    return uniqueBy(folders, (folder) => disk.realPath(folder));
  };
  const found: Diagnosis[] = [];

  const seeingTwice = layout.agents.filter((agent) => foldersSeenBy(agent).length > 1);
  if (seeingTwice[0]) {
    const folders = foldersSeenBy(seeingTwice[0]);
    const message = `${agentIds(seeingTwice)} finds it twice, in ${folders.join(' and ')}`;
    // Deleting an original would remove its copies too.
    const original = folders.slice(1).find((folder) => folder === lock.originals.get(skill));
    const fix = original
      ? `move ${original} out of the project, sync, and put it back as ${folders[0]}`
      : `keep only ${folders[0]}`;
    found.push({ code: 'double_listing', skill, path: folders.at(-1) ?? '', message, fix });
  }

  // A missing copy of a locked skill is reported by `checkLockedSkills`.
  const notSeeing = lock.skills.has(skill) ? [] : layout.agents.filter((agent) => foldersSeenBy(agent).length === 0);
  if (notSeeing.length > 0) {
    const targets = unique(notSeeing.map((agent) => foldersReadBy(agent, context)[0]));
    const message = `it is not in the skills folder of ${agentIds(notSeeing)}`;
    const fix = config.mirror
      ? 'run `skills sync`'
      : `copy it to ${targets.join(' and ')}, or list its parent folder under \`sources\``;
    found.push({ code: 'unseen', skill, path: copies[0].folder, message, fix });
  }
  return found;
}

export function checkLockedSkills(
  { lock, disk }: Pick<LoadedProject, 'lock' | 'disk'>,
  isReadable: (folder: string) => boolean,
): Diagnosis[] {
  const message = 'it is in the lock, but not on disk';
  return [...lock.skills].flatMap(([skill, { folders }]) =>
    folders
      .filter((root) => isReadable(`${root}/${skill}`))
      .map((root) => `${root}/${skill}/${SKILL_FILE}`)
      .filter((path) => disk.kind(path) === 'missing')
      .map((path): Diagnosis => ({ code: 'missing', skill, path, message, fix: 'run `skills sync`' })),
  );
}

/** Finds skills that teammates never get, because Git ignores them and no committed lock installs them. */
export async function checkIgnored(
  copies: readonly SkillCopy[],
  { project, lock }: Pick<LoadedProject, 'project' | 'lock'>,
): Promise<Diagnosis[]> {
  if (project.global) return [];
  const ignored = await ignoredPaths(project.root, [
    project.lock,
    ...copies.map(({ folder }) => `${folder}/${SKILL_FILE}`),
  ]);
  const isLockShared = lockExists(lock) && !ignored.has(project.lock);
  const comesWithLock = ({ skillsFolder, folder }: SkillCopy): boolean =>
    isLockShared &&
    (lock.skills.has(pathBelow(skillsFolder, folder)) ||
      (lock.originals.get(pathBelow(skillsFolder, folder)) ?? folder) !== folder);
  const unshared = copies.filter((copy) => ignored.has(`${copy.folder}/${SKILL_FILE}`) && !comesWithLock(copy));
  const toStopIgnoring = isLockShared ? 'the whole folder' : `it or ${project.lock}`;
  return Array.from(
    groupBy(unshared, ({ skillsFolder }) => skillsFolder),
    ([path, group]) => {
      const names = firstFew(group.map(({ folder }) => nameOf(folder)));
      const pronoun = group.length > 1 ? 'them' : 'it';
      return {
        code: 'ignored',
        path,
        message: `Git ignores ${names}, and no committed lock brings ${pronoun} to teammates`,
        fix: `stop ignoring ${toStopIgnoring}; \`gitignore: true\` ignores exactly what sync installs`,
      };
    },
  );
}

export async function checkIgnoredParts(loaded: LoadedProject): Promise<Diagnosis[]> {
  const { project, config, lock, disk } = loaded;
  if (project.global || config.gitignore) return [];
  const paths = [...lock.files.keys()];
  const ignored = await ignoredPaths(
    project.root,
    paths.filter((path) => !disk.obstacle(parentOf(path))),
  );
  const notices = await ignoredPartNotices({
    paths,
    ownerOf: ownersIn(loaded),
    read: (path) => disk.read(path),
    isIgnored: (path) => ignored.has(path),
    // Every rule is on disk by now, so a file that Git does not ignore is as good as tracked.
    isTracked: (path) => !ignored.has(path),
  });
  return notices.map(({ name, path = '', message, hint = '' }) => ({
    code: 'partly_ignored',
    skill: name,
    path,
    message,
    fix: hint,
  }));
}

export function checkSwitches(loaded: LoadedProject): Diagnosis[] {
  const path = PERSONAL_CONFIG;
  return Array.from(readDisabled(loaded), (skill) => ({
    code: 'switched_off',
    skill,
    path,
    message: 'you have switched it off',
    fix: `run \`skills enable ${skill}\``,
  }));
}

export function checkListing(catalog: Catalog, { layout }: Pick<LoadedProject, 'layout'>): Diagnosis[] {
  const message = listingProblem(
    catalog,
    layout.roots.map((root) => root.path),
  );
  return message ? [{ code: 'listing_too_large', path: layout.primary, message, fix: LISTING_FIX }] : [];
}
