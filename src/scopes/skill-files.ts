import { basename, dirname, join } from 'node:path';
import { compare, groupBy, type NonEmpty } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { messageOf } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { pathBelow, portablePath } from '../base/paths.js';
import {
  allowedLinkTarget,
  type CopyLocation,
  editedFirstByLock,
  groupCopies,
  lockEntryOf,
} from '../installed/copies.js';
import { copyHasManualOnlyPolicy } from '../installed/manual-only.js';
import { walkSkills } from '../installed/walk.js';
import { POLICY_FILE } from '../model/restrictions/manual-only.js';
import { SKILL_FILE } from '../model/skill.js';
import type { Lock, LockedSkill } from '../project/lock/lock.js';
import { findHandlerFolders } from './handler-folders.js';
import { readIfReadable } from './read.js';
import { SCOPES, type SearchFolder } from './search-folders.js';
import type { LoadError } from './types.js';

/**
 * A `SKILL.md` that has been found but not read. Its folders are absolute, unless they belong to an installation.
 */
interface FoundFile extends CopyLocation {
  readonly searchFolder: SearchFolder;
  /** The absolute path at which the file was found. */
  readonly path: string;
  /** The absolute path to open. It differs from `path` for a link that may be followed. */
  readonly target: string;
  /** Set if the folder has no `SKILL.md`. The two paths are then those of its handler. */
  readonly isHandlerOnly?: boolean;
}

export interface SkillFile extends FoundFile {
  readonly id: string;
  /** The name of the folder that the skill is nested in. It is empty if the skill is not nested. */
  readonly parent: string;
  /** The lock's entry, if a sync installed the skill. */
  readonly locked?: LockedSkill;
  /** Whether Codex's file in its folder says that only the user may start it. */
  readonly hasManualOnlyPolicy: boolean;
}

/** All the copies of one skill. The first is the one that the loader serves. */
export type SkillCopies = NonEmpty<SkillFile>;

export interface FoundFiles {
  /** The files in order of precedence. */
  readonly files: readonly SkillFile[];
  readonly errors: readonly LoadError[];
}

/** `withHandlers` also finds the folders that have only a handler. */
function filesIn(
  disk: Disk,
  folder: SearchFolder,
  allRoots: readonly string[],
  errors: LoadError[],
  withHandlers: boolean,
): FoundFile[] {
  const { scope, installation, asScanned } = folder;
  const projectRoot = installation?.project.root;
  const otherFolders: string[] = [];
  const skillIn = (directory: string): Omit<FoundFile, 'skillsFolder'> | undefined => {
    const path = join(directory, SKILL_FILE);
    const kind = disk.kind(path);
    if (kind === 'missing') {
      if (withHandlers && directory !== folder.root) otherFolders.push(directory);
      return undefined;
    }
    const linkTarget = kind === 'link' && asScanned && projectRoot && allowedLinkTarget(disk, projectRoot, path);
    return { searchFolder: folder, path, target: linkTarget || path, folder: directory };
  };
  const onError = (directory: string, error: unknown): void => {
    errors.push({
      reason: 'io_failure',
      id: basename(directory),
      scope,
      path: join(directory),
      message: messageOf(error),
    });
  };
  const found = walkSkills(disk, folder.root, { kind: installation ? 'agent' : 'plain', allRoots, skillIn, onError });
  const skillFolders = found.map((file) => file.folder);
  for (const { folder: directory, handler } of findHandlerFolders(otherFolders, skillFolders))
    found.push({ searchFolder: folder, path: handler, target: handler, folder: directory, isHandlerOnly: true });
  if (!projectRoot || found.length === 0) return found.map((file) => ({ ...file, skillsFolder: folder.root }));
  const root = portablePath(projectRoot, disk.absolute(disk.realPath(folder.root)));
  return found.map((file) => ({
    skillsFolder: root,
    ...file,
    folder: `${root}/${pathBelow(folder.root, file.folder)}`,
  }));
}

