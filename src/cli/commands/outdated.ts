import { firstFew } from '../../base/text.js';
import { findProject } from '../../project/locate.js';
import { type CommandSpec, GLOBAL } from '../command.js';
import { columns } from '../output.js';

export const outdated: CommandSpec = {
  usage: 'outdated',
  summary: 'show which categories and sources have something newer',
  flags: [GLOBAL],
  examples: [['skills outdated', 'writes nothing']],
  async run({ flags, out }) {
    const rows = await (await import('../../commands/outdated.js')).outdated(findProject(flags), {
      ...flags,
      progress: out.progress,
    });
    const cells = rows.map(({ name, current, wanted, latest, skills }) => [
      name,
      current ?? '-',
      wanted ?? '-',
      latest ?? '-',
      firstFew(skills),
    ]);
    const major = rows.some((row) => row.latest !== row.wanted) ? ', and `--major` to Latest' : '';
    out.result({ outdated: rows }, () =>
      rows.length === 0
        ? ['Everything is up to date.']
        : [
            ...columns(['Name', 'Current', 'Wanted', 'Latest', 'Changes'], cells),
            `\`skills update\` moves to Wanted${major}.`,
          ],
    );
    return true;
  },
};
