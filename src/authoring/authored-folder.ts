import { groupBy } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { enforceLimit } from '../base/limits.js';
import { joinPath, nameOf, parentOf, withSlashes } from '../base/paths.js';
import { buildCatalog, type Catalog, type Category } from '../indexes/catalog.js';
import { isNestedSkillFile } from '../model/front-matter/repair.js';
import { type CategoryRelease, type Metadata, NO_METADATA, parseMetadata } from '../model/metadata.js';
import { toValidName } from '../model/names.js';
import { hasManualOnlyPolicy, POLICY_FILE } from '../model/restrictions/manual-only.js';
import { foundationsOf, routingOf, skillFinder } from '../model/routing.js';
import { type ParsedSkill, parseSkill, SKILL_FILE } from '../model/skill.js';
import { requireSafePaths, requireSizeLimits } from '../sources/bundle-check.js';
import type { SourceContents, SourceSkill } from '../sources/contents.js';
import { discoverSkills } from '../sources/discovery/discover.js';
import { categoryFolderOf } from '../sources/discovery/names.js';
import { isInAgentFolder } from '../sources/discovery/unpublished.js';
import { readSourceFolder } from '../sources/folder.js';
import { followLinks } from '../sources/symlinks.js';
import { BlobLoader, type TreeEntry } from '../sources/tree.js';
import { guessRegistryRoot } from './locate.js';

const SKILL_FILE_SPELLINGS = [SKILL_FILE, 'skill.md', 'Skill.md', 'SKILL.MD'];

/** A `SKILL.md` inside a skill, which some agents load as a skill of its own. */
export interface NestedSkill {
  readonly file: string;
  readonly parsed: ParsedSkill | SkillsError;
}

export interface AuthoredSkill extends SourceSkill {
  /** The path of its `SKILL.md`, in the letter case that the file really has. */
  readonly file: string;
  readonly parsed: ParsedSkill | SkillsError;
  readonly nested: readonly NestedSkill[];
  readonly isManualOnly: boolean;
}

export type ParsedAuthoredSkill = AuthoredSkill & { readonly parsed: ParsedSkill };

/** A folder of skills as its maintainer works on it, read just as a sync would read it. */
export interface AuthoredFolder {
  readonly disk: Disk;
  readonly contents: SourceContents;
  readonly skills: readonly AuthoredSkill[];
  readonly metadata: Metadata;
  readonly metadataError: SkillsError | undefined;
  /** The skills that can be parsed, as a project that installs them would index them. */
  readonly catalog: Catalog;
  /** The catalog without test fixtures, drafts and the skills in agents' folders. Generated files list only these skills. */
  readonly published: Catalog;
}

export function parsedSkills(skills: readonly AuthoredSkill[]): ParsedAuthoredSkill[] {
  return skills.flatMap((skill) => (skill.parsed instanceof SkillsError ? [] : { ...skill, parsed: skill.parsed }));
}

export function skillsOf({ skills }: AuthoredFolder, category: Category): ParsedAuthoredSkill[] {
  const names = new Set(category.skills.map(({ name }) => name));
  return parsedSkills(skills.filter(({ name }) => names.has(name)));
}

/** The folder that gives a category its name. Skills that lie directly in `skills/` have none. */
export function categoryFolder({ contents }: AuthoredFolder, { skills }: Category): string | undefined {
  return categoryFolderOf(parentOf(skills[0]?.folders[0] ?? ''), contents.metadata && contents.skillsFolder);
}

/** The key under which `metadata.json` has a category, or would get it. */
export function categoryKey({ metadata }: AuthoredFolder, category: string): string {
  return [...metadata.releases.keys()].find((name) => toValidName(name) === category) ?? category;
}

export function releaseOf(authoredFolder: AuthoredFolder, category: string): CategoryRelease | undefined {
  return authoredFolder.metadata.releases.get(categoryKey(authoredFolder, category));
}

