import { SHARED_FOLDER } from '../agents/table.js';
import { groupBy, unique } from '../base/collections.js';
import { bytesOfContent, type Content } from '../base/content.js';
import { messageOf, type Notice, resultOrError, SkillsError, warning } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { ancestorsOf, leavesRoot, nameOf, parentOf } from '../base/paths.js';
import { buildCatalog, type Catalog, type FoundSkill, ownCategory } from '../indexes/catalog.js';
import { parseSkill, SKILL_FILE, type SkillInfo } from '../model/skill.js';
import type { LoadedProject } from '../project/load.js';
import type { Lock } from '../project/lock/lock.js';
import {
  allowedLinkTarget,
  type CopyLocation,
  editedFirstByLock,
  groupCopies,
  lockEntryOf,
  REFUSED_LINK,
} from './copies.js';
import { copyHasManualOnlyPolicy } from './manual-only.js';
import { walkSkills } from './walk.js';

/** The parts of a project that a scan reads. */
export interface ScanContext extends Pick<LoadedProject, 'disk' | 'layout' | 'parsedSkills'> {
  /** The skills' folders to leave out, because the result goes into a file that is committed. */
  readonly personalFolders?: ReadonlySet<string>;
}

/** The content that a plan will write, by path. A scan reads it in place of the disk. `null` is a deletion. */
export type PlannedContents = ReadonlyMap<string, { readonly bytes: Content; readonly hash: string } | null>;

function plannedBytes(overlay: PlannedContents, path: string): Buffer | undefined {
  const planned = overlay.get(path);
  return planned ? bytesOfContent(planned.bytes) : undefined;
}

/** A folder with a `SKILL.md`. */
export interface SkillCopy extends CopyLocation {
  /** The hash of its `SKILL.md`. */
  readonly hash: string;
  /** Set if its `SKILL.md` is a link that may not be followed. */
  readonly isRefusedLink?: boolean;
}

export interface ScanResult {
  readonly catalog: Catalog;
  readonly notices: Notice[];
  readonly copies: SkillCopy[];
}

/**
 * The folders that hold a project's skills, in order of precedence: the one that the router names, those of the chosen
 * agents, those that they would read anyway, and the folder of deferred skills.
 */
export function skillsFoldersOf({ layout, disk }: Pick<ScanContext, 'disk' | 'layout'>): string[] {
  const readAnyway = layout.global ? [] : [SHARED_FOLDER, ...layout.agents.map((agent) => agent.folder)];
  return unique([
    layout.primary,
    ...layout.roots.map((root) => root.path),
    ...readAnyway.map((folder) => disk.realPath(folder)).filter((folder) => !leavesRoot(folder)),
    layout.deferredFolder,
  ]);
}

/** Finds every copy of every skill, in the order of `skillsFoldersOf`. Without `onError`, a failed read throws. */
export function findCopies(
  context: ScanContext,
  overlay: PlannedContents,
  onError?: (folder: string, error: unknown) => void,
): SkillCopy[] {
  const { disk } = context;
  const copyIn = (root: string, folder: string): SkillCopy | undefined => {
    const path = `${folder}/${SKILL_FILE}`;
    const file = overlay.has(path) ? overlay.get(path) : disk.file(path);
    if (file && typeof file === 'object') return { skillsFolder: root, folder, hash: file.hash };
    const linked = file === 'link' ? disk.read(path) : undefined;
    if (!linked) return undefined;
    return {
      skillsFolder: root,
      folder,
      hash: hashContent(linked),
      isRefusedLink: !allowedLinkTarget(disk, disk.root, path),
    };
  };
  const plannedSkills = [...overlay.keys()].filter((path) => nameOf(path) === SKILL_FILE);
  const plannedFolders = groupBy(unique(plannedSkills.flatMap(ancestorsOf)), parentOf);
  const allRoots = skillsFoldersOf(context);
  const copies = allRoots.flatMap((root) =>
    walkSkills(disk, root, {
      kind: 'agent',
      allRoots,
      skillIn: (folder) => copyIn(root, folder),
      plannedFolders,
      onError,
    }),
  );
  return copies.filter(({ folder }) => !context.personalFolders?.has(folder));
}

