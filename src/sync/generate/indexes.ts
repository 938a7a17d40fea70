import type { Layout } from '../../agents/layout.js';
import { unique } from '../../base/collections.js';
import { FOLDERS } from '../../base/disk.js';
import { warning } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { isWithin, nameOf, parentOf, pathBelow, relativePath } from '../../base/paths.js';
import type { Catalog, IndexedSkill } from '../../indexes/catalog.js';
import { categoryIndex, GENERATED_NOTE, INDEX_FILE, isIndexName, type Locate } from '../../indexes/category-index.js';
import { SKILL_INDEX_FILE, skillIndex } from '../../indexes/skill-index.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { FileChange } from '../../model/transaction.js';
import type { Lock } from '../../project/lock/lock.js';
import type { Session } from '../session.js';

/** Generated files: the changes to make, and the hash of our part of each file that then exists. */
export interface Generated {
  readonly changes: readonly FileChange[];
  readonly hashes: ReadonlyMap<string, string>;
}

// The second is the agent-skills-standard tool's, whose indexes ours replace.
const NOTES = [GENERATED_NOTE, '<!-- AUTO-GENERATED from SKILL.md'];

export function looksGenerated(path: string, bytes: Buffer): boolean {
  const start = bytes.toString('utf8', 0, 200);
  return nameOf(path) === SKILL_INDEX_FILE
    ? start.includes('"totalSkills"')
    : NOTES.some((note) => start.includes(note));
}

function newestDate(lock: Lock): string | null {
  const newest = (dates: (string | undefined)[]): string | undefined => dates.filter(Boolean).sort().at(-1);
  return (
    newest([...lock.sources.values()].map((pin) => pin.date)) ??
    newest([...lock.categories.values()].map((routing) => routing.updated)) ??
    null
  );
}

interface IndexFile {
  readonly bytes: Buffer;
  readonly hash: string;
}

function indexFile(text: string): IndexFile {
  const bytes = Buffer.from(text);
  return { bytes, hash: hashContent(bytes) };
}

/** From a skills folder to the nearest copy of a skill. */
function nearestCopy(root: string, { folders }: IndexedSkill): string {
  const near = folders.find((home) => isWithin(root, home));
  return `${near ? pathBelow(root, near) : relativePath(root, folders[0] ?? '')}/${SKILL_FILE}`;
}

/** By path within a skills folder. `locate` starts from that folder. */
function indexesOf(catalog: Catalog, lock: Lock, locate: Locate): Map<string, IndexFile> {
  const files = new Map([[SKILL_INDEX_FILE, indexFile(skillIndex(catalog, newestDate(lock), locate))]]);
  for (const category of catalog.categories) {
    for (const [name, text] of categoryIndex(category, (skill) => `../${locate(skill)}`))
      files.set(`${category.name}/${name}`, indexFile(text));
  }
  return files;
}

/** The index files of each skills folder. They cover the skills of all folders, and link to the nearest copy. */
export function indexFiles(
  catalog: Catalog,
  { roots, primary }: Layout,
  lock: Lock,
  overflow: string | undefined,
): Map<string, IndexFile> {
  const files = new Map<string, IndexFile>();
  // Folders that hold the same skills get the same indexes.
  const made = new Map<string, Map<string, IndexFile>>();
  for (const { path: root } of roots) {
    const links = new Map(catalog.skills.map((skill) => [skill, nearestCopy(root, skill)]));
    const key = [...links.values()].join('\0');
    const indexes = made.get(key) ?? indexesOf(catalog, lock, (skill) => links.get(skill) as string);
    made.set(key, indexes);
    for (const [path, file] of indexes) files.set(`${root}/${path}`, file);
  }
  if (overflow) files.set(`${primary}/${INDEX_FILE}`, indexFile(overflow));
  return files;
}

/** Index files that an earlier sync, here or on a teammate's machine, may have left. */
function existingIndexes(
  { disk, lock, state, layout, managedFolders: managed }: Session,
  skillHomes: ReadonlySet<string>,
): string[] {
  const roots = unique([
    ...layout.roots.map((root) => root.path),
    ...state.folders,
    ...[...lock.skills.values()].flatMap((skill) => skill.folders),
  ]);
  return roots
    .filter((root) => managed.has(root) && disk.obstacle(root) === undefined)
    .flatMap((root) => {
      const categories = disk
        .list(root, FOLDERS)
        .filter(
          ({ name }) =>
            lock.categories.has(name) ||
            state.generated.has(`${root}/${name}/${INDEX_FILE}`) ||
            !(lock.skills.has(name) || skillHomes.has(`${root}/${name}`)),
        )
        .map(({ name }) => `${root}/${name}`);
      return [root, ...categories].flatMap((folder) =>
        disk
          .list(folder, { kinds: ['file'], name: /^(_INDEX.*|skill-index\.json)$/ })
          .map(({ name }) => `${folder}/${name}`),
      );
    })
    .filter((path) => isIndexName(nameOf(path)) || nameOf(path) === SKILL_INDEX_FILE);
}

/** Plans whole generated files. One that we did not write as it stands is backed up, and one of the user's is kept. */
export function planIndexes(
  wanted: ReadonlyMap<string, IndexFile>,
  installed: Lock['files'],
  skillHomes: ReadonlySet<string>,
  session: Session,
): Generated {
  const { disk, state, notices, config } = session;
  const changes: FileChange[] = [];
  const hashes = new Map<string, string>();
  for (const path of unique([...wanted.keys(), ...existingIndexes(session, skillHomes)]).filter(
    (path) => !installed.has(path),
  )) {
    const { bytes = null, hash } = wanted.get(path) ?? {};
    const actual = disk.fileWithoutLinks(path);
    const found = typeof actual === 'string' ? undefined : actual.hash;
    const untouched = actual === 'missing' || (found !== undefined && found === state.generated.get(path));
    if (
      !untouched &&
      (found === undefined || (found !== hash && !looksGenerated(path, disk.read(path) ?? Buffer.alloc(0))))
    ) {
      const obstacle = disk.obstacle(parentOf(path)) ?? path;
      if (bytes)
        notices.push({
          ...warning('index_blocked', `${path} was not written, since ${obstacle} is yours`, 'rename yours.'),
          level: 'error',
          path,
        });
      continue;
    }
    // Only an entry that names the file itself, or a category's entry would freeze its index.
    if (found !== undefined && config.overrides.some((entry) => `/${path}`.endsWith(`/${entry}`))) continue;
    if (hash) hashes.set(path, hash);
    if (found !== hash) changes.push({ path, bytes, hash, backup: !untouched });
  }
  return { changes, hashes };
}
