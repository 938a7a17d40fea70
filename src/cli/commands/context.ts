import { countOf } from '../../base/text.js';
import type { CommandSpec } from '../command.js';
import { type Line, pad, widthOf } from '../output.js';

const BAR = 24;

/** Bars on one scale, under a heading. */
function chart(heading: string, rows: readonly (readonly [label: string, tokens: number, note?: string])[]): Line[] {
  const width = widthOf(rows.map(([label]) => label));
  const most = Math.max(1, ...rows.map(([, tokens]) => tokens));
  const lines = rows.map(([label, tokens, note]): Line => {
    const filled = Math.ceil((BAR * tokens) / most);
    return [
      `  ${pad(label, width)}`,
      ['cyan', '█'.repeat(filled)],
      ['dim', '░'.repeat(BAR - filled)],
      countOf(tokens, '', '').padStart(10),
      note && ['dim', ` ${note}`],
    ];
  });
  return rows.length > 0 ? [[['bold', heading]], ...lines, ''] : [];
}

export const context: CommandSpec = {
  usage: 'context [files...]',
  summary: 'show what skills cost each agent in tokens',
  examples: [
    ['skills context', 'at start-up'],
    ['skills context src/app.ts', 'and for a lookup'],
  ],
  async run({ args, flags, out }) {
    const { contextCosts } = await import('../../commands/context.js');
    const costs = await contextCosts(flags, args);
    const { agents, lookups, heaviest, listEverything, loadEverything } = costs;
    const most = Math.max(...agents.map(({ total }) => total));
    const against = (tokens: number): string | undefined =>
      tokens > most ? `you save ${Math.round(100 * (1 - most / tokens))}%` : undefined;
    out.result(costs, () => [
      ...chart(
        'At start-up',
        agents.map(({ agent, skills, listing, router, total }) => [
          agent,
          total,
          `${countOf(skills, 'skill')} listed ${listing}, router ${router}`,
        ]),
      ),
      ...chart(
        'A lookup',
        lookups.map(({ file, indexes, skills, total, names }) => [
          file,
          total,
          `indexes ${indexes}, ${countOf(names.length, 'skill')} ${skills}`,
        ]),
      ),
      ...chart(
        'Heaviest skills',
        heaviest.map(({ name, tokens }) => [name, tokens]),
      ),
      ...chart('Against the alternatives', [
        ['your start-up', most],
        ['listing everything', listEverything, against(listEverything)],
        ['loading everything', loadEverything, against(loadEverything)],
      ]),
      `Tokens are estimates, at four characters each.${costs.budget === null ? ' `context.budget` in .skillsrc caps the listing.' : ''}`,
    ]);
    return true;
  },
};
