import { type CommandSpec, GLOBAL, OFFLINE, parseWholeNumber } from '../command.js';
import { columnWidth, type Line, pad } from '../output.js';

export const search: CommandSpec<{ limit?: string }> = {
  usage: 'search <words...>',
  summary: 'search everything that the sources offer',
  flags: [['--limit <count>', 'the most skills to show (default: 10)'], OFFLINE, GLOBAL],
  examples: [['skills search database migrations', '']],
  async run({ args, flags, out }) {
    const { search: find } = await import('../../commands/search.js');
    const limit = parseWholeNumber(flags.limit, '--limit') ?? 10;
    const skills = await find(args.join(' '), limit, { ...flags, progress: out.progress });
    const width = columnWidth(skills.map(({ category, name }) => `${category}/${name}`));
    out.result({ skills }, () => [
      ...skills.map(
        ({ category, name, description, selected }): Line => [
          ['green', selected ? '+ ' : '  '],
          pad(`${category}/${name}`, width),
          ['dim', out.fit(description, width + 2)],
        ],
      ),
      skills.length > 0
        ? '+ is in .skillsrc already. `skills add <category>/<skill>` adds one from the registry.'
        : 'No skill has these words.',
    ]);
    return true;
  },
};
