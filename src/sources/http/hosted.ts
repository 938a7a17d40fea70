import { readFileSync } from 'node:fs';
import type { SourceAddress } from '../address.js';
import { forgeOf, tokenFor, usernameAsToken } from '../credentials.js';
import { isoDateOf, parseRefs, type RemoteRefs } from '../git/output.js';
import { missingRefError } from '../git/source.js';
import type { NetworkOptions } from '../network.js';
import type { FetchedTree, WantedRef } from '../tree.js';
import { listArchive, stripTopFolder } from './archive.js';
import { authorizationFor, basicAuthorization, download, lastDownload } from './downloads.js';

// Where Git is not installed, GitHub and GitLab still list their refs and pack any commit over HTTPS. The revision is the
// commit, as with Git, so the lock is the same either way. An archive's own bytes are not stable enough to lock.

export async function hostedRefs(address: SourceAddress, network: NetworkOptions): Promise<RemoteRefs> {
  const credentials = address.credentials ?? tokenFor(address.location) ?? usernameAsToken(address);
  const url = `${address.id}.git/info/refs?service=git-upload-pack`;
  const file = await download(
    { url, address, secretHeaders: credentials && basicAuthorization(credentials) },
    'file',
    network,
  );
  // Each line starts with its length in four hex digits, which would run into the commit id.
  return parseRefs(readFileSync(file.path, 'utf8').replace(/^(0000)?[\da-f]{4}(?=[\da-f]{40} )/gm, ''));
}

function archiveUrl(address: SourceAddress, commit: string, hasToken: boolean): string {
  const { host, origin, pathname } = new URL(address.id);
  if (forgeOf(host) === 'gitlab')
    return `${origin}/api/v4/projects/${encodeURIComponent(pathname.slice(1))}/repository/archive.tar.gz?sha=${commit}`;
  // GitHub accepts a token only in its API. Without a token the API has a low rate limit, which the plain URL has not.
  if (!hasToken) return `${address.id}/archive/${commit}.tar.gz`;
  const api = host === 'github.com' ? 'https://api.github.com' : `${origin}/api/v3`;
  return `${api}/repos${pathname}/tarball/${commit}`;
}

/** The commit that a ref names. Without Git, a commit's id cannot be shortened. */
function commitOf(ref: string | undefined, refs: RemoteRefs | undefined): string | undefined {
  if (ref === undefined) return refs?.head;
  return refs?.tags.get(ref) ?? refs?.branches.get(ref) ?? /^[\da-f]{40}$/.exec(ref)?.[0];
}

export async function openHosted(
  address: SourceAddress,
  wanted: readonly WantedRef[],
  network: NetworkOptions,
): Promise<FetchedTree[]> {
  const refs = wanted.every(({ revision }) => revision?.commit) ? undefined : await hostedRefs(address, network);
  const secretHeaders = authorizationFor(address, address.location);
  const open = async (wantedRef: WantedRef): Promise<FetchedTree> => {
    const { ref, revision } = wantedRef;
    const commit = revision?.commit ?? commitOf(ref, refs);
    if (!commit) throw missingRefError(address, wantedRef, refs as RemoteRefs);
    const url = archiveUrl(address, commit, secretHeaders !== undefined);
    const file = (await lastDownload(url)) ?? (await download({ url, address, secretHeaders }, 'sourceBytes', network));
    const { tree, modifiedAt } = await listArchive(file, address.label);
    const branch = ref === undefined || (refs?.branches.has(ref) && !refs.tags.has(ref)) || undefined;
    return {
      tree: stripTopFolder(tree),
      revision: revision?.commit ? revision : { commit, date: isoDateOf(modifiedAt ?? -1), branch },
    };
  };
  return Promise.all(wanted.map(open));
}
