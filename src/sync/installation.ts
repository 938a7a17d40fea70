import { Memo } from '../base/cache/memo.js';
import { allInOrder } from '../base/collections.js';
import { installedFiles } from '../installed/files.js';
import { findOwnCopies, type OwnCopies } from '../installed/own-skills.js';
import { type Records, readRecords } from '../installed/records.js';
import type { Lock } from '../project/lock/lock.js';
import { withTeamLock } from '../project/personal.js';
import type { SourceAccess } from '../sources/snapshot.js';
import type { PlanOptions } from './options.js';
import { type InstalledFilesPlan, planInstalledFiles } from './plan-installed-files.js';
import { type Rendered, renderDesiredFiles } from './render/render.js';
import type { SyncRequest } from './request.js';
import { checkRequiredStandIns } from './required-stand-ins.js';
import { resolveRequests } from './resolve/resolve-requests.js';
import type { Inspection } from './select/inspect.js';
import { checkRequiredSelected } from './select/required-by-policy.js';
import { type Selection, selectArtifacts } from './select/select.js';
import { resolveSeparateCommits } from './separate-commits.js';

/** The result of the first four stages: what becomes of each installed file, and the lock that describes them. */
export interface Installation extends InstalledFilesPlan {
  readonly records: Records;
  readonly ownCopies: OwnCopies;
  readonly selection: Selection;
  readonly rendered: Rendered;
  readonly lock: Omit<Lock, 'registered'>;
  readonly inspections: Memo<Inspection>;
}

/** Runs the stages from resolve to plan. A project and its personal layer both go through them. */
export async function planInstallation(
  request: SyncRequest,
  options: PlanOptions,
  access: SourceAccess,
): Promise<Installation> {
  const { loaded, requests, revisionOf, updatedSkills } = request;
  const { project, config, team } = loaded;
  const { blobs } = access;
  const inspections = new Memo<Inspection>(project.root, team ? 'personal-inspections' : 'inspections');
  const known = { ...withTeamLock(loaded), listingOnly: options.listingOnly };

  // 1. Resolve each source and plugin to a commit. The installed files are read while Git fetches.
  const [sources, records] = await allInOrder([
    resolveRequests(requests, revisionOf, known, access),
    readRecords(loaded),
  ]);
  const { resolved } = sources;
  const [separateCommits, ownCopies] = await allInOrder([
    resolveSeparateCommits({ resolved, revisionOf, updatedSkills }, known, access),
    findOwnCopies(loaded, records),
  ]);

  // 2. Select the artifacts to install.
  access.progress?.step('Reading skills');
  const selection = await selectArtifacts(
    { resolved, separateCommits },
    known,
    access,
    inspections,
    options.corrections,
  );
  if (!team) {
    checkRequiredSelected(selection, config);
    await checkRequiredStandIns(selection, loaded, access);
  }

  // 3. Render them to the files that the project should hold.
  const visible = { ...loaded, personalFolders: ownCopies.personalFolders };
  const rendered = await renderDesiredFiles(selection, visible, installedFiles(loaded, records.written), blobs);

  // 4. Plan each file from what is wanted, what was last written and what is on disk.
  const found = { records, ownCopies, selection, inspections };
  const filePlan = await planInstalledFiles(rendered.desired, { ...found, loaded, options, access });
  const { lock } = filePlan;
  const stages = [loaded, request, sources, selection, rendered, filePlan];
  return {
    ...found,
    ...filePlan,
    rendered,
    lock: { ...lock, presets: request.presets, sources: new Map([...request.keptSources, ...lock.sources]) },
    notices: stages.flatMap(({ notices }) => notices),
  };
}
