import { unique } from '../../../base/collections.js';
import { hashContent } from '../../../base/hash.js';
import { isWithin, pathBelow } from '../../../base/paths.js';
import type { InstalledFiles } from '../../../installed/files.js';
import { isInstalledBeside, ownFilePaths } from '../../../installed/originals.js';
import type { OwnCopies } from '../../../installed/own-skills.js';
import { SKILL_FILE } from '../../../model/skill.js';
import { pastVersions } from '../../../project/git-queries.js';
import type { LoadedProject } from '../../../project/load.js';
import { otherProfileFolders } from '../../../project/profiles.js';
import type { DesiredFile } from '../../../sources/desired-file.js';
import type { Desired } from '../../render/render.js';
import type { PlannedFile } from '../planned-file.js';
import type { CopyEdit, OwnClash, OwnFile, OwnFiles } from './own-edits.js';

// This module reads the original of an own skill, and compares it with its copies.

/** An own skill, and where it goes. */
export interface OwnSkill {
  /** Its path below a skills folder, which is its name unless it is nested. */
  readonly name: string;
  /** The folder that the user wrote it in. */
  readonly original: string;
  /** The skills folders that get a copy. */
  readonly folders: readonly string[];
}

export interface RenderedOwnFile extends DesiredFile {
  readonly content: Buffer;
  readonly innerPath: string;
}

export interface OriginalsInput {
  readonly loaded: LoadedProject;
  readonly installed: InstalledFiles;
  readonly ownCopies: OwnCopies;
  /** What the sources' artifacts need. */
  readonly desired: Desired;
  /** Finds earlier versions of installed files, by hash. */
  findBases(wanted: readonly { readonly path: string; readonly hash: string }[]): Promise<ReadonlyMap<string, Buffer>>;
}

export interface Original extends OwnSkill {
  readonly files: OwnFiles;
  /** Where each file really lies, which differs if it is reached through a link. */
  readonly realPaths: ReadonlyMap<string, string>;
}

function readOwnFile(path: string, { disk }: LoadedProject): OwnFile | undefined {
  const [entry, bytes] = [disk.file(path), disk.read(path)];
  return bytes && typeof entry !== 'string' ? { bytes, executable: entry.executable } : undefined;
}

/** An own skill that is named like a category shares its folder with that category's references. */
function isWantedBeside(path: string, name: string, { files, skills }: Desired): boolean {
  return files.has(path) && !skills.has(name);
}

export async function readOriginal(
  name: string,
  original: string,
  { loaded, installed, desired }: OriginalsInput,
): Promise<Original> {
  const { disk, layout, lock } = loaded;
  // A copy that is becoming the original is still recorded as installed, but all its files belong to the own skill.
  const isHeir = installed.classify(`${original}/${SKILL_FILE}`).base !== undefined;
  const isSharedReference = (path: string): boolean =>
    lock.categories.has(name) && isWithin('references', pathBelow(original, path));
  const realPaths = new Map(
    [...(await ownFilePaths(original, loaded))].filter(
      ([, path]) =>
        !isWantedBeside(path, name, desired) &&
        (isHeir || !isInstalledBeside(path, installed, !isSharedReference(path))),
    ),
  );
  const files = new Map([...realPaths].map(([innerPath, path]) => [innerPath, readOwnFile(path, loaded) as OwnFile]));
  // A link in the place of a copy is the user's own way to share the skill.
  const isFree = (copy: string): boolean =>
    copy !== original && disk.obstacle(copy) === undefined && disk.fileWithoutLinks(`${copy}/${SKILL_FILE}`) !== 'link';
  const folders = layout.roots.map(({ path }) => path).filter((folder) => isFree(`${folder}/${name}`));
  return { name, original, folders, files, realPaths };
}

/** The last text that two files shared in the project's history. It is all that tells which of them has changed since. */
async function lastSharedVersion(
  path: string,
  otherPath: string,
  { project }: LoadedProject,
): Promise<Buffer | undefined> {
  if (project.global) return undefined;
  const otherHashes = new Set((await pastVersions(project.root, otherPath)).map(hashContent));
  return (await pastVersions(project.root, path)).find((version) => otherHashes.has(hashContent(version)));
}

/** The edits in the copies of agents that are no longer chosen. They are merged with the original's own text. */
async function editsInFormerFolders(
  { name, original, files }: Original,
  { loaded, installed, findBases }: OriginalsInput,
): Promise<CopyEdit[]> {
  const inUse = [...loaded.layout.roots.map(({ path }) => path), ...otherProfileFolders(loaded)];
  const copies = [...loaded.managedFolders]
    .filter((folder) => !inUse.includes(folder))
    .map((folder) => `${folder}/${name}`);
  const edits: CopyEdit[] = [];
  const isInstalled = (copy: string): boolean => installed.classify(`${copy}/${SKILL_FILE}`).base !== undefined;
  for (const copy of copies.filter((folder) => folder !== original && isInstalled(folder))) {
    for (const innerPath of (await ownFilePaths(copy, loaded, original)).keys()) {
      const [path, rendered] = [`${copy}/${innerPath}`, files.get(innerPath)?.bytes];
      const { state, base: hash } = installed.classify(path);
      const isAdded = state === 'own' && !rendered && loaded.disk.kind(path) === 'file';
      if (isAdded) edits.push({ path, innerPath, rendered, base: undefined, file: readOwnFile(path, loaded) });
      if (state !== 'edited' || !rendered || !hash) continue;
      const base = hash === hashContent(rendered) ? rendered : (await findBases([{ path, hash }])).get(hash);
      if (base) edits.push({ path, innerPath, rendered, base, file: readOwnFile(path, loaded) });
    }
  }
  return edits;
}

