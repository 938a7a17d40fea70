import { Memo } from '../base/cache.js';
import { allInOrder } from '../base/collections.js';
import type { Notice } from '../base/errors.js';
import { isWithin } from '../base/paths.js';
import { installedFiles } from '../installed/files.js';
import { findOwnCopies, nameOfCopy, type OwnCopies } from '../installed/own-skills.js';
import { type Records, readRecords } from '../installed/records.js';
import type { SkillCopy } from '../installed/scan.js';
import { findSharing, type Sharing } from '../installed/sharing.js';
import type { LoadedProject } from '../project/load.js';
import type { Lock } from '../project/lock/lock.js';
import { withTeamLock } from '../project/personal.js';
import type { SourceAccess } from '../sources/snapshot.js';
import { resolveHolds } from './holds.js';
import { findMergeBases, type WantedBase } from './merge-bases.js';
import type { PlanOptions } from './options.js';
import { planOwnSkills } from './own-skills.js';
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
import { type PlannedActions, planActions } from './plan/plan.js';
import type { Action } from './plan/plan-files.js';
import type { PlannedFile } from './plan/planned-file.js';
import { resolveActions } from './plan/resolve-actions.js';
import { checkSparseCheckout } from './plan/sparse-checkout.js';
import { type Desired, type Rendered, renderDesiredFiles } from './render/render.js';
import type { SyncRequest } from './request.js';
import { resolveRequests } from './resolve/plugins.js';
import type { Inspection } from './select/inspect.js';
import { checkRequiredOverrides, checkRequiredSelected } from './select/required-by-policy.js';
import { type Selection, selectArtifacts } from './select/select.js';

/** The result of the first four stages: what becomes of each installed file, and the lock that describes them. */
export interface Installation {
  readonly records: Records;
  readonly ownCopies: OwnCopies;
  readonly selection: Selection;
  readonly rendered: Rendered;
  readonly planned: PlannedActions;
  readonly files: readonly PlannedFile[];
  /** The earlier versions of files that this run has read, by hash. */
  readonly mergeBases: ReadonlyMap<string, Buffer>;
  readonly sharing: Sharing;
  readonly lock: Omit<Lock, 'registered'>;
  /** What the lock would say if it also spoke of the files that Git ignores. */
  readonly checkoutOnly: Pick<Lock, 'bases' | 'mirrored'>;
  /** Whether the lock was spared a change that only a later merge of copies would profit from. */
  readonly sparesLock: boolean;
  /** Whether the plan leaves a skill that the next run will mirror as the user's own. */
  readonly makesOwnSkills: boolean;
  readonly inspections: Memo<Inspection>;
  readonly notices: readonly Notice[];
}