function catalogOf(authored: readonly AuthoredSkill[], metadata: Metadata): Catalog {
  const skills = parsedSkills(authored);
  const findSkill = skillFinder(skills);
  const routings = [...groupBy(skills, (skill) => skill.category)].map(
    ([category, members]) => [category, routingOf(category, members, metadata)] as const,
  );
  const found = skills.map((skill) => ({
    name: skill.name,
    category: skill.category,
    folders: [skill.path],
    tier: 'always' as const,
    sourcePath: skill.path,
    info: skill.parsed.info,
    manualOnly: skill.isManualOnly,
    foundations: foundationsOf(skill, metadata, findSkill),
  }));
  return buildCatalog(found, new Map(routings));
}

async function readSkill(
  skill: SourceSkill,
  tree: ReadonlyMap<string, TreeEntry>,
  blobs: BlobLoader,
): Promise<AuthoredSkill> {
  const spellings = SKILL_FILE_SPELLINGS.map((name) => joinPath(skill.path, name));
  const file = spellings.find((path) => tree.has(path)) ?? joinPath(skill.path, SKILL_FILE);
  const refusal = resultOrError(() => [requireSafePaths(skill), requireSizeLimits(skill)]);
  if (refusal instanceof SkillsError) return { ...skill, file, parsed: refusal, nested: [], isManualOnly: false };
  const entry = skill.files.get(SKILL_FILE) as TreeEntry;
  const nestedFiles = [...skill.files].filter(([path, { kind }]) => kind === 'file' && isNestedSkillFile(path));
  const policy = skill.files.get(POLICY_FILE);
  const policyFiles = policy?.kind === 'file' ? [policy] : [];
  await blobs.load([entry, ...policyFiles, ...nestedFiles.map(([, nestedEntry]) => nestedEntry)]);
  const parse = (skillFile: TreeEntry): ParsedSkill | SkillsError =>
    resultOrError(() => parseSkill(blobs.get(skillFile)));
  const nested = nestedFiles.map(([path, nestedEntry]) => ({
    file: joinPath(skill.path, path),
    parsed: parse(nestedEntry),
  }));
  const parsed = parse(entry);
  const isManualOnly =
    (!(parsed instanceof SkillsError) && parsed.info.manualOnly === true) ||
    policyFiles.some((policyFile) => hasManualOnlyPolicy(blobs.get(policyFile)));
  return { ...skill, file, parsed, nested, isManualOnly };
}

function readMetadata(disk: Disk, contents: SourceContents): Metadata {
  if (!contents.metadata) return NO_METADATA;
  enforceLimit('settings', contents.metadata.entry.size ?? 0, 'it');
  return parseMetadata(disk.readOrEmpty(contents.metadata.path));
}

/** Reads a folder of skills. `skip` holds the absolute paths of folders to leave out. */
export async function openAuthoredFolder(root: string, skip: ReadonlySet<string> = new Set()): Promise<AuthoredFolder> {
  const disk = new Disk(root);
  const blobs = new BlobLoader();
  const { tree, aliases } = await followLinks(readSourceFolder(disk, root, skip), blobs, root);
  const name = toValidName(nameOf(withSlashes(root)));
  const contents = discoverSkills(tree, { base: '', name, label: root, aliases });
  const skills: AuthoredSkill[] = [];
  for (const skill of contents.skills) skills.push(await readSkill(skill, tree, blobs));
  const result = resultOrError(() => readMetadata(disk, contents));
  const metadata = result instanceof SkillsError ? NO_METADATA : result;
  const metadataError = result instanceof SkillsError ? result : undefined;
  const catalog = catalogOf(skills, metadata);
  const publishedSkills = skills.filter((skill) => !skill.unpublished && !isInAgentFolder(skill.path));
  const published = publishedSkills.length === skills.length ? catalog : catalogOf(publishedSkills, metadata);
  return { disk, contents, skills, metadata, metadataError, catalog, published };
}

/** Reads the registry around a folder. If none is found, the folder itself is taken for the registry, provided that it holds skills. */
export async function openRegistry(folder: string): Promise<AuthoredFolder> {
  const root = guessRegistryRoot(folder) ?? folder;
  const authoredFolder = await openAuthoredFolder(root);
  if (authoredFolder.contents.metadata || authoredFolder.published.skills.length > 0) return authoredFolder;
  const hint = '`skills new --registry <folder>` makes a registry.';
  throw new SkillsError('usage', `${root} is not a registry: it publishes no skill`, hint);
}
