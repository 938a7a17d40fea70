import type { Notice } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import { isIndexName } from '../../indexes/category-index.js';
import { homeOf } from '../../installed/owners.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Written } from '../observe.js';
import type { Ownership } from '../ownership.js';
import type { Desired } from '../render/render.js';
import type { Session } from '../session.js';

function isTheUsers(
  home: string,
  desired: Desired,
  written: ReadonlyMap<string, Written>,
  { disk, config, state }: Session,
): boolean {
  if (disk.isVacant(home)) return false;
  if (disk.obstacle(home) !== undefined) return true;
  const path = `${home}/${SKILL_FILE}`;
  const actual = disk.fileWithoutLinks(path);
  if (actual === 'missing') {
    if (written.has(path) || desired.categories.has(nameOf(home))) return false;
    const strangers = disk
      .filesBelow(home)
      .filter((file) => !isIndexName(nameOf(file)) && nameOf(file) !== '.DS_Store');
    return strangers.length > 0 && !strangers.some((file) => written.has(file));
  }
  const hash = typeof actual === 'string' ? '' : actual.hash;
  const record = written.get(path);
  if (hash === desired.files.get(path)?.hash || record?.hashes.includes(hash)) return false;
  // Ignored files never arrive with a teammate's lock, so one that this checkout did not write is the user's.
  const neverWrittenHere = state.folders.length > 0 && !state.files.has(path) && !state.pending.has(path);
  return !record || (config.gitignore && neverWrittenHere);
}

/** Takes out of `desired` every copy that would land on a folder of the user's. */
export function yieldToOwnSkills(
  desired: Desired,
  { written, ownerOf, isOverridden }: Ownership,
  session: Session,
): { desired: Desired; taken: Set<string> } {
  const taken = new Set<string>();
  for (const [name, { folders }] of desired.skills) {
    const homes = folders
      .map((folder) => `${folder}/${name}`)
      .filter((home) => isTheUsers(home, desired, written, session));
    if (homes.length === 0) continue;
    for (const home of homes) taken.add(home);
    // A link to another of our copies shows the agent the right skill already.
    const leadsToOurs = (home: string): boolean =>
      folders.some(
        (folder) => !homes.includes(`${folder}/${name}`) && session.disk.realPath(home) === `${folder}/${name}`,
      );
    const unwanted = homes.filter((home) => !isOverridden(`${home}/${SKILL_FILE}`) && !leadsToOurs(home));
    session.notices.push(
      ...unwanted.map(
        (home): Notice => ({
          level: 'error',
          code: 'folder_taken',
          name,
          path: home,
          message: `not installed at ${home}, which is yours`,
          hint: 'rename your folder, or keep yours by adding the skill to `exclude`.',
        }),
      ),
    );
  }
  if (taken.size === 0) return { desired, taken };
  const isFree = (path: string): boolean => {
    const owner = ownerOf(path);
    return !owner || !taken.has(homeOf(owner));
  };
  const skills = [...desired.skills].map(
    ([name, skill]) =>
      [name, { ...skill, folders: skill.folders.filter((folder) => !taken.has(`${folder}/${name}`)) }] as const,
  );
  return {
    desired: {
      ...desired,
      skills: new Map(skills),
      files: new Map([...desired.files].filter(([path]) => isFree(path))),
    },
    taken,
  };
}
