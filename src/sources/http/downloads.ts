import { closeSync, createReadStream, openSync, renameSync, writeFileSync } from 'node:fs';
import { valueAt } from '../../base/collections.js';
import { readIfPresent, remove, temporaryName, writeAtomic } from '../../base/files.js';
import { hasher, keyOf, sha256 } from '../../base/hash.js';
import { enforceLimit, type Limit } from '../../base/limits.js';
import { parseJson } from '../../base/text.js';
import { cacheFolder } from '../../base/user-folders.js';
import type { Address, Credentials } from '../address.js';
import { notCached } from '../failures.js';
import { tokenFor } from '../tokens.js';
import type { Network } from '../tree.js';
import type { Get, Response } from './client.js';

/** A file in the cache, named by its digest. */
export interface Download {
  readonly digest: string;
  readonly path: string;
  /** Where it came from, after redirects, if it was fetched just now. */
  readonly url?: string;
}

function pathOf(digest: string): string {
  return cacheFolder('downloads', digest.replace(':', '-'));
}

/** The cached file with this digest, if it is there and whole. */
export async function cachedDownload(digest: string | undefined): Promise<Download | undefined> {
  if (!digest || !/^sha256:[\da-f]{64}$/.test(digest)) return undefined;
  const hash = hasher();
  try {
    for await (const chunk of createReadStream(pathOf(digest))) hash.update(chunk as Buffer);
  } catch {
    return undefined;
  }
  return `sha256:${hash.digest('hex')}` === digest ? { digest, path: pathOf(digest) } : undefined;
}

function notePath(url: string): string {
  return cacheFolder('downloads', `${keyOf(url)}.json`);
}

/** What a URL gave when it was last fetched. */
export async function lastDownload(url: string): Promise<(Download & { etag?: string }) | undefined> {
  const note = parseJson(readIfPresent(notePath(url))?.toString() ?? '');
  const download = await cachedDownload(String(valueAt(note, 'digest')));
  const etag = valueAt(note, 'etag');
  return download && { ...download, etag: typeof etag === 'string' ? etag : undefined };
}

/** Keeps a text as if it had been downloaded from a URL. */
export function keepAsDownload(url: string, text: string): string {
  const digest = `sha256:${sha256(text)}`;
  writeAtomic(pathOf(digest), text);
  writeAtomic(notePath(url), JSON.stringify({ digest }));
  return digest;
}

export function basicAuthorization({ username, password }: Credentials): Record<string, string> {
  return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
}

/** The source's credentials as headers, for a URL on the source's own origin. */
export function authorizationFor(address: Address, url: string): Record<string, string> | undefined {
  if (new URL(url).origin !== new URL(address.location).origin) return undefined;
  if (address.credentials) return basicAuthorization(address.credentials);
  const token = tokenFor(address.location);
  return (
    token &&
    (token.variable === 'CI_JOB_TOKEN'
      ? { 'job-token': token.password }
      : { authorization: `Bearer ${token.password}` })
  );
}

async function save(response: Response, limit: Limit, subject: string): Promise<string> {
  const temporary = temporaryName(cacheFolder('downloads', keyOf(response.url + Math.random())));
  const file = openSync(temporary, 'w');
  const hash = hasher();
  try {
    try {
      let size = 0;
      enforceLimit(limit, Number(response.headers['content-length'] ?? 0), subject, 'source_refused');
      for await (const chunk of response.body as AsyncIterable<Buffer>) {
        size += chunk.length;
        enforceLimit(limit, size, subject, 'source_refused');
        hash.update(chunk);
        writeFileSync(file, chunk);
      }
    } finally {
      closeSync(file);
      response.body.on('error', () => undefined).destroy();
    }
    const digest = `sha256:${hash.digest('hex')}`;
    renameSync(temporary, pathOf(digest));
    return digest;
  } finally {
    remove(temporary);
  }
}

/** Downloads to the cache, unless the server says by the ETag that the cache has it. Offline, the last download serves. */
export async function download(target: Get, limit: Limit, network: Network): Promise<Download> {
  const last = await lastDownload(target.url);
  if (network.offline && last) return last;
  if (network.offline) throw notCached(target.address, 'the download');
  const { get } = await import('./client.js');
  return get(
    { secretHeaders: authorizationFor(target.address, target.url), ...target, etag: last?.etag },
    async (response) => {
      if (response.statusCode === 304 && last) return response.body.dump().then(() => ({ ...last, url: response.url }));
      const digest = await save(response, limit, `the download from ${target.address.label}`);
      writeAtomic(notePath(target.url), JSON.stringify({ digest, etag: response.headers.etag }));
      return { digest, path: pathOf(digest), url: response.url };
    },
  );
}
