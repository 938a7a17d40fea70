import { sortBy, sortedEntries, unique, uniqueBy } from '../../base/collections.js';
import { hasErrors, type Notice } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import type { Catalog } from '../../indexes/catalog.js';
import type { Owner } from '../../installed/owners.js';
import type { Change, SyncReport } from '../../model/report.js';
import type { Transaction } from '../../model/transaction.js';
import { type Lock, sourceOfKey } from '../../project/lock/lock.js';
import type { Verdict } from '../plan/resolve-actions.js';
import type { Plan } from '../plan.js';
import type { Session } from '../session.js';
import { noticesOf, type OwnedVerdicts } from './notices.js';

/** A skill's ref, or its commit where the ref is a branch. */
export function versionOf(lock: Lock, key: string | undefined): string | undefined {
  const pin = lock.sources.get(key ?? '');
  return pin?.commit && (pin.branch ? pin.commit.slice(0, 7) : sourceOfKey(key ?? '').ref);
}

/** The verdicts of each skill, command or sub-agent that is not simply as it should be. */
function byOwner({ verdicts, ownerOf }: Plan): OwnedVerdicts[] {
  const groups = new Map<string, OwnedVerdicts>();
  const keyOf = ({ name, type }: Owner): string => `${name} ${type}`;
  for (const { path, outcome } of verdicts) {
    const owner = outcome === 'unchanged' ? undefined : ownerOf(path);
    if (owner && !groups.has(keyOf(owner))) groups.set(keyOf(owner), { owner, verdicts: [] });
  }
  for (const verdict of verdicts) {
    const owner = ownerOf(verdict.path);
    if (owner) groups.get(keyOf(owner))?.verdicts.push(verdict);
  }
  return sortedEntries(groups).map(([, group]) => group);
}

function changeOf({ type, name }: Owner, verdicts: readonly Verdict[], plan: Plan): Change | undefined {
  const { lock, session, desired } = plan;
  const changed = verdicts.filter((verdict) => verdict.change);
  if (changed.length === 0) return undefined;
  const [before, after] = [session.lock.skills.get(name), lock.skills.get(name)];
  const isSkill =
    type === 'skill' && (before || after || verdicts.some(({ path }) => path.endsWith(`/${name}/SKILL.md`)));
  const stays = verdicts.some(({ path }) => desired.files.has(path));
  const isNew =
    changed.length === verdicts.filter((verdict) => verdict.outcome !== 'forgotten').length &&
    changed.every(({ path, change }) => change?.bytes && session.disk.fileWithoutLinks(path) === 'missing');
  const kind =
    (after ?? before)?.workflow && type === 'skill' ? 'workflow' : type === 'skill' && !isSkill ? 'references' : type;
  if (kind === 'references' && !changed.some(({ path }) => path.includes(`/${name}/references/`))) return undefined;
  const [from, to] = [versionOf(session.lock, before?.source), versionOf(lock, after?.source)];
  const tier = (folders: readonly string[] | undefined): boolean | undefined =>
    folders?.includes(session.layout.library);
  const details = [
    stays && from && to && from !== to && `${from} -> ${to}`,
    before &&
      after &&
      tier(before.folders) !== tier(after.folders) &&
      (tier(after.folders) ? 'now deferred' : 'now listed'),
    changed.some((verdict) => verdict.outcome === 'merged') && 'merged with your edit',
    changed.some(({ change }) => change?.bytes && change.backup) && 'replaced your edit',
  ];
  const action = !stays ? 'removed' : isNew ? 'added' : 'changed';
  return {
    action,
    type: kind,
    name,
    category: kind === 'skill' ? (after ?? before)?.category : undefined,
    detail: details.filter(Boolean).join('; ') || undefined,
  };
}

export function filesOf({ files, records }: Transaction, { project }: Session): SyncReport['files'] {
  const visible = [...files, ...records].filter(({ path }) => !isWithin(project.local, path));
  return sortBy(visible, ({ path }) => path).map(({ path, bytes }) => ({ action: bytes ? 'write' : 'delete', path }));
}

export function summaryOf(
  { options, layout }: Session,
  { skills }: Catalog,
  notices: readonly Notice[],
): Pick<SyncReport, 'ok' | 'dryRun' | 'agents' | 'skills' | 'deferred'> {
  return {
    ok: !hasErrors(notices),
    dryRun: options.dryRun ?? false,
    agents: layout.agents.map((agent) => agent.id),
    skills: skills.length,
    deferred: skills.filter((skill) => skill.tier === 'deferred').length,
  };
}

export function describePlan(plan: Plan): SyncReport {
  const { session, catalog, chosen } = plan;
  const groups = byOwner(plan);
  const changes = uniqueBy(
    groups.flatMap(({ owner, verdicts }) => changeOf(owner, verdicts, plan) ?? []),
    ({ type, name }) => `${type} ${name}`,
  );
  const notices = noticesOf(plan, groups, changes);
  return {
    ...summaryOf(session, catalog, notices),
    changes,
    files: filesOf(plan.transaction, session),
    notices,
    sources: unique(chosen.snapshots).map(({ origin, pin }) => ({
      source: origin.address.label,
      ref: origin.ref,
      commit: pin.commit,
      digest: pin.digest,
      follows: pin.branch ?? false,
    })),
    leftOut: sortBy(chosen.leftOut, ([pick]) => pick.skill.name).map(([{ skill, category }, reason]) => ({
      name: skill.name,
      category,
      reason,
    })),
    router: plan.router,
  };
}
