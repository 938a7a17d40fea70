import { countOf } from '../../base/text.js';
import type { ContextCosts } from '../../commands/context.js';
import type { CommandSpec } from '../command.js';
import { columnWidth, type Line, pad } from '../output.js';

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
      countOf(tokens, '', '').padStart(10),
      note && ['dim', ` ${note}`],
    ];
  });
  return rows.length > 0 ? [[['bold', heading]], ...lines, ''] : [];
}

/** Deferring saves tokens only if it outweighs the router, and the indexes that an agent then has to read. */
function savingOf({ total, listEverything }: ContextCosts['agents'][number], lookups: ContextCosts['lookups']): string {
  const indexes = Math.max(0, ...lookups.map((lookup) => lookup.indexes));
  const percent = Math.floor(100 * (1 - (total + indexes) / listEverything));
  const when = lookups.length > 0 ? "once a lookup's indexes are read" : 'before any lookup';
  return percent > 0
    ? `you save ${percent}% ${when}`
    : `deferring saves nothing${lookups.length > 0 ? ` ${when}` : ''}`;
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
    const { agents, lookups, heaviest } = costs;
    const budgetTip = costs.budget === null ? ' `context.budget` in .skillsrc caps the listing.' : '';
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
      ...chart(
        'At start-up, if every skill were listed and there were no router',
        agents
          .filter(({ listing, listEverything }) => listEverything > listing)
          .map((agent) => [agent.agent, agent.listEverything, savingOf(agent, lookups)]),
      ),
      `Tokens are estimates, at four characters each.${budgetTip}`,
    ]);
    return true;
  },
};
