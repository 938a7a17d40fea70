import { dirname, join } from 'node:path';
import { groupBy } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { enforceLimit } from '../base/limits.js';
import { joinPath, nameOf } from '../base/paths.js';
import { buildCatalog, type Catalog } from '../indexes/catalog.js';
import { METADATA_FILE, type Metadata, NO_METADATA, parseMetadata } from '../model/metadata.js';
import { toValidName } from '../model/names.js';
import { foundationsOf, routingOf, skillFinder } from '../model/routing.js';
import { type ParsedSkill, parseSkill, SKILL_FILE } from '../model/skill.js';
import { checkPaths, checkSizes } from '../sources/bundle-check.js';
import { discover, type SourceContents, type SourceSkill } from '../sources/discover.js';
import { readSourceFolder } from '../sources/folder.js';
import { followLinks } from '../sources/symlinks.js';
import { Blobs, type TreeEntry } from '../sources/tree.js';

export interface AuthoredSkill extends SourceSkill {
  /** The path of its `SKILL.md`. */
  readonly file: string;
  readonly parsed: ParsedSkill | SkillsError;
}

/** A folder of skills as its maintainer works on it, read just as a sync would read it. */
export interface Workspace {
  readonly disk: Disk;
  readonly offer: SourceContents;
  readonly skills: readonly AuthoredSkill[];
  readonly metadata: Metadata;
  readonly metadataError: SkillsError | undefined;
  /** The skills that can be parsed, in the tiers that a project would give them. */
  readonly catalog: Catalog;
}

/** The nearest folder, at or above this one, that holds `skills/metadata.json`. */
export function findRegistryRoot(folder: string): string | undefined {
  if (new Disk(folder).kind(join('skills', METADATA_FILE)) !== 'missing') return folder;
  return dirname(folder) === folder ? undefined : findRegistryRoot(dirname(folder));
}

export function requireRegistry(folder: string): string {
  const root = findRegistryRoot(folder);
  if (root) return root;
  throw new SkillsError(
    'usage',
    `there is no skills/${METADATA_FILE} at or above ${folder}`,
    '`skills new --registry <folder>` makes a registry.',
  );
}

export function parsedSkills(skills: readonly AuthoredSkill[]): (AuthoredSkill & { parsed: ParsedSkill })[] {
  return skills.flatMap((skill) => (skill.parsed instanceof SkillsError ? [] : { ...skill, parsed: skill.parsed }));
}

function catalogOf(all: readonly AuthoredSkill[], metadata: Metadata): Catalog {
  const skills = parsedSkills(all);
  const find = skillFinder(skills);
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
    foundations: foundationsOf(skill, metadata, find),
  }));
  return buildCatalog(found, new Map(routings));
}

/** `skip` are absolute paths to leave out. */
export async function openWorkspace(root: string, skip: ReadonlySet<string> = new Set()): Promise<Workspace> {
  const disk = new Disk(root);
  const blobs = new Blobs();
  const { tree, aliases } = await followLinks(readSourceFolder(disk, root, skip), blobs, root);
  const offer = discover(tree, {
    base: '',
    name: toValidName(nameOf(root.replaceAll('\\', '/'))),
    label: root,
    aliases,
  });
  const skills: AuthoredSkill[] = [];
  for (const skill of offer.skills) {
    const entry = skill.files.get(SKILL_FILE) as TreeEntry;
    const unfit = resultOrError(() => [checkPaths(skill), checkSizes(skill)]);
    if (!(unfit instanceof SkillsError)) await blobs.load([entry]);
    const file =
      [SKILL_FILE, 'skill.md', 'Skill.md', 'SKILL.MD']
        .map((name) => joinPath(skill.path, name))
        .find((path) => tree.has(path)) ?? joinPath(skill.path, SKILL_FILE);
    skills.push({
      ...skill,
      file,
      parsed: unfit instanceof SkillsError ? unfit : resultOrError(() => parseSkill(blobs.get(entry))),
    });
  }
  const read = resultOrError(() => {
    if (!offer.metadata) return NO_METADATA;
    enforceLimit('settings', offer.metadata.entry.size ?? 0, 'it');
    return parseMetadata(disk.read(offer.metadata.path) ?? Buffer.alloc(0));
  });
  const metadata = read instanceof SkillsError ? NO_METADATA : read;
  return {
    disk,
    offer,
    skills,
    metadata,
    metadataError: read instanceof SkillsError ? read : undefined,
    catalog: catalogOf(skills, metadata),
  };
}
