import type { Memo } from '../base/cache/memo.js';
import { allInOrder } from '../base/collections.js';
import type { Notice } from '../base/errors.js';
import { isWithin } from '../base/paths.js';
import { installedFiles } from '../installed/files.js';
import { nameOfCopy, type OwnCopies } from '../installed/own-skills.js';
import { ownersIn } from '../installed/owners.js';
import type { Records } from '../installed/records.js';
import type { SkillCopy } from '../installed/scan.js';
import { findSharing, type Sharing } from '../installed/sharing.js';
import type { LoadedProject } from '../project/load.js';
import type { Lock } from '../project/lock/lock.js';
import type { SourceAccess } from '../sources/snapshot.js';
import { findMergeBases, type WantedBase } from './merge-bases.js';
import type { PlanOptions } from './options.js';
import { findMigration } from './plan/migrate.js';
import { mirrorSuggestion } from './plan/mirror/clash.js';
import { type MirroredCopies, mirrorCopies } from './plan/mirror/copies.js';
import { findFileGroups, versionsToMerge } from './plan/mirror/groups.js';
import {
  isInOwnSkill,
  leavesOwnSkills,
  NO_OWN_SKILLS,
  type OwnSkillsPlan,
  postponedNotices,
  withOriginals,
  withOwnSkills,
} from './plan/mirror/own-skills-plan.js';
import { nextLock } from './plan/next-lock.js';
import { onlyPersonalFiles, withTeamEdits } from './plan/personal-files.js';
import { type PlannedActions, planActions } from './plan/plan-actions.js';
import type { Action } from './plan/plan-files.js';
import type { PlannedFile } from './plan/planned-file.js';
import { resolveActions } from './plan/resolve-actions.js';
import { checkSparseCheckout } from './plan/sparse-checkout.js';
import { planOwnSkills } from './plan-own-skills.js';
import type { Desired } from './render/render.js';
import type { Inspection } from './select/inspect.js';
import { checkRequiredOverrides } from './select/required-by-policy.js';
import type { Selection } from './select/select.js';

// This is the plan stage from start to end. It stands beside the stages because it has to render an own skill again,
// and to fetch the versions that edits started from, between its steps.

export interface InstalledFilesPlan {
  readonly planned: PlannedActions;
  readonly files: readonly PlannedFile[];
  /** The earlier versions of files that this run has read, by hash. */
  readonly mergeBases: ReadonlyMap<string, Buffer>;
  readonly sharing: Sharing;
  readonly lock: Omit<Lock, 'registered' | 'presets'>;
  /** What the lock would say if it also spoke of the files that Git ignores. */
  readonly checkoutOnly: Pick<Lock, 'bases' | 'mirrored'>;
  /** Whether the lock's outdated `mirrored` hashes are left unchanged, so that `--check` and `--locked` pass. */
  readonly sparesLock: boolean;
  /** Whether the plan leaves a skill that the next run will take for the user's own. */
  readonly makesOwnSkills: boolean;
  readonly notices: readonly Notice[];
}

/** What the earlier stages have found. */
interface FilePlanInput {
  readonly loaded: LoadedProject;
  readonly records: Records;
  readonly ownCopies: OwnCopies;
  readonly selection: Selection;
  readonly inspections: Memo<Inspection>;
  readonly options: PlanOptions;
  readonly access: SourceAccess;
}

interface Context extends FilePlanInput {
  findBases(wanted: readonly WantedBase[], desired: Desired): Promise<Map<string, Buffer>>;
}

/** A merge needs the base of its edit. `skills diff` also shows an edit that has no source any more against its base. */
function basesNeededBy(actions: readonly Action[], withVersions: boolean, { files }: Desired): WantedBase[] {
  return actions.flatMap((action) => {
    if (action.kind === 'merge') return { path: action.from ?? action.path, hash: action.base };
    const isShown =
      withVersions &&
      action.kind === 'keep' &&
      action.because !== 'retained' &&
      action.base !== files.get(action.path)?.hash;
    return isShown && action.base !== undefined ? { path: action.path, hash: action.base } : [];
  });
}

function planOwn(
  desired: Desired,
  migrating: readonly string[],
  { loaded, records, ownCopies, inspections, options: { force }, access, findBases }: Context,
): Promise<OwnSkillsPlan> {
  const { shared, ignored } = ownCopies;
  // The project's own sync reports an ignored skill that has the name of one of the team's.
  const isContested = (copy: SkillCopy): boolean =>
    [shared, ignored].every((all) => all.some((other) => nameOfCopy(other) === nameOfCopy(copy)));
  const copies = (loaded.team ? [...shared, ...ignored].filter((copy) => !isContested(copy)) : shared).filter(
    ({ folder }) => !migrating.some((other) => isWithin(other, folder)),
  );
  const isForced = (name: string): boolean => (typeof force === 'object' ? force.includes(name) : force === true);
  return planOwnSkills(copies, {
    loaded,
    records,
    installed: installedFiles(loaded, records.written),
    ownCopies,
    desired,
    blobs: access.blobs,
    inspections,
    // Nothing in the personal layer may change a file of the team's.
    takesEdits: ({ name, original }) =>
      !isForced(name) && (!loaded.team || ignored.some(({ folder }) => folder === original)),
    findBases: (wanted) => findBases(wanted, desired),
  });
}