/** What the steps of the plan stage share. */
interface Context {
  readonly loaded: LoadedProject;
  readonly records: Records;
  readonly options: PlanOptions;
  readonly access: SourceAccess;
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
  ownCopies: OwnCopies,
  migrating: readonly string[],
  inspections: Memo<Inspection>,
  { loaded, records, options: { force }, access, findBases }: Context,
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

/** Runs the stages from resolve to plan. A project and its personal layer both go through them. */
export async function planInstallation(
  request: SyncRequest,
  options: PlanOptions,
  access: SourceAccess,
): Promise<Installation> {
  const { loaded, requests, pinOf, updatedSkills } = request;
  const { project, config, disk, team } = loaded;
  const { blobs } = access;
  const inspections = new Memo<Inspection>(project.root, team ? 'personal-inspections' : 'inspections');
  const known = { ...withTeamLock(loaded), listingOnly: options.listingOnly };

  // 1. Resolve each source and plugin to a commit. The installed files are read while Git fetches.
  const [sources, records] = await allInOrder([resolveRequests(requests, pinOf, known, access), readRecords(loaded)]);
  const { resolved } = sources;
  const [holds, ownCopies] = await allInOrder([
    resolveHolds({ resolved, pinOf, updatedSkills }, known, access),
    findOwnCopies(loaded, records),
  ]);

  // 2. Select the artifacts to install.
  access.progress?.step('Reading skills');
  const selection = await selectArtifacts({ resolved, holds }, known, access, inspections, options.corrections);
  if (!team) checkRequiredSelected(selection, config);

  // 3. Render them to the files that the project should hold.
  const visible = { ...loaded, personalFolders: ownCopies.personalFolders };
  const rendered = await renderDesiredFiles(selection, visible, installedFiles(loaded, records.written), blobs);

  // 4. Plan each file from what is wanted, what was last written and what is on disk.
  const migration = await findMigration(selection, rendered.desired, { ...loaded, tracked: records.tracked }, blobs);
  const mergeBases = new Map(migration.bases);
  const findBases: Context['findBases'] = async (wanted, desired) => {
    const search = { loaded, locks: records.locks, desired, snapshots: selection.snapshots, atHand: mergeBases };
    for (const [hash, bytes] of await findMergeBases(wanted, search, access)) mergeBases.set(hash, bytes);
    return mergeBases;
  };
  const context = { loaded, records, options, access, findBases };
  const { ownerOf } = installedFiles(loaded, records.written);
  const own = config.mirror
    ? await planOwn(rendered.desired, ownCopies, migration.folders, inspections, context)
    : NO_OWN_SKILLS;
  const withOwn = withOwnSkills(rendered.desired, own, loaded.lock, ownerOf);
  const wanted = team
    ? onlyPersonalFiles(
        await withTeamEdits(withOwn.desired, team, loaded, blobs),
        personalNames(selection, ownCopies, team),
        { team, tracked: records.tracked },
        loaded,
      )
    : { desired: withOwn.desired, notices: [] };
  const planned = planActions({ selection, desired: wanted.desired, records, migration, own }, loaded, options);
  const { desired, actions, installed } = planned;
  if (!team) checkRequiredOverrides(desired.files.keys(), config, installed);
  await findBases(basesNeededBy(actions, options.withVersions ?? false, desired), desired);
  const separately = await resolveActions(planned, mergeBases, disk, blobs);
  const mirrored = config.mirror ? await mirrorEdits(planned, separately, context) : undefined;
  const formerOwn = [...loaded.lock.originals.keys()].filter((name) => !desired.originals.has(name));
  const files = withOriginals(mirrored?.files ?? separately, own, isInOwnSkill(formerOwn, ownerOf));

  const agreed = mirrored?.agreed ?? new Map<string, string>();
  for (const [hash, bytes] of mirrored?.agreedBytes ?? []) mergeBases.set(hash, bytes);
  const [sharing, sparseCheckout] = await allInOrder([
    findSharing([...files, ...Array.from(agreed.keys(), (path) => ({ path }))], records, installed, loaded),
    checkSparseCheckout(files, records.tracked, loaded),
  ]);
  const keepsLock = Boolean(options.locked || options.check);
  const next = nextLock({ planned, files, agreed, keepsLock }, loaded, records, sharing);
  const suggestion =
    config.mirror || team ? [] : mirrorSuggestion(files, ownCopies.shared, (path) => disk.hashAt(path));
  const stages = [loaded, request, sources, selection, rendered, withOwn, wanted, planned, sparseCheckout];
  return {
    records,
    ownCopies,
    selection,
    rendered,
    planned,
    files,
    mergeBases,
    sharing,
    ...next,
    lock: { ...next.lock, presets: request.presets, sources: new Map([...request.keptSources, ...next.lock.sources]) },
    makesOwnSkills: config.mirror && leavesOwnSkills(files, own),
    inspections,
    notices: [
      ...stages.flatMap(({ notices }) => notices),
      ...(mirrored?.notices ?? suggestion),
      ...postponedNotices(files, own),
    ],
  };
}
