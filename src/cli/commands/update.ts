import { resolve } from 'node:path';
import { findProject, workingFolder } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL } from '../command.js';
import { printReport } from '../print-report.js';

export const update: CommandSpec<{ major?: boolean; report?: string; force?: boolean }> = {
  usage: 'update [names...]',
  aliases: ['upgrade'],
  summary: 'move to the newest commits and releases, then sync',
  description:
    'Move skills, categories, sources and presets to the newest commit of their branch, or to their newest release tag (in .skillsrc too), then sync. What is pinned stays. Your edits are merged with what changed.',
  flags: [
    ['--major', 'also move to a new major version'],
    ['--report <file>', 'write a Markdown summary for a pull request'],
    ['--force', "replace your edits with the source's version, after a backup"],
    DRY_RUN,
    GLOBAL,
  ],
  examples: [
    ['skills update', 'everything'],
    ['skills update react-hooks', 'one skill'],
    ['skills update react --major', 'one category, across a major version'],
    ['skills update --report update.md', 'for a pull request'],
  ],
  exitsImmediately: true,
  async run({ args, flags, out }) {
    const { update: runUpdate } = await import('../../commands/update/update.js');
    const reportPath = flags.report ? resolve(workingFolder(flags), flags.report) : undefined;
    const report = await runUpdate(findProject(flags), args, reportPath, flags);
    const closing = flags.report
      ? [`Wrote the report to ${flags.report}${flags.dryRun ? ', and nothing else' : ''}.`]
      : [];
    printReport({ ...report, sources: flags.json ? report.sources : [] }, out, closing);
    return report.ok;
  },
};
