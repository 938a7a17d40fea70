import { layoutFor } from '../agents/layout.js';
import { findAgent, inTableOrder } from '../agents/table.js';
import { groupBy } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { locateVersion, sourceKeyOf } from '../installed/locate-version.js';
import { type OwnerOf, ownersIn } from '../installed/owners.js';
import { UNKNOWN_BASE } from '../installed/ownership.js';
import { basePackPaths, readBasePack } from '../project/base-packs.js';
import { pastVersions } from '../project/git-queries.js';
import type { LoadedProject } from '../project/load.js';
import { type Lock, NO_LOCK, parseSourceKey } from '../project/lock/lock.js';
import { parseLockCopy } from '../project/lock/parse.js';
import type { Snapshot, SourceAccess } from '../sources/snapshot.js';
import type { Revision } from '../sources/tree.js';
import { renderLockedFiles } from './locked-file.js';
import type { Desired } from './render/render.js';
import { resolveOne } from './resolve/resolve-sources.js';

// The records name the version that an edit started from by its hash. This module finds that version's bytes. It uses
// the resolve and render stages on an older commit, which is why it stands beside the stages and not in one of them.

/** A version to find: the path at which it was installed, and its hash. */
export interface WantedBase {
  readonly path: string;
  readonly hash: string;
}

interface Search {
  readonly loaded: LoadedProject;
  readonly desired: Desired;
  /** The sources and plugins that this run has opened. */
  readonly snapshots: readonly Snapshot[];
  readonly access: SourceAccess;
  readonly ownerOf: OwnerOf;
}

/** Fetches a source at an old revision, and renders some of its files as a lock places them. */
async function renderAtRevision(
  paths: readonly string[],
  lock: Lock,
  key: string,
  revision: Revision,
  search: Search,
): Promise<Buffer[]> {
  const { loaded, access } = search;
  const { config, disk, project } = loaded;
  const { id, base } = parseSourceKey(key);
  // Anyone may have written a lock, so only an address that the config or one of its catalogues names is ever fetched.
  const address = [config.registry, ...config.requests, ...search.snapshots].find(
    (known) => known.address.id === id,
  )?.address;
  if (!address) return [];
  const agents = lock.agents.flatMap(
    (agent) => findAgent(agent) ?? config.agents?.find(({ id }) => id === agent) ?? [],
  );
  try {
    const snapshot = await resolveOne(
      { address, ref: revision.commit, base, refPath: [], refWhere: project.lock },
      revision,
      loaded,
      access,
    );
    const layout = layoutFor(inTableOrder(agents), disk, project.global);
    return await renderLockedFiles(paths, { lock, layout, snapshot }, loaded, access.blobs);
  } catch (error) {
    // Without its base an edit is reported as a conflict, which loses nothing.
    if (error instanceof SkillsError) return [];
    throw error;
  }
}

/** Renders the wanted versions again from the commits that these locks name. */
async function fromSources(wanted: readonly WantedBase[], locks: readonly Lock[], search: Search): Promise<Buffer[]> {
  const { desired, loaded, ownerOf } = search;
  // A skill that was removed and is now added again is in no lock, so it is placed as it is desired now.
  const desiredLock: Lock = {
    ...NO_LOCK,
    agents: loaded.layout.agents.map(({ id }) => id),
    skills: desired.skills,
    files: new Map([...desired.files].map(([path, { hash }]) => [path, hash])),
  };
  const located = wanted.flatMap(({ path, hash }) => {
    const origin = locateVersion(path, hash, locks, ownerOf);
    if (!origin?.revision || !(origin.revision.commit || origin.revision.digest)) return [];
    const name = ownerOf(path)?.name ?? '';
    const lock = origin.lock.files.has(path) ? origin.lock : desiredLock;
    const key = sourceKeyOf(lock, name);
    return key === undefined ? [] : { path, lock, key, revision: origin.revision };
  });
  const groups = groupBy(located, ({ lock, key, revision }) =>
    [locks.indexOf(lock), key, revision.commit, revision.digest].join(),
  );
  const versions: Buffer[] = [];
  for (const group of groups.values()) {
    const [{ lock, key, revision }] = group;
    const paths = group.map(({ path }) => path);
    for (const version of await renderAtRevision(paths, lock, key, revision, search)) versions.push(version);
  }
  return versions;
}

/**
 * Finds the bytes of the wanted versions, by hash. It tries the cheapest places first: this checkout's packs, then the
 * sources at the commits that the records name, and last the project's own Git history.
 */
export async function findMergeBases(
  wanted: readonly WantedBase[],
  {
    loaded,
    locks,
    desired,
    snapshots,
    atHand,
  }: Pick<Search, 'loaded' | 'desired' | 'snapshots'> & { locks: readonly Lock[]; atHand: ReadonlyMap<string, Buffer> },
  access: SourceAccess,
): Promise<Map<string, Buffer>> {
  const { project } = loaded;
  const search = { loaded, desired, snapshots, access, ownerOf: ownersIn(loaded) };
  const found = new Map(atHand);
  const missing = (): WantedBase[] => wanted.filter(({ hash }) => hash !== UNKNOWN_BASE && !found.has(hash));
  const wantedHashes = new Set(missing().map(({ hash }) => hash));
  const take = (versions: readonly Buffer[]): void => {
    for (const bytes of versions) if (wantedHashes.has(hashContent(bytes))) found.set(hashContent(bytes), bytes);
  };

  const { recent, bulk } = basePackPaths(project);
  for (const path of [recent, bulk]) {
    const pack = missing().length > 0 ? readBasePack(project, path) : undefined;
    take(missing().flatMap(({ hash }) => pack?.get(hash) ?? []));
  }
  if (missing().length > 0) take(await fromSources(missing(), locks, search));
  if (missing().length === 0 || project.global) return found;

  // A merge of two branches can leave a lock with one branch's commit and the other branch's hashes.
  const pastLocks = (await pastVersions(project.root, project.lock)).flatMap((bytes) => parseLockCopy(bytes) ?? []);
  take(await fromSources(missing(), pastLocks.toReversed(), search));
  // A folder or the built-in registry keeps no history, but the project may have committed the file before its edit.
  for (const { path, hash } of missing()) if (!found.has(hash)) take(await pastVersions(project.root, path));
  return found;
}
