import { lazy } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { ancestorsOf } from '../../base/paths.js';
import { type OwnerOf, skillFileOf } from '../../installed/owners.js';
import type { FileChange } from '../../model/transaction.js';
import { MergeBases } from '../merge-bases.js';
import type { Written } from '../observe.js';
import { covers } from '../options.js';
import { type Ownership, ownershipOf } from '../ownership.js';
import type { DesiredFile } from '../render/files.js';
import { type Desired, desire } from '../render/render.js';
import { lockedRequest } from '../resolve/requests.js';
import { type Chosen, choose } from '../select/select.js';
import { reopenAsLocked, type Session } from '../session.js';
import { findLegacy, type Legacy } from './migrate.js';
import { type FormerHome, formerHomes, planMoves } from './moves.js';
import { yieldToOwnSkills } from './own-folders.js';
import { type Policy, planFiles } from './plan-files.js';
import { fill, type Verdict } from './resolve-actions.js';

/** What becomes of each installed file, given what is wanted and what is on disk. */
export interface Reconciled {
  /** Without the copies that would land on folders of the user's. */
  readonly desired: Desired;
  readonly written: ReadonlyMap<string, Written>;
  readonly verdicts: readonly Verdict[];
  readonly changes: readonly FileChange[];
  readonly policy: Policy;
  readonly ownerOf: OwnerOf;
  readonly bases: MergeBases;
  readonly legacy: Legacy;
}

function policyFor(
  desired: Desired,
  { held }: Chosen,
  homes: readonly FormerHome[],
  { isOverridden, ownerOf }: Ownership,
  { config, options }: Session,
): Policy {
  const nameAt = (path: string): string => ownerOf(path)?.name ?? '';
  const isInOurSkill = (path: string): boolean => desired.files.has(skillFileOf(ownerOf(path)) ?? '');
  const stays = (path: string): boolean =>
    (!config.prune && !covers(options.removing, nameAt(path))) || (held.has(nameAt(path)) && !isInOurSkill(path));
  // A skill that only changes folder leaves nothing behind, even with `prune: false`.
  const leaving = new Set(homes.filter(({ name }) => desired.skills.get(name)?.folders.length).map(({ home }) => home));
  return {
    isOverridden,
    isRetained: (path) => stays(path) && !ancestorsOf(path).some((folder) => leaving.has(folder)),
    isForced: (path) => covers(options.force, nameAt(path)),
    isSettled: (path) => covers(options.keep, nameAt(path)),
    isInOurSkill,
    skillFileOf: (path) => skillFileOf(ownerOf(path)),
    runBits: process.platform !== 'win32',
  };
}

function requireNames(
  scope: boolean | readonly string[] | undefined,
  paths: readonly string[],
  ownerOf: OwnerOf,
): void {
  const unknown =
    typeof scope === 'object' && scope.find((name) => !paths.some((path) => ownerOf(path)?.name === name));
  if (unknown)
    throw new SkillsError(
      'skill_not_found',
      `no installed skill is called "${unknown}"`,
      '`skills status` shows those that you edited.',
    );
}

async function lockedFiles(session: Session): Promise<DesiredFile[]> {
  const locked = reopenAsLocked(session);
  return [...(await desire(locked, await choose(locked, lockedRequest(locked)))).files.values()];
}

export async function reconcile(session: Session, chosen: Chosen, wanted: Desired): Promise<Reconciled> {
  const { disk, lock, options } = session;
  const ownership = ownershipOf(session, wanted.skills);
  const { ownerOf, written } = ownership;
  const bases = new MergeBases(
    session,
    lazy(() => lockedFiles(session)),
  );
  const legacy = await findLegacy(session, chosen, wanted, bases);

  for (const [path, record] of legacy.written) if (!written.has(path)) written.set(path, record);
  const { desired, taken } = yieldToOwnSkills(wanted, ownership, session);
  for (const path of taken.size > 0 ? [...written.keys()] : [])
    if (ancestorsOf(path).some((folder) => taken.has(folder))) written.delete(path);
  for (const scope of [options.force, options.keep].filter(Boolean))
    requireNames(scope, [...written.keys(), ...desired.files.keys()], ownerOf);

  const homes = [...legacy.homes, ...formerHomes(desired, ownership, lock)];
  const policy = policyFor(desired, chosen, homes, ownership, session);
  const facts = {
    desired: desired.files,
    written,
    actual: disk.fileWithoutLinks.bind(disk),
    ...planMoves(homes, desired, ownership, session),
  };
  const verdicts = await fill(
    planFiles(facts, policy, (folder) => disk.filesBelow(folder)),
    desired.files,
    bases,
    session,
  );
  const changes = verdicts
    .map(({ change }) => change)
    .filter((change) => change !== undefined)
    .map((change) => (legacy.isLegacy(change.path) ? { ...change, backup: true } : change));
  return { desired, written, verdicts, changes, policy, ownerOf, bases, legacy };
}
