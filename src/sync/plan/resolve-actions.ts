import { resultOrError, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { nameOf } from '../../base/paths.js';
import { parseSkill, SKILL_FILE } from '../../model/skill.js';
import type { FileChange } from '../../model/transaction.js';
import type { PendingChange } from '../../project/state.js';
import { committedFiles } from '../../sources/git/run.js';
import type { MergeBases } from '../merge-bases.js';
import { type DesiredFile, loadDesired } from '../render/files.js';
import type { Session } from '../session.js';
import type { Action, KeepReason } from './plan-files.js';

/** How one installed file ends up. */
export interface Verdict {
  readonly path: string;
  readonly outcome: 'unchanged' | 'written' | 'merged' | 'deleted' | 'forgotten' | KeepReason;
  /** What this checkout records for it. */
  readonly base?: string;
  readonly change?: FileChange;
  readonly intent?: PendingChange;
}

function flawCount(bytes: Buffer): number {
  const parsed = resultOrError(() => parseSkill(bytes));
  return parsed instanceof SkillsError ? Infinity : parsed.info.flaws.length;
}

async function merged(
  path: string,
  base: Buffer | undefined,
  mine: Buffer,
  theirs: Buffer,
): Promise<Buffer | undefined> {
  const result = base && (await import('./merge.js')).mergeText(base, mine, theirs);
  // Two sound changes can add up to front matter that agents refuse, as when each side adds the same key.
  return result && nameOf(path) === SKILL_FILE && flawCount(result) > flawCount(mine) ? undefined : result;
}

/** A committed file changes along with the committed lock, so its edit already starts from the lock's version. */
async function cameWithLock(path: string, hash: string, { lock, state, project }: Session): Promise<boolean> {
  if (lock.files.get(path) !== hash || lock.conflicted || state.conflicts.includes(path)) return false;
  const [file, committedLock] = await committedFiles(project.root, [path, project.lock]);
  return file !== undefined && committedLock?.includes(hash) === true;
}

/** Gives each action its bytes, and turns each merge into a write or a conflict. */
export async function fill(
  actions: readonly Action[],
  desired: ReadonlyMap<string, DesiredFile>,
  bases: MergeBases,
  session: Session,
): Promise<Verdict[]> {
  const { disk } = session;
  const needed = actions
    .filter(({ kind }) => kind === 'write' || kind === 'merge')
    .map(({ path }) => desired.get(path) as DesiredFile);
  const bytesOf = await loadDesired(needed, session.blobs);
  const usersContent = (
    path: string,
    bytes: Buffer,
    base: string,
    from?: string,
  ): Pick<Verdict, 'change' | 'intent'> => {
    const hash = hashContent(bytes);
    const origin = disk.fileWithoutLinks(from ?? path);
    return {
      change: { path, bytes, hash, executable: typeof origin !== 'string' && origin.executable },
      intent: { hash, base },
    };
  };
  const read = (path: string): Buffer => {
    const bytes = disk.read(path);
    if (!bytes)
      throw new SkillsError('file_unreadable', `${path} disappeared during the sync`, 'run the command again.');
    return bytes;
  };
  const kept = (path: string, outcome: KeepReason, base: string | undefined, from: string | undefined): Verdict => ({
    path,
    outcome,
    base,
    ...(from !== undefined && usersContent(path, read(from), base ?? '', from)),
  });

  const verdicts: Verdict[] = [];
  for (const action of actions) {
    const { path } = action;
    const file = desired.get(path) as DesiredFile;
    if (action.kind === 'none') verdicts.push({ path, outcome: 'unchanged', base: action.base });
    else if (action.kind === 'forget') verdicts.push({ path, outcome: 'forgotten' });
    else if (action.kind === 'keep') verdicts.push(kept(path, action.because, action.base, action.from));
    else if (action.kind === 'write') {
      const { hash, executable } = file;
      verdicts.push({
        path,
        outcome: 'written',
        base: hash,
        change: { path, bytes: bytesOf(file), hash, executable, backup: action.backup },
        intent: { hash, base: hash },
      });
    } else if (action.kind === 'delete') {
      const { movedTo, backup } = action;
      const intent = movedTo === undefined ? undefined : { hash: hashContent(read(path)), base: '', movedTo };
      verdicts.push({ path, outcome: 'deleted', change: { path, bytes: null, backup }, intent });
    } else {
      const mine = read(action.from ?? path);
      const result = (await cameWithLock(path, file.hash, session))
        ? mine
        : await merged(path, await bases.get(action.base), mine, bytesOf(file));
      if (result && !result.equals(mine))
        verdicts.push({
          path,
          outcome: 'merged',
          base: file.hash,
          ...usersContent(path, result, file.hash, action.from),
        });
      else if (result) verdicts.push(kept(path, 'edited', file.hash, action.from));
      else verdicts.push(kept(path, 'conflict', action.base, action.from));
    }
  }
  return verdicts;
}
