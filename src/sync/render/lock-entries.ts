import { groupBy, lazy } from '../../base/collections.js';
import { foundationsOf, type NamedFolder, routingOf, skillFinder } from '../../model/routing.js';
import type { Lock, LockedSkill } from '../../project/lock/lock.js';
import type { SelectedSkill, Selection } from '../select/select.js';

function namedFolderOf({ name, category, artifact }: SelectedSkill): NamedFolder {
  return { name, category, folder: artifact.folder };
}

/** What the lock says about the selected sources, categories and skills. */
export function lockEntries(
  { skills, categoryLeads, categoryPurposes, snapshots }: Selection,
  foldersOf: (skill: SelectedSkill) => readonly string[],
): Pick<Lock, 'sources' | 'categories' | 'skills'> {
  const finder = lazy(() => skillFinder(skills.map(namedFolderOf)));
  const lockedSkillOf = (skill: SelectedSkill): LockedSkill => {
    const { kind, isSingleFile, unpublished, isRetained } = skill.artifact;
    const isUnpublished = unpublished !== undefined || (skill.info.isInternal && skill.snapshot.contents.metadata);
    const foundations = isSingleFile ? [] : foundationsOf(namedFolderOf(skill), skill.metadata, (id) => finder()(id));
    return {
      source: skill.snapshot.key,
      path: skill.artifact.path,
      category: skill.category,
      renamed: skill.renamed || undefined,
      workflow: kind === 'workflow' || undefined,
      subagent: (kind === 'subagent' && isSingleFile) || undefined,
      plugin: skill.plugin,
      unpublished: (isUnpublished && !isRetained) || undefined,
      preset: skill.request.preset?.identity,
      paths: skill.files,
      foundations: foundations.length > 0 ? foundations : undefined,
      folders: foldersOf(skill),
    };
  };
  const members = groupBy(skills.map(namedFolderOf), (skill) => skill.category);
  return {
    sources: new Map(snapshots.map(({ key, revision }) => [key, revision])),
    categories: new Map(
      categoryLeads.map(({ category, metadata }) => [
        category,
        { ...routingOf(category, members.get(category) ?? [], metadata), ...categoryPurposes.get(category) },
      ]),
    ),
    skills: new Map(skills.map((skill) => [skill.name, lockedSkillOf(skill)])),
  };
}
