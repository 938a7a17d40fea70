import type { Layout } from '../../agents/layout.js';
import { hashContent } from '../../base/hash.js';
import { isWithin, pathBelow, relativePath } from '../../base/paths.js';
import type { CategorizedSkills, IndexedSkill } from '../../indexes/catalog.js';
import { categoryIndex, INDEX_FILE } from '../../indexes/category-index.js';
import { SKILL_INDEX_FILE, skillIndex } from '../../indexes/skill-index.js';
import type { SkillPathOf } from '../../indexes/skills-page.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Lock } from '../../project/lock/lock.js';

export interface IndexFile {
  readonly bytes: Buffer;
  readonly hash: string;
}

type DatedLock = Pick<Lock, 'sources' | 'categories'>;

function indexFile(text: string): IndexFile {
  const bytes = Buffer.from(text);
  return { bytes, hash: hashContent(bytes) };
}

function newestDate({ sources, categories }: DatedLock): string | null {
  const newest = (dates: (string | undefined)[]): string | undefined => dates.filter(Boolean).sort().at(-1);
  const commitDates = [...sources.values()].map((revision) => revision.date);
  return newest(commitDates) ?? newest([...categories.values()].map((routing) => routing.updated)) ?? null;
}

/** The path from a skills folder to the `SKILL.md` of the nearest copy of a skill. */
function linkToNearestCopy(root: string, { folders }: IndexedSkill): string {
  const inRoot = folders.find((folder) => isWithin(root, folder));
  return `${inRoot ? pathBelow(root, inRoot) : relativePath(root, folders[0] ?? '')}/${SKILL_FILE}`;
}

/** The indexes of one skills folder, by their paths within it. `locate` gives links from that folder. */
function indexesOfFolder(catalog: CategorizedSkills, lock: DatedLock, locate: SkillPathOf): Map<string, IndexFile> {
  const files = new Map([[SKILL_INDEX_FILE, indexFile(skillIndex(catalog, newestDate(lock), locate))]]);
  for (const category of catalog.categories) {
    for (const [name, text] of categoryIndex(category, (skill) => `../${locate(skill)}`, 'agents'))
      files.set(`${category.name}/${name}`, indexFile(text));
  }
  return files;
}

/**
 * The index files of every skills folder. Each covers the skills of all folders, and links to the nearest copy.
 * `routerOverflow` is the list of categories for which the router has no room.
 */
export function buildIndexFiles(
  catalog: CategorizedSkills,
  { roots, primary }: Layout,
  lock: DatedLock,
  routerOverflow: string | undefined,
): Map<string, IndexFile> {
  const files = new Map<string, IndexFile>();
  // Folders that hold the same skills get the same indexes, which are built once.
  const indexesByLinks = new Map<string, Map<string, IndexFile>>();
  for (const { path: root } of roots) {
    const links = new Map(catalog.skills.map((skill) => [skill, linkToNearestCopy(root, skill)]));
    const key = [...links.values()].join('\0');
    const indexes = indexesByLinks.get(key) ?? indexesOfFolder(catalog, lock, (skill) => links.get(skill) as string);
    indexesByLinks.set(key, indexes);
    for (const [path, file] of indexes) files.set(`${root}/${path}`, file);
  }
  if (routerOverflow) files.set(`${primary}/${INDEX_FILE}`, indexFile(routerOverflow));
  return files;
}
