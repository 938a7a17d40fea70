import type { Memo } from '../base/cache/memo.js';
import type { Notice } from '../base/errors.js';
import { ignoredPartNotices } from '../installed/ignored-parts.js';
import type { Records } from '../installed/records.js';
import { type PlannedContents, type ScanResult, type SkillCopy, scanSkills } from '../installed/scan.js';
import { SKILL_FILE, type SkillInfo } from '../model/skill.js';
import { bytesWrittenBy } from '../model/transaction.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { loadDesired } from '../sources/desired-file.js';
import { type SourceAccess, sourceAccess } from '../sources/snapshot.js';
import { type Generated, generateFiles } from './generate/generate.js';
import { wantedRegistrations } from './generate/registrations.js';
import type { UpgradeMode } from './generate/settings.js';
import { type Installation, planInstallation } from './installation.js';
import type { PlanOptions } from './options.js';
import type { PlannedFile } from './plan/planned-file.js';
import type { SyncPlan } from './plan/sync-plan.js';
import { readVersions } from './plan/versions.js';
import { buildTransaction } from './record/record.js';
import { findNews } from './report/news.js';
import { followedSourceNotices, listingNotices } from './report/plan-notices.js';
import { summarizeSelection } from './report/remarks.js';
import { loadRequest, type SyncRequest } from './request.js';
import type { Inspection } from './select/inspect.js';
import type { Selection } from './select/select.js';

/** A plan, with what is needed to check that it still holds and to cache its result. */
export interface PlannedSync {
  readonly plan: SyncPlan;
  readonly loaded: LoadedProject;
  readonly records: Records;
  /** The skills' copies as they will be on disk. */
  readonly copies: readonly SkillCopy[];
  /** The folders whose skills are one person's, and are not among `copies`. */
  readonly personalFolders: ReadonlySet<string>;
  readonly inspections: Memo<Inspection>;
  /** Whether the next run may come to another plan although no file has changed, as when Git starts to track one. */
  readonly isProvisional: boolean;
  /** Whether the plan leaves a skill that the next run will take for the user's own. */
  readonly makesOwnSkills: boolean;
}

function overlayOf(files: readonly PlannedFile[]): PlannedContents {
  const changes = files.flatMap(({ change }) => change ?? []);
  return new Map(changes.map(({ path, bytes, hash }) => [path, bytes && { bytes, hash: hash as string }]));
}

/** The sources' `SKILL.md` files by hash, which the scan need not parse again. */
function parsedSkillFiles({ skills }: Selection): Map<string, SkillInfo> {
  return new Map(
    skills.map(({ inspection, info }) => [inspection.files.find(({ path }) => path === SKILL_FILE)?.hash ?? '', info]),
  );
}

/** The skills as they will be on disk. `overlay` is read in place of the disk, on top of what the plan writes. */
export function scanInstallation(
  { lock, files, selection, ownCopies }: Installation,
  loaded: LoadedProject,
  overlay: PlannedContents = new Map(),
): ScanResult & Pick<PlannedSync, 'personalFolders'> {
  const isPersonal = (folder: string): boolean => !loaded.team && !lock.files.has(`${folder}/${SKILL_FILE}`);
  const personalFolders = new Set([...ownCopies.personalFolders].filter(isPersonal));
  const contents = new Map([...overlayOf(files), ...overlay]);
  const scanned = scanSkills(
    { ...loaded, personalFolders },
    { ...lock, registered: [] },
    contents,
    parsedSkillFiles(selection),
  );
  return { ...scanned, personalFolders };
}

/** The sources' versions of the edited skills that Git ignores. The router is committed, so it must not show such edits. */
async function withoutIgnoredEdits(
  { files, planned, sharing }: Installation,
  { blobs }: SourceAccess,
): Promise<PlannedContents> {
  const edited = files
    .filter(
      ({ path, outcome }) =>
        ['edited', 'merged', 'conflict'].includes(outcome) &&
        path.endsWith(`/${SKILL_FILE}`) &&
        !sharing.isShared(path),
    )
    .flatMap(({ path }) => planned.desired.files.get(path) ?? []);
  const bytesOf = await loadDesired(edited, blobs);
  return new Map(edited.map((file) => [file.path, { bytes: bytesOf(file), hash: file.hash }]));
}

