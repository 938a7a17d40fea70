import { resolve } from 'node:path';
import { sortBy } from '../../base/collections.js';
import { hasErrors, type Notice } from '../../base/errors.js';
import { displayPath, isWithin, leavesRoot } from '../../base/paths.js';
import type { Catalog } from '../../indexes/catalog.js';
import { isReceiptPath } from '../../installed/receipts.js';
import type { SyncReport } from '../../model/report.js';
import type { Transaction } from '../../model/transaction.js';
import type { Project } from '../../project/locate.js';
import { describeRule } from '../../project/policy.js';
import type { SyncPlan } from '../plan/sync-plan.js';
import { affectedArtifacts, changesOf } from './changes.js';
import { noticesOf } from './notices.js';

/** The files that a transaction changes, without the records that only this checkout sees. */
export function changedFiles({ files, records }: Transaction, project: Project): SyncReport['files'] {
  const visible = [...files, ...records].filter(
    ({ path }) => !isWithin(project.local, path) && !isReceiptPath(path) && !path.endsWith('/info/exclude'),
  );
  return sortBy(visible, ({ path }) => path).map(({ path, bytes }) => ({
    action: bytes ? 'write' : 'delete',
    path: project.global || !leavesRoot(path) ? path : displayPath(project.root, resolve(project.root, path)),
  }));
}

export function summaryOf(
  { skills }: Catalog,
  agents: readonly string[],
  notices: readonly Notice[],
  dryRun: boolean,
): Pick<SyncReport, 'ok' | 'dryRun' | 'agents' | 'skills' | 'deferred'> {
  const deferred = skills.filter(({ tier }) => tier === 'deferred').length;
  return { ok: !hasErrors(notices), dryRun, agents, skills: skills.length, deferred };
}

/** Describes a plan for the user. It reads nothing but the plan. */
export function describePlan(plan: SyncPlan, dryRun: boolean): SyncReport {
  const artifacts = affectedArtifacts(plan);
  const changes = changesOf(artifacts, plan);
  const notices = noticesOf(plan, artifacts, changes);
  return {
    ...summaryOf(plan.catalog, plan.lockAfter.agents, notices, dryRun),
    changes,
    files: changedFiles(plan.transaction, plan.project),
    notices,
    sources: plan.sources,
    leftOut: plan.leftOut.map((skill) => (plan.news.leftOut.includes(skill) ? { ...skill, isNew: true } : skill)),
    unpublished: plan.unpublished,
    plugins: plan.plugins,
    router: plan.router,
    required:
      plan.required.length > 0
        ? plan.required.map((rule) => ({ name: rule.text, rule: describeRule('require', rule) }))
        : undefined,
  };
}
