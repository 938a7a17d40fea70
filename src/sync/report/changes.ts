import { groupBy, sortBy, uniqueBy } from '../../base/collections.js';
import { parentOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { Owner } from '../../installed/owners.js';
import type { ArtifactKind } from '../../model/artifact.js';
import type { Change } from '../../model/report.js';
import { SKILL_FILE } from '../../model/skill.js';
import { versionOf } from '../../project/lock/lock.js';
import type { PlannedFile } from '../plan/planned-file.js';
import type { SyncPlan } from '../plan/sync-plan.js';

/** The planned files of one artifact, in all its copies. */
export interface ArtifactFiles {
  readonly owner: Owner;
  readonly files: readonly PlannedFile[];
}

/** The artifacts with any file whose outcome is not `unchanged`, sorted by name. */
export function affectedArtifacts({ files }: SyncPlan): ArtifactFiles[] {
  const owned = files.filter((file): file is PlannedFile & { owner: Owner } => file.owner !== undefined);
  const groups = groupBy(owned, ({ owner }) => `${owner.name} ${owner.singleFileOf ?? 'skill'}`);
  const affected = [...groups].filter(([, group]) => group.some(({ outcome }) => outcome !== 'unchanged'));
  return sortBy(affected, ([key]) => key).map(([, group]) => ({ owner: group[0].owner, files: group }));
}

function kindOf({ owner, files }: ArtifactFiles, { lockBefore, lockAfter }: SyncPlan): ArtifactKind {
  if (owner.singleFileOf) return owner.singleFileOf;
  if (lockAfter.originals.has(owner.name)) return 'skill';
  const locked = lockAfter.skills.get(owner.name) ?? lockBefore.skills.get(owner.name);
  if (locked?.workflow) return 'workflow';
  if (locked) return locked.subagent ? 'subagent' : 'skill';
  // A SKILL.md deeper in a category's folder is a nested skill of another installer, and does not make that folder a skill.
  const isMainFile = ({ path }: PlannedFile): boolean =>
    lockAfter.categories.has(owner.name)
      ? path.endsWith(`/${owner.name}/${SKILL_FILE}`)
      : path.endsWith(`/${SKILL_FILE}`) && !path.includes('/references/');
  return files.some(isMainFile) ? 'skill' : 'references';
}

function detailsOf(name: string, stays: boolean, { lockBefore, lockAfter, deferredFolder }: SyncPlan): string[] {
  const [before, after] = [lockBefore.skills.get(name), lockAfter.skills.get(name)];
  if (!before || !after) return [];
  const details: string[] = [];
  const [from, to] = [versionOf(lockBefore, before.source), versionOf(lockAfter, after.source)];
  if (stays && from && to && from !== to) details.push(`${from} -> ${to}`);
  const [wasDeferred, isDeferred] = [before, after].map(({ folders }) => folders.includes(deferredFolder));
  if (wasDeferred !== isDeferred) details.push(isDeferred ? 'now deferred' : 'now listed');
  return details;
}

function changeOf(artifact: ArtifactFiles, plan: SyncPlan): Change | undefined {
  const { name } = artifact.owner;
  const files = artifact.files.filter(({ outcome }) => outcome !== 'forgotten');
  const changed = files.filter(({ change }) => change);
  const type = kindOf(artifact, plan);
  // A category's folder also holds the nested skills of another installer, and their removal is told as a migration.
  const isTold =
    type === 'references' ? changed.some(({ path }) => path.includes(`/${name}/references/`)) : changed.length > 0;
  if (!isTold) return undefined;

  const stays = files.some(({ isWanted }) => isWanted);
  const isNew = files.every((file) => file.isNew && file.change?.bytes);
  const isMerged = changed.some(({ outcome }) => outcome === 'merged');
  const isReplaced = changed.some(({ replacesEdit }) => replacesEdit);
  const original = plan.lockAfter.originals.get(name);
  const wasOwnSkill = plan.lockBefore.originals.has(name) && plan.lockAfter.skills.has(name);
  const isMirrored = stays && !wasOwnSkill && (changed.some((file) => file.isMirrored) || original !== undefined);
  const neededBy = isNew ? plan.neededBy.get(name) : undefined;
  const details = [
    ...(neededBy ? [`needed by ${firstFew(neededBy)}`] : []),
    ...detailsOf(name, stays, plan),
    ...(isMerged ? ['merged with your edit'] : []),
    ...(isMirrored ? [original ? `your skill, mirrored from ${parentOf(original)}` : 'your edit, mirrored'] : []),
    ...(wasOwnSkill ? ["now the source's skill, in place of yours"] : []),
    ...(isReplaced ? ['replaced your edit'] : []),
  ];
  const locked = plan.lockAfter.skills.get(name) ?? plan.lockBefore.skills.get(name);
  const actionIfItStays = isNew ? 'added' : 'changed';
  return {
    action: stays ? actionIfItStays : 'removed',
    type,
    name,
    category: type === 'skill' ? locked?.category : undefined,
    plugin: locked?.plugin,
    detail: details.join('; ') || undefined,
    touchesEdit: isMerged || isReplaced || isMirrored || wasOwnSkill || undefined,
  };
}

/** One change for each artifact that a plan adds, changes or removes. */
export function changesOf(artifacts: readonly ArtifactFiles[], plan: SyncPlan): Change[] {
  const changes = artifacts.flatMap((artifact) => changeOf(artifact, plan) ?? []);
  return uniqueBy(changes, ({ type, name }) => `${type} ${name}`);
}
