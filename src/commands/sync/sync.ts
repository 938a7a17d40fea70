import { hasErrors, type Notice } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import type { SyncReport } from '../../model/report.js';
import type { Project } from '../../project/locate.js';
import type { RunOptions } from '../../sync/options.js';
import { unchangedReport } from '../../sync/stamp.js';

export interface SyncCommandOptions extends RunOptions {
  /** Write nothing, and count every file that a sync would change as an error. */
  readonly check?: boolean;
  /** Count edits and added files as errors. */
  readonly strict?: boolean;
}

function editAsError(notice: Notice): Notice {
  if (notice.code !== 'edited' && notice.code !== 'orphaned') return notice;
  const undoHint = `undo the edit with \`skills sync --force ${notice.name}\`, or add it to \`custom_overrides\`.`;
  return { ...notice, level: 'error', hint: notice.hint ?? undoHint };
}

function driftError({ files }: SyncReport): Notice {
  const message = `a sync would change ${countOf(files.length, 'file')}`;
  return { level: 'error', code: 'drift', message, hint: 'run `skills sync`, and commit the result.' };
}

async function withInstalledNames(scope: RunOptions['force'], options: RunOptions): Promise<RunOptions['force']> {
  if (typeof scope !== 'object') return scope;
  const { installedNameOf } = await import('../shared/installed-name.js');
  return Promise.all(scope.map((name) => installedNameOf(name, options)));
}

/** Syncs a project. The pipeline is loaded only if there may be something to do. */
export async function sync(project: Project, { check, strict, ...given }: SyncCommandOptions): Promise<SyncReport> {
  const [force, keep] = await Promise.all([
    withInstalledNames(given.force, given),
    withInstalledNames(given.keep, given),
  ]);
  const options = { ...given, force, keep, check, dryRun: given.dryRun || check };
  const report =
    (await unchangedReport(project, options)) ??
    (await (await import('../../sync/sync.js')).runSyncForReport(project, options));
  const notices = strict
    ? [...report.notices.map(editAsError), ...(await (await import('./strict.js')).addedFileErrors(project))]
    : [...report.notices];
  if (check && !strict && report.required)
    notices.push(...(await (await import('./strict.js')).requiredEditErrors(project, report)));
  if (check && report.files.length > 0) notices.push(driftError(report));
  return { ...report, notices, ok: !hasErrors(notices) };
}
