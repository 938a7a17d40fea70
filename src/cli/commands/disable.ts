import { findProject } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, OFFLINE } from '../command.js';
import { printReport } from '../print-report.js';

export const disable: CommandSpec = {
  usage: 'disable <skills...>',
  summary: 'switch skills off for you alone',
  description:
    "Switch skills off for you alone, in .skillsrc.local.yaml and in each agent's personal settings. The command names the agents that have no such setting. No file that Git sees changes.",
  flags: [DRY_RUN, OFFLINE],
  examples: [['skills disable common-tdd', '']],
  async run({ args, flags, out }) {
    const report = await (await import('../../commands/disable.js')).disable(findProject(flags), args, flags);
    printReport(report, out);
    return report.ok;
  },
};

export const enable: CommandSpec = {
  usage: 'enable <skills...>',
  summary: 'switch skills on again',
  flags: [DRY_RUN, OFFLINE],
  examples: [['skills enable common-tdd', '']],
  async run({ args, flags, out }) {
    const report = await (await import('../../commands/disable.js')).enable(findProject(flags), args, flags);
    printReport(report, out);
    return report.ok;
  },
};