/** Skills in agents' folders are named as `skills list` names them. Any other skill takes its folder's name. */
function withIds(disk: Disk, files: readonly FoundFile[]): SkillFile[] {
  const hasPolicy = ({ folder, path }: FoundFile, lock?: Lock): boolean =>
    copyHasManualOnlyPolicy(folder, lock, () => disk.readIfPermitted(join(dirname(path), POLICY_FILE)));
  const byInstallation = groupBy(files, (file) => file.searchFolder.installation);
  return [...byInstallation].flatMap(([installation, members]): SkillFile[] => {
    if (!installation) {
      return members.map((file) => {
        const parent = pathBelow(file.skillsFolder, file.folder).split('/').at(-2) ?? '';
        return { ...file, id: basename(file.folder), parent, hasManualOnlyPolicy: hasPolicy(file) };
      });
    }
    return groupCopies(members).flatMap((group) => {
      const locked = lockEntryOf(group, installation.lock);
      return group.copies.map((file) => ({
        id: group.name,
        parent: group.parent,
        locked,
        hasManualOnlyPolicy: hasPolicy(file, locked && installation.lock),
        ...file,
      }));
    });
  });
}

function byPrecedence(a: SkillFile, b: SkillFile): number {
  return (a.searchFolder.asScanned?.order ?? 0) - (b.searchFolder.asScanned?.order ?? 0) || compare(a.path, b.path);
}

/** Finds every `SKILL.md`. A file that several of the folders lead to counts once, in the first scope that has it. */
export function findSkillFiles(
  disk: Disk,
  folders: readonly SearchFolder[],
  { withHandlers = false } = {},
): FoundFiles {
  const errors: LoadError[] = [];
  const filesByPath = new Map<string, SkillFile>();
  for (const scope of SCOPES) {
    const inScope = folders.filter((folder) => folder.scope === scope);
    const allRoots = inScope.map(({ root }) => root);
    const found = inScope.flatMap((folder) => filesIn(disk, folder, allRoots, errors, withHandlers));
    // Handler-only folders get their ids separately, so that a clash with one never renames a skill that agents see.
    const kinds = [...groupBy(found, ({ isHandlerOnly }) => isHandlerOnly).values()];
    for (const file of kinds.flatMap((files) => withIds(disk, files)).sort(byPrecedence)) {
      if (!filesByPath.has(file.path)) filesByPath.set(file.path, file);
    }
  }
  const files = [...filesByPath.values()];
  const idsWithText = new Set(files.filter(({ isHandlerOnly }) => !isHandlerOnly).map(({ id }) => id));
  return { files: files.filter(({ id, isHandlerOnly }) => !(isHandlerOnly && idsWithText.has(id))), errors };
}

/** Files with one id are copies of one skill if they lie in the same scope and the same project. */
export function areCopies(a: SkillFile, b: SkillFile): boolean {
  return (
    a.id === b.id &&
    a.searchFolder.scope === b.searchFolder.scope &&
    a.searchFolder.installation === b.searchFolder.installation
  );
}

/** Lists a skill's copies, with `served` first. Only a sync makes copies, so a skill in any other folder has one. */
export function copiesOf(served: SkillFile, files: readonly SkillFile[]): SkillCopies {
  if (!served.searchFolder.installation) return [served];
  return [served, ...files.filter((file) => file.path !== served.path && areCopies(served, file))];
}

/**
 * The absolute path of one of a skill's other files, such as a reference or its handler. The user may have edited that
 * file in any copy, so the choice among the copies is made for each file. `file` is relative to the skill's folder.
 */
export function preferredPathOf(copies: SkillCopies, file: string): string {
  const [served] = copies;
  const inServedCopy = join(dirname(served.path), file);
  if (!served.searchFolder.installation || copies.length === 1) return inServedCopy;
  const versions = copies.flatMap((copy) => {
    const path = join(dirname(copy.path), file);
    const bytes = readIfReadable(path);
    return bytes ? { folder: copy.folder, hash: hashContent(bytes), path } : [];
  });
  return editedFirstByLock(versions, served.searchFolder.installation.lock, file)[0]?.path ?? inServedCopy;
}
