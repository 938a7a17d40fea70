import { uniqueBy } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { LIMITS } from '../../base/limits.js';
import { joinPath, parentOf } from '../../base/paths.js';
import { findLinks, isMarkdown, resolveLink } from '../../model/links.js';
import { SKILL_FILE } from '../../model/skill.js';
import { findNeededCalls, findSuggestedSkills } from '../../model/skill-calls.js';
import type { SourceSkill } from '../../sources/contents.js';
import { loadSmallFiles } from '../../sources/discovery/read-contents.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { Siblings } from '../../sources/siblings.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { BlobLoader } from '../../sources/tree.js';

/** A sibling that a skill needs, and how that shows. */
export interface NeededSkill {
  readonly skill: SourceSkill;
  readonly by: SourceSkill;
  readonly verb: 'requires' | 'links to' | 'calls';
}

/** A source with all the skills that one of them may refer to. */
export interface WholeSource {
  readonly snapshot: Snapshot;
  readonly skills: readonly SourceSkill[];
}

function markdownFilesOf({ files }: SourceSkill): SourceSkill['files'] {
  return new Map([...files].filter(([path, { kind }]) => kind === 'file' && isMarkdown(path)));
}

/** Gives a function that lists what some skills refer to directly. It reads their files in one batch. */
function directNeedsIn(
  { snapshot, skills }: WholeSource,
  blobs: BlobLoader,
): (dependents: readonly SourceSkill[]) => Promise<NeededSkill[]> {
  const siblings = new Siblings(skills);
  const byPath = new Map(skills.map((skill) => [skill.path, skill]));
  const groupNames = skills.flatMap(({ plugin, category }) => [plugin?.name ?? category, category]);
  const vocabulary = { names: siblings.names(), plugins: new Set([snapshot.address.name, ...groupNames]) };

  const needsInFile = (by: SourceSkill, path: string, text: string): NeededSkill[] => {
    const linkTargets = new Map(findLinks(text).map(({ offset, target }) => [offset, target]));
    return findNeededCalls(text, path === SKILL_FILE, vocabulary).flatMap(({ name, plugin, kind, offset }) => {
      if (kind === 'call') {
        const skill = siblings.called(name, by, plugin);
        return skill ? { skill, by, verb: 'calls' } : [];
      }
      const folder = joinPath(by.path, parentOf(path));
      const target = resolveLink(folder, linkTargets.get(offset) ?? '', snapshot.contents.skillsFolder);
      const targetFolder = target.replace(/\/skill\.md$/i, '');
      if (targetFolder.startsWith(`${by.path}/`)) return [];
      // An author may write a link for the flat folder that skills are installed in, so its name counts too.
      const skill = byPath.get(targetFolder) ?? siblings.called(name, by);
      return skill ? { skill, by, verb: 'links to' } : [];
    });
  };

  return async (dependents) => {
    const entries = dependents.flatMap((skill) => [...markdownFilesOf(skill).values()]);
    await loadSmallFiles(entries, blobs, snapshot.address.label);
    const parsed = await readSkillFiles(dependents, blobs);
    return dependents.flatMap((by) => {
      const declared = (parsed.get(by)?.info.requires ?? []).flatMap((item) => siblings.required(item, by) ?? []);
      const inText = [...markdownFilesOf(by)]
        .filter(([, { size = 0 }]) => size <= LIMITS.skillFile.max)
        .flatMap(([path, entry]) => needsInFile(by, path, decode(blobs.get(entry))));
      return [...declared.map((skill): NeededSkill => ({ skill, by, verb: 'requires' })), ...inText];
    });
  };
}

/** Finds the siblings that a skill's `SKILL.md` recommends. `findNeededSkills` must have read the skill. */
export function suggestedSiblingsOf(skill: SourceSkill, siblings: Siblings, blobs: BlobLoader): SourceSkill[] {
  const entry = markdownFilesOf(skill).get(SKILL_FILE);
  if (!entry || (entry.size ?? 0) > LIMITS.skillFile.max) return [];
  const names = findSuggestedSkills(decode(blobs.get(entry)), { names: siblings.names(), plugins: new Set() });
  return names.flatMap((name) => siblings.called(name, skill) ?? []);
}

/** Finds the siblings that the chosen skills need, and then theirs. It does not go on from those that `isEnd` accepts. */
export async function findNeededSkills(
  chosen: readonly SourceSkill[],
  wholeSource: WholeSource,
  isEnd: (skill: SourceSkill) => boolean,
  blobs: BlobLoader,
): Promise<NeededSkill[]> {
  const directNeeds = directNeedsIn(wholeSource, blobs);
  const seen = new Set(chosen.map(({ path }) => path));
  const needed: NeededSkill[] = [];
  for (let dependents = chosen; dependents.length > 0; ) {
    const unseen = (await directNeeds(dependents)).filter(({ skill }) => !seen.has(skill.path));
    const found = uniqueBy(unseen, ({ skill }) => skill.path);
    for (const { skill } of found) seen.add(skill.path);
    needed.push(...found);
    dependents = found.map(({ skill }) => skill).filter((skill) => !isEnd(skill));
  }
  return needed;
}
