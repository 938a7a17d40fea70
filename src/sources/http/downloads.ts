import { closeSync, createReadStream, openSync, writeFileSync } from 'node:fs';
import { valueAt } from '../../base/collections.js';
import { readIfPresent, remove, rename, temporaryName, writeAtomic } from '../../base/files.js';
import { createSha256, sha256, shortHash } from '../../base/hash.js';
import { enforceLimit, type Limit } from '../../base/limits.js';
import { untilFree } from '../../base/mutex.js';
import { parseJson } from '../../base/text.js';
import { cacheFolder } from '../../base/user-folders.js';
import type { Credentials, SourceAddress } from '../address.js';
import { downloadsMutex, markAsUsed } from '../cache/usage.js';
import { tokenFor, usernameAsToken } from '../credentials.js';
import { notCached } from '../failures.js';
import type { NetworkOptions } from '../network.js';
import type { HttpRequest, HttpResponse } from './client.js';

/** A file in the cache, named by its digest. */
export interface Download {
  readonly digest: string;
  readonly path: string;
  /** The URL after any redirects. It is known only if this run fetched the file. */
  readonly url?: string;
}

function downloadPath(digest: string): string {
  return cacheFolder('downloads', digest.replace(':', '-'));
}

/** The cached file with this digest, unless it is missing or damaged. */
export async function cachedDownload(digest: string | undefined): Promise<Download | undefined> {
  if (!digest || !/^sha256:[\da-f]{64}$/.test(digest)) return undefined;
  // A prune that starts after this mark spares the file. One that started earlier is waited for.
  markAsUsed(downloadPath(digest));
  await untilFree(downloadsMutex());
  const hash = createSha256();
  try {
    for await (const chunk of createReadStream(downloadPath(digest))) hash.update(chunk as Buffer);
  } catch {
    return undefined;
  }
  return `sha256:${hash.digest('hex')}` === digest ? { digest, path: downloadPath(digest) } : undefined;
}

/** The file that records which digest and ETag a URL gave last. */
function urlRecordPath(url: string): string {
  return cacheFolder('downloads', `${shortHash(url)}.json`);
}

function recordDownload(url: string, record: { digest: string; etag?: unknown }): void {
  writeAtomic(urlRecordPath(url), JSON.stringify(record));
  for (const path of [urlRecordPath(url), downloadPath(record.digest)]) markAsUsed(path);
}

/** The file that a URL gave when it was last fetched, if the cache still has it. */
export async function lastDownload(url: string): Promise<(Download & { etag?: string }) | undefined> {
  markAsUsed(urlRecordPath(url));
  const record = parseJson(readIfPresent(urlRecordPath(url))?.toString() ?? '');
  const download = await cachedDownload(String(valueAt(record, 'digest')));
  const etag = valueAt(record, 'etag');
  return download && { ...download, etag: typeof etag === 'string' ? etag : undefined };
}

/** Stores a text in the cache as if it had been downloaded from a URL, and gives its digest. */
export function storeAsDownload(url: string, text: string): string {
  const digest = `sha256:${sha256(text)}`;
  writeAtomic(downloadPath(digest), text);
  recordDownload(url, { digest });
  return digest;
}

export function basicAuthorization({ username, password }: Credentials): Record<string, string> {
  return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
}

/** The headers that carry the source's credentials. A URL on another origin gets none. */
export function authorizationFor(address: SourceAddress, url: string): Record<string, string> | undefined {
  if (new URL(url).origin !== new URL(address.location).origin) return undefined;
  const token = tokenFor(address.location);
  const credentials = address.credentials ?? (token ? undefined : usernameAsToken(address));
  if (credentials) return basicAuthorization(credentials);
  if (!token) return undefined;
  // GitLab accepts a CI job's token only in a header of its own.
  if (token.variable === 'CI_JOB_TOKEN') return { 'job-token': token.password };
  return { authorization: `Bearer ${token.password}` };
}

/** Streams a response into the cache, and gives its digest. */
async function saveResponse(response: HttpResponse, limit: Limit, subject: string): Promise<string> {
  const temporary = temporaryName(cacheFolder('downloads', shortHash(response.url + Math.random())));
  const file = openSync(temporary, 'w');
  const hash = createSha256();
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
    rename(temporary, downloadPath(digest));
    return digest;
  } finally {
    remove(temporary);
  }
}

/**
 * Downloads a URL into the cache. The last download is used instead if the run is offline, or if the server says by
 * the ETag that it has not changed.
 */
export async function download(target: HttpRequest, limit: Limit, network: NetworkOptions): Promise<Download> {
  const { url, address } = target;
  const previous = await lastDownload(url);
  if (network.offline && previous) return previous;
  if (network.offline) throw notCached(address, 'the download');
  const { get } = await import('./client.js');
  const request = { secretHeaders: authorizationFor(address, url), ...target, etag: previous?.etag };
  return get(request, async (response) => {
    if (response.statusCode === 304 && previous) {
      await response.body.dump();
      return { ...previous, url: response.url };
    }
    const digest = await saveResponse(response, limit, `the download from ${address.label}`);
    recordDownload(url, { digest, etag: response.headers.etag });
    return { digest, path: downloadPath(digest), url: response.url };
  });
}
