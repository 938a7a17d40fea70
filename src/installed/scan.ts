import { SHARED_FOLDER } from '../agents/table.js';
import { groupBy, unique } from '../base/collections.js';
import type { Listed } from '../base/disk.js';
import { type Notice, resultOrError, SkillsError, warning } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { leavesRoot, nameOf, parentOf, pathBelow } from '../base/paths.js';
import { buildCatalog, type Catalog, type FoundSkill, ownCategory } from '../indexes/catalog.js';
import { freeName } from '../model/names.js';
import { parseSkill, SKILL_FILE, type SkillInfo } from '../model/skill.js';
import type { LoadedProject } from '../project/load.js';
import type { Lock } from '../project/lock/lock.js';

/** The parts of a project that a scan reads. */
export type ScanContext = Pick<LoadedProject, 'disk' | 'layout' | 'parsedSkills'>;

/** Planned content laid over the disk. `null` is a deletion. */
export type Overlay = ReadonlyMap<string, { readonly bytes: Buffer; readonly hash: string } | null>;

export interface SkillCopy {
  readonly root: string;
  readonly home: string;
  readonly hash: string;
}

const DEEPEST = 4;
const FOLDERS_AND_LINKS = { kinds: ['folder', 'link'], name: /^(?!\.|node_modules$)/ } as const;

/** The chosen agents' folders, those that they would read anyway, and the library. The router's comes first. */
export function scannedFolders({ layout, disk }: ScanContext): string[] {
  const also = layout.global
    ? []
    : [SHARED_FOLDER, ...layout.agents.map((agent) => agent.folder)].map((folder) => disk.realPath(folder));
  return unique([
    layout.primary,
    ...layout.roots.map((root) => root.path),
    ...also.filter((folder) => !leavesRoot(folder)),
    layout.library,
  ]);
}

/** Every folder with a `SKILL.md`, in the order of `scannedFolders`. */
export function findCopies(context: ScanContext, overlay: Overlay): SkillCopy[] {
  const { disk } = context;
  const hashAt = (path: string): string | undefined => {
    if (overlay.has(path)) return overlay.get(path)?.hash;
    const file = disk.file(path);
    const linked = file === 'link' ? disk.read(path) : undefined;
    return typeof file === 'string' ? linked && hashContent(linked) : file.hash;
  };
  const arriving = groupBy([...overlay.keys()].filter((path) => nameOf(path) === SKILL_FILE).map(parentOf), parentOf);
  const copies: SkillCopy[] = [];
  const walk = (root: string, folder: string, depth: number): void => {
    const kinds = new Map<string, Listed['kind']>();
    for (const home of depth === 1 ? (arriving.get(folder) ?? []) : []) kinds.set(nameOf(home), 'folder');
    for (const { name, kind } of disk.list(folder, FOLDERS_AND_LINKS)) kinds.set(name, kind);
    for (const name of [...kinds.keys()].sort()) {
      if (depth > 1 && name === 'references') continue;
      const home = `${folder}/${name}`;
      const hash = hashAt(`${home}/${SKILL_FILE}`);
      if (hash !== undefined) copies.push({ root, home, hash });
      else if (depth < DEEPEST && kinds.get(name) !== 'link') walk(root, home, depth + 1);
    }
  };
  for (const root of scannedFolders(context)) walk(root, root, 1);
  return copies;
}

/** A copy's parsed `SKILL.md`, or why it cannot be parsed. */
export function infoOf(
  copy: SkillCopy,
  { disk, parsedSkills: parsed }: ScanContext,
  overlay: Overlay,
): SkillInfo | string {
  return parsed.get(copy.hash, () => {
    const path = `${copy.home}/${SKILL_FILE}`;
    const result = resultOrError(() => parseSkill(overlay.get(path)?.bytes ?? disk.read(path) ?? Buffer.alloc(0)));
    return result instanceof SkillsError ? result.message : result.info;
  });
}

/** Where copies differ, the indexes describe one that the user has edited. */
function editedFirst(copies: readonly SkillCopy[], lock: Lock): readonly SkillCopy[] {
  if (copies.every(({ hash }) => hash === copies[0]?.hash)) return copies;
  const isEdited = ({ home, hash }: SkillCopy): boolean => (lock.files.get(`${home}/${SKILL_FILE}`) ?? hash) !== hash;
  return unique([...copies.filter(isEdited), ...copies]);
}

function unreadable({ home }: SkillCopy, reason: string): Notice {
  return { ...warning('skill_unreadable', `${home}/${SKILL_FILE} is left out of the indexes: ${reason}`), path: home };
}

/** The skills on disk, the user's own and their edits included. `known` spares parsing files whose hash was seen already. */
export function scan(
  context: ScanContext,
  lock: Lock,
  overlay: Overlay = new Map(),
  known: ReadonlyMap<string, SkillInfo> = new Map(),
): { catalog: Catalog; notices: Notice[]; copies: SkillCopy[] } {
  const notices: Notice[] = [];
  const copies = findCopies(context, overlay);
  const groups = groupBy(copies, (copy) => pathBelow(copy.root, copy.home));
  const names = new Set(groups.keys());
  const read = (copy: SkillCopy): SkillInfo | string => known.get(copy.hash) ?? infoOf(copy, context, overlay);
  const found: FoundSkill[] = [];
  groups.forEach((group, path) => {
    const entry = lock.skills.get(path);
    const locked = group.some((copy) => entry?.folders.includes(copy.root)) ? entry : undefined;
    let info: SkillInfo | undefined;
    for (const copy of locked ? editedFirst(group, lock) : group) {
      const reading = read(copy);
      if (typeof reading === 'string') notices.push(unreadable(copy, reading));
      else info ??= reading;
    }
    if (!info) return;
    const parent = nameOf(parentOf(path));
    const name = parent
      ? freeName(names.has(nameOf(path)) ? `${parent}-${nameOf(path)}` : nameOf(path), (taken) => names.has(taken))
      : path;
    names.add(name);
    found.push({
      name,
      category: locked?.category ?? ownCategory(info, parent),
      folders: group.map((copy) => copy.home),
      tier: group.every((copy) => copy.root === context.layout.library) ? 'deferred' : 'always',
      source: locked?.source,
      sourcePath: locked?.path,
      info,
      foundations: locked?.foundations ?? [],
    });
  });
  return { catalog: buildCatalog(found, lock.categories), notices, copies };
}
