import { findProject } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL, OFFLINE } from '../command.js';
import { printReport } from '../print-report.js';

export const remove: CommandSpec<{ local?: boolean }> = {
  usage: 'remove <names...>',
  aliases: ['rm'],
  summary: 'take skills, plugins, categories or sources out of .skillsrc, and sync',
  flags: [['--local', 'take them out of .skillsrc.local.yaml instead'], DRY_RUN, OFFLINE, GLOBAL],
  examples: [
    ['skills remove react-hooks', 'one skill; an edit of it is kept'],
    ['skills remove acme/skills', 'a whole source'],
  ],
  async run({ args, flags, out }) {
    const report = await (await import('../../commands/remove/remove.js')).remove(findProject(flags), args, {
      ...flags,
    });
    printReport(report, out);
    return report.ok;
  },
};
