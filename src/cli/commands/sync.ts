import { SkillsError } from '../../base/errors.js';
import { type SyncCommandOptions, sync as syncProject } from '../../commands/sync/sync.js';
import { findProject } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL, OFFLINE } from '../command.js';
import { printReport } from '../print-report.js';

interface Flags extends SyncCommandOptions {
  readonly watch?: boolean;
  readonly recursive?: boolean;
}

export const sync: CommandSpec<Flags> = {
  usage: 'sync',
  summary: 'install what .skillsrc asks for, at the locked commits',
  description:
    "Install what .skillsrc asks for, at the locked commits, and rebuild what leads agents to the skills: each category's index, the router in AGENTS.md, and each agent's bridge to AGENTS.md. Your edits and your own skills are kept.",
  flags: [
    DRY_RUN,
    ['--check', 'write nothing, and exit 1 if a sync would change anything'],
    ['--strict', 'exit 1 if an installed skill has an edit or an added file that is not under custom_overrides'],
    ['--locked', 'exit 1 instead of changing the lock'],
    OFFLINE,
    ['--update', 'move to the newest commits first, as `skills update` does'],
    ['--force [skills...]', "replace your edits with the source's version, after a backup"],
    ['--keep [skills...]', 'settle conflicts in favour of your files as they are now'],
    ['-r, --recursive', 'also sync every .skillsrc below this one'],
    ['--watch', 'sync again whenever a config, a local source or a mirrored skill changes'],
    GLOBAL,
  ],
  examples: [
    ['skills sync', 'after a clone, a pull or a change to .skillsrc'],
    ['skills sync --check', 'in CI, where the skills are committed'],
    ['skills sync --locked', 'in CI, where only the lock is committed'],
    ['skills sync --check --recursive', 'in the CI of a monorepo'],
    ['skills sync --force react-hooks', 'drop your edit of one skill'],
  ],
  exitsImmediately: true,
  async run({ flags, out }) {
    const { force, keep } = flags;
    if (force && keep && (force === true || keep === true || force.some((name) => keep.includes(name)))) {
      throw new SkillsError('usage', '--force and --keep contradict each other', 'name the skills that each is for.');
    }
    if (flags.watch && (flags.force || flags.keep || flags.check))
      throw new SkillsError(
        'usage',
        '--watch does not go with --force, --keep or --check',
        'run that sync once without --watch, then start watching.',
      );
    if (flags.recursive) {
      if (flags.watch || flags.global || Array.isArray(force) || Array.isArray(keep))
        throw new SkillsError(
          'usage',
          '--recursive does not go with --watch, --global or the names of skills',
          'leave out --recursive, and run the command in one project.',
        );
      const [{ syncRecursively }, { printProjects }] = await Promise.all([
        import('../../commands/sync/recursive.js'),
        import('../print-projects.js'),
      ]);
      return printProjects(syncRecursively(flags), out);
    }
    const project = findProject(flags);
    if (flags.watch) {
      const [{ runAndWatch, printingNewReports }, { watchedSources }] = await Promise.all([
        import('../watching.js'),
        import('../../commands/shared/watched-paths.js'),
      ]);
      return runAndWatch(
        () => watchedSources(project),
        printingNewReports(() => syncProject(project, flags), out),
        out,
      );
    }
    const report = await syncProject(project, flags);
    printReport(report, out);
    return report.ok;
  },
};
