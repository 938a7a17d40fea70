import { allInOrder, groupBy, type NonEmpty, uniqueBy } from '../../base/collections.js';
import { GENERAL_HINTS, type Notice } from '../../base/errors.js';
import { isCommitId } from '../../model/commit-id.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import { checkSource } from '../../project/policy.js';
import type { ContentsRequest } from '../../sources/discovery/read-contents.js';
import { whileFetching } from '../../sources/network.js';
import { openSource, type SourceContext } from '../../sources/open.js';
import type { Snapshot, SourceAccess } from '../../sources/snapshot.js';
import type { FetchedTree, Revision } from '../../sources/tree.js';
import { refuseDowngrade, refuseSourceInSkillsFolder, syncOutputs } from './guards.js';
import { keyOfOrigin } from './locked-requests.js';
import { packageDependents } from './packages.js';
import { cannotBePinned, revisionUnderAnotherKey } from './pins.js';
import { snapshotOf } from './snapshot.js';

export type ResolveInput = Pick<LoadedProject, 'project' | 'disk' | 'config' | 'layout' | 'lock' | 'managedFolders'> &
  Pick<ContentsRequest, 'listingOnly'>;

/** Gives the revision to open an origin at, or `undefined` for its newest commit. */
export type RevisionOf<T> = (origin: T) => Revision | undefined;

export interface Resolved<T> {
  readonly request: T;
  readonly snapshot: Snapshot;
}

const FILES_IN_A_LARGE_SOURCE = 20_000;

/** Whether a ref of the config may be a commit id, and the lock holds another commit for it. */
function contradicts(revision: Revision | undefined, ref: string | undefined): ref is string {
  return (
    ref !== undefined && isCommitId(ref.toLowerCase()) && revision?.commit?.startsWith(ref.toLowerCase()) === false
  );
}

/** Opens several refs of one source. A lock never overrides a commit that the config names. */
async function fetchTrees(
  origins: NonEmpty<Origin>,
  revisions: (Revision | undefined)[],
  context: SourceContext,
): Promise<FetchedTree[]> {
  const open = (chosen: readonly (Revision | undefined)[]): Promise<FetchedTree[]> =>
    openSource(
      origins[0].address,
      origins.map(({ ref, refWhere }, index) => ({ ref, revision: chosen[index], where: refWhere })),
      context,
    );
  const trusted = revisions.map((revision, index) =>
    contradicts(revision, origins[index]?.ref) ? undefined : revision,
  );
  const trees = await open(trusted);
  // A branch or a tag can be spelt like a commit id. If the ref led to a different commit, it is such a name, and the
  // lock's commit is used after all.
  const isNamedRef = (index: number): boolean =>
    trusted[index] !== revisions[index] && contradicts(trees[index]?.revision, origins[index]?.ref);
  if (!revisions.some((_, index) => isNamedRef(index))) return trees;
  return open(trees.map((tree, index) => (isNamedRef(index) ? revisions[index] : tree.revision)));
}

/** Opens the source of each request at a commit or digest. Sources are fetched side by side. */
export async function resolveSources<T extends Origin>(
  requests: readonly T[],
  revisionOf: RevisionOf<T>,
  input: ResolveInput,
  { network, blobs, progress }: SourceAccess,
): Promise<{ resolved: Resolved<T>[]; notices: Notice[] }> {
  const { project, disk, layout } = input;
  for (const { address } of requests) checkSource(address, input.config.policy);
  const installed = syncOutputs(input);
  const snapshots = new Map<string, Snapshot>();
  // Requests with one key share a snapshot, so all of them move if one does.
  const byKey = groupBy(requests, keyOfOrigin);
  const movingKeys = new Set(requests.filter((request) => !revisionOf(request)).map(keyOfOrigin));

  const resolveSource = async (origins: NonEmpty<T>): Promise<Notice[]> => {
    const { address } = origins[0];
    const revisions = origins.map((origin) => (movingKeys.has(keyOfOrigin(origin)) ? undefined : revisionOf(origin)));
    refuseSourceInSkillsFolder(origins[0], disk, layout);
    if (address.kind === 'builtin')
      await refuseDowngrade(input.lock.sources.get(keyOfOrigin(origins[0])), project.lock);

    const notices: Notice[] = [];
    const dependents = address.package && (await packageDependents(address.package, origins, input, network));
    const trees = await fetchTrees(origins, revisions, { disk, network, installed, notices, dependents });
    for (const [index, origin] of origins.entries()) {
      const fetched = trees[index] as FetchedTree;
      if (fetched.tree.size > FILES_IN_A_LARGE_SOURCE) await progress?.onLargeSource?.();
      const key = keyOfOrigin(origin);
      const opened = await snapshotOf(byKey.get(key) as NonEmpty<T>, fetched, input, blobs);
      if (origin.isPinned && !fetched.revision.commit) throw cannotBePinned(origin);
      snapshots.set(key, opened.snapshot);
      notices.push(...opened.notices);
      for (const problem of fetched.problems ?? [])
        notices.push({
          level: 'error',
          code: 'source_refused',
          message: `${address.label}: ${problem}`,
          hint: GENERAL_HINTS.source_refused,
        });
    }
    return notices;
  };
  const bySource = groupBy(uniqueBy(requests, keyOfOrigin), ({ address }) => address.location);
  const notices = await allInOrder(
    [...bySource.values()].map((origins) => whileFetching(origins[0].address, network, () => resolveSource(origins))),
  );

  const resolved = requests.map((request) => {
    const own = snapshots.get(keyOfOrigin(request)) as Snapshot;
    // A category that was locked on its own joins the others again once it is at their commit.
    const shared = snapshots.get(keyOfOrigin({ ...request, lockedSeparately: undefined }));
    return { request, snapshot: shared && shared.revision.commit === own.revision.commit ? shared : own };
  });
  return { resolved, notices: notices.flat() };
}

/** Keeps every origin at the revision that a lock has for it. */
export function lockedRevisions(lock: Lock): RevisionOf<Origin> {
  return (origin) =>
    lock.sources.get(keyOfOrigin(origin)) ??
    (origin.isPinned ? revisionUnderAnotherKey(origin, lock.sources) : undefined);
}

/** Opens one origin at a revision, or at its newest commit if there is none. */
export async function resolveOne(
  origin: Origin,
  revision: Revision | undefined,
  input: ResolveInput,
  access: SourceAccess,
): Promise<Snapshot> {
  const { resolved } = await resolveSources([origin], () => revision, input, access);
  return (resolved[0] as Resolved<Origin>).snapshot;
}
