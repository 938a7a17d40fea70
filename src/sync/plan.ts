import type { Catalog } from '../indexes/catalog.js';
import { type Overlay, type SkillCopy, scan } from '../installed/scan.js';
import { SKILL_FILE, type SkillInfo } from '../model/skill.js';
import type { FileChange, Transaction } from '../model/transaction.js';
import type { Lock } from '../project/lock/lock.js';
import { generate, type RouterSize } from './generate/generate.js';
import type { Generated } from './generate/indexes.js';
import { type Reconciled, reconcile } from './plan/plan.js';
import {
  configChange,
  journalOf,
  lockChange,
  nextLock,
  nextState,
  selfIgnore,
  stateChange,
  vanished,
} from './records.js';
import { type Desired, desire } from './render/render.js';
import type { SnapshotOf } from './resolve/resolve.js';
import { type Chosen, choose, type Request } from './select/select.js';
import type { Session } from './session.js';

/** Everything that a sync would do. `sync`, `--dry-run`, `--check`, `status`, `diff` and `update` are views of it. */
export interface Plan extends Reconciled {
  readonly session: Session;
  readonly chosen: Chosen;
  readonly lock: Lock;
  /** The skills as they will be on disk. */
  readonly catalog: Catalog;
  readonly copies: readonly SkillCopy[];
  /** On request, each skill's tokens as it is on disk now. */
  readonly tokensBefore: ReadonlyMap<string, number> | undefined;
  readonly router: RouterSize | undefined;
  readonly transaction: Transaction;
}

function overlayOf(changes: readonly FileChange[]): Overlay {
  return new Map(changes.map(({ path, bytes, hash }) => [path, bytes && { bytes, hash: hash as string }]));
}

/** The sources' `SKILL.md` files by hash, which the scan need not parse again. */
function parsedAlready({ placed }: Desired): Map<string, SkillInfo> {
  return new Map(
    placed.map(({ inspection, info }) => [inspection.files.find(({ path }) => path === SKILL_FILE)?.hash ?? '', info]),
  );
}

async function transactionOf(
  reconciled: Reconciled,
  generated: Generated,
  lock: Lock,
  session: Session,
): Promise<Transaction> {
  const { desired, written, verdicts, changes, ownerOf, bases, legacy } = reconciled;
  const { dryRun, force } = session.options;
  const leftovers = legacy.leftovers.filter(
    ({ path }) => !generated.hashes.has(path) && !generated.changes.some((change) => change.path === path),
  );
  const files = [...changes, ...generated.changes, ...leftovers];

  const state = nextState(verdicts, desired, generated.hashes, ownerOf, session);
  const journal = files.length > 0 ? stateChange(journalOf(verdicts, state, session), session) : [];
  const finalState = stateChange(state, session, journal.length > 0);
  // The old bases stay too, in case this run is cut short.
  const needed = new Set(state.files.values());
  for (const { base } of written.values()) needed.add(base);
  const keptBases = finalState.length > 0 && !dryRun ? await bases.change(needed, desired.files.values()) : [];
  return {
    journal: [...selfIgnore(session), ...keptBases, ...journal],
    files,
    records: [...configChange(session), ...lockChange(lock, session), ...finalState],
    vacated: [
      ...verdicts.filter(({ outcome }) => outcome === 'forgotten').map(({ path }) => path),
      ...vanished(generated.hashes, session),
    ],
    spared: state.foundEmpty,
    reason: legacy.written.size > 0 ? 'migration' : force ? '--force' : 'generated files',
  };
}

export async function planSync(session: Session, request: Request, resolved?: SnapshotOf): Promise<Plan> {
  const chosen = await choose(session, request, resolved);
  const reconciled = await reconcile(session, chosen, await desire(session, chosen));
  const { desired, verdicts, changes, policy, ownerOf } = reconciled;
  const lock = nextLock(desired, verdicts, policy.isRetained, ownerOf, session);

  const known = parsedAlready(desired);
  const { catalog, copies, notices } = scan(session, lock, overlayOf(changes), known);
  session.notices.push(...notices);
  const before = session.options.compareTokens ? scan(session, session.lock, new Map(), known).catalog : undefined;
  const tokensBefore = before && new Map(before.skills.map(({ name, info }) => [name, info.tokens]));

  const generated = generate(catalog, lock, policy.isOverridden, session);
  const transaction = await transactionOf(reconciled, generated, lock, session);
  return { ...reconciled, session, chosen, lock, catalog, copies, tokensBefore, router: generated.router, transaction };
}
