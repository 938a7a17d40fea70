import { countOf, withCommas } from '../../base/text.js';
import type { ContextCosts } from '../../commands/context.js';
import { columnWidth, pad } from '../columns.js';
import type { CommandSpec } from '../command.js';
import type { Line } from '../output.js';

const BAR_WIDTH = 24;

/** Draws a bar for each row under a heading. The largest row fills the whole width. */
function chart(heading: string, rows: readonly (readonly [label: string, tokens: number, note?: string])[]): Line[] {
  const width = columnWidth(rows.map(([label]) => label));
  const largest = Math.max(1, ...rows.map(([, tokens]) => tokens));
  const lines = rows.map(([label, tokens, note]): Line => {
    const filled = Math.ceil((BAR_WIDTH * tokens) / largest);
    return [
      `  ${pad(label, width)}`,
      ['cyan', '█'.repeat(filled)],
      ['dim', '░'.repeat(BAR_WIDTH - filled)],
      `${withCommas(tokens).padStart(9)} `,
      note && ['dim', ` ${note}`],
    ];
  });
  return rows.length > 0 ? [[['bold', heading]], ...lines, ''] : [];
}

/** Deferring saves tokens only if it outweighs the router, and the indexes that an agent then has to read. */
function savingOf({ total, listEverything }: ContextCosts['agents'][number], lookups: ContextCosts['lookups']): string {
  const indexes = Math.max(0, ...lookups.map((lookup) => lookup.indexes));
  const percent = Math.floor(100 * (1 - (total + indexes) / listEverything));
  const when = lookups.length > 0 ? "once a file's indexes are read" : 'before any index is read';
  return percent > 0
    ? `you save ${percent}% ${when}`
    : `deferring saves nothing${lookups.length > 0 ? ` ${when}` : ''}`;
}

export const context: CommandSpec = {
  usage: 'context [files...]',
  summary: "show how many tokens of each agent's context the skills take",
  description:
    'Show how many tokens each agent reads at start-up: the names and descriptions of the listed skills, and the router in AGENTS.md. For each file that you name, also show the indexes and the skills that an agent reads before it edits that file.',
  examples: [
    ['skills context', 'at start-up'],
    ['skills context src/app.ts', 'and before an agent edits this file'],
  ],
  async run({ args, flags, out }) {
    const { contextCosts } = await import('../../commands/context.js');
    const costs = await contextCosts(flags, args);
    const { agents, lookups, heaviest } = costs;
    const budgetTip = costs.budget === null ? ' `context.budget` in .skillsrc limits how many skills are listed.' : '';
    out.result(costs, () => [
      ...chart(
        'At start-up',
        agents.map(({ agent, skills, listing, router, total }) => [
          agent,
          total,
          `${withCommas(listing)} for ${countOf(skills, 'listed skill')}, ${withCommas(router)} for the router`,
        ]),
      ),
      ...chart(
        'Before an edit of a file',
        lookups.map(({ file, indexes, skills, total, names }) => [
          file,
          total,
          `${withCommas(indexes)} for indexes, ${withCommas(skills)} for ${countOf(names.length, 'skill')}`,
        ]),
      ),
      ...chart(
        'Largest skills',
        heaviest.map(({ name, tokens }) => [name, tokens]),
      ),
      ...chart(
        'At start-up, if every skill were listed and there were no router',
        agents
          .filter(({ listing, listEverything }) => listEverything > listing)
          .map((agent) => [agent.agent, agent.listEverything, savingOf(agent, lookups)]),
      ),
      `The numbers are tokens, estimated at four characters each.${budgetTip}`,
    ]);
    return true;
  },
};
