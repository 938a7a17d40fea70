import { isDeepStrictEqual } from 'node:util';
import { groupBy, sum, unique, uniqueBy, valueAt } from '../../base/collections.js';
import { writeAtomic } from '../../base/files.js';
import { joinPath } from '../../base/paths.js';
import { countOf, printable, shorten } from '../../base/text.js';
import type { Catalog } from '../../indexes/catalog.js';
import { cell, code, table } from '../../indexes/markdown.js';
import { shortCommit } from '../../model/commit-id.js';
import type { Change, SyncReport } from '../../model/report.js';
import { type Lock, parseSourceKey, presetKeyIn, versionOf } from '../../project/lock/lock.js';
import { writing } from '../../sync/apply/write-failure.js';
import type { SyncPlan } from '../../sync/plan/sync-plan.js';
import type { SourceMove } from './source-commits.js';

// GitHub refuses a pull request whose text is over 65,536 characters, so every list is cut short.
const MAX_ROWS = 150;
const MAX_COMMIT_LINES = 100;
const MAX_COMMITS_EACH = 20;
const MAX_SUBJECT_LENGTH = 120;
const MAX_NOTICES = 50;
const MAX_NOTICE_LENGTH = 300;
const HEADINGS = { added: 'Added', changed: 'Changed', removed: 'Removed' } as const;

interface Update {
  readonly plan: SyncPlan;
  readonly report: SyncReport;
  /** The skills as they were on disk before the update. */
  readonly catalogBefore: Catalog;
  readonly moves: readonly SourceMove[];
}

function signed(amount: number): string {
  return amount > 0 ? `+${amount}` : String(amount);
}

function section(heading: string, lines: readonly string[], maxLines: number): string[] {
  if (lines.length === 0) return [];
  const rest = lines.length > maxLines ? ['', `And ${lines.length - maxLines} more.`] : [];
  return [`### ${heading}`, '', ...lines.slice(0, maxLines), ...rest, ''];
}

/** A category's version in a lock. Where the source follows a branch, the registry's own version number is added. */
function describeVersion(lock: Lock, category: string, key: string | undefined): string {
  const revision = lock.sources.get(key ?? '');
  const isTagged = parseSourceKey(key ?? '').ref && !revision?.branch;
  const release = isTagged ? undefined : lock.categories.get(category)?.version;
  return [release, versionOf(lock, key) ?? revision?.digest?.slice(0, 14)].filter(Boolean).join(' at ');
}

function versionRows({ lockBefore, lockAfter }: SyncPlan): string[][] {
  const skillsBefore = groupBy(lockBefore.skills.values(), (skill) => skill.category);
  return uniqueBy(lockAfter.skills.values(), (skill) => skill.category)
    .map(({ category, source }) => [
      category,
      describeVersion(lockBefore, category, skillsBefore.get(category)?.[0].source),
      describeVersion(lockAfter, category, source),
    ])
    .filter(([, from, to]) => from !== to)
    .map((row) => row.map((text) => (text ? code(text) : 'none')));
}

/** The presets that have moved, each with the keys whose values it has changed. */
function presetRows({ lockBefore, lockAfter }: SyncPlan): string[][] {
  return [...lockAfter.presets].flatMap(([key, { settings }]) => {
    const { id, base } = parseSourceKey(key);
    const keyBefore = presetKeyIn(lockBefore, key);
    const earlier = lockBefore.presets.get(keyBefore ?? '');
    const [from, to] = [
      versionOf({ sources: lockBefore.presets }, keyBefore),
      versionOf({ sources: lockAfter.presets }, key),
    ];
    const changedKeys = [earlier?.settings, settings]
      .flatMap((values) => Object.keys(values ?? {}))
      .filter((name) => !isDeepStrictEqual(valueAt(earlier?.settings, name), valueAt(settings, name)));
    const cells = [joinPath(id, base), from, to, unique(changedKeys).join(', ')];
    return from === to && changedKeys.length === 0 ? [] : [cells.map((text) => (text ? code(text) : 'none'))];
  });
}

function commitLines({ label, from, to, compareUrl, commits }: SourceMove): string[] {
  const range = `${shortCommit(from)}...${shortCommit(to)}`;
  const lines = (commits ?? []).map(
    ({ id, subject }) => `  - ${code(shortCommit(id))} ${code(shorten(printable(subject), MAX_SUBJECT_LENGTH))}`,
  );
  const rest = lines.length > MAX_COMMITS_EACH ? [`  - And ${lines.length - MAX_COMMITS_EACH} more.`] : [];
  const heading = `- ${code(label)}: ${compareUrl ? `[${range}](${compareUrl})` : code(range)}`;
  return [
    commits ? heading : `${heading}. Its history could not be read.`,
    ...lines.slice(0, MAX_COMMITS_EACH),
    ...rest,
  ];
}

function tokensByName({ skills }: Catalog): Map<string, number> {
  return new Map(skills.map(({ name, info }) => [name, info.tokens]));
}

/** Text from a source is escaped or put in code spans, so that it cannot @-mention anyone or start a bot's command. */
function formatReport({ plan, report, catalogBefore, moves }: Update): string {
  const [before, after] = [tokensByName(catalogBefore), tokensByName(plan.catalog)];
  const rowOf = ({ name, type, detail }: Change): string[] => [
    code(name),
    type === 'skill' ? '' : type,
    type === 'skill' ? signed((after.get(name) ?? 0) - (before.get(name) ?? 0)) : '',
    detail ? code(detail) : '',
  ];
  const changeSections = Object.entries(HEADINGS).flatMap(([action, heading]) => {
    const rows = report.changes.filter((change) => change.action === action).map(rowOf);
    return section(`${heading} (${rows.length})`, table(['Name', 'Kind', 'Tokens', 'Note'], rows), MAX_ROWS);
  });
  const attention = report.notices
    .filter((notice) => notice.level !== 'info' || ['major_available', 'pinned'].includes(notice.code))
    .map(
      ({ level, name, message }) =>
        `- ${level}: ${name ? `${cell(name)}: ` : ''}${code(message.slice(0, MAX_NOTICE_LENGTH))}`,
    );
  const [totalBefore, totalAfter] = [sum(before.values(), Number), sum(after.values(), Number)];
  const tokens = `${totalBefore} before, ${totalAfter} after (${signed(totalAfter - totalBefore)})`;
  return [
    '## Skills update',
    '',
    report.files.length === 0
      ? 'Everything is up to date.'
      : `${countOf(after.size, 'skill')}. Estimated tokens in their SKILL.md files: ${tokens}.`,
    '',
    ...section('Presets', table(['Preset', 'From', 'To', 'Changed keys'], presetRows(plan)), MAX_ROWS),
    ...section('Versions', table(['Category', 'From', 'To'], versionRows(plan)), MAX_ROWS),
    ...changeSections,
    ...section('Commits', moves.flatMap(commitLines), MAX_COMMIT_LINES),
    ...section('Needs a look', attention, MAX_NOTICES),
  ].join('\n');
}

/** Writes a Markdown summary of an update, for a pull request. */
export function writeUpdateReport(path: string, update: Update): void {
  writing(path, () => writeAtomic(path, formatReport(update)));
}
