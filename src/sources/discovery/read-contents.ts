import { detached, sum } from '../../base/collections.js';
import { decodeForParsing } from '../../base/encoding.js';
import { resultOrError, SkillsError } from '../../base/errors.js';
import { enforceLimit, LIMITS } from '../../base/limits.js';
import { nameOf } from '../../base/paths.js';
import { fieldOf, readFrontMatter } from '../../model/front-matter/read.js';
import { isMarkedInternal } from '../../model/skill.js';
import { matchesSkill } from '../../model/skill-pattern.js';
import type { SourceAddress } from '../address.js';
import type { SourceContents } from '../contents.js';
import { findMarketplaceFiles, readMarketplace } from '../plugins/marketplace.js';
import type { BlobLoader, Tree, TreeEntry } from '../tree.js';
import { discoverSkills, locateSkillFiles } from './discover.js';
import { ownerNameOf } from './names.js';
import type { DeclaredFacts, RetainedSkill } from './published.js';
import { isGenericName } from './skill-files.js';

export interface ContentsRequest {
  readonly address: SourceAddress;
  readonly base: string;
  readonly aliases: ReadonlySet<string>;
  readonly retained: ReadonlyMap<string, RetainedSkill>;
  /** Whether to go by the paths alone, without reading any manifest or front matter. */
  readonly listingOnly?: boolean;
  /**
   * It is given if only categories of a registry are asked for, and lists those and the skills that the config names.
   * Unless one of those names is unknown, nothing has to be read, which saves a round trip to the server.
   */
  readonly onlyCategories?: { readonly categories: readonly string[]; readonly skills: readonly string[] };
}

/** Loads those of the entries that are small enough to parse, in one batch. */
export async function loadSmallFiles(entries: readonly TreeEntry[], blobs: BlobLoader, label: string): Promise<void> {
  const files = entries.filter(({ kind }) => kind === 'file');
  await blobs.measure(files);
  const small = files.filter(({ size = 0 }) => size <= LIMITS.skillFile.max);
  const totalBytes = sum(small, ({ size = 0 }) => size);
  enforceLimit('sourceBytes', totalBytes, label, 'source_refused');
  await blobs.load(small);
}

/** Reads the front matter of a file that `loadSmallFiles` was given. A file that cannot be read has none. */
export function frontMatterOf(entry: TreeEntry, blobs: BlobLoader): Record<string, unknown> | undefined {
  if (entry.kind !== 'file' || (entry.size ?? 0) > LIMITS.skillFile.max) return undefined;
  const read = resultOrError(() => readFrontMatter(decodeForParsing(blobs.get(entry), 'it', 'schema')));
  return read instanceof SkillsError ? undefined : read.data;
}

function headerOf(entry: TreeEntry, blobs: BlobLoader): DeclaredFacts {
  const data = frontMatterOf(entry, blobs) ?? {};
  const name = fieldOf(data, 'name');
  return { name: typeof name === 'string' ? detached(name.trim()) : undefined, isInternal: isMarkedInternal(data) };
}

/**
 * The category of a source with a generic name is named after its owner, as `acme` for `acme/skills`. A project that
 * already uses the generic name as a category keeps it.
 */
function ownerNameFor({ address, retained, onlyCategories }: ContentsRequest): string | undefined {
  const categoriesInUse = [
    ...[...retained.values()].map(({ category }) => category),
    ...(onlyCategories?.categories ?? []),
  ];
  return isGenericName(address.name) && !categoriesInUse.includes(address.name)
    ? ownerNameOf(address.label)
    : undefined;
}

/** Finds what a source offers. It reads the manifests and each skill's front matter, which say what is published. */
export async function readContents(tree: Tree, request: ContentsRequest, blobs: BlobLoader): Promise<SourceContents> {
  const { address, base, aliases, retained, onlyCategories } = request;
  const search = {
    base,
    aliases,
    retained,
    name: address.name,
    label: address.label,
    ownerName: ownerNameFor(request),
  };
  const skillFiles = locateSkillFiles(tree, base);
  if (request.listingOnly) return discoverSkills(tree, search, skillFiles);
  if (skillFiles.registry !== undefined && onlyCategories) {
    const contents = discoverSkills(tree, search, skillFiles);
    const isKnown = (name: string): boolean => contents.skills.some((skill) => matchesSkill(name, skill));
    if (onlyCategories.skills.every(isKnown)) return contents;
  }

  const entryAt = (path: string): TreeEntry => tree.get(path) as TreeEntry;
  const distinctNames = new Set([...skillFiles.byFolder.keys()].map(nameOf));
  enforceLimit('sourceSkills', distinctNames.size, address.label, 'source_refused');
  const files = findMarketplaceFiles(tree, base);
  const paths = [...files.catalogues, ...files.manifests.values(), ...skillFiles.byFolder.values()];
  await loadSmallFiles(paths.map(entryAt), blobs, address.label);
  const marketplace = readMarketplace(files, { tree, base, address }, blobs);
  const headers = new Map([...skillFiles.byFolder].map(([folder, path]) => [folder, headerOf(entryAt(path), blobs)]));
  return discoverSkills(tree, { ...search, marketplace, headers, isPackage: address.kind === 'package' }, skillFiles);
}
