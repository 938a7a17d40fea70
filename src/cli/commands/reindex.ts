import { existsSync } from 'node:fs';
import { countOf } from '../../base/text.js';
import { findProject, nearestProject, workingFolder } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, type Invocation } from '../command.js';
import { backupLines, fileLines, printReport } from '../print-report.js';

interface Flags {
  readonly registry?: boolean;
  readonly flat?: boolean;
  readonly marketplace?: boolean;
  readonly watch?: boolean;
}

async function indexRegistry(root: string, { flags, out }: Invocation<Flags>): Promise<boolean> {
  const [{ changeAuthoredFolder }, { indexChanges, optionalIndexChanges }] = await Promise.all([
    import('../../authoring/apply.js'),
    import('../../authoring/generated.js'),
  ]);
  const rebuild = async (): Promise<void> => {
    const { files, backup } = await changeAuthoredFolder(
      root,
      (authoredFolder) => [...indexChanges(authoredFolder), ...optionalIndexChanges(authoredFolder, flags)],
      flags.dryRun,
    );
    const summary =
      files.length > 0
        ? `${flags.dryRun ? 'Would change' : 'Changed'} ${countOf(files.length, 'file')}.`
        : "The registry's indexes are up to date.";
    if (files.length > 0 || !flags.watch)
      out.result({ files }, () => [...fileLines(files), ...backupLines(backup, out), summary]);
  };
  const watchedFolders = (): string[] => [existsSync(`${root}/skills`) ? `${root}/skills` : root];
  await (flags.watch ? (await import('../watching.js')).runAndWatch(watchedFolders, rebuild, out) : rebuild());
  return true;
}

async function indexProject({ flags, out }: Invocation<Flags>): Promise<boolean> {
  const { reindex } = await import('../../commands/reindex.js');
  const project = findProject(flags);
  if (flags.watch) {
    const [{ runAndWatch, printingNewReports }, { watchedSkills }] = await Promise.all([
      import('../watching.js'),
      import('../../commands/shared/watched-paths.js'),
    ]);
    return runAndWatch(
      () => watchedSkills(project),
      printingNewReports(() => reindex(project, flags), out),
      out,
    );
  }
  const report = await reindex(project, flags);
  printReport(report, out);
  return report.ok;
}

export const index: CommandSpec<Flags> = {
  usage: 'index',
  summary: 'rebuild the indexes and the router from the skills on disk',
  flags: [
    ['--watch', 'rebuild them whenever a skill changes'],
    ['--registry', "in a registry, write its categories' _INDEX.md files, and no router"],
    ['--flat', "also write one list of every skill into the registry's AGENTS.md"],
    ['--marketplace', "also write the registry's marketplace catalogue, with a plugin for each category"],
    DRY_RUN,
  ],
  examples: [
    ['skills index', 'after you add or edit a skill; needs no network'],
    ['skills index --watch', 'while you write one'],
    ['skills index --registry --flat', ''],
    ['skills index --registry --marketplace', 'for people without skillsrc'],
  ],
  async run(invocation) {
    const { flags } = invocation;
    const isForRegistry = flags.registry || flags.flat || flags.marketplace;
    if (!isForRegistry && nearestProject(flags)) return indexProject(invocation);
    const root = isForRegistry
      ? (await (await import('../../authoring/authored-folder.js')).openRegistry(workingFolder(flags))).disk.root
      : (await import('../../authoring/locate.js')).findRegistryRoot(workingFolder(flags));
    return root ? indexRegistry(root, invocation) : indexProject(invocation);
  },
};
