import { countOf, firstFew } from '../../base/text.js';
import type { CommandSpec } from '../command.js';
import { columns } from '../output.js';

export const stats: CommandSpec = {
  usage: 'stats',
  summary: 'show the most used, never used and largest skills',
  description:
    'Show the cache hit rate and the most used, never used and largest skills. With `stats: true` in .skillsrc, loads through show, run and the MCP server are counted, on this machine only.',
  examples: [['skills stats', '']],
  async run({ flags, out }) {
    const { stats: read } = await import('../../commands/stats.js');
    const result = await read(flags);
    const { enabled, loads, hitRate, mostUsed, neverUsed, largest } = result;
    out.notices(result.notices);
    out.result(result, () => [
      enabled
        ? `${countOf(loads, 'load')}, ${Math.round(hitRate * 100)}% of them from the cache.`
        : 'Loads are not counted; `stats: true` in .skillsrc turns that on.',
      ...(mostUsed.length > 0
        ? [
            '',
            ...columns(
              ['Most used', 'Loads', 'Last'],
              mostUsed.map((skill) => [skill.name, String(skill.loads), skill.lastLoaded?.slice(0, 10) ?? '']),
            ),
          ]
        : []),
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
