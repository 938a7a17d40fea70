import { type Notice, SkillsError } from '../../base/errors.js';
import { ancestorsOf, isWithin, pathBelow } from '../../base/paths.js';
import { type InstalledFiles, installedFiles } from '../../installed/files.js';
import { skillFileOf } from '../../installed/owners.js';
import type { Records } from '../../installed/records.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { LoadedProject } from '../../project/load.js';
import { readPersonalLock } from '../../project/personal.js';
import { otherProfileFolders } from '../../project/profiles.js';
import type { Desired } from '../render/render.js';
import type { Selection } from '../select/select.js';
import type { Migration } from './migrate.js';
import { isInOwnSkill, type OwnSkillsPlan } from './mirror/own-skills-plan.js';
import { findMisplacedCopies, type MisplacedCopy, planMoves } from './moves.js';
import { revivesLink, yieldToOwnFolders } from './own-folders.js';
import { personalRecordsAt } from './personal-files.js';
import { type Action, type Facts, type FileRules, planFiles } from './plan-files.js';

/** All skills, none, or those with these names. */
type SkillScope = boolean | readonly string[] | undefined;

/** What the user has decided about their edits, and about skills that are no longer wanted. */
export interface Decisions {
  readonly force?: SkillScope;
  readonly keep?: SkillScope;
  /** The skills that go even under `prune: false`, since the user asked for their removal. */
  readonly removing?: readonly string[];
}

export interface PlannedActions {
  /** Whether the plan installs a skill that a broken link of the user's leads to. */
  readonly revivesLink: boolean;
  /** What is desired, without the copies that would land on folders of the user's. */
  readonly desired: Desired;
  readonly actions: readonly Action[];
  readonly installed: InstalledFiles;
  /** The locked files that stay, and stay in the lock, although they are no longer wanted. */
  readonly retained: readonly string[];
  readonly migration: Migration;
  readonly notices: readonly Notice[];
}

type PlanInput = Pick<LoadedProject, 'disk' | 'config' | 'layout' | 'lock' | 'state' | 'managedFolders' | 'project'>;

/** What the earlier steps have worked out. */
interface ToPlan {
  readonly selection: Selection;
  readonly desired: Desired;
  readonly records: Records;
  readonly migration: Migration;
  readonly own: OwnSkillsPlan;
}

function covers(scope: SkillScope, name: string): boolean {
  return typeof scope === 'object' ? scope.includes(name) : scope === true;
}

function fileRulesFor(
  {
    desired,
    refused,
    misplaced,
  }: { desired: Desired; refused: ReadonlySet<string>; misplaced: readonly MisplacedCopy[] },
  { ownerOf }: InstalledFiles,
  { config, state }: PlanInput,
  { force, keep, removing }: Decisions,
): FileRules {
  const nameAt = (path: string): string => ownerOf(path)?.name ?? '';
  const movingCopies = new Set(
    misplaced.filter(({ name }) => desired.skills.get(name)?.folders.length).map(({ path }) => path),
  );
  const madeExecutable = new Set(state.executable);
  return {
    isRetained(path) {
      const isSpared = !config.prune && !covers(removing, nameAt(path));
      const isLastGoodVersion = refused.has(nameAt(path)) && !desired.files.has(skillFileOf(ownerOf(path)) ?? '');
      // A skill that only changes its folder leaves nothing behind, even with `prune: false`.
      return (isSpared || isLastGoodVersion) && !ancestorsOf(path).some((folder) => movingCopies.has(folder));
    },
    isForced: (path) => covers(force, nameAt(path)),
    isKept: (path) => covers(keep, nameAt(path)),
    skillFileOf: (path) => skillFileOf(ownerOf(path)),
    // A run bit that the user has set stays. Windows has no run bits.
    hasWrongRunBit: (path, actual, wanted) =>
      process.platform !== 'win32' && actual !== wanted && (wanted || madeExecutable.has(path)),
  };
}

/**
 * Adjusts the rules for mirroring. The copies of an own skill are deleted with their original, even under `prune: false`.
 * An edited file that is no longer wanted is deleted too, if another copy has the same edit.
 */
function withMirroring(
  rules: FileRules,
  { desired, records, own, moves }: Pick<ToPlan, 'desired' | 'records' | 'own'> & Pick<Facts, 'moves'>,
  { ownerOf }: InstalledFiles,
  { disk, config }: PlanInput,
): FileRules {
  const isOwnCopy = isInOwnSkill(
    records.locks.flatMap(({ originals }) => [...originals.keys()]),
    ownerOf,
  );
  const isFrozen = isInOwnSkill(
    own.skills.filter(({ files }) => !files).map(({ name }) => name),
    ownerOf,
  );
  const taken = new Set(own.skills.flatMap((skill) => skill.taken));
  const isEditInAnotherCopy = (path: string): boolean => {
    const owner = ownerOf(path);
    if (!config.mirror || !owner || desired.files.has(path) || records.mirrored.get(path) !== disk.hashAt(path))
      return false;
    const folders = desired.skills.get(owner.name)?.folders ?? [];
    // A copy that is about to move into one of those folders counts too, as it will in the next run.
    const copies = folders
      .map((folder) => `${folder}/${pathBelow(owner.folder, path)}`)
      .map((copy) => moves.get(copy) ?? copy);
    return (
      !copies.includes(path) && copies.some((copy) => records.mirrored.has(copy) && disk.hashAt(copy) !== undefined)
    );
  };
  return {
    ...rules,
    isRetained: (path) => (isOwnCopy(path) ? isFrozen(path) : rules.isRetained(path)),
    isForced: (path) => taken.has(path) || rules.isForced(path) || isEditInAnotherCopy(path),
    // An own skill's nested copy, or a file beside its original, has no installed SKILL.md at the top of its folder,
    // so the file stands for its own skill.
    skillFileOf: (path) => (taken.has(path) ? path : rules.skillFileOf(path)),
  };
}

