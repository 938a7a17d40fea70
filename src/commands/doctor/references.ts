import { posix } from 'node:path';
import { groupBy, uniqueBy } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { SkillsError, systemCode } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { leavesRoot, parentOf, pathBelow } from '../../base/paths.js';
import { ownersIn } from '../../installed/owners.js';
import type { SkillCopy } from '../../installed/scan.js';
import { BROKEN_SOURCE_FIX, type DeadReference, NOT_COPIED_FIX } from '../../model/references/dead.js';
import { isBrokenReference, teachesVariables } from '../../model/references/examples.js';
import { referencesIn } from '../../model/references/find.js';
import type { Reference } from '../../model/references/reference.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { LoadedProject } from '../../project/load.js';
import { planSync } from '../../sync/pipeline.js';
import type { SyncPlan } from '../../sync/plan/sync-plan.js';
import type { Diagnosis } from './diagnosis.js';

/** A file of an installed skill, workflow or sub-agent. */
interface InstalledFile {
  readonly skill: string;
  readonly path: string;
  /** Its path in the skill. */
  readonly innerPath: string;
}

/** Only the sources can tell which paths and names the author meant. Without their cache, the disk alone is checked. */
async function planFromCache({ project, lock }: LoadedProject): Promise<SyncPlan | undefined> {
  if (lock.skills.size === 0) return undefined;
  try {
    return (await planSync(project, { offline: true, dryRun: true })).plan;
  } catch (error) {
    if (error instanceof SkillsError || systemCode(error)) return undefined;
    throw error;
  }
}

/** A folder or a file that cannot be read holds no reference that an agent could follow. */
function unlessUnreadable<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (systemCode(error)) return [];
    throw error;
  }
}

function installedFilesOf(copies: ReadonlyMap<SkillCopy, string>, loaded: LoadedProject): InstalledFile[] {
  const ownerOf = ownersIn(loaded);
  const inFolders = [...copies].flatMap(([{ folder }, skill]) =>
    unlessUnreadable(() => loaded.disk.filesBelow(folder)).map((path) => ({
      skill,
      path,
      innerPath: pathBelow(folder, path),
    })),
  );
  const inLock = [...loaded.lock.files.keys()].flatMap((path) => {
    const owner = ownerOf(path);
    if (!owner) return [];
    const innerPath = owner.singleFileOf ? SKILL_FILE : pathBelow(`${owner.folder}/${owner.name}`, path);
    return { skill: owner.name, path, innerPath };
  });
  return uniqueBy([...inFolders, ...inLock], ({ path }) => path).filter(({ path }) => !path.includes('/node_modules/'));
}

function referencesOf({ path, skill }: InstalledFile, disk: Disk, plan: SyncPlan | undefined): Reference[] {
  return unlessUnreadable(() => {
    const bytes =
      typeof disk.file(path) !== 'string' && disk.size(path) <= LIMITS.skillFile.max ? disk.read(path) : undefined;
    return bytes ? referencesIn(path, bytes, undefined, plan?.references.get(skill)?.renamedParts) : [];
  });
}

/** Tells whether a reference works where its file is installed, read from the file, its skill or the project's root. */
function leadsSomewhere(
  { form, written, path }: Reference,
  file: InstalledFile,
  { disk, layout }: LoadedProject,
): boolean {
  // A folder above an installed file always exists, but it is not the folder that the author meant.
  const isFolderAbove = form === 'relative' && /^[./]+$/.test(path);
  if (form === 'call' || form === 'name' || form === 'plugin-root' || isFolderAbove) return false;
  const skillFolder = file.path.endsWith(file.innerPath)
    ? file.path.slice(0, -file.innerPath.length)
    : parentOf(file.path);
  const fromRoot = layout.global ? written.replace(/^(~|\$\{?HOME\}?)\//, '') : written;
  const candidates =
    form === 'agent-folder' ? [fromRoot] : [parentOf(file.path), skillFolder].map((folder) => posix.join(folder, path));
  if (form === 'bare' || (form === 'relative' && !leavesRoot(path))) candidates.push(path);
  return unlessUnreadable(() => candidates.filter((candidate) => disk.kind(candidate) !== 'missing')).length > 0;
}

/** A reference into the skill's own folder has been rewritten, so it is recognised by how it ends. */
function isWrittenAs({ written, ownPath }: DeadReference, reference: Reference): boolean {
  return (
    written === reference.written ||
    (ownPath !== undefined && reference.path.replace(/\/$/, '').endsWith(`/${ownPath}`))
  );
}

function fixByHand(dead: DeadReference | undefined, isFromSource: boolean): string {
  if (dead) return dead.fix ?? NOT_COPIED_FIX;
  return isFromSource ? BROKEN_SOURCE_FIX : 'correct the reference, or add the file';
}

function checkSkill(files: readonly InstalledFile[], plan: SyncPlan | undefined, loaded: LoadedProject): Diagnosis[] {
  const found = files.flatMap((file) =>
    referencesOf(file, loaded.disk, plan).map((reference) => ({ ...reference, file })),
  );
  const works = (reference: (typeof found)[number]): boolean => leadsSomewhere(reference, reference.file, loaded);
  const teaches = teachesVariables(found, works);
  const diagnoses = found.flatMap((reference) => {
    const { skill, path, innerPath } = reference.file;
    const { written } = reference;
    const report = plan?.references.get(skill);
    const dead = report?.dead.find(
      (known) => isWrittenAs(known, reference) && known.file.endsWith(innerPath.replace(/^references\//, '')),
    );
    const isMendedBySync =
      report?.repointed.includes(written) && plan?.files.some((file) => file.path === path && file.change);
    const isSuspect = dead || isMendedBySync || isBrokenReference(reference, innerPath, teaches);
    if (!isSuspect || works(reference)) return [];
    const command = isMendedBySync ? 'skills sync' : dead?.command;
    const diagnosis: Diagnosis = {
      code: 'dead_reference',
      skill,
      path,
      message: `it refers to ${written}, which ${dead?.reason ?? 'leads nowhere'}`,
      fix: command ? `run \`${command}\`` : fixByHand(dead, loaded.lock.files.has(path)),
    };
    return { diagnosis, key: `${innerPath}\n${written}` };
  });
  // Each agent has a copy of the same text, so a reference is told once.
  return uniqueBy(diagnoses, ({ key }) => key).map(({ diagnosis }) => diagnosis);
}

/** Finds the references in installed files that lead nowhere. `copies` gives the name of each copy of a skill. */
export async function checkReferences(
  copies: ReadonlyMap<SkillCopy, string>,
  isWanted: (skill: string) => boolean,
  loaded: LoadedProject,
): Promise<Diagnosis[]> {
  const plan = await planFromCache(loaded);
  const files = installedFilesOf(copies, loaded).filter(({ skill }) => isWanted(skill));
  return [...groupBy(files, ({ skill }) => skill).values()].flatMap((group) => checkSkill(group, plan, loaded));
}
