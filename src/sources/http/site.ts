import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { sortBy, valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { enforceLimit } from '../../base/limits.js';
import { pathProblem } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { isValidName } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Address } from '../address.js';
import { followLinks } from '../symlinks.js';
import { Blobs, type FetchedTree, type Network, type Pin, type Store, type TreeEntry } from '../tree.js';
import { listArchive, requireLocked, unwrap } from './archive.js';
import { cachedDownload, type Download, download, keepAsDownload, lastDownload } from './downloads.js';

// The Agent Skills discovery draft. Version 0.2.0 lists one artifact and its digest for each skill. An index without
// $schema is version 0.1.0, which lists each skill's files and has no digests.

const SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
const AT_ONCE = 8;

const name = z.string().check(z.refine(isValidName));
const current = z.object({
  name,
  type: z.enum(['skill-md', 'archive']),
  url: z.string(),
  digest: z.string().check(z.regex(/^sha256:[\da-f]{64}$/)),
});
const older = z.object({ name, files: z.array(z.union([z.string(), z.object({ path: z.string() })])) });

/** A file of a skill, or with `path` absent, an archive of all of it. */
interface Artifact {
  readonly skill: string;
  readonly path?: string;
  readonly digest?: string;
  readonly url?: string;
}

/** What the lock's digest stands for. */
interface Listing {
  readonly artifacts: readonly Artifact[];
  readonly problems: readonly string[];
}

const files: Store = {
  read: async (entries) => entries.map((entry) => readFileSync((entry as TreeEntry & Download).path)),
};

function readIndex(index: Download, address: Address): Listing {
  const base = index.url ?? address.location;
  const document = parseJson(decode(readFileSync(index.path)));
  const [schema, skills] = [valueAt(document, '$schema'), valueAt(document, 'skills')];
  if (!Array.isArray(skills))
    throw new SkillsError(
      'source_refused',
      `${address.label} is not an index of skills`,
      'it should be JSON with a "skills" list.',
    );
  if (schema !== undefined && schema !== SCHEMA)
    throw new SkillsError(
      'source_refused',
      `${address.label} has the unknown format ${JSON.stringify(schema)}`,
      'a newer skillsrc may read it.',
    );
  enforceLimit('sourceSkills', skills.length, address.label, 'source_refused');
  const problems: string[] = [];
  const artifacts = skills.flatMap((entry: unknown): Artifact[] => {
    const [one, many] = [current.safeParse(entry).data, schema === undefined ? older.safeParse(entry).data : undefined];
    if (one && URL.canParse(one.url, base)) {
      return [
        {
          skill: one.name,
          path: one.type === 'archive' ? undefined : SKILL_FILE,
          digest: one.digest,
          url: new URL(one.url, base).href,
        },
      ];
    }
    const paths = many?.files.map((file) => (typeof file === 'string' ? file : file.path));
    if (many && paths?.every((path) => !pathProblem(path))) {
      enforceLimit('skillFiles', paths.length, many.name, 'source_refused');
      return paths.map((path) => ({
        skill: many.name,
        path,
        url: new URL(`${many.name}/${path.split('/').map(encodeURIComponent).join('/')}`, base).href,
      }));
    }
    problems.push(
      `the entry ${JSON.stringify(valueAt(entry, 'name'))} lacks a valid name, type, url or digest, or has an unsafe path`,
    );
    return [];
  });
  return { artifacts, problems };
}

async function fetchListing(address: Address, network: Network): Promise<Listing> {
  const { artifacts, problems } = readIndex(
    await download({ url: address.location + (address.query ?? ''), address }, 'file', network),
    address,
  );
  const queue = [...artifacts];
  const fetched: Artifact[] = [];
  let total = 0;
  const work = async (): Promise<void> => {
    for (let next = queue.pop(); next; next = queue.pop()) {
      const { url = '', skill, path, digest } = next;
      const limit = path === undefined ? 'skillBytes' : path === SKILL_FILE ? 'skillFile' : 'file';
      const file = (await cachedDownload(digest)) ?? (await download({ url, address }, limit, network));
      total += statSync(file.path).size;
      enforceLimit('sourceBytes', total, address.label, 'source_refused');
      fetched.push({ skill, path, digest: digest ?? file.digest });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, () => work().finally(() => queue.splice(0))));
  return { artifacts: sortBy(fetched, ({ skill, path }) => `${skill}/${path}`), problems };
}

async function entriesOf({ skill, path }: Artifact, file: Download): Promise<[string, TreeEntry][]> {
  if (path !== undefined) {
    const entry = {
      ...file,
      kind: 'file',
      id: file.digest,
      executable: false,
      size: statSync(file.path).size,
      store: files,
    } as const;
    return [[`${skill}/${path}`, entry]];
  }
  // Its links are followed here, since they may not reach the site's other skills.
  const { tree } = await followLinks(unwrap((await listArchive(file, skill)).tree), new Blobs(), skill);
  if (!tree.has(SKILL_FILE))
    throw new SkillsError('source_refused', `the archive of ${skill} has no ${SKILL_FILE} at its top`);
  const link = [...tree].find(([, entry]) => entry.kind === 'link');
  if (link) throw new SkillsError('source_refused', `in ${skill}, ${link[0]} is a link that leaves the skill`);
  return [...tree].map(([inner, entry]) => [`${skill}/${inner}`, entry]);
}

async function treeOf(listing: Listing, digest: string): Promise<FetchedTree & { whole: boolean }> {
  const tree = new Map<string, TreeEntry>();
  const problems = [...listing.problems];
  let whole = true;
  for (const artifact of listing.artifacts) {
    const file = await cachedDownload(artifact.digest);
    whole &&= file !== undefined;
    try {
      if (!file) throw new SkillsError('source_refused', `${artifact.skill} does not match the digest in the index`);
      for (const [path, entry] of await entriesOf(artifact, file)) tree.set(path, entry);
    } catch (error) {
      if (!(error instanceof SkillsError)) throw error;
      problems.push(error.message);
    }
  }
  return { tree, pin: { digest }, problems, whole };
}

export async function openSite(address: Address, pin: Pin | undefined, network: Network): Promise<FetchedTree> {
  const key = `listing of ${address.location}`;
  const kept = pin?.digest ? await cachedDownload(pin.digest) : network.offline ? await lastDownload(key) : undefined;
  const cached = kept && (await treeOf(JSON.parse(readFileSync(kept.path, 'utf8')) as Listing, kept.digest));
  if (cached?.whole) return cached;
  const listing = await fetchListing(address, network);
  const digest = keepAsDownload(key, JSON.stringify(listing));
  requireLocked(pin, digest, address);
  return treeOf(listing, digest);
}
