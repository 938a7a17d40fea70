import { type Notice, SkillsError } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import { quickSync } from '../../commands/sync.js';
import type { SyncReport } from '../../model/report.js';
import { findProject } from '../../project/locate.js';
import type { SyncOptions } from '../../sync/options.js';
import { type CommandSpec, DRY_RUN, GLOBAL, OFFLINE } from '../command.js';
import { printReport } from '../print-report.js';

interface Flags extends SyncOptions {
  readonly check?: boolean;
  readonly strict?: boolean;
  readonly watch?: boolean;
}

/** What `--check` and `--strict` hold against a report. */
function judge(report: SyncReport, { check, strict }: Flags): SyncReport {
  const isEdit = (notice: Notice): boolean => notice.code === 'edited' || notice.code === 'orphaned';
  const hint = 'undo the edit with `skills sync --force`, or add it to `custom_overrides`.';
  const notices = report.notices.map(
    (notice): Notice => (strict && isEdit(notice) ? { ...notice, level: 'error', hint } : notice),
  );
  if (check && report.files.length > 0) {
    notices.push({
      level: 'error',
      code: 'drift',
      message: `a sync would change ${countOf(report.files.length, 'file')}`,
      hint: 'run `skills sync`, and commit the result.',
    });
  }
  return { ...report, notices, ok: notices.every((notice) => notice.level !== 'error') };
}

export const sync: CommandSpec<Flags> = {
  usage: 'sync',
  summary: 'install what .skillsrc asks for, at the locked commits',
  description:
    "Install what .skillsrc asks for, at the locked commits, and rebuild the indexes, the router and each agent's bridge. Your edits and your own skills are kept.",
  flags: [
    DRY_RUN,
    ['--check', 'write nothing, and exit 1 if a sync would change anything'],
    ['--strict', 'count an edit that custom_overrides does not cover as a failure'],
    ['--locked', 'fail rather than change the lock'],
    OFFLINE,
    ['--update', 'move to the newest commits first, as `skills update` does'],
    ['--force [skills...]', "replace your edits with the source's version, after a backup"],
    ['--keep [skills...]', 'settle conflicts in favour of your files as they are now'],
    ['--watch', 'sync again whenever .skillsrc or a local source changes'],
    GLOBAL,
  ],
  examples: [
    ['skills sync', 'after a clone, a pull or a change to .skillsrc'],
    ['skills sync --check', 'in CI, where the skills are committed'],
    ['skills sync --locked', 'in CI, where only the lock is committed'],
    ['skills sync --force react-hooks', 'drop your edit of one skill'],
  ],
  endsAtOnce: true,
  async run({ flags, out }) {
    const { force, keep } = flags;
    if (force && keep && (force === true || keep === true || force.some((name) => keep.includes(name)))) {
      throw new SkillsError('usage', '--force and --keep contradict each other', 'name the skills that each is for.');
    }
    if (flags.watch && (flags.force || flags.keep || flags.check))
      throw new SkillsError('usage', '--watch does not go with --force, --keep or --check');
    const project = findProject(flags);
    const options = { ...flags, dryRun: flags.dryRun || flags.check, progress: out.progress };
    if (flags.watch) {
      const [{ keepRunning, reporting }, { watchedSources }] = await Promise.all([
        import('../watching.js'),
        import('../../commands/watched-paths.js'),
      ]);
      return keepRunning(
        () => watchedSources(project),
        reporting(() => quickSync(project, options), out),
        out,
      );
    }
    const report = judge(await quickSync(project, options), flags);
    printReport(report, out);
    return report.ok;
  },
};
