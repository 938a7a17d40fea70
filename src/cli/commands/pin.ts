import { findProject } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL, OFFLINE } from '../command.js';
import { printReport } from '../print-report.js';

export const pin: CommandSpec = {
  usage: 'pin <name> [ref]',
  summary: 'keep a skill, a category or a source at one version',
  description:
    'Keep a skill, a category or a source at the version that is installed, or at a tag, a commit or the present commit of a branch. `skills update` leaves it there, and `skills outdated` says when it is behind.',
  flags: [DRY_RUN, OFFLINE, GLOBAL],
  examples: [
    ['skills pin react-hooks', 'stay at the present version'],
    ['skills pin react react-v1.2.0', 'go back to a release'],
  ],
  async run({ args: [name = '', ref], flags, out }) {
    const report = await (await import('../../commands/pin.js')).pin(findProject(flags), name, ref, flags);
    printReport(report, out);
    return report.ok;
  },
};

export const unpin: CommandSpec = {
  usage: 'unpin <name>',
  summary: 'remove a pin, so that `update` moves its skills again',
  flags: [DRY_RUN, OFFLINE, GLOBAL],
  examples: [['skills unpin react-hooks', '']],
  async run({ args: [name = ''], flags, out }) {
    const report = await (await import('../../commands/pin.js')).unpin(findProject(flags), name, flags);
    printReport(report, out);
    return report.ok;
  },
};
