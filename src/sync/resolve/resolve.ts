import { join } from 'node:path';
import { allInOrder, groupBy, uniqueBy } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { isWithin, joinPath } from '../../base/paths.js';
import { ROUTER_FILE } from '../../indexes/router.js';
import type { Origin } from '../../project/config/config.js';
import { sourceKey } from '../../project/lock/lock.js';
import type { SourceContents } from '../../sources/discover.js';
import { openSource, withDigest } from '../../sources/open.js';
import { followLinks } from '../../sources/symlinks.js';
import { type FetchedTree, type Pin, type Tree, WORKFLOW_FOLDERS } from '../../sources/tree.js';
import type { Session } from '../session.js';

/** A source at one commit or digest. */
export interface Snapshot {
  readonly key: string;
  readonly origin: Origin;
  readonly pin: Pin;
  readonly tree: Tree;
  readonly contents: SourceContents;
}

export type SnapshotOf = (origin: Origin) => Snapshot;

export function keyOfOrigin({ address, ref, base, pinnedSeparately: apart }: Origin): string {
  return sourceKey(address.id, ref, base, apart);
}

/** As messages name it: `acme/skills at main (4f2a9c1)`. */
export function describeSnapshot({ origin, pin }: Snapshot): string {
  const at = origin.ref && origin.ref !== pin.commit ? ` at ${origin.ref}` : '';
  return origin.address.label + (pin.commit ? `${at} (${pin.commit.slice(0, 7)})` : '');
}

async function refuseDowngrade(locked: Pin | undefined, lockPath: string): Promise<void> {
  if (!locked?.package || locked.package === VERSION) return;
  const { default: compareVersions } = await import('semver/functions/compare.js');
  if (!/^\d+\.\d+\.\d+/.test(locked.package) || compareVersions(locked.package, VERSION, true) <= 0) return;
  const message = `${lockPath} has the built-in registry of skillsrc ${locked.package}, and this is ${VERSION}`;
  throw new SkillsError('tool_too_old', message, `upgrade skillsrc to ${locked.package} or later.`);
}

/** A sync would take a source's own files for copies of ours, and later prune them. */
function refuseOwnOutput({ address, base, refWhere }: Origin, { disk, layout }: Session): void {
  if (address.kind !== 'folder') return;
  const source = disk.realPath(join(address.location, base));
  const isRegistry = disk.kind(joinPath(source, 'skills/metadata.json')) === 'file';
  const folder = [...layout.roots.map((root) => root.path), layout.library].find(
    (root) => isWithin(root, source) || (isRegistry && root === joinPath(source, 'skills')),
  );
  if (folder === undefined) return;
  const message = `${refWhere}: the source ${address.label} lies in ${folder}, which sync installs into`;
  throw new SkillsError(
    'source_invalid',
    message,
    'move those skills to a folder that no agent reads, and name that one.',
  );
}

/** What sync itself writes, as absolute paths. Workflows are left, since a registry keeps its own in the same place. */
function outputsOf({ disk, managedFolders: managed, layout, project, config }: Session): Set<string> {
  const files = layout.agents.flatMap(({ bridge, hooks, mcp = [] }) => [
    bridge?.path,
    hooks?.file,
    ...mcp.map(({ file }) => file),
  ]);
  const paths = [...managed, ...files, project.lock, ROUTER_FILE, config.gitignore ? '.gitignore' : undefined];
  return new Set(paths.flatMap((path) => (path && !WORKFLOW_FOLDERS.includes(path) ? disk.absolute(path) : [])));
}

async function snapshotOf(origin: Origin, fetched: FetchedTree, session: Session): Promise<Snapshot> {
  const { address, base } = origin;
  const { tree, aliases } = await followLinks(fetched.tree, session.blobs, address.label);
  if (base && ![...tree.keys()].some((path) => isWithin(base, path))) {
    throw new SkillsError(
      'config_invalid',
      `${origin.refWhere}: there is no folder "${base}" in ${address.label}`,
      'check `path`.',
    );
  }
  for (const problem of fetched.problems ?? [])
    session.notices.push({ level: 'error', code: 'source_refused', message: `${address.label}: ${problem}` });
  const { discover } = await import('../../sources/discover.js');
  const offer = discover(tree, { base, name: address.name, label: address.label, aliases });
  return { key: keyOfOrigin(origin), origin, pin: withDigest(fetched.pin, offer), tree, contents: offer };
}

/** Opens each origin at its locked pin, or at its newest where it is new or `moves`. Sources are fetched side by side. */
export async function resolveOrigins(
  session: Session,
  origins: readonly Origin[],
  moves: (origin: Origin) => boolean,
): Promise<SnapshotOf> {
  const { disk, lock, network, notices, project } = session;
  const installed = outputsOf(session);
  const moving = new Set(origins.filter(moves).map(keyOfOrigin));
  const snapshots = new Map<string, Snapshot>();
  const sources = groupBy(uniqueBy(origins, keyOfOrigin), (origin) => origin.address.location);
  await allInOrder(
    [...sources.values()].map(async (group) => {
      const { address } = group[0];
      refuseOwnOutput(group[0], session);
      if (address.kind === 'builtin') await refuseDowngrade(lock.sources.get(keyOfOrigin(group[0])), project.lock);
      else if (address.kind !== 'folder') session.options.progress?.step(`Fetching ${address.label}`);
      const wanted = group.map((origin) => {
        const key = keyOfOrigin(origin);
        return { ref: origin.ref, pin: moving.has(key) ? undefined : lock.sources.get(key), where: origin.refWhere };
      });
      const fetched = await openSource(address, wanted, { disk, network, installed, notices });
      for (const [index, origin] of group.entries())
        snapshots.set(keyOfOrigin(origin), await snapshotOf(origin, fetched[index] as FetchedTree, session));
    }),
  );
  return (origin) => {
    const own = snapshots.get(keyOfOrigin(origin)) as Snapshot;
    const shared = snapshots.get(keyOfOrigin({ ...origin, pinnedSeparately: undefined }));
    return shared && shared.pin.commit === own.pin.commit ? shared : own;
  };
}

/** One origin, at its locked pin if it has one, or else at its newest. */
export async function resolveOne(session: Session, origin: Origin, at: 'locked' | 'newest'): Promise<Snapshot> {
  return (await resolveOrigins(session, [origin], () => at === 'newest'))(origin);
}
