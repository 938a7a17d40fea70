import { groupBy, sortBy } from '../../base/collections.js';
import { countOf, firstFew } from '../../base/text.js';
import type { Status } from '../../commands/status.js';
import { findProject } from '../../project/locate.js';
import { columnWidth, pad } from '../columns.js';
import { type CommandSpec, GLOBAL } from '../command.js';
import type { Line } from '../output.js';

const LABELS = {
  conflict: ['red', 'conflict'],
  edited: ['yellow', 'edited'],
  missing: ['red', 'missing'],
  overridden: ['cyan', 'overridden'],
  added: ['green', 'files added'],
  differs: ['yellow', 'copies differ'],
  own: ['green', 'yours'],
} as const;

function originLines(origins: Status['origins'] = []): Line[] {
  const labelled = origins.flatMap(({ name, preset, personal, pinned, disabled }) =>
    [
      preset && `From the preset ${preset}`,
      personal && 'For you alone',
      pinned && `Pinned at ${pinned}`,
      disabled && 'Switched off for you',
    ].flatMap((label) => (label ? { label, name } : [])),
  );
  return sortBy(
    groupBy(labelled, ({ label }) => label),
    ([label]) => label,
  ).map(
    ([label, skills]) =>
      `${label}: ${firstFew(
        skills.map(({ name }) => name),
        8,
      )}.`,
  );
}

export const status: CommandSpec = {
  usage: 'status',
  summary: 'show which skills are edited, missing, overridden or your own',
  flags: [GLOBAL],
  examples: [['skills status', 'needs no network']],
  async run({ flags, out }) {
    const result = await (await import('../../commands/status.js')).status(findProject(flags), flags);
    const { entries, unchanged, pending } = result;
    const width = columnWidth(entries.map((entry) => entry.name));
    const next = pending?.files.length
      ? `\`skills sync\` would change ${countOf(pending.files.length, 'file')}; \`skills diff\` shows how.`
      : 'A sync would change nothing.';
    out.notices(pending?.notices ?? []);
    out.result(result, () => [
      ...entries.map(
        ({ name, state, paths }): Line => [
          '  ',
          [LABELS[state][0], pad(LABELS[state][1], 15)],
          pad(name, width),
          ['dim', firstFew(paths, 2)],
        ],
      ),
      ...originLines(result.origins),
      `${countOf(unchanged, entries.length > 0 ? 'other skill' : 'skill')} ${unchanged === 1 ? 'is' : 'are'} as installed. ${pending ? next : 'The sources are not cached, so what a sync would change is unknown.'}`,
    ]);
    return !entries.some((entry) => entry.state === 'conflict') && !pending?.notices.length;
  },
};
