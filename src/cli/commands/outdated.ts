import { firstFew } from '../../base/text.js';
import { findProject } from '../../project/locate.js';
import { columns } from '../columns.js';
import { type CommandSpec, GLOBAL } from '../command.js';

export const outdated: CommandSpec<{ exitCode?: boolean }> = {
  usage: 'outdated',
  aliases: ['check'],
  summary: 'show which categories, sources, presets and pins have something newer',
  flags: [['--exit-code', 'exit 1 if anything is behind, pins included'], GLOBAL],
  examples: [
    ['skills outdated', 'writes nothing'],
    ['skills outdated --exit-code', 'in a scheduled job'],
  ],
  async run({ flags, out }) {
    const { rows, notices } = await (await import('../../commands/outdated.js')).outdated(findProject(flags), {
      ...flags,
    });
    const cells = rows.map(({ name, current, wanted, latest, skills, pinned, preset }) => [
      name + (pinned ? ' (pinned)' : '') + (preset ? ' (preset)' : ''),
      current ?? '-',
      wanted ?? '-',
      latest ?? '-',
      firstFew(skills),
    ]);
    const movable = rows.filter(({ pinned }) => !pinned);
    const major = movable.some((row) => row.latest !== row.wanted) ? ', and with `--major` to those under Latest' : '';
    const advice = [
      ...(movable.length > 0 ? [`\`skills update\` moves to the versions under Wanted${major}.`] : []),
      ...(movable.length < rows.length
        ? ['A pin stays until you run `skills unpin`. To move a commit that is written under `ref`, edit .skillsrc.']
        : []),
    ];
    out.notices(notices);
    out.result({ outdated: rows, notices: notices.length > 0 ? notices : undefined }, () =>
      rows.length === 0
        ? ['Everything is up to date.']
        : [...columns(['Name', 'Current', 'Wanted', 'Latest', 'Changes'], cells), ...advice],
    );
    return !flags.exitCode || rows.length === 0;
  },
};
