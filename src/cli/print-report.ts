import { groupBy, sortBy, uniqueBy } from '../base/collections.js';
import { countOf, firstFew } from '../base/text.js';
import type { Change, SyncReport } from '../model/report.js';
import { type Line, type Output, pad, widthOf } from './output.js';

const MARKS = { added: ['green', '+'], changed: ['yellow', '~'], removed: ['red', '-'] } as const;
const KINDS = { skill: '', references: '/references', workflow: ' (workflow)', subagent: ' (sub-agent)' } as const;
const MOST_ROWS = 30;

interface Row {
  readonly action: Change['action'];
  readonly label: string;
  readonly detail: string | undefined;
}

/** A long list is told by category. Whatever touched an edit keeps its own row. */
function rowsOf(changes: readonly Change[]): Row[] {
  const row = ({ action, name, type, detail }: Change): Row => ({ action, label: name + KINDS[type], detail });
  if (changes.length <= MOST_ROWS) return changes.map(row);
  const heading = ({ type, category, name }: Change): string =>
    type === 'workflow' ? 'workflows' : type === 'subagent' ? 'sub-agents' : `${category ?? name}/`;
  const groups = groupBy(
    changes.filter(({ type }) => type !== 'references'),
    (change) => [heading(change), change.action, change.detail?.includes('edit') ? change.name : change.detail].join(),
  );
  return sortBy(groups, ([key]) => key).map(([, [first, ...more]]) => {
    const amount = first.type === 'skill' ? countOf(more.length + 1, 'skill') : String(more.length + 1);
    return more.length === 0
      ? row(first)
      : { action: first.action, label: heading(first), detail: [amount, first.detail].filter(Boolean).join(', ') };
  });
}

export function fileLines(files: SyncReport['files']): Line[] {
  const lines = files
    .slice(0, MOST_ROWS)
    .map(({ action, path }): Line => ['  ', MARKS[action === 'write' ? 'changed' : 'removed'], ` ${path}`]);
  return files.length > MOST_ROWS ? [...lines, `  and ${files.length - MOST_ROWS} more files`] : lines;
}

function changeLines(report: SyncReport): Line[] {
  const rows = rowsOf(report.changes);
  const width = widthOf(rows.map((row) => row.label));
  if (rows.length === 0) return fileLines(report.files);
  return rows.map(({ action, label, detail }) => [
    '  ',
    MARKS[action],
    ` ${pad(label, width)}`,
    detail && ['dim', detail],
  ]);
}

export function backupLines(backup: SyncReport['backup']): Line[] {
  return backup
    ? [`Backed up what was replaced in ${backup.folder}`, `\`skills restore ${backup.id}\` brings it back.`]
    : [];
}

/** In full when something changed, and otherwise in one line. */
function leftOutLines({ leftOut, files }: SyncReport): Line[] {
  const names = (skills: SyncReport['leftOut']): string => firstFew(skills.map(({ name }) => name));
  const reasons = [...groupBy(leftOut, ({ reason }) => reason)].map(
    ([reason, skills]) => `Left out ${names(skills)}: ${reason}.`,
  );
  const brief = files.length === 0 && reasons.length > 1;
  return (brief ? [`Left out ${names(leftOut)}; \`skills list --available\` says why.`] : reasons).map((line) => [
    ['dim', line],
  ]);
}

function summary(report: SyncReport): string {
  const { skills, deferred, agents, router } = report;
  const size = router ? ` Router: ${router.lines} lines, about ${router.tokens} tokens.` : '';
  const state = report.files.length === 0 && report.ok ? 'Up to date: ' : '';
  return `${state}${countOf(skills, 'skill')}${deferred > 0 ? ` (${deferred} deferred)` : ''} for ${firstFew(agents, 6)}.${size}`;
}

export function printReport(report: SyncReport, out: Output, closing: readonly Line[] = []): void {
  const followed = uniqueBy(
    report.sources.filter((source) => source.follows),
    ({ source, commit }) => `${source} ${commit}`,
  );
  const pins = followed.map(
    ({ source, ref, commit }) => `${source}${ref ? ` (${ref})` : ''} at ${commit?.slice(0, 7)}`,
  );
  out.lines(changeLines(report));
  out.notices(report.notices);
  out.result(report, () => [
    ...leftOutLines(report),
    ...report.notices.filter((notice) => notice.level === 'info').map((notice) => notice.message),
    ...backupLines(report.backup),
    summary(report),
    ...(pins.length > 0
      ? [[['dim', `Locked to ${firstFew(pins)}; \`skills update\` moves to the newest.`]] as Line]
      : []),
    ...(closing.length === 0 && report.dryRun && report.files.length > 0
      ? [`Dry run: ${countOf(report.files.length, 'file')} would change; nothing was written.`]
      : closing),
  ]);
}
