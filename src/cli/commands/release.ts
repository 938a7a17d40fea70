import type { Release } from '../../authoring/release/plan.js';
import { groupBy, unique } from '../../base/collections.js';
import { countOf, firstFew } from '../../base/text.js';
import { shortCommit } from '../../model/commit-id.js';
import { workingFolder } from '../../project/locate.js';
import { columnWidth, pad } from '../columns.js';
import { type CommandSpec, DRY_RUN } from '../command.js';
import type { Line } from '../output.js';

function releaseLines(releases: readonly Release[]): Line[] {
  const stepOf = ({ from, tag, commit }: Release): string =>
    `${commit ? shortCommit(commit) : (from ?? 'first release')} -> ${tag}`;
  const width = columnWidth(releases.map(stepOf));
  return releases.map((release): Line => {
    const changes = [...groupBy(release.changes, ({ kind }) => kind)].map(
      ([kind, group]) => `${kind} ${firstFew(group.map(({ name }) => name))}`,
    );
    const reasons = [
      ...(release.wasUntagged && (release.from || release.commit) ? ['this version had no tag'] : []),
      ...changes,
    ];
    return [`  ${pad(stepOf(release), width)}`, ['dim', reasons.join('; ')]];
  });
}

function summaryOf(releases: readonly Release[], dryRun: boolean | undefined): string {
  if (releases.length === 0) return 'No category has changed since its last tag.';
  const count = countOf(unique(releases.map(({ category }) => category)).length, 'category', 'categories');
  return dryRun
    ? `Would release ${count}. Dry run: nothing was changed.`
    : `Released ${count}. Publish with \`git push --follow-tags\`.`;
}

function warningLines(releases: readonly Release[], warnings: number): Line[] {
  const isWorthSaying = releases.length > 0 && warnings > 0;
  return isWorthSaying ? [`The registry has ${countOf(warnings, 'warning')}, which \`skills validate\` shows.`] : [];
}

function untaggedLines(untagged: readonly Release[]): Line[] {
  if (untagged.length === 0) return ['Every version in metadata.json has its tag.'];
  return [
    ...untagged.map(({ category, version, tag }) => `  ${category} ${version} has no tag ${tag}`),
    'Run `git fetch --tags`, and ask whoever released last to push their tags.',
    'If nobody has them, `skills release` makes them.',
  ];
}

export const release: CommandSpec<{ bump?: string; check?: boolean }> = {
  usage: 'release [categories...]',
  summary: "give a registry's changed categories a new version, a changelog entry and a tag",
  description:
    'Release each category that has changed since its last tag, or whose version has no tag. The command raises the version, writes the changelog, refreshes the generated files, commits and tags. It pushes nothing.',
  flags: [
    [
      '--bump <part>',
      'raise the major, minor or patch number (default: major if a skill was removed, minor if one was added)',
    ],
    ['--check', 'change nothing, and exit 1 if a version in metadata.json has no tag'],
    DRY_RUN,
  ],
  examples: [
    ['skills release --dry-run', 'see what is due'],
    ['skills release', ''],
    ['skills release backend --bump major', 'one category, even if no skill has changed'],
  ],
  async run({ args: categories, flags, out }) {
    const dryRun = flags.dryRun || flags.check;
    const { release: releaseRegistry } = await import('../../authoring/release/release.js');
    const { releases, warnings } = await releaseRegistry(workingFolder(flags), {
      categories,
      bump: flags.bump,
      dryRun,
    });
    const untagged = releases.filter(({ wasUntagged }) => wasUntagged);
    const ok = !flags.check || untagged.length === 0;
    out.result({ ok, dryRun: Boolean(dryRun), releases, warnings }, () =>
      flags.check
        ? untaggedLines(untagged)
        : [...releaseLines(releases), ...warningLines(releases, warnings), summaryOf(releases, dryRun)],
    );
    return ok;
  },
};
