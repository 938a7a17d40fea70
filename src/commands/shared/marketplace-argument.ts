import { join } from 'node:path';
import { valueAt } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { readIfPresent } from '../../base/files.js';
import { didYouMean } from '../../base/suggest.js';
import { parseJson } from '../../base/text.js';
import { homeFolder } from '../../base/user-folders.js';
import type { SourceRequest } from '../../project/config/types.js';
import { isFolderAddress } from '../../sources/address.js';
import { isMarketplaceCalled } from '../../sources/plugins/marketplace.js';
import type { Resolved } from '../../sync/resolve/resolve-sources.js';
import { openConfiguredSources, type SourceLookup } from './source-lookup.js';

// These functions read `plugin@marketplace`, the form in which plugins' READMEs tell people to install them.

/** The marketplaces that Claude Code and Copilot know without being told. */
const DEFAULT_MARKETPLACES = new Map([
  ['claude-plugins-official', 'anthropics/claude-plugins-official'],
  ['awesome-copilot', 'github/awesome-copilot'],
  ['copilot-plugins', 'github/copilot-plugins'],
]);

/** The marketplace may also be an address. An SSH address such as `git@host:repo` is not of this form. */
export function parsePluginArgument(argument: string): { plugin: string; marketplace: string } | undefined {
  const [, plugin, marketplace] = /^(\w[\w.-]*)@([^:]+|[a-z+]+:\/\/.+)$/.exec(argument.trim()) ?? [];
  return plugin && marketplace ? { plugin, marketplace } : undefined;
}

/** The address of a marketplace that this user has added to Claude Code. */
function addressInClaudeCode(name: string): string | undefined {
  const folder = process.env.CLAUDE_CONFIG_DIR || join(homeFolder(name), '.claude');
  const known = parseJson(readIfPresent(join(folder, 'plugins', 'known_marketplaces.json'))?.toString() ?? '');
  const textAt = (key: string): string | undefined => {
    const value = valueAt(known, name, 'source', key);
    return typeof value === 'string' ? value : undefined;
  };
  const [address, ref] = [textAt('repo') ?? textAt('url') ?? textAt('path'), textAt('ref')];
  return address && ref ? `${address}#${ref}` : address;
}

/** Finds a marketplace by its name among the config's sources, and otherwise gives its address. */
export async function findMarketplace(name: string, lookup: SourceLookup): Promise<Resolved<SourceRequest> | string> {
  if (name.includes('/') || isFolderAddress(name)) return name;
  const sources = await openConfiguredSources(lookup);
  const configured = sources.find(({ snapshot }) =>
    isMarketplaceCalled(name, snapshot.contents.marketplace, snapshot.address),
  );
  const found = configured ?? DEFAULT_MARKETPLACES.get(name) ?? addressInClaudeCode(name);
  if (found) return found;
  const known = [
    ...sources.flatMap(({ snapshot }) => snapshot.contents.marketplace.names),
    ...DEFAULT_MARKETPLACES.keys(),
  ];
  const hint = `${didYouMean(name, known)}Give its address the first time, as in \`skills add owner/repo --plugin <name>\`.`;
  throw new SkillsError(
    'plugin_not_found',
    `no marketplace "${name}" among the sources of ${lookup.loaded.project.config}`,
    hint,
  );
}
