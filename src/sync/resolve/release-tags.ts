import { groupBy, uniqueBy } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import type { Notice } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import { configFolderOf, readSettings } from '../../project/config/config.js';
import { readConfigFile } from '../../project/config/file.js';
import { configSchema, personalSchema } from '../../project/config/schema.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import { presetsNamedIn } from '../../project/presets/layers.js';
import type { RemoteRefs } from '../../sources/git/output.js';
import type { NetworkOptions } from '../../sources/network.js';
import { listRefs } from '../../sources/open.js';
import { pinOn } from './pins.js';
import { isPresetUpdated, isUpdated, type UpdateTargets } from './update.js';

// An update moves the release tags in the project's own file. The tags in a preset are for its maintainers to move.

interface Update {
  readonly targets: UpdateTargets;
  readonly major: boolean;
}

interface Moved {
  readonly configText: string;
  readonly notices: readonly Notice[];
}

type RefEditors = typeof import('../../project/config/set-ref.js');

/** The refs of each source by its location. Each source is asked once, and all are asked side by side. */
export async function refsOf(
  origins: readonly Origin[],
  disk: Disk,
  network: NetworkOptions,
): Promise<Map<string, RemoteRefs | undefined>> {
  const sources = [...groupBy(origins, ({ address }) => address.location)];
  const listings = sources.map(
    async ([location, [{ address }]]) => [location, await listRefs(address, disk, network)] as const,
  );
  return new Map(await Promise.all(listings));
}

async function moveTags<T extends Origin & { readonly name: string }>(
  origins: readonly T[],
  { configText, disk, major, network }: { configText: string; disk: Disk; major: boolean; network: NetworkOptions },
  edit: (editors: RefEditors, text: string, origin: T, ref: string) => string,
): Promise<Moved> {
  const tagged = origins.filter(({ ref }) => /\d\.\d/.test(ref ?? ''));
  if (tagged.length === 0) return { configText, notices: [] };
  const [refsBySource, { newerReleases }, editors] = await Promise.all([
    refsOf(tagged, disk, network),
    import('../../sources/releases.js'),
    import('../../project/config/set-ref.js'),
  ]);
  const notices: Notice[] = [];
  let text = configText;
  for (const origin of uniqueBy(tagged, ({ refPath }) => refPath.join())) {
    const { ref = '', address, name } = origin;
    const refs = refsBySource.get(address.location);
    const { wanted, latest } = refs ? newerReleases(ref, refs) : {};
    const next = major ? latest : wanted;
    if (next) {
      text = edit(editors, text, origin, next);
      notices.push({ level: 'info', code: 'ref_moved', message: `Moved ${name} from ${ref} to ${next}.` });
    }
    if (latest !== next) {
      const message = `${latest} is a new major version; \`skills update --major\` takes it.`;
      notices.push({ level: 'info', code: 'major_available', message });
    }
  }
  return { configText: text, notices };
}

/** Gives the config's text with the release tag of each category and source moved to its newest release. */
export function moveReleaseTags(
  { project, disk, config, configText }: Pick<LoadedProject, 'project' | 'disk' | 'config' | 'configText'>,
  { targets, major }: Update,
  network: NetworkOptions,
): Promise<Moved> {
  const file = readConfigFile(configText, nameOf(project.config), project.personal ? personalSchema : configSchema);
  const { requests } = readSettings(file, configFolderOf(project), config.registry.address);
  const moving = requests.filter((request) => isUpdated(request, targets) && !pinOn(request, config));
  return moveTags(moving, { configText, disk, major, network }, ({ setRef }, ...edit) => setRef(...edit));
}

/** Gives the config's text with the release tag of each preset moved to its newest release. */
export function movePresetTags(
  { project, disk, configText }: Pick<LoadedProject, 'project' | 'disk' | 'configText'>,
  { targets, major }: Update,
  network: NetworkOptions,
): Promise<Moved> {
  const moving = presetsNamedIn(readConfigFile(configText, nameOf(project.config)), configFolderOf(project))
    .filter((preset) => isPresetUpdated(preset, targets))
    .map((preset) => ({ ...preset, name: `the preset ${preset.label}` }));
  return moveTags(moving, { configText, disk, major, network }, ({ setPresetRef }, ...edit) => setPresetRef(...edit));
}
