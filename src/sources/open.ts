import { join } from 'node:path';
import type { Disk } from '../base/disk.js';
import { type Notice, SkillsError, warning } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { VERSION } from '../base/package.js';
import { isLocalArchiveName, type SourceAddress } from './address.js';
import type { SourceContents } from './contents.js';
import { forgeOf } from './credentials.js';
import type { RemoteRefs } from './git/output.js';
import { GitSource } from './git/source.js';
import type { NetworkOptions } from './network.js';
import type { FetchedTree, Revision, WantedRef } from './tree.js';

export interface SourceContext {
  readonly disk: Disk;
  readonly network: NetworkOptions;
  /** The absolute paths that sync writes. If a folder source holds the project, it must not offer these as skills. */
  readonly installed: ReadonlySet<string>;
  readonly notices: Notice[];
  /** For a package, the folders of the project that depend on it. */
  readonly dependents?: readonly string[];
}

function isBareRepository(disk: Disk, folder: string): boolean {
  return disk.kind(join(folder, 'HEAD')) === 'file' && disk.kind(join(folder, 'objects')) === 'folder';
}

function isRepository(disk: Disk, folder: string): boolean {
  return disk.kind(join(folder, '.git')) !== 'missing' || isBareRepository(disk, folder);
}

async function openFolder(address: SourceAddress, { disk, installed }: SourceContext): Promise<FetchedTree> {
  const root = disk.absolute(disk.realPath(address.location));
  const isArchive = isLocalArchiveName(address.location);
  if (isArchive && disk.kind(root) === 'file')
    return (await import('./http/archive.js')).openLocalArchive(root, address.label, disk);
  if (disk.kind(root) !== 'folder') {
    throw new SkillsError(
      'source_not_found',
      `cannot read ${address.label}: there is no such ${isArchive ? 'file' : 'folder'}`,
      'check the path, which starts at the folder of .skillsrc.',
    );
  }
  const { readSourceFolder } = await import('./folder.js');
  return {
    tree: readSourceFolder(disk, root, installed),
    revision: address.kind === 'builtin' ? { package: VERSION } : {},
  };
}

/** Opens a source that has no refs, and so has only one version. */
async function openUnversioned(
  address: SourceAddress,
  revision: Revision | undefined,
  context: SourceContext,
): Promise<FetchedTree> {
  if (address.package) return (await import('./packages/open.js')).openPackage(address.package, context);
  if (address.kind === 'archive')
    return (await import('./http/archive.js')).openArchive(address, revision, context.network);
  if (address.kind === 'site') return (await import('./http/site.js')).openSite(address, revision, context.network);
  return openFolder(address, context);
}

/** Gives an error handler that runs `fallback` if Git is not installed and the server is GitHub or GitLab. */
function ifGitIsMissing<T>(address: SourceAddress, fallback: () => Promise<T>): (error: unknown) => Promise<T> {
  return (error) => {
    const isHosted = /^https?:/.test(address.location) && forgeOf(new URL(address.location).host) !== undefined;
    const isGitMissing = error instanceof SkillsError && error.code === 'git_missing';
    return isHosted && isGitMissing ? fallback() : Promise.reject(error);
  };
}

/** Opens the wanted refs of one source, in their order. */
export async function openSource(
  address: SourceAddress,
  wanted: readonly WantedRef[],
  context: SourceContext,
): Promise<FetchedTree[]> {
  const { disk, network, notices } = context;
  if (address.kind === 'git') {
    const withoutGit = async (): Promise<FetchedTree[]> =>
      (await import('./http/hosted.js')).openHosted(address, wanted, network);
    return new GitSource(address, network).open(wanted).catch(ifGitIsMissing(address, withoutGit));
  }
  // A folder is read through Git if a ref is asked for, or if it is a bare repository and so has no files of its own.
  const needsGit = ({ ref }: WantedRef): boolean => {
    if (address.kind !== 'folder' || disk.kind(address.location) === 'file') return false;
    return ref === undefined ? isBareRepository(disk, address.location) : isRepository(disk, address.location);
  };
  const gitRefs = wanted.filter(needsGit);
  const gitTrees = gitRefs.length > 0 ? await new GitSource(address, network).open(gitRefs) : [];
  const otherRef = wanted.find((wantedRef) => !gitRefs.includes(wantedRef));
  const unversionedTree = otherRef && (await openUnversioned(address, otherRef.revision, context));
  return wanted.map((wantedRef) => {
    if (gitRefs.includes(wantedRef)) return gitTrees.shift() as FetchedTree;
    const { ref, where } = wantedRef;
    if (ref !== undefined) {
      const message = `${where}: ${address.label} is not a Git repository, so the ref "${ref}" is ignored`;
      notices.push(warning('ref_ignored', message, 'remove the ref.'));
    }
    return unversionedTree as FetchedTree;
  });
}

/** A source's branches and tags, if it has any. */
export async function listRefs(
  address: SourceAddress,
  disk: Disk,
  network: NetworkOptions,
): Promise<RemoteRefs | undefined> {
  const hasRefs = address.kind === 'git' || (address.kind === 'folder' && isRepository(disk, address.location));
  const withoutGit = async (): Promise<RemoteRefs> => (await import('./http/hosted.js')).hostedRefs(address, network);
  return hasRefs ? new GitSource(address, network).refs().catch(ifGitIsMissing(address, withoutGit)) : undefined;
}

/** Completes the revision of a source that has no commit, with a digest of all that it offers. */
export function withDigest(revision: Revision, contents: SourceContents): Revision {
  if (revision.commit || revision.digest) return revision;
  const bundleLines = [...contents.skills, ...contents.references.values()].flatMap(({ path, files }) =>
    [...files].map(([name, entry]) => `${path}/${name} ${entry.id}`),
  );
  const singleFiles = [...contents.workflows.values(), ...(contents.metadata ? [contents.metadata] : [])];
  const lines = [...bundleLines, ...singleFiles.map(({ path, entry }) => `${path} ${entry.id}`)];
  return { digest: `sha256:${sha256(lines.sort().join('\n').normalize('NFC'))}`, ...revision };
}
