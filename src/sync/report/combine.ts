import { sortBy, uniqueBy } from '../../base/collections.js';
import { hasErrors, type NoticeCode } from '../../base/errors.js';
import type { SyncReport } from '../../model/report.js';

/** A plan that was interrupted has made some of its changes, which the plan that finished the job no longer lists. */
export function withEarlierChanges(report: SyncReport, earlier: readonly SyncReport[]): SyncReport {
  if (earlier.length === 0) return report;
  // A file that the user changed in between was left alone in the end, so its planned change did not happen.
  const leftAlone = new Set(report.notices.map(({ path }) => path));
  const keptNames = new Set(report.notices.flatMap(({ path, name }) => (path ? name : [])));
  const changes = [
    ...report.changes,
    ...earlier.flatMap((other) => other.changes).filter(({ name }) => !keptNames.has(name)),
  ];
  const files = [
    ...report.files,
    ...earlier.flatMap((other) => other.files).filter(({ path }) => !leftAlone.has(path)),
  ];
  return {
    ...report,
    changes: sortBy(
      uniqueBy(changes, ({ type, name }) => `${type} ${name}`),
      ({ name }) => name,
    ),
    files: sortBy(
      uniqueBy(files, ({ path }) => path),
      ({ path }) => path,
    ),
    backup: report.backup ?? earlier.findLast(({ backup }) => backup)?.backup,
  };
}

/** A personal layer is planned together with the team's sources, and these notices are about the team's part. */
const TEAM_CODES: readonly NoticeCode[] = ['context_unused', 'pin_unused', 'pinned'];

export function asPersonal(report: SyncReport): SyncReport {
  return {
    ...report,
    changes: report.changes.map((change) => ({ ...change, personal: true })),
    notices: report.notices.filter(({ code }) => !TEAM_CODES.includes(code)),
    sources: [],
  };
}

/** One report for a project and its personal layer. The layer's scan has found the skills of both. */
export function withPersonalReport(team: SyncReport, personal: SyncReport): SyncReport {
  const notices = uniqueBy([...team.notices, ...personal.notices], ({ name, message }) => `${name} ${message}`);
  return {
    ...team,
    ok: !hasErrors(notices),
    agents: personal.agents,
    skills: Math.max(team.skills, personal.skills),
    changes: [...team.changes, ...personal.changes],
    files: sortBy([...team.files, ...personal.files], ({ path }) => path),
    notices,
    backup: personal.backup ?? team.backup,
  };
}
