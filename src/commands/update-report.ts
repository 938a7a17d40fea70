import { groupBy, sum, uniqueBy } from '../base/collections.js';
import { writeAtomic } from '../base/files.js';
import { countOf } from '../base/text.js';
import { cell, code, table } from '../indexes/markdown.js';
import type { Change, SyncReport } from '../model/report.js';
import { sourceOfKey } from '../project/lock/lock.js';
import { writeFailure } from '../sync/apply/write.js';
import type { Plan } from '../sync/plan.js';
import { versionOf } from '../sync/report/describe.js';

// GitHub refuses a pull request whose text is over 65,536 characters.
const MOST_ROWS = 150;
const HEADINGS = { added: 'Added', changed: 'Changed', removed: 'Removed' } as const;

function signed(amount: number): string {
  return amount > 0 ? `+${amount}` : String(amount);
}

function capped(lines: readonly string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), '', `And ${lines.length - most} more.`] : [...lines];
}

function versionRows({ session, lock }: Plan): string[][] {
  const describe = (side: Plan['lock'], category: string, key: string | undefined): string => {
    const pin = side.sources.get(key ?? '');
    const release = !sourceOfKey(key ?? '').ref || pin?.branch ? side.categories.get(category)?.version : undefined;
    return [release, versionOf(side, key) ?? pin?.digest?.slice(0, 14)].filter(Boolean).join(' at ');
  };
  const before = groupBy(session.lock.skills.values(), (skill) => skill.category);
  return uniqueBy(lock.skills.values(), (skill) => skill.category)
    .map(({ category, source }) => [
      category,
      describe(session.lock, category, before.get(category)?.[0].source),
      describe(lock, category, source),
    ])
    .filter(([, from, to]) => from !== to)
    .map((row) => row.map((text) => (text ? code(text) : 'none')));
}

/** A summary for a pull request. A source's text stands only in code spans or escaped, so it mentions and runs nothing. */
function updateReport(plan: Plan, report: SyncReport): string {
  const after = new Map(plan.catalog.skills.map((skill) => [skill.name, skill.info.tokens]));
  const before = plan.tokensBefore ?? after;
  const delta = ({ name, type }: Change): string =>
    type === 'skill' ? signed((after.get(name) ?? 0) - (before.get(name) ?? 0)) : '';
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`### ${heading}`, '', ...lines, ''] : [];
  const changes = Object.entries(HEADINGS).flatMap(([action, heading]) => {
    const rows = report.changes
      .filter((change) => change.action === action)
      .map((change) => [
        code(change.name),
        change.type === 'skill' ? '' : change.type,
        delta(change),
        change.detail ? code(change.detail) : '',
      ]);
    return section(`${heading} (${rows.length})`, capped(table(['Name', 'Kind', 'Tokens', 'Note'], rows), MOST_ROWS));
  });
  const attention = report.notices
    .filter((notice) => notice.level !== 'info' || notice.code === 'major_available')
    .map(({ level, name, message }) => `- ${level}: ${name ? `${cell(name)}: ` : ''}${code(message.slice(0, 300))}`);
  const [was, is] = [before, after].map((tokens) => sum(tokens.values(), (amount) => amount)) as [number, number];
  return [
    '## Skills update',
    '',
    report.files.length === 0
      ? 'Everything is up to date.'
      : `${countOf(after.size, 'skill')}. Estimated tokens in their SKILL.md files: ${was} before, ${is} after (${signed(is - was)}).`,
    '',
    ...section('Versions', capped(table(['Category', 'From', 'To'], versionRows(plan)), MOST_ROWS)),
    ...changes,
    ...section('Needs a look', capped(attention, 50)),
  ].join('\n');
}

export function writeUpdateReport(path: string, plan: Plan, report: SyncReport): void {
  try {
    writeAtomic(path, updateReport(plan, report));
  } catch (error) {
    throw writeFailure(path, error);
  }
}
