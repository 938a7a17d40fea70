import { allInOrder, groupBy, type NonEmpty, uniqueBy } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { isCommitId } from '../../model/commit-id.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import { checkSource } from '../../project/policy.js';
import type { ContentsRequest } from '../../sources/discovery/read-contents.js';
import { whileFetching } from '../../sources/network.js';
import { openSource, type SourceContext } from '../../sources/open.js';
import type { Snapshot, SourceAccess } from '../../sources/snapshot.js';
import type { FetchedTree, Pin } from '../../sources/tree.js';
import { refuseDowngrade, refuseSourceInSkillsFolder, syncOutputs } from './guards.js';
import { packageDependents } from './packages.js';
import { cannotBePinned, pinUnderAnotherKey } from './pins.js';
import { keyOfOrigin } from './requests.js';
import { snapshotOf } from './snapshot.js';

export type ResolveInput = Pick<LoadedProject, 'project' | 'disk' | 'config' | 'layout' | 'lock' | 'managedFolders'> &
  Pick<ContentsRequest, 'listingOnly'>;

/** Gives the pin to open an origin at, or `undefined` for its newest commit. */
export type PinOf<T> = (origin: T) => Pin | undefined;

export interface Resolved<T> {
  readonly request: T;
  readonly snapshot: Snapshot;
}

const FILES_IN_A_LARGE_SOURCE = 20_000;

/** Whether a ref of the config may be a commit id, and the lock holds another commit for it. */
function contradicts(pin: Pin | undefined, ref: string | undefined): ref is string {
  return ref !== undefined && isCommitId(ref.toLowerCase()) && pin?.commit?.startsWith(ref.toLowerCase()) === false;
}

/** Opens several refs of one source. A lock never overrides a commit that the config names. */
async function fetchTrees(
  origins: NonEmpty<Origin>,
  pins: (Pin | undefined)[],
  context: SourceContext,
): Promise<FetchedTree[]> {
  const open = (chosen: readonly (Pin | undefined)[]): Promise<FetchedTree[]> =>
    openSource(
      origins[0].address,
      origins.map(({ ref, refWhere }, index) => ({ ref, pin: chosen[index], where: refWhere })),
      context,
    );
  const trusted = pins.map((pin, index) => (contradicts(pin, origins[index]?.ref) ? undefined : pin));
  const trees = await open(trusted);
  // A branch or a tag can be spelt like a commit id. It shows by leading to another commit, and its pin then holds.
  const isNamedRef = (index: number): boolean =>
    trusted[index] !== pins[index] && contradicts(trees[index]?.pin, origins[index]?.ref);
  if (!pins.some((_, index) => isNamedRef(index))) return trees;
  return open(trees.map((tree, index) => (isNamedRef(index) ? pins[index] : tree.pin)));
}

/** Opens the source of each request at a commit or digest. Sources are fetched side by side. */
export async function resolveSources<T extends Origin>(
  requests: readonly T[],
  pinOf: PinOf<T>,
  input: ResolveInput,
  { network, blobs, progress }: SourceAccess,
): Promise<{ resolved: Resolved<T>[]; notices: Notice[] }> {
  const { project, disk, layout } = input;
  for (const { address } of requests) checkSource(address, input.config.policy);
  const installed = syncOutputs(input);
  const snapshots = new Map<string, Snapshot>();
  // Requests with one key share a snapshot, so all of them move if one does.
  const byKey = groupBy(requests, keyOfOrigin);
  const movingKeys = new Set(requests.filter((request) => !pinOf(request)).map(keyOfOrigin));

  const resolveSource = async (origins: NonEmpty<T>): Promise<Notice[]> => {
    const { address } = origins[0];
    const pins = origins.map((origin) => (movingKeys.has(keyOfOrigin(origin)) ? undefined : pinOf(origin)));
    refuseSourceInSkillsFolder(origins[0], disk, layout);
    if (address.kind === 'builtin')
      await refuseDowngrade(input.lock.sources.get(keyOfOrigin(origins[0])), project.lock);

    const notices: Notice[] = [];
    const dependents = address.package && (await packageDependents(address.package, origins, input, network));
    const trees = await fetchTrees(origins, pins, { disk, network, installed, notices, dependents });
    for (const [index, origin] of origins.entries()) {
      const fetched = trees[index] as FetchedTree;
      if (fetched.tree.size > FILES_IN_A_LARGE_SOURCE) await progress?.onLargeSource?.();
      const key = keyOfOrigin(origin);
      const opened = await snapshotOf(byKey.get(key) as NonEmpty<T>, fetched, input, blobs);
      if (origin.isPinned && !fetched.pin.commit) throw cannotBePinned(origin);
      snapshots.set(key, opened.snapshot);
      notices.push(...opened.notices);
      for (const problem of fetched.problems ?? [])
        notices.push({ level: 'error', code: 'source_refused', message: `${address.label}: ${problem}` });
    }
    return notices;
  };
  const bySource = groupBy(uniqueBy(requests, keyOfOrigin), ({ address }) => address.location);
  const notices = await allInOrder(
    [...bySource.values()].map((origins) => whileFetching(origins[0].address, network, () => resolveSource(origins))),
  );

  const resolved = requests.map((request) => {
    const own = snapshots.get(keyOfOrigin(request)) as Snapshot;
    // A category that was pinned on its own joins the others again once it is at their commit.
    const shared = snapshots.get(keyOfOrigin({ ...request, pinnedSeparately: undefined }));
    return { request, snapshot: shared && shared.pin.commit === own.pin.commit ? shared : own };
  });
  return { resolved, notices: notices.flat() };
}

/** Keeps every origin at the pin that a lock has for it. */
export function lockedPins(lock: Lock): PinOf<Origin> {
  return (origin) =>
    lock.sources.get(keyOfOrigin(origin)) ?? (origin.isPinned ? pinUnderAnotherKey(origin, lock.sources) : undefined);
}

/** Opens one origin at a pin, or at its newest commit if there is none. */
export async function resolveOne(
  origin: Origin,
  pin: Pin | undefined,
  input: ResolveInput,
  access: SourceAccess,
): Promise<Snapshot> {
  const { resolved } = await resolveSources([origin], () => pin, input, access);
  return (resolved[0] as Resolved<Origin>).snapshot;
}