/** Deletes the files that were added to the copy of a former agent, once the original has them. No record lists those. */
export function removalsOfAdded(
  { name, folders }: Original,
  edits: readonly CopyEdit[],
  { installed }: OriginalsInput,
): PlannedFile[] {
  return edits
    .filter(({ path, rendered }) => !rendered && !folders.some((folder) => isWithin(`${folder}/${name}`, path)))
    .map(({ path }) => ({
      path,
      owner: installed.ownerOf(path),
      outcome: 'deleted',
      isNew: false,
      isWanted: false,
      isMirrored: true,
      change: { path, bytes: null, backup: true },
    }));
}

/** Finds what someone has changed in the copies of an own skill since a sync wrote them. */
export async function findEdits(
  skill: Original,
  rendered: readonly RenderedOwnFile[],
  input: OriginalsInput,
): Promise<CopyEdit[]> {
  const { loaded, installed, desired } = input;
  const renderedAt = new Map(rendered.map((file) => [file.path, file]));
  const edits: CopyEdit[] = [];
  const copies = skill.folders.map((folder) => `${folder}/${skill.name}`);
  // What the personal layer has installed is taken over as it is, and says nothing about the team's text.
  for (const copy of copies.filter((folder) => loaded.team || !input.ownCopies.personalFolders.has(folder))) {
    const present = [...(await ownFilePaths(copy, loaded, skill.original)).keys()].map(
      (innerPath) => `${copy}/${innerPath}`,
    );
    const expected = rendered.map(({ path }) => path).filter((path) => isWithin(copy, path));
    for (const path of new Set([...present, ...expected])) {
      const [innerPath, wanted] = [pathBelow(copy, path), renderedAt.get(path)];
      const { state, actual, base: baseHash } = installed.classify(path);
      const edit = { path, innerPath, rendered: wanted?.content, base: wanted?.content };
      if (isWantedBeside(path, skill.name, desired) || installed.isOverridden(path) || state === 'ours') continue;
      if (actual === 'missing') {
        const isDeleted =
          baseHash === wanted?.hash && present.includes(`${copy}/${SKILL_FILE}`) && !loaded.state.pending.has(path);
        if (isDeleted) edits.push({ ...edit, file: undefined });
        continue;
      }
      const original = skill.files.get(innerPath);
      if (typeof actual === 'string' || [wanted?.hash, original && hashContent(original.bytes)].includes(actual.hash))
        continue;
      if (wanted && baseHash !== wanted.hash)
        edit.base = baseHash
          ? (await input.findBases([{ path, hash: baseHash }])).get(baseHash)
          : await lastSharedVersion(path, `${skill.original}/${innerPath}`, loaded);
      edits.push({ ...edit, file: readOwnFile(path, loaded) });
    }
  }
  return [...edits, ...(await editsInFormerFolders(skill, input))];
}

/** The files added to a copy whose place in the original is taken by something that is not mirrored, such as a link. */
export function blockedAdditions(
  { original, files }: Original,
  edits: readonly CopyEdit[],
  { loaded, installed }: OriginalsInput,
): OwnClash[] {
  const isFree = (innerPath: string): boolean =>
    ['missing', 'ours'].includes(installed.classify(`${loaded.disk.realPath(original)}/${innerPath}`).state);
  return edits
    .filter(({ innerPath, file }) => file && !files.has(innerPath) && !isFree(innerPath))
    .map(({ innerPath, path }) => ({ innerPath, paths: [path], isStartKnown: false }));
}

/** The changes that give the original the edits of its copies. */
export function changesToOriginal(
  { name, original, files: before, realPaths }: Original,
  after: OwnFiles,
  { loaded, installed }: OriginalsInput,
): PlannedFile[] {
  return unique([...before.keys(), ...after.keys()]).flatMap((innerPath): PlannedFile[] => {
    const [old, file] = [before.get(innerPath), after.get(innerPath)];
    const hash = file && hashContent(file.bytes);
    if (hash === (old && hashContent(old.bytes))) return [];
    const inFolder = `${loaded.disk.realPath(original)}/${innerPath}`;
    const path = file ? (realPaths.get(innerPath) ?? inFolder) : inFolder;
    const change = { path, bytes: file?.bytes ?? null, hash, executable: file?.executable, backup: true };
    const owner = installed.ownerOf(`${original}/${innerPath}`) ?? { name, folder: '' };
    return [{ path, owner, outcome: 'retained', isNew: !old, isWanted: true, isMirrored: true, change }];
  });
}
