import type { SearchResult, SearchResults } from '../../commands/search.js';
import { columnWidth, pad } from '../columns.js';
import { type CommandSpec, GLOBAL, OFFLINE, parseWholeNumber } from '../command.js';
import type { Line, Output } from '../output.js';

/** Each row starts with the arguments for `skills add`. An address that all share is shown only in the last line. */
function resultLines({ skills, plugins }: SearchResults, limit: number, out: Output): Line[] {
  const all = [...skills, ...plugins];
  const [first] = all;
  if (!first) return ['No skill has these words.'];
  const address = first.add.length > 1 ? `${first.add[0]} ` : '';
  const labelOf = ({ add }: SearchResult): string => add.slice(address ? 1 : 0).join(' ');
  const width = columnWidth(all.map(labelOf));
  const lineOf = (result: SearchResult): Line => [
    ['green', result.selected ? '+ ' : '  '],
    pad(labelOf(result), width),
    ['dim', out.fit(result.description, Math.max(width, labelOf(result).length + 2) + 2)],
  ];
  const legend = all.some(({ selected }) => selected) ? 'A + marks what .skillsrc has already. ' : '';
  const example = all.find(({ selected }) => !selected);
  return [
    ...skills.map(lineOf),
    ...(plugins.length > 0 ? [[['bold', 'Plugins']] satisfies Line, ...plugins.map(lineOf)] : []),
    ...(Math.max(skills.length, plugins.length) === limit
      ? [`These are the best ${limit}; \`--limit\` shows more.`]
      : []),
    (legend + (example ? `To add one, run for example \`skills add ${address}${labelOf(example)}\`.` : '')).trim(),
  ];
}

export const search: CommandSpec<{ limit?: string; from?: string }> = {
  usage: 'search <words...>',
  aliases: ['find'],
  summary: 'search the skills and plugins that the sources offer',
  flags: [
    ['--from <source>', 'search this source instead, which need not be in .skillsrc'],
    ['--limit <count>', 'show at most this many skills, and as many plugins (default: 10)'],
    OFFLINE,
    GLOBAL,
  ],
  examples: [
    ['skills search database migrations', ''],
    ['skills search --from acme/skills review', 'before you add that source'],
  ],
  async run({ args, flags, out }) {
    const { search: find } = await import('../../commands/search.js');
    const limit = parseWholeNumber(flags.limit, '--limit') ?? 10;
    const results = await find(args.join(' '), limit, flags);
    out.result(results, () => resultLines(results, limit, out));
    return true;
  },
};
