import { sum } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import type { CacheInfo } from '../../sources/cache/contents.js';
import type { Pruned } from '../../sources/cache/prune.js';
import { columns } from '../columns.js';
import { type CommandSpec, parseWholeNumber } from '../command.js';
import type { Line } from '../output.js';

function formatSize(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** The cache's own small records are not worth a row. */
const MIN_OTHER_BYTES = 1000;

function infoLines({ folder, bytes, sources, downloads, projects }: CacheInfo): Line[] {
  const otherBytes = bytes - sum([...sources, downloads, projects], (part) => part.bytes);
  const rows = [
    ...sources.map((source) => [formatSize(source.bytes), source.lastUsed.slice(0, 10), source.source]),
    downloads.count > 0 && [formatSize(downloads.bytes), '', countOf(downloads.count, 'download')],
    projects.count > 0 && [
      formatSize(projects.bytes),
      '',
      `remembered results of ${countOf(projects.count, 'project')}`,
    ],
    otherBytes >= MIN_OTHER_BYTES && [formatSize(otherBytes), '', 'other files, which are never pruned'],
  ].filter((row) => row !== false);
  if (rows.length === 0) return [`The cache in ${folder} is empty.`];
  return [...columns(['Size', 'Last read', 'Contents'], rows), `The cache in ${folder} holds ${formatSize(bytes)}.`];
}

function pruneLines({ sources, commits, downloads, projects, bytes }: Pruned, days: number, dryRun = false): Line[] {
  const removed = [
    ...sources,
    ...commits.map(({ source, count }) => `${countOf(count, 'old commit')} of ${source}`),
    downloads > 0 && countOf(downloads, 'download'),
    projects > 0 && `the remembered results of ${countOf(projects, 'project')}`,
  ].filter((item) => item !== false);
  if (removed.length === 0) return [`Nothing in the cache has gone unused for ${countOf(days, 'day')}.`];
  return [
    ...removed.map((item): Line => ['  ', ['red', '-'], ` ${item}`]),
    dryRun ? 'This was a dry run, and nothing was removed.' : `Pruning freed ${formatSize(bytes)}.`,
  ];
}

export const cache: CommandSpec<{ days?: string }> = {
  usage: 'cache [info|prune]',
  summary: "show the cache's place and size, or prune it",
  description:
    '`cache info` shows where the cache is and what it holds. `cache prune` removes the commits, downloads and remembered results that have not been used lately, and is safe while other syncs run. A sync also prunes the cache by itself, once a day.',
  flags: [
    ['--days <number>', 'prune what has not been used for this many days (default: 30)'],
    ['--dry-run', 'show what would be pruned, and remove nothing'],
  ],
  examples: [
    ['skills cache info', ''],
    ['skills cache prune', ''],
    ['skills cache prune --days 7', "before a CI job's cache is saved"],
  ],
  async run({ args: [action = 'info'], flags, givenFlags, out }) {
    const { describeCache, prune } = await import('../../commands/cache.js');
    if (action === 'prune') {
      const { dryRun } = flags;
      const pruned = await prune({ days: parseWholeNumber(flags.days, '--days'), dryRun, onWait: out.progress.onWait });
      out.result({ ok: true, dryRun: dryRun ?? false, ...pruned }, () => pruneLines(pruned, pruned.days, dryRun));
      return true;
    }
    if (action !== 'info')
      throw new SkillsError(
        'usage',
        `\`skills cache\` has no action "${action}"`,
        'run `skills cache info` or `skills cache prune`.',
      );
    const [pruneFlag] = givenFlags.filter((flag) => flag !== '--yes');
    if (pruneFlag)
      throw new SkillsError(
        'usage',
        `${pruneFlag} goes only with \`skills cache prune\``,
        'leave the flag out, or add `prune`.',
      );
    const info = describeCache();
    out.result(info, () => infoLines(info));
    return true;
  },
};