/** Warns of the files that Git is going to leave out of committed skills. */
async function noticesOfIgnoredParts(
  { files, records, sharing }: Installation,
  { project, config, disk }: LoadedProject,
): Promise<Notice[]> {
  if (project.global || config.gitignore || !records.tracked) return [];
  const wanted = new Map(files.flatMap((file) => (file.isWanted ? [[file.path, file]] : [])));
  return ignoredPartNotices({
    paths: [...wanted.keys()],
    ownerOf: (path) => wanted.get(path)?.owner,
    read: (path) => bytesWrittenBy(wanted.get(path)?.change) ?? disk.read(path),
    isTracked: (path) => records.tracked?.has(path) ?? false,
    isIgnored: (path) => !sharing.isShared(path),
  });
}

function upgradeModeOf({ locked, dryRun }: PlanOptions): UpgradeMode {
  if (locked) return 'warn-only';
  return dryRun ? 'upgrade-and-warn' : 'upgrade';
}

/** Runs the record stage, and puts the results of all stages into a plan. */
export async function finishPlan(
  request: SyncRequest,
  installation: Installation,
  {
    scanned,
    generated,
    notices,
  }: { scanned: ReturnType<typeof scanInstallation>; generated: Generated; notices: readonly Notice[] },
  options: PlanOptions,
  { blobs }: SourceAccess,
): Promise<PlannedSync> {
  const { loaded } = request;
  const { project, config, layout, disk } = loaded;
  const { records, selection, rendered, planned, files, mergeBases, checkoutOnly } = installation;
  const lock = { ...installation.lock, registered: generated.registered };
  const configText = request.isConfigEdited ? loaded.configText : undefined;
  const summary = summarizeSelection(selection, rendered);
  const { news, remarked } = findNews(summary, loaded.state.remarked);
  const { transaction, changesLock } = await buildTransaction(
    { ...installation, generated, lock, inheritedOrphans: records.inheritedOrphans, remarked, configText },
    loaded,
    { dryRun: options.dryRun ?? false, isForced: Boolean(options.force) },
    blobs,
  );
  const atHand = { desired: planned.desired, bases: mergeBases, snapshots: selection.snapshots };
  const plan: SyncPlan = {
    project,
    lockBefore: loaded.lock,
    lockAfter: lock,
    changesLock,
    deferredFolder: layout.deferredFolder,
    files,
    catalog: scanned.catalog,
    router: generated.router,
    ...summary,
    news,
    required: config.policy.require,
    warnsOfBrokenSources: options.warnsOfBrokenSources ?? false,
    isMigration: planned.migration.written.size > 0,
    versions: options.withVersions ? await readVersions(files, atHand, disk, blobs) : undefined,
    transaction,
    notices: [...installation.notices, ...notices, ...followedSourceNotices(selection, loaded.lock)],
  };
  const saysMoreThanLock = checkoutOnly.bases.size > lock.bases.size || checkoutOnly.mirrored.size > lock.mirrored.size;
  return {
    plan,
    loaded,
    records,
    copies: scanned.copies,
    personalFolders: scanned.personalFolders,
    inspections: installation.inspections,
    isProvisional: installation.sparesLock || (records.tracked !== undefined && saysMoreThanLock),
    makesOwnSkills: installation.makesOwnSkills,
  };
}

/** Runs the stages that work out what a sync would do. It writes nothing into the project. */
export async function planSync(project: Project, options: PlanOptions): Promise<PlannedSync> {
  const access = sourceAccess(options);
  const request = await loadRequest(project, options, access);
  const { loaded } = request;
  const { config, layout } = loaded;

  // 1 to 4. Resolve the sources, select the artifacts, render their files, and plan each file.
  const installation = await planInstallation(request, options, access);

  // 5. Generate the indexes, the router, the bridges and the settings for the disk as it is going to be.
  const registrations = wantedRegistrations(layout, config, installation.selection.corrections);
  const scanned = scanInstallation(installation, loaded);
  const unedited = layout.global ? new Map() : await withoutIgnoredEdits(installation, access);
  const generated = await generateFiles(
    {
      catalog: scanned.catalog,
      routerCatalog: unedited.size > 0 ? scanInstallation(installation, loaded, unedited).catalog : undefined,
      lock: installation.lock,
      registrations: registrations.keys,
      upgradeMode: upgradeModeOf(options),
      marksIndexes: options.marksIndexes,
      isOverridden: installation.planned.installed.isOverridden,
    },
    { ...loaded, records: installation.records },
  );
  const notices = [
    ...[registrations, scanned, generated].flatMap((result) => result.notices),
    ...(await noticesOfIgnoredParts(installation, loaded)),
    ...listingNotices(scanned.catalog, config, layout),
  ];

  // 6. Record the result, in one transaction with the changes.
  return finishPlan(request, installation, { scanned, generated, notices }, options, access);
}