async function mirrorEdits(
  planned: PlannedActions,
  files: readonly PlannedFile[],
  { loaded, records, access, findBases }: Context,
): Promise<MirroredCopies> {
  const groups = await findFileGroups(planned, files, records, loaded);
  const earlier = await findBases(versionsToMerge(groups), planned.desired);
  const baseAt = (path: string): string | undefined => planned.installed.classify(path).base;
  return mirrorCopies(groups, files, { disk: loaded.disk, earlier, baseAt }, access.blobs);
}

/** The names of all that only one person has: skills, their categories' shared references, and ignored own skills. */
function personalNames({ skills }: Selection, { ignored }: OwnCopies, team: LoadedProject): Set<string> {
  const personal = skills.filter(
    ({ name, request, neededBy }) => !team.lock.skills.has(name) && (request.isPersonal || neededBy),
  );
  const categories = personal
    .map(({ category }) => category)
    .filter((name) => !team.lock.categories.has(name) && !team.lock.skills.has(name));
  return new Set([
    ...personal.map(({ name }) => name),
    ...categories,
    ...ignored.map((copy) => nameOfCopy(copy).split('/')[0] ?? ''),
  ]);
}

/** Adds the copies of the own skills to what the sources need. A personal layer then keeps only what the team lacks. */
async function allThatIsWanted(
  fromSources: Desired,
  own: OwnSkillsPlan,
  context: Context,
): Promise<{ desired: Desired; notices: Notice[] }> {
  const { loaded, records, selection, ownCopies, access } = context;
  const { team } = loaded;
  const all = withOwnSkills(fromSources, own, loaded.lock, ownersIn(loaded));
  if (!team) return all;
  const edited = await withTeamEdits(all.desired, team, loaded, access.blobs);
  const personal = onlyPersonalFiles(
    edited,
    personalNames(selection, ownCopies, team),
    { team, tracked: records.tracked },
    loaded,
  );
  return { desired: personal.desired, notices: [...all.notices, ...personal.notices] };
}

/** Decides what becomes of each installed file, and what the next lock says about them. */
export async function planInstalledFiles(fromSources: Desired, input: FilePlanInput): Promise<InstalledFilesPlan> {
  const { loaded, records, selection, ownCopies, options, access } = input;
  const { config, disk, team } = loaded;
  const migration = await findMigration(selection, fromSources, { ...loaded, tracked: records.tracked }, access.blobs);
  const mergeBases = new Map(migration.bases);
  const findBases: Context['findBases'] = async (wanted, desired) => {
    const search = { loaded, locks: records.locks, desired, snapshots: selection.snapshots, atHand: mergeBases };
    for (const [hash, bytes] of await findMergeBases(wanted, search, access)) mergeBases.set(hash, bytes);
    return mergeBases;
  };
  const context = { ...input, findBases };

  const own = config.mirror ? await planOwn(fromSources, migration.folders, context) : NO_OWN_SKILLS;
  const wanted = await allThatIsWanted(fromSources, own, context);
  const planned = planActions({ selection, desired: wanted.desired, records, migration, own }, loaded, options);
  const { desired, actions, installed } = planned;
  if (!team) checkRequiredOverrides(desired.files.keys(), config, installed);
  await findBases(basesNeededBy(actions, options.withVersions ?? false, desired), desired);
  const copyByCopy = await resolveActions(planned, mergeBases, disk, access.blobs);

  const mirrored = config.mirror ? await mirrorEdits(planned, copyByCopy, context) : undefined;
  const agreed = mirrored?.agreed ?? new Map<string, string>();
  for (const [hash, bytes] of mirrored?.agreedBytes ?? []) mergeBases.set(hash, bytes);
  const formerOwn = [...loaded.lock.originals.keys()].filter((name) => !desired.originals.has(name));
  const files = withOriginals(mirrored?.files ?? copyByCopy, own, isInOwnSkill(formerOwn, installed.ownerOf));

  const [sharing, sparseCheckout] = await allInOrder([
    findSharing([...files, ...Array.from(agreed.keys(), (path) => ({ path }))], records, installed, loaded),
    checkSparseCheckout(files, records.tracked, loaded),
  ]);
  const keepsLock = Boolean(options.locked || options.check);
  const suggestion =
    config.mirror || team ? [] : mirrorSuggestion(files, ownCopies.shared, (path) => disk.hashAt(path));
  return {
    planned,
    files,
    mergeBases,
    sharing,
    ...nextLock({ planned, files, agreed, keepsLock }, loaded, records, sharing),
    makesOwnSkills: leavesOwnSkills(files, own) || planned.revivesLink,
    notices: [
      ...[wanted, planned, sparseCheckout].flatMap(({ notices }) => notices),
      ...(mirrored?.notices ?? suggestion),
      ...postponedNotices(files, own),
    ],
  };
}
