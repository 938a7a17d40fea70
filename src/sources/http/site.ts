import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { limitedTo, sortBy, valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { enforceLimit, type Limit } from '../../base/limits.js';
import { pathProblem } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { isValidName } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import { SITE_INDEX_PATH, type SourceAddress } from '../address.js';
import type { NetworkOptions } from '../network.js';
import { BROKEN_LINK, followLinks } from '../symlinks.js';
import { BlobLoader, type FetchedTree, type Revision, type Store, type TreeEntry } from '../tree.js';
import { listArchive, requireLockedDigest, stripTopFolder } from './archive.js';
import { cachedDownload, type Download, download, lastDownload, storeAsDownload } from './downloads.js';

// Reads a website that follows the Agent Skills discovery draft. Version 0.2.0 of its index lists one file and its
// digest for each skill. An index without $schema is version 0.1.0, which lists each skill's files and has no digests.

const SCHEMA_V2 = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
const OLDER_INDEX_PATH = '/.well-known/skills/index.json';
/** For a missing file, storage buckets answer 403, and single-page apps answer with their page. */
const ABSENT_INDEX_CODES = ['source_not_found', 'source_forbidden', 'source_refused'];
const MAX_PARALLEL_DOWNLOADS = 8;

const skillName = z.string().check(z.refine(isValidName));
const entryV2 = z.object({
  name: skillName,
  type: z.enum(['skill-md', 'archive']),
  url: z.string(),
  digest: z.string().check(z.regex(/^sha256:[\da-f]{64}$/)),
});
const entryV1 = z.object({ name: skillName, files: z.array(z.union([z.string(), z.object({ path: z.string() })])) });

/** One file of a skill or, if it has no `path`, an archive of the whole skill. */
interface SiteFile {
  readonly skill: string;
  readonly path?: string;
  readonly digest?: string;
  readonly url?: string;
}

/** Everything that a site offers. The lock has the digest of this listing's JSON, so its keys must not change. */
interface Listing {
  readonly artifacts: readonly SiteFile[];
  readonly problems: readonly string[];
}

const downloadStore: Store = {
  async read(entries, take) {
    for (const entry of entries) take(entry, readFileSync((entry as TreeEntry & Download).path));
  },
};

/** The files that an entry of the index lists, or `undefined` if the entry is not valid. */
function parseEntry(entry: unknown, baseUrl: string, mayBeV1: boolean): SiteFile[] | undefined {
  const v2 = entryV2.safeParse(entry).data;
  if (v2 && URL.canParse(v2.url, baseUrl)) {
    const path = v2.type === 'archive' ? undefined : SKILL_FILE;
    return [{ skill: v2.name, path, digest: v2.digest, url: new URL(v2.url, baseUrl).href }];
  }
  const v1 = mayBeV1 ? entryV1.safeParse(entry).data : undefined;
  if (!v1) return undefined;
  const paths = v1.files.map((file) => (typeof file === 'string' ? file : file.path));
  if (paths.some((path) => pathProblem(path))) return undefined;
  enforceLimit('skillFiles', paths.length, v1.name, 'source_refused');
  return paths.map((path) => {
    const encodedPath = path.split('/').map(encodeURIComponent).join('/');
    return { skill: v1.name, path, url: new URL(`${v1.name}/${encodedPath}`, baseUrl).href };
  });
}

async function fetchIndex(url: string, address: SourceAddress, network: NetworkOptions): Promise<Listing> {
  const index = await download({ url: url + (address.query ?? ''), address }, 'file', network);
  const baseUrl = index.url ?? url;
  const document = parseJson(decode(readFileSync(index.path)));
  const schema = valueAt(document, '$schema');
  const skills = valueAt(document, 'skills');
  if (!Array.isArray(skills))
    throw new SkillsError(
      'source_refused',
      `${address.label} is not an index of skills`,
      'check the address. It should serve JSON with a "skills" list.',
    );
  if (schema !== undefined && schema !== SCHEMA_V2)
    throw new SkillsError(
      'source_refused',
      `${address.label} has the unknown format ${JSON.stringify(schema)}`,
      'upgrade skillsrc, since a newer one may read it.',
    );
  enforceLimit('sourceSkills', skills.length, address.label, 'source_refused');
  const problems: string[] = [];
  const artifacts = skills.flatMap((entry: unknown): SiteFile[] => {
    const files = parseEntry(entry, baseUrl, schema === undefined);
    if (files) return files;
    problems.push(
      `the entry ${JSON.stringify(valueAt(entry, 'name'))} lacks a valid name, type, url or digest, or has an unsafe path`,
    );
    return [];
  });
  return { artifacts, problems };
}

/** A site without the current index may have one of draft 0.1. If it has neither, the first error is the one to report. */
async function fetchEitherIndex(address: SourceAddress, network: NetworkOptions): Promise<Listing> {
  try {
    return await fetchIndex(address.location, address, network);
  } catch (error) {
    const isAbsent = error instanceof SkillsError && ABSENT_INDEX_CODES.includes(error.code);
    if (!isAbsent || !address.location.endsWith(SITE_INDEX_PATH)) throw error;
    const olderUrl = address.location.replace(SITE_INDEX_PATH, OLDER_INDEX_PATH);
    return fetchIndex(olderUrl, address, network).catch((olderError: unknown) => {
      throw olderError instanceof SkillsError && ABSENT_INDEX_CODES.includes(olderError.code) ? error : olderError;
    });
  }
}

function sizeLimitOf({ path }: SiteFile): Limit {
  if (path === undefined) return 'skillBytes';
  return path === SKILL_FILE ? 'skillFile' : 'file';
}

/** Downloads the index and every file that it lists. */
async function fetchListing(address: SourceAddress, network: NetworkOptions): Promise<Listing> {
  const { artifacts, problems } = await fetchEitherIndex(address, network);
  let totalBytes = 0;
  const fetchFile = async (file: SiteFile): Promise<SiteFile> => {
    const { url = '', skill, path, digest } = file;
    const stored = (await cachedDownload(digest)) ?? (await download({ url, address }, sizeLimitOf(file), network));
    totalBytes += statSync(stored.path).size;
    enforceLimit('sourceBytes', totalBytes, address.label, 'source_refused');
    return { skill, path, digest: digest ?? stored.digest };
  };
  const inTurn = limitedTo(MAX_PARALLEL_DOWNLOADS);
  const fetched = await Promise.all(artifacts.map((file) => inTurn(() => fetchFile(file))));
  return { artifacts: sortBy(fetched, ({ skill, path }) => `${skill}/${path}`), problems };
}

async function treeEntriesOf({ skill, path }: SiteFile, file: Download): Promise<[string, TreeEntry][]> {
  if (path !== undefined) {
    const entry = {
      ...file,
      kind: 'file',
      id: file.digest,
      executable: false,
      size: statSync(file.path).size,
      store: downloadStore,
    } as const;
    return [[`${skill}/${path}`, entry]];
  }
  // The archive's links are followed now, by themselves, so that they cannot reach the site's other skills.
  const archive = await listArchive(file, skill);
  const { tree } = await followLinks(stripTopFolder(archive.tree), new BlobLoader(), skill);
  if (!tree.has(SKILL_FILE))
    throw new SkillsError('source_refused', `the archive of ${skill} has no ${SKILL_FILE} at its top`);
  return [...tree].map(([inner, entry]) => [`${skill}/${inner}`, entry.kind === 'link' ? BROKEN_LINK : entry]);
}

/** Builds a tree from the cached files. `isComplete` is false if the cache lacks any of them. */
async function treeOf(listing: Listing, digest: string): Promise<FetchedTree & { isComplete: boolean }> {
  const tree = new Map<string, TreeEntry>();
  const problems = [...listing.problems];
  let isComplete = true;
  for (const siteFile of listing.artifacts) {
    const file = await cachedDownload(siteFile.digest);
    isComplete &&= file !== undefined;
    try {
      if (!file) throw new SkillsError('source_refused', `${siteFile.skill} does not match the digest in the index`);
      for (const [path, entry] of await treeEntriesOf(siteFile, file)) tree.set(path, entry);
    } catch (error) {
      if (!(error instanceof SkillsError)) throw error;
      problems.push(error.message);
    }
  }
  return { tree, revision: { digest }, problems, isComplete };
}

export async function openSite(
  address: SourceAddress,
  revision: Revision | undefined,
  network: NetworkOptions,
): Promise<FetchedTree> {
  const cacheKey = `listing of ${address.location}`;
  const useLastDownload = !revision?.digest && network.offline;
  const stored = useLastDownload ? await lastDownload(cacheKey) : await cachedDownload(revision?.digest);
  const cached = stored && (await treeOf(JSON.parse(readFileSync(stored.path, 'utf8')) as Listing, stored.digest));
  if (cached?.isComplete) return cached;
  const listing = await fetchListing(address, network);
  const digest = storeAsDownload(cacheKey, JSON.stringify(listing));
  requireLockedDigest(revision, digest, address);
  return treeOf(listing, digest);
}
