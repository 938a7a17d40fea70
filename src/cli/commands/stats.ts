import { countOf, firstFew } from '../../base/text.js';
import type { Stats } from '../../commands/stats.js';
import type { CommandSpec } from '../command.js';
import { columns, type Line } from '../output.js';

function mostUsedTable(mostUsed: Stats['mostUsed']): Line[] {
  if (mostUsed.length === 0) return [];
  const rows = mostUsed.map(({ name, loads, lastLoaded }) => [name, String(loads), lastLoaded?.slice(0, 10) ?? '']);
  return ['', ...columns(['Most used', 'Loads', 'Last'], rows)];
}

export const stats: CommandSpec = {
  usage: 'stats',
  summary: 'show the most used, never used and largest skills',
  description:
    'Show the cache hit rate and the most used, never used and largest skills. With `stats: true` in .skillsrc, loads through show, run and the MCP server are counted, on this machine only.',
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
    ]);
    return true;
  },
};