function requireInstalled(
  { force, keep }: Decisions,
  desired: Desired,
  { recordedPaths, ownerOf }: InstalledFiles,
  { project, disk }: PlanInput,
): void {
  const named = [force, keep].flatMap((scope) => (typeof scope === 'object' ? scope : []));
  if (named.length === 0) return;
  const personal = readPersonalLock(project, disk);
  const known = new Set(
    [
      ...recordedPaths,
      ...(personal?.files.keys() ?? []),
      ...(personal?.bases.keys() ?? []),
      ...desired.files.keys(),
    ].map((path) => ownerOf(path)?.name),
  );
  const unknown = named.find((name) => !known.has(name));
  if (unknown === undefined) return;
  const hint = '`skills status` shows those that you edited.';
  throw new SkillsError('skill_not_found', `no installed skill is called "${unknown}"`, hint);
}

function forcedOverrides(actions: readonly Action[], { ownerOf }: InstalledFiles, rules: FileRules): Notice[] {
  return actions
    .filter((action) => action.kind === 'keep' && action.because === 'overridden' && rules.isForced(action.path))
    .map(({ path }) => {
      const message = `--force leaves ${path}, which is under custom_overrides`;
      return {
        level: 'warning',
        code: 'overridden',
        name: ownerOf(path)?.name,
        path,
        message,
        hint: 'to replace it, take it out of that list first.',
      };
    });
}

/** Compares what is desired with the records and the disk, and decides what to do with each file. */
export function planActions(
  { selection, desired: wanted, records, migration, own }: ToPlan,
  input: PlanInput,
  decisions: Decisions,
): PlannedActions {
  const { disk, lock } = input;
  const takenOver = [...migration.written, ...personalRecordsAt(wanted, records, input)];
  const written = takenOver.length > 0 ? new Map([...takenOver, ...records.written]) : records.written;
  const installed = installedFiles(input, written, wanted.skills);

  const { desired, ownFolders, notices } = yieldToOwnFolders(wanted, installed, disk);
  if (!input.project.personal) requireInstalled(decisions, desired, installed, input);
  const otherProfiles = otherProfileFolders(input);
  const isOfOtherProfile = (path: string): boolean => otherProfiles.some((folder) => isWithin(folder, path));
  const misplacedAmong = (paths: readonly string[]): MisplacedCopy[] =>
    findMisplacedCopies(
      paths.filter((path) => !isOfOtherProfile(path)),
      desired,
      installed.ownerOf,
      [lock, ...records.locks],
    );
  // Git may restore a file that the user added to a skill, in a folder that the skill has left and that only the lock
  // still lists. That file has to move to the skill's new folder too.
  const onlyLocked = [...lock.files.keys()].filter(
    (path) => !desired.files.has(path) && !written.has(path) && disk.kind(path) === 'missing',
  );
  const misplaced = [...migration.misplaced, ...misplacedAmong([...installed.recordedPaths, ...onlyLocked])].filter(
    ({ path }) => !ownFolders.has(path),
  );
  // A copy that becomes the original belongs to the user from now on, so the plan must not prune its files.
  const heirs = own.skills.map(({ original }) => original).filter((folder) => written.has(`${folder}/${SKILL_FILE}`));
  const usersFolders = new Set([...ownFolders, ...heirs]);
  const isInOwnFolder = (path: string): boolean =>
    usersFolders.size > 0 && ancestorsOf(path).some((folder) => usersFolders.has(folder));

  // What the next lock retains must not depend on which of the locked copies this checkout happens to have.
  const allMisplaced = [...misplaced, ...misplacedAmong([...lock.files.keys()])];
  const forSources = fileRulesFor(
    { desired, refused: selection.refused, misplaced: allMisplaced },
    installed,
    input,
    decisions,
  );
  const moving = planMoves(misplaced, desired, installed, { ...input, unfinishedMoves: records.unfinishedMoves });
  const mirrored = withMirroring(forSources, { desired, records, own, moves: moving.moves }, installed, input);
  const rules: FileRules = { ...mirrored, isRetained: (path) => isOfOtherProfile(path) || mirrored.isRetained(path) };
  const actions = planFiles(
    {
      wanted: desired.files,
      recordedPaths: installed.recordedPaths.filter((path) => !isInOwnFolder(path)),
      ...moving,
      classify: installed.classify,
      classifyMoved: installed.classifyMoved,
      filesBelow: (folder) => disk.filesBelow(folder),
    },
    rules,
  );
  const retained = [...lock.files.keys()].filter((path) => !desired.files.has(path) && rules.isRetained(path));
  return {
    desired,
    actions,
    installed,
    retained,
    migration,
    revivesLink: revivesLink(ownFolders, desired, disk),
    notices: [...notices, ...forcedOverrides(actions, installed, forSources)],
  };
}
