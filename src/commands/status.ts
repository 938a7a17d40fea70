import { groupBy, sortBy, unique } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { nameOf, pathBelow } from '../base/paths.js';
import { isIndexName } from '../indexes/category-index.js';
import { scan } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import type { Project } from '../project/locate.js';
import type { RunOptions } from '../sync/options.js';
import { ownershipOf } from '../sync/ownership.js';
import { planSync } from '../sync/plan.js';
import { describePlan } from '../sync/report/describe.js';
import { lockedRequest } from '../sync/resolve/requests.js';
import { openSession, type Session } from '../sync/session.js';

export type SkillState = 'conflict' | 'edited' | 'missing' | 'overridden' | 'added' | 'differs' | 'own';

export interface StatusEntry {
  readonly name: string;
  readonly state: SkillState;
  readonly paths: readonly string[];
}

export interface Status {
  readonly entries: readonly StatusEntry[];
  /** Installed skills that are exactly as their source has them. */
  readonly unchanged: number;
  /** What a sync would do. `null` where that cannot be told without the network. */
  readonly pending: Pick<SyncReport, 'changes' | 'files' | 'notices'> | null;
}

type Finding = { readonly name: string; readonly state: SkillState; readonly path: string };

/** The files that the user put into installed skills' folders. */
export function addedFiles(
  { lock, disk }: Session,
  known: (path: string) => boolean,
): { name: string; path: string }[] {
  return [...lock.skills].flatMap(([name, { folders }]) =>
    folders
      .map((folder) => `${folder}/${name}`)
      .flatMap((home) => (disk.obstacle(home) ? [] : disk.filesBelow(home)))
      .filter((path) => !known(path) && !isIndexName(nameOf(path)))
      .map((path) => ({ name, path })),
  );
}

function findings(session: Session, conflicts: readonly string[]): Finding[] {
  const { lock, disk } = session;
  const { ownerOf, written, isOverridden } = ownershipOf(session);
  // An edit that stayed behind when its skill went is no longer in the lock.
  const left = [...written.keys()].filter(
    (path) => !lock.files.has(path) && typeof disk.fileWithoutLinks(path) !== 'string',
  );
  const files = [...lock.files.keys(), ...left].map((path) => {
    const actual = disk.fileWithoutLinks(path);
    const owner = ownerOf(path);
    const hash = typeof actual === 'string' ? actual : actual.hash;
    const ours = written.get(path)?.hashes.includes(hash);
    const changed = conflicts.includes(path) ? 'conflict' : 'edited';
    const state: SkillState | undefined =
      hash === 'missing' ? hash : isOverridden(path) ? 'overridden' : ours ? undefined : changed;
    return {
      name: owner?.name ?? path,
      path,
      state,
      copyOf: owner?.type === 'skill' ? pathBelow(owner.folder, path) : path,
      content: ours ? '' : hash,
    };
  });
  const copies = groupBy(
    files.filter(({ state }) => state !== 'missing'),
    (file) => file.copyOf,
  );
  const differing = [...copies.values()].filter((group) => unique(group.map((file) => file.content)).length > 1).flat();

  const scanned = scan(session, lock);
  const hashes = new Map(scanned.copies.map((copy) => [copy.home, copy.hash]));
  const own = scanned.catalog.skills.flatMap(({ name, folders, source }) => {
    const homes = folders.filter(
      (home) => source === undefined || !lock.skills.get(name)?.folders.some((folder) => home === `${folder}/${name}`),
    );
    const differs = homes.length > 0 && unique(folders.map((home) => hashes.get(home))).length > 1;
    return [
      ...homes.map((path): Finding => ({ name, state: 'own', path })),
      ...(differs ? folders.map((path): Finding => ({ name, state: 'differs', path })) : []),
    ];
  });
  return [
    ...files.flatMap(({ name, state, path }) => (state ? { name, state, path } : [])),
    ...addedFiles(session, (path) => written.has(path)).map((file): Finding => ({ ...file, state: 'added' })),
    ...differing.map(({ name, path }): Finding => ({ name, state: 'differs', path })),
    ...own,
  ];
}

/** Never uses the network. */
export async function status(project: Project, options: RunOptions): Promise<Status> {
  const session = openSession(project, { ...options, dryRun: true, offline: true });
  const plan = await planSync(session, lockedRequest(session)).catch((error: unknown) => {
    if (error instanceof SkillsError && error.exitCode === 3) return undefined;
    throw error;
  });
  const conflicts = plan
    ? plan.verdicts.filter(({ outcome }) => outcome === 'conflict').map(({ path }) => path)
    : session.state.conflicts;
  const groups = groupBy(findings(session, conflicts), ({ name, state }) => `${name} ${state}`);
  const entries = sortBy(groups, ([key]) => key).map(([, group]) => ({
    name: group[0].name,
    state: group[0].state,
    paths: group.map(({ path }) => path).sort(),
  }));
  const mentioned = new Set(entries.map((entry) => entry.name));
  const report = plan && describePlan(plan);
  return {
    entries,
    unchanged: [...session.lock.skills.keys()].filter((name) => !mentioned.has(name)).length,
    pending: report
      ? {
          changes: report.changes,
          files: report.files,
          notices: report.notices.filter(({ level, code }) => level === 'error' && code !== 'conflict'),
        }
      : null,
  };
}
