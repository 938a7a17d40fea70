import { join } from 'node:path';
import type { Disk } from '../base/disk.js';
import { type Notice, SkillsError, warning } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { VERSION } from '../base/package.js';
import type { Address } from './address.js';
import type { SourceContents } from './discover.js';
import type { RemoteRefs } from './git/output.js';
import { GitSource } from './git/source.js';
import { forgeOf } from './tokens.js';
import type { FetchedTree, Network, Pin, WantedRef } from './tree.js';

export interface SourceContext {
  readonly disk: Disk;
  readonly network: Network;
  /** Absolute paths that sync itself writes. A folder source that holds the project must not offer them back. */
  readonly installed: ReadonlySet<string>;
  readonly notices: Notice[];
}

function isBareRepository(disk: Disk, folder: string): boolean {
  return disk.kind(join(folder, 'HEAD')) === 'file' && disk.kind(join(folder, 'objects')) === 'folder';
}

function isRepository(disk: Disk, folder: string): boolean {
  return disk.kind(join(folder, '.git')) !== 'missing' || isBareRepository(disk, folder);
}

async function openFolder(address: Address, { disk, installed }: SourceContext): Promise<FetchedTree> {
  const root = disk.absolute(disk.realPath(address.location));
  if (disk.kind(root) !== 'folder') {
    throw new SkillsError(
      'source_not_found',
      `cannot read ${address.label}: there is no such folder`,
      'a folder is relative to .skillsrc.',
    );
  }
  const { readSourceFolder } = await import('./folder.js');
  return { tree: readSourceFolder(disk, root, installed), pin: address.kind === 'builtin' ? { package: VERSION } : {} };
}

async function openWhole(address: Address, pin: Pin | undefined, around: SourceContext): Promise<FetchedTree> {
  if (address.kind === 'archive') return (await import('./http/archive.js')).openArchive(address, pin, around.network);
  if (address.kind === 'site') return (await import('./http/site.js')).openSite(address, pin, around.network);
  return openFolder(address, around);
}

/** Handles the lack of Git, for a server that can do without. */
function orHosted<T>(address: Address, fallback: () => Promise<T>): (error: unknown) => Promise<T> {
  return (error) => {
    const isHosted = /^https?:/.test(address.location) && forgeOf(new URL(address.location).host) !== undefined;
    return isHosted && error instanceof SkillsError && error.code === 'git_missing'
      ? fallback()
      : Promise.reject(error);
  };
}

/** Opens the wanted refs of one source, in their order. */
export async function openSource(
  address: Address,
  wanted: readonly WantedRef[],
  around: SourceContext,
): Promise<FetchedTree[]> {
  const { disk, network, notices } = around;
  if (address.kind === 'git') {
    const withoutGit = async (): Promise<FetchedTree[]> =>
      (await import('./http/hosted.js')).openHosted(address, wanted, network);
    return new GitSource(address, network).open(wanted).catch(orHosted(address, withoutGit));
  }
  const isFolder = address.kind === 'folder';
  const inGit = wanted.filter(
    ({ ref }) => isFolder && (ref === undefined ? isBareRepository : isRepository)(disk, address.location),
  );
  const commits = inGit.length > 0 ? await new GitSource(address, network).open(inGit) : [];
  const plain = wanted.find((want) => !inGit.includes(want));
  const whole = plain && (await openWhole(address, plain.pin, around));
  return wanted.map((want) => {
    if (inGit.includes(want)) return commits.shift() as FetchedTree;
    if (want.ref !== undefined) {
      notices.push(
        warning(
          'ref_ignored',
          `${want.where}: ${address.label} is not a Git repository, so the ref "${want.ref}" is ignored`,
        ),
      );
    }
    return whole as FetchedTree;
  });
}

/** A source's branches and tags, if it has any. */
export async function listRefs(address: Address, disk: Disk, network: Network): Promise<RemoteRefs | undefined> {
  const hasRefs = address.kind === 'git' || (address.kind === 'folder' && isRepository(disk, address.location));
  const withoutGit = async (): Promise<RemoteRefs> => (await import('./http/hosted.js')).hostedRefs(address, network);
  return hasRefs ? new GitSource(address, network).refs().catch(orHosted(address, withoutGit)) : undefined;
}

/** Completes the pin of a source that has no commit, with a digest of all that it offers. */
export function withDigest(pin: Pin, offer: SourceContents): Pin {
  if (pin.commit || pin.digest) return pin;
  const lines = [
    ...[...offer.skills, ...offer.references.values()].flatMap(({ path, files }) =>
      [...files].map(([name, entry]) => `${path}/${name} ${entry.id}`),
    ),
    ...[...offer.workflows.values(), ...(offer.metadata ? [offer.metadata] : [])].map(
      ({ path, entry }) => `${path} ${entry.id}`,
    ),
  ];
  return { digest: `sha256:${sha256(lines.sort().join('\n').normalize('NFC'))}`, ...pin };
}