/** Parses a copy's `SKILL.md`. A string is the reason why that is not possible. */
export function readSkillInfo(
  copy: SkillCopy,
  { disk, parsedSkills }: ScanContext,
  overlay: PlannedContents,
): SkillInfo | string {
  if (copy.isRefusedLink) return REFUSED_LINK;
  return parsedSkills.get(copy.hash, () => {
    const path = `${copy.folder}/${SKILL_FILE}`;
    const bytes = plannedBytes(overlay, path) ?? disk.readOrEmpty(path);
    const result = resultOrError(() => parseSkill(bytes));
    return result instanceof SkillsError ? result.message : result.info;
  });
}

function unreadableNotice(folder: string, what: string, reason: string): Notice {
  return { ...warning('skill_unreadable', `${what} is left out of the indexes: ${reason}`), path: folder };
}

function describeCopies(
  copies: SkillCopy[],
  lock: Lock,
  deferredFolder: string,
  read: (copy: SkillCopy) => SkillInfo | string,
  readPolicy: (path: string) => Buffer | undefined,
): ScanResult {
  const notices: Notice[] = [];
  const skills: FoundSkill[] = [];
  for (const group of groupCopies(copies)) {
    let chosen: { copy: SkillCopy; info: SkillInfo } | undefined;
    for (const copy of editedFirstByLock(group.copies, lock)) {
      const info = read(copy);
      if (typeof info === 'string') notices.push(unreadableNotice(copy.folder, `${copy.folder}/${SKILL_FILE}`, info));
      else chosen ??= { copy, info };
    }
    if (!chosen) continue;
    const locked = lockEntryOf(group, lock);
    const otherCopies = group.copies.filter((copy) => copy !== chosen.copy);
    skills.push({
      name: group.name,
      category: locked?.category ?? ownCategory(chosen.info, group.parent),
      folders: [chosen.copy, ...otherCopies].map(({ folder }) => folder),
      tier: group.copies.every(({ skillsFolder }) => skillsFolder === deferredFolder) ? 'deferred' : 'always',
      source: locked?.source,
      sourcePath: locked?.path,
      info: chosen.info,
      manualOnly:
        chosen.info.manualOnly ||
        group.copies.some(({ folder }) => copyHasManualOnlyPolicy(folder, locked && lock, readPolicy)),
      paths: locked?.paths,
      foundations: locked?.foundations ?? [],
    });
  }
  return { catalog: buildCatalog(skills, lock.categories), notices, copies };
}

/**
 * Finds the installed skills, with the user's own skills and edits. The first of a skill's `folders` is the copy that
 * its `info` describes. `alreadyParsed` holds results by hash, which spares parsing those files again.
 */
export function scanSkills(
  context: ScanContext,
  lock: Lock,
  overlay: PlannedContents = new Map(),
  alreadyParsed: ReadonlyMap<string, SkillInfo> = new Map(),
): ScanResult {
  const read = (copy: SkillCopy): SkillInfo | string =>
    (copy.isRefusedLink ? undefined : alreadyParsed.get(copy.hash)) ?? readSkillInfo(copy, context, overlay);
  const readPolicy = (path: string): Buffer | undefined =>
    overlay.has(path) ? plannedBytes(overlay, path) : context.disk.readIfPermitted(path);
  return describeCopies(findCopies(context, overlay), lock, context.layout.deferredFolder, read, readPolicy);
}

/**
 * Like `scanSkills`, but a folder or file that the system refuses to read is only a warning. It is for commands that
 * write nothing, since a generated file must not depend on this machine's permissions.
 */
export function scanReadable(context: ScanContext, lock: Lock): ScanResult & { failures: ReadonlyMap<string, string> } {
  const overlay: PlannedContents = new Map();
  const failures = new Map<string, string>();
  const copies = findCopies(context, overlay, (folder, error) => failures.set(folder, messageOf(error)));
  const result = describeCopies(
    copies,
    lock,
    context.layout.deferredFolder,
    (copy) => readSkillInfo(copy, context, overlay),
    (path) => context.disk.readIfPermitted(path),
  );
  const failureNotices = Array.from(failures, ([folder, reason]) => unreadableNotice(folder, folder, reason));
  return { ...result, notices: [...failureNotices, ...result.notices], failures };
}
