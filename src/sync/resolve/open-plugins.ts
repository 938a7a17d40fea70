import { allInOrder, type Limiter, limitedTo } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import type { Origin } from '../../project/config/types.js';
import { whileFetching } from '../../sources/network.js';
import { type LoadedPlugin, type LocatedPlugin, loadPlugins } from '../../sources/plugins/load.js';
import type { Plugin } from '../../sources/plugins/marketplace.js';
import type { Snapshot, SourceAccess } from '../../sources/snapshot.js';
import { keyOfOrigin } from './locked-requests.js';
import { type ResolveInput, resolveOne } from './resolve-sources.js';

/** Each fetch is a Git process, so a catalogue of hundreds is not fetched all at once. */
const MAX_FETCHES = 16;

/** A plugin as a marketplace lists it. */
export interface ListedPlugin {
  readonly plugin: Plugin;
  readonly marketplace: Snapshot;
  /** Whether a plugin whose catalogue names no commit leaves the one in the lock. */
  readonly isUpdated: boolean;
}

/** Gives the snapshot that holds a plugin's files, or a clause that says why there is none. */
async function locate(
  { plugin, marketplace, isUpdated }: ListedPlugin,
  input: ResolveInput,
  access: SourceAccess,
  inTurn: Limiter,
): Promise<LocatedPlugin | string> {
  const { location } = plugin;
  if (location.kind === 'refused') return location.reason;
  if (location.kind === 'folder') return { plugin, snapshot: marketplace, root: location.path };

  const { address, ref, path } = location;
  const refWhere = `the plugin ${plugin.name} of ${marketplace.address.label}`;
  const origin: Origin = {
    address,
    ref,
    base: path,
    refPath: [],
    refWhere,
    lockedSeparately: plugin.name,
    isPlugin: true,
  };
  const revision = location.revision ?? (isUpdated ? undefined : input.lock.sources.get(keyOfOrigin(origin)));
  const open = async (): ReturnType<typeof locate> => {
    try {
      const snapshot = await resolveOne(origin, revision, input, access);
      return snapshot.isFolderGone
        ? `there is no folder "${path}" in ${address.label}`
        : { plugin, snapshot, root: path };
    } catch (error) {
      if (!(error instanceof SkillsError)) throw error;
      // These are faults of the catalogue's entry, which must not spoil the other plugins.
      if (error.code === 'ref_not_found') return `${address.label} has no ref "${ref ?? 'HEAD'}"`;
      if (error.code === 'source_changed' && location.revision)
        return `${address.label} does not have the ${location.revision.commit ? 'commit' : 'content'} that the catalogue names`;
      throw new SkillsError(error.code, `${refWhere}: ${error.message}`, error.hint, error);
    }
  };
  return whileFetching(address, access.network, () => inTurn(open));
}

/** Fetches plugins side by side and reads them. In place of one that must not be installed, it gives the reason. */
export async function openPlugins(
  listed: readonly ListedPlugin[],
  input: ResolveInput,
  access: SourceAccess,
): Promise<(LoadedPlugin | string)[]> {
  const inTurn = limitedTo(MAX_FETCHES);
  const located = await allInOrder(listed.map((item) => locate(item, input, access, inTurn)));
  const loaded = await loadPlugins(
    located.filter((item) => typeof item !== 'string'),
    access.blobs,
  );
  return located.map((item) => {
    if (typeof item === 'string') return item;
    const plugin = loaded.shift() as LoadedPlugin;
    return plugin.refusal ?? plugin;
  });
}
