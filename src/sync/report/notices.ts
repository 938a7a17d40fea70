import { groupBy } from '../../base/collections.js';
import { type Notice, withoutRepeats } from '../../base/errors.js';
import { pathBelow } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import { gravestFirst } from '../../model/audit.js';
import type { Change } from '../../model/report.js';
import type { PlannedFile } from '../plan/planned-file.js';
import type { SyncPlan } from '../plan/sync-plan.js';
import type { ArtifactFiles } from './changes.js';
import { compromiseNotices } from './compromises.js';
import { deadReferenceNotices } from './dead-references.js';

const MAX_NAMED_REPAIRS = 12;

function conflictNotice(name: string, { path, conflictCause }: PlannedFile): Notice {
  const message =
    conflictCause === 'same-lines'
      ? `conflict: your edit and the source both change ${path}, which is left as it is`
      : `conflict: ${path} differs from the source's version, and the version that it started from is unknown, so it is left as it is`;
  const shown = conflictCause === 'same-lines' ? 'both' : 'the difference';
  const hint = `\`skills diff ${name}\` shows ${shown}. Then \`skills sync --keep ${name}\` keeps yours, and \`skills sync --force ${name}\` takes the source's.`;
  return { level: 'error', code: 'conflict', name, path, message, hint };
}

/** Tells the user about a file of theirs that a plan leaves as it is. */
function keptFileNotice(name: string, file: PlannedFile): Notice | undefined {
  const { path } = file;
  switch (file.outcome) {
    case 'edited':
      return {
        level: 'warning',
        code: 'edited',
        name,
        path,
        message: `kept your edit; \`skills diff ${name}\` shows it`,
      };
    case 'orphaned': {
      const message = `kept your edit in ${path}, where it is no longer installed`;
      const hint = `\`skills sync --keep ${name}\` makes it your own, and \`skills sync --force ${name}\` removes it after a backup.`;
      return { level: 'warning', code: 'orphaned', name, path, message, hint };
    }
    case 'not-ours': {
      const message = `not installed at ${path}, where something of yours is in the way`;
      const hint = 'rename or delete yours, or keep it by adding its path to `custom_overrides`.';
      return { level: 'error', code: 'file_taken', name, path, message, hint };
    }
    case 'conflict':
      return conflictNotice(name, file);
    default:
      return undefined;
  }
}

function conflictMarkersNotice(name: string, { path }: PlannedFile): Notice {
  const message = `${path} holds Git's conflict markers, which your agents will read`;
  const hint = `settle them, or take the source's version with \`skills sync --force ${name}\`.`;
  return { level: 'warning', code: 'conflict_markers', name, path, message, hint };
}

/** One notice for each artifact that has new findings in the files that this run writes, and does not merely move. */
function auditNotices({ news: { findings }, lockBefore }: SyncPlan, artifacts: readonly ArtifactFiles[]): Notice[] {
  if (findings.size === 0) return [];
  const written = new Set<string>();
  for (const { path, owner, change, from } of artifacts.flatMap(({ files }) => files)) {
    const isOnlyMoved = from !== undefined && lockBefore.files.get(from) === change?.hash;
    if (owner && change?.bytes && !isOnlyMoved)
      written.add(owner.singleFileOf ? owner.name : pathBelow(owner.folder, path));
  }
  return [...findings].flatMap(([name, all]): Notice[] => {
    const [first, ...more] = gravestFirst(all).filter(
      ({ file }) => written.has(`${name}/${file}`) || written.has(name),
    );
    if (!first) return [];
    const rest = more.length > 0 ? `, and ${more.length} more; \`skills audit\` lists them` : '';
    const message = `${first.sourceFile ?? first.file}:${first.line}: ${first.message}${rest}`;
    return [{ level: 'warning', code: 'audit', name, rule: first.rule, message }];
  });
}

/** What is worth telling once, in the run in which it happens. */
function oneTimeNotices(plan: SyncPlan, changes: readonly Change[]): Notice[] {
  const { news, isMigration } = plan;
  const arriving = new Set(changes.filter(({ action }) => action !== 'removed').map(({ name }) => name));
  const byFlaws = groupBy(
    [...news.repairs].filter(([folder]) => arriving.has(folder.split('/')[0] ?? '')),
    ([, flaws]) => flaws,
  );
  const notices = [...byFlaws].map(([flaws, skills]): Notice => {
    const message = `Repaired the front matter of ${firstFew(
      skills.map(([name]) => name),
      MAX_NAMED_REPAIRS,
    )}: ${flaws}.`;
    return { level: 'info', code: 'repaired', message };
  });
  notices.push(...deadReferenceNotices(plan, arriving));
  if (!isMigration) return notices;
  const message =
    "Moved the other installer's skills out of their categories' folders, to where every agent finds them.";
  return [...notices, { level: 'info', code: 'migrated', message }];
}

/** Everything that a plan has to tell, without repeats. */
export function noticesOf(plan: SyncPlan, artifacts: readonly ArtifactFiles[], changes: readonly Change[]): Notice[] {
  const keptFiles = artifacts.flatMap(({ owner, files }) =>
    files.flatMap((file) =>
      [
        keptFileNotice(owner.name, file) ?? [],
        file.hasConflictMarkers ? conflictMarkersNotice(owner.name, file) : [],
      ].flat(),
    ),
  );
  return withoutRepeats([
    ...plan.notices,
    ...keptFiles,
    ...auditNotices(plan, artifacts),
    ...compromiseNotices(plan, changes),
    ...oneTimeNotices(plan, changes),
  ]);
}
