import { sum } from '../../base/collections.js';
import { countOf, firstFew } from '../../base/text.js';
import type { Stats } from '../../commands/stats.js';
import { columns } from '../columns.js';
import type { CommandSpec } from '../command.js';
import type { Line } from '../output.js';

function mostUsedTable(mostUsed: Stats['mostUsed']): Line[] {
  if (mostUsed.length === 0) return [];
  const rows = mostUsed.map(({ name, loads, lastLoaded }) => [name, String(loads), lastLoaded?.slice(0, 10) ?? '']);
  return ['', ...columns(['Most used', 'Loads', 'Last'], rows)];
}

const MAX_PROPOSED = 12;

function proposal({ toDefer, loads, countsAgents }: Stats): Line[] {
  if (toDefer.length === 0) return [];
  const proposed = toDefer.slice(0, MAX_PROPOSED);
  const which =
    proposed.length < toDefer.length ? `the ${proposed.length} largest` : proposed.length > 1 ? 'them' : 'it';
  const tokens = countOf(
    sum(proposed, (skill) => skill.tokens),
    'token',
  );
  return [
    '',
    `In ${countOf(loads, 'load')}, ${countOf(toDefer.length, 'listed skill was', 'listed skills were')} never opened. To defer ${which}, and free about ${tokens} of the listing, add to .skillsrc:`,
    '  context:',
    `    deferred: [${proposed.map(({ name }) => name).join(', ')}]`,
    ...(countsAgents ? [] : ['The skills that agents open by themselves are counted only with `hooks: true`.']),
  ];
}

export const stats: CommandSpec = {
  usage: 'stats',
  summary: 'show which skills are used, and which to defer',
  description:
    'Show the most used, never used and largest skills, and propose which to defer. Counting needs `stats: true` in .skillsrc, and the counts stay on this machine. A skill is counted when `show`, `run` or the MCP server loads it, and with `hooks: true` also when an agent opens it by itself.',
  examples: [['skills stats', '']],
  async run({ flags, out }) {
    const { readStats } = await import('../../commands/stats.js');
    const result = await readStats(flags);
    const { enabled, loads, hitRate, mostUsed, neverUsed, largest } = result;
    out.notices(result.notices);
    out.result(result, () => [
      enabled
        ? `${countOf(loads, 'load')}, ${Math.round(hitRate * 100)}% of them from the cache.`
        : 'Loads are not counted; `stats: true` in .skillsrc turns that on.',
      ...mostUsedTable(mostUsed),
      '',
      ...columns(
        ['Largest', 'Size'],
        largest.map(({ name, bytes }) => [name, countOf(bytes, 'byte')]),
      ),
      ...(neverUsed.length > 0 ? ['', `Never used: ${firstFew(neverUsed, 12)}.`] : []),
      ...proposal(result),
    ]);
    return true;
  },
};
