import { groupBy, sortBy, uniqueBy } from '../base/collections.js';
import { countOf, firstFew } from '../base/text.js';
import { shortCommit } from '../model/commit-id.js';
import type { Change, SyncReport } from '../model/report.js';
import { sumUpAuditNotices } from './audit-summary.js';
import { columnWidth, pad } from './columns.js';
import type { Line, Output } from './output.js';

const MARKS = { added: ['green', '+'], changed: ['yellow', '~'], removed: ['red', '-'] } as const;
const TYPE_SUFFIXES = {
  skill: '',
  references: '/references',
  workflow: ' (workflow)',
  subagent: ' (sub-agent)',
} as const;
const MAX_ROWS = 30;

interface Row {
  readonly action: Change['action'];
  readonly label: string;
  readonly detail: string | undefined;
}

function rowOf({ action, name, type, detail }: Change): Row {
  return { action, label: name + TYPE_SUFFIXES[type], detail };
}

function groupLabel({ type, category, name }: Change): string {
  if (type === 'workflow') return 'workflows';
  if (type === 'subagent') return 'sub-agents';
  return `${category ?? name}/`;
}

/** Changes with the same key share a row. A change that touched one of the user's edits always keeps its own. */
function groupKey(change: Change): string {
  return [groupLabel(change), change.action, change.touchesEdit ? change.name : change.detail].join();
}

/** Gives a row for each change, or if there are many, a row for each category. */
function rowsOf(changes: readonly Change[]): Row[] {
  if (changes.length <= MAX_ROWS) return changes.map(rowOf);
  const groups = groupBy(
    changes.filter(({ type }) => type !== 'references'),
    groupKey,
  );
  return sortBy(groups, ([key]) => key).map(([, group]) => {
    const [first] = group;
    if (group.length === 1) return rowOf(first);
    const amount = first.type === 'skill' ? countOf(group.length, 'skill') : String(group.length);
    return {
      action: first.action,
      label: groupLabel(first),
      detail: [amount, first.detail].filter(Boolean).join(', '),
    };
  });
}

/** Counts a plugin's parts, as in "2 skills, 1 sub-agent". */
export function describeParts(parts: Record<'skills' | 'commands' | 'subagents', readonly unknown[]>): string {
  const counts = [
    [parts.skills, 'skill'],
    [parts.commands, 'workflow'],
    [parts.subagents, 'sub-agent'],
  ] as const;
  const present = counts.filter(([items]) => items.length > 0).map(([items, noun]) => countOf(items.length, noun));
  return present.join(', ') || 'nothing to install';
}

export function fileLines(files: SyncReport['files']): Line[] {
  const lines = files
    .slice(0, MAX_ROWS)
    .map(({ action, path }): Line => ['  ', MARKS[action === 'write' ? 'changed' : 'removed'], ` ${path}`]);
  return files.length > MAX_ROWS ? [...lines, `  and ${files.length - MAX_ROWS} more files`] : lines;
}

function changeLines(report: SyncReport): Line[] {
  const rows = rowsOf(
    report.changes.map((change) => ({
      ...change,
      detail: change.personal ? ['for you alone', change.detail].filter(Boolean).join('; ') : change.detail,
    })),
  );
  const width = columnWidth(rows.map((row) => row.label));
  if (rows.length === 0) return fileLines(report.files);
  return rows.map(({ action, label, detail }) => [
    '  ',
    MARKS[action],
    ` ${pad(label, width)}`,
    detail && ['dim', detail],
  ]);
}

export function backupLines(backup: SyncReport['backup'], { options }: Output): Line[] {
  const restore = options.global ? 'restore --global' : 'restore';
  return backup
    ? [`Backed up what was replaced in ${backup.folder}`, `\`skills ${restore} ${backup.id}\` brings it back.`]
    : [];
}

function dimmed(text: string): Line {
  return [['dim', text]];
}

/** Names the skills that are newly left out, with a line for each reason. If no file changed, they share one line. */
function leftOutLines({ leftOut: all, files }: SyncReport): Line[] {
  const leftOut = all.filter(({ isNew }) => isNew);
  const names = (skills: SyncReport['leftOut']): string => firstFew(skills.map(({ name }) => name));
  const byReason = groupBy(leftOut, ({ reason }) => reason);
  if (files.length === 0 && byReason.size > 1) {
    return [dimmed(`Left out ${names(leftOut)}; \`skills list --available\` says why.`)];
  }
  return [...byReason].map(([reason, skills]) => dimmed(`Left out ${names(skills)}: ${reason}.`));
}

/** Says what each plugin brings and what it does not, in a run that changes one of its parts. */
function pluginLines({ plugins = [], changes }: SyncReport): Line[] {
  const changed = new Set(changes.map(({ name }) => name));
  return plugins.flatMap(({ name, neededBy, skills, commands, subagents, notInstalled }) => {
    const parts = [...skills, ...commands, ...subagents];
    if (parts.length > 0 ? !parts.some((part) => changed.has(part)) : !neededBy || changed.size === 0) return [];
    const reason = neededBy ? `, which ${neededBy} needs` : '';
    const skipped = notInstalled.length > 0 ? ` Not installed: ${notInstalled.join(', ')}.` : '';
    return `Plugin ${name}${reason}: ${describeParts({ skills, commands, subagents })}.${skipped}`;
  });
}

function summaryLine({ skills, deferred, agents, router, files, ok, plugins = [] }: SyncReport): string {
  const pluginCount = plugins.length > 0 ? ` and ${countOf(plugins.length, 'plugin')}` : '';
  const upToDate = files.length === 0 && ok ? 'Up to date: ' : '';
  const deferredCount = deferred > 0 ? ` (${deferred} deferred)` : '';
  const routerSize = router ? ` Router: ${router.lines} lines, about ${router.tokens} tokens.` : '';
  return `${upToDate}${countOf(skills, 'skill')}${deferredCount}${pluginCount} for ${firstFew(agents, 6)}.${routerSize}`;
}

/** Reminds the user that a source which follows a branch stays at its locked commit. */
function lockedCommitLines({ sources }: SyncReport): Line[] {
  const following = uniqueBy(
    sources.filter((source) => source.follows),
    ({ source, commit }) => `${source} ${commit}`,
  );
  if (following.length === 0) return [];
  const commits = following.map(({ source, ref, commit = '' }) => {
    const label = ref ? `${source} (${ref})` : source;
    return `${label} at ${shortCommit(commit)}`;
  });
  return [dimmed(`Locked to ${firstFew(commits)}; \`skills update\` moves to the newest.`)];
}

function dryRunLines({ dryRun, files }: SyncReport): Line[] {
  if (!dryRun || files.length === 0) return [];
  return [`Dry run: ${countOf(files.length, 'file')} would change; nothing was written.`];
}

/** Prints a sync's report. A command's own `closingLines` take the place of the remark about a dry run. */
export function printReport(report: SyncReport, out: Output, closingLines: readonly Line[] = []): void {
  out.lines(changeLines(report));
  out.notices(sumUpAuditNotices(report.notices));
  out.result(report, () => [
    ...pluginLines(report),
    ...leftOutLines(report),
    ...report.notices.filter((notice) => notice.level === 'info').map((notice) => notice.message),
    ...backupLines(report.backup, out),
    summaryLine(report),
    ...lockedCommitLines(report),
    ...(closingLines.length > 0 ? closingLines : dryRunLines(report)),
  ]);
}
