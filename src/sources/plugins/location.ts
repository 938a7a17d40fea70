import { posix } from 'node:path';
import { resultOrError, SkillsError } from '../../base/errors.js';
import { joinPath, leavesRoot, pathProblem } from '../../base/paths.js';
import { isFullCommitId } from '../../model/commit-id.js';
import { isFolderAddress, isLoopback, isSafeRef, parseAddress, redact, type SourceAddress } from '../address.js';
import type { Revision } from '../tree.js';
import type { CatalogueEntry } from './formats.js';

// A catalogue is untrusted input. This module is the only place where its text becomes an address or a path.

export interface RemoteLocation {
  readonly kind: 'remote';
  readonly address: SourceAddress;
  readonly ref: string | undefined;
  /** The commit or digest that the catalogue names, if it names one. */
  readonly revision: Revision | undefined;
  readonly path: string;
}

/** Where a plugin's files are. A refusal's `reason` is a clause about the plugin, such as "its path escapes". */
export type PluginLocation =
  | { readonly kind: 'folder'; readonly path: string }
  | RemoteLocation
  | { readonly kind: 'refused'; readonly reason: string };

/** The catalogue that an entry stands in. */
export interface CataloguePlace {
  readonly address: SourceAddress;
  /** The folder of the source that the catalogue's paths start from. */
  readonly root: string;
  /** The catalogue's `metadata.pluginRoot`. */
  readonly pluginRoot: string | undefined;
  hasFolder(path: string): boolean;
}

type SourceObject = Exclude<CatalogueEntry['source'], string>;

export function refused(reason: string): PluginLocation {
  return { kind: 'refused', reason };
}

/** Joins a path of a catalogue or a manifest to its folder. The result is `undefined` if the path leaves that folder. */
export function pathInside(folder: string, written: string): string | undefined {
  const path = posix.normalize(written.trim().replaceAll('\\', '/')).replace(/(?<=.)\/+$/, '');
  if (path === '.') return folder;
  return leavesRoot(path) || path.startsWith('~') || pathProblem(path) ? undefined : joinPath(folder, path);
}

function escapes(path: string): PluginLocation {
  return refused(`its path "${redact(path)}" escapes the repository`);
}

function folderLocation(written: string, { root, pluginRoot = '.', hasFolder }: CataloguePlace): PluginLocation {
  const fromRoot = pathInside(root, written);
  const pluginsFolder = pathInside(root, pluginRoot);
  if (fromRoot === undefined) return escapes(written);
  if (pluginsFolder === undefined) return escapes(pluginRoot);
  // Some catalogues set `pluginRoot` and still write whole paths.
  const fromPluginsFolder = pathInside(pluginsFolder, written) as string;
  const path = [fromPluginsFolder, fromRoot].find(hasFolder);
  return path === undefined ? refused(`its folder "${written}" is not in the repository`) : { kind: 'folder', path };
}

function isOnDisk({ kind, location }: SourceAddress): boolean {
  return kind === 'folder' || kind === 'builtin' || location.startsWith('file:');
}

function isOnLoopback({ location }: SourceAddress): boolean {
  // An address in Git's short form, such as `git@localhost:repo`, is an SSH address.
  const url = location.includes('://') ? location.replace(/^\w+:/, 'http:') : `http://${location.split(':')[0]}`;
  return URL.canParse(url) && isLoopback(new URL(url));
}

/** Why a catalogue may not lead to this address. A catalogue from elsewhere must not read anything on this machine. */
function addressProblem(address: SourceAddress, catalogue: SourceAddress): string | undefined {
  if (address.credentials?.password) return 'holds a password';
  if (isOnDisk(catalogue)) return undefined;
  const isOnThisMachine = isOnDisk(address) || (isOnLoopback(address) && !isOnLoopback(catalogue));
  return isOnThisMachine ? 'is on this machine, which a remote catalogue may not name' : undefined;
}

function revisionOf({ sha, sha256, source }: SourceObject): Revision | 'invalid' | undefined {
  const hash = (source === 'archive' ? sha256 : sha)?.toLowerCase();
  if (hash === undefined) return undefined;
  if (source === 'archive') return /^[\da-f]{64}$/.test(hash) ? { digest: `sha256:${hash}` } : 'invalid';
  return isFullCommitId(hash) ? { commit: hash } : 'invalid';
}

function remoteLocation(source: SourceObject, written: string, place: CataloguePlace): PluginLocation {
  const subject = `its address "${redact(written)}"`;
  if (isFolderAddress(written)) return refused(`${subject} is a local path, which a catalogue may not name`);
  const parsed = resultOrError(() => parseAddress(written, '', 'the catalogue'));
  const isArchive = source.source === 'archive';
  if (parsed instanceof SkillsError) return refused(`${subject} is not a safe URL`);
  const problem = addressProblem(parsed, place.address);
  if (problem) return refused(`${subject} ${problem}`);
  if (isArchive ? !/^https?:/.test(parsed.location) : parsed.kind !== 'git')
    return refused(`${subject} is not ${isArchive ? 'an https URL' : 'a Git repository'}`);

  const revision = revisionOf(source);
  if (revision === 'invalid') return refused(`its ${isArchive ? '`sha256`' : '`sha`'} is not a whole hash`);
  const ref = revision || isArchive ? undefined : source.ref || undefined;
  if (ref !== undefined && !isSafeRef(ref)) return refused(`its ref "${ref}" is not a valid name`);
  const path = pathInside('', source.path || '.');
  if (path === undefined) return escapes(source.path ?? '');
  const address: SourceAddress = { ...parsed, kind: isArchive ? 'archive' : 'git', similarFolder: undefined };
  return { kind: 'remote', address, ref, revision, path };
}

/** Reads an entry's `source`. */
export function locationOf({ source }: CatalogueEntry, place: CataloguePlace): PluginLocation {
  if (typeof source === 'string')
    return /^[\w+.-]+:\/\//.test(source)
      ? remoteLocation({ source: 'url' }, source, place)
      : folderLocation(source, place);

  switch (source.source) {
    case 'local':
      return folderLocation(source.path ?? '.', place);
    case 'github':
    case 'url':
    case 'git':
    case 'git-subdir':
    case 'archive': {
      const written = (source.repo ?? source.url ?? '').trim();
      // Codex writes a plugin of the same repository as a relative URL.
      const isRelative = /^\.\.?([\\/]|$)/.test(written) && source.source !== 'archive';
      if (isRelative) return folderLocation(posix.join(written, source.path ?? '.'), { ...place, pluginRoot: '.' });
      return remoteLocation(source, written, place);
    }
    case 'npm':
      return refused(
        `it is the npm package ${source.package}; install that as a dependency, and run \`skills add npm:${source.package}\``,
      );
    case 'command':
      return refused('its source is a command, and skillsrc never runs what a catalogue names');
    default:
      return refused(`its source has the unknown type "${source.source}"`);
  }
}
