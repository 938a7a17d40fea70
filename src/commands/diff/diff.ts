import { structuredPatch } from 'diff';
import { groupBy, sortBy } from '../../base/collections.js';
import { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { pathBelow } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { isBinary, toLf } from '../../base/text.js';
import { findAddedFiles } from '../../installed/added-files.js';
import { installedFiles } from '../../installed/files.js';
import { type Owner, skillFolderOf } from '../../installed/owners.js';
import { bytesWrittenBy } from '../../model/transaction.js';
import type { Project } from '../../project/locate.js';
import type { RunOptions } from '../../sync/options.js';
import type { PlannedFile } from '../../sync/plan/planned-file.js';
import type { FileVersions, SyncPlan } from '../../sync/plan/sync-plan.js';
import { runSync, type SyncResult } from '../../sync/sync.js';
import { installedNameOf } from '../shared/installed-name.js';

export interface FileDiff {
  readonly name: string;
  /** Every copy that differs in this way. */
  readonly paths: readonly string[];
  /** `yours` is what you changed, `theirs` what the source changed in a conflict, and `sync` what a sync would write. */
  readonly side: 'yours' | 'theirs' | 'sync';
  /** Unified hunks, or one line that says why there are none. */
  readonly patch: string;
}

interface Comparison {
  readonly path: string;
  readonly owner: Owner | undefined;
  readonly side: FileDiff['side'];
  readonly before?: Uint8Array;
  readonly after?: Uint8Array;
}

const MAX_DIFF_MS = 2000;

function ownerNameOf({ owner, path }: Pick<Comparison, 'owner' | 'path'>): string {
  return owner?.name ?? path;
}

function patchOf({ before, after }: Comparison): string {
  const versions = [before, after].map((bytes) => Buffer.from(bytes ?? []));
  if (versions.some(isBinary)) return 'Binary files differ';
  const [from = '', to = ''] = versions.map((bytes) => toLf(decode(bytes)));
  const hunks = structuredPatch('', '', from, to, '', '', { context: 3, timeout: MAX_DIFF_MS })?.hunks;
  const lines = hunks?.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return lines?.join('\n') ?? 'The files differ too much to compare';
}

function comparisonsOf(
  { path, owner, outcome, change, isMirrored }: PlannedFile,
  { base, mine, theirs }: FileVersions,
): Comparison[] {
  if ((isMirrored && change) || outcome === 'written' || outcome === 'deleted' || outcome === 'merged')
    return [{ path, owner, side: 'sync', before: mine, after: bytesWrittenBy(change) }];
  if (outcome !== 'conflict' || !base) return [{ path, owner, side: 'yours', before: theirs ?? base, after: mine }];
  return [
    { path, owner, side: 'yours', before: base, after: mine },
    { path, owner, side: 'theirs', before: base, after: theirs },
  ];
}

function addedFileComparisons({ files }: SyncPlan, { loaded, records }: SyncResult['basis']): Comparison[] {
  const installed = installedFiles(loaded, records.written);
  const planned = new Set(files.map(({ path }) => path));
  return findAddedFiles(loaded, installed)
    .filter(({ path }) => !planned.has(path))
    .map(({ path }) => ({ path, owner: installed.ownerOf(path), side: 'yours', after: loaded.disk.read(path) }));
}

/** An own skill whose copies clash is left as it is, so no plan compares them with its original. */
function clashComparisons({ project, files, lockAfter, notices }: SyncPlan): Comparison[] {
  const disk = new Disk(project.root);
  const clashing = new Set(notices.filter(({ code }) => code === 'copies_clash').map(({ name }) => name));
  return files.flatMap(({ path, owner, base }): Comparison[] => {
    const original = owner && clashing.has(owner.name) && lockAfter.originals.get(owner.name);
    if (!original || disk.hashAt(path) === base) return [];
    const before = disk.read(`${original}/${pathBelow(skillFolderOf(owner), path)}`);
    return [{ path, owner, side: 'yours', before, after: disk.read(path) }];
  });
}

function requireInstalled(name: string, plans: readonly SyncPlan[]): void {
  const names = new Set(
    plans.flatMap(({ files, catalog }) => [...files.map(ownerNameOf), ...catalog.skills.map((skill) => skill.name)]),
  );
  if (names.has(name)) return;
  const hint = `${didYouMean(name, names)}\`skills list\` shows them all.`;
  throw new SkillsError('skill_not_found', `no installed skill is called "${name}"`, hint);
}

/** Plans a sync of the project and its personal layer, with the versions of each file. `only` is the skill that `name` means. */
export async function planForDiff(
  project: Project,
  name: string | undefined,
  options: RunOptions,
): Promise<{ plans: SyncPlan[]; only: string | undefined; basis: SyncResult['basis'] }> {
  const only = name && (await installedNameOf(name, options));
  const { plan, personalPlan, basis } = await runSync(project, { ...options, dryRun: true, withVersions: true });
  const plans = personalPlan ? [plan, personalPlan] : [plan];
  if (only !== undefined) requireInstalled(only, plans);
  return { plans, only, basis };
}

/** The user's edits, both sides of each conflict, and what a sync would write. `name` is that of one skill. */
export async function diff(project: Project, name: string | undefined, options: RunOptions): Promise<FileDiff[]> {
  const { plans, only, basis } = await planForDiff(project, name, options);
  const planned = plans.flatMap(({ files, versions }) =>
    files.flatMap((file) => (versions?.has(file.path) ? comparisonsOf(file, versions.get(file.path) ?? {}) : [])),
  );
  const patches = [...addedFileComparisons(plans[0] as SyncPlan, basis), ...planned, ...plans.flatMap(clashComparisons)]
    .filter((comparison) => only === undefined || ownerNameOf(comparison) === only)
    .map((comparison) => ({ ...comparison, patch: patchOf(comparison) }))
    .filter(({ patch }) => patch !== '');
  // Copies that differ in the same way are shown once, and the user's side of a file comes first.
  const alike = groupBy(patches, ({ path, owner, side, patch }) =>
    [pathBelow(owner?.folder ?? '', path), side === 'yours' ? 0 : 1, patch].join('\0'),
  );
  return sortBy(alike, ([key]) => key).map(([, group]) => ({
    name: ownerNameOf(group[0]),
    paths: group.map(({ path }) => path),
    side: group[0].side,
    patch: group[0].patch,
  }));
}
