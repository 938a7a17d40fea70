import { type Notice, warning } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { isWithin, pathBelow } from '../base/paths.js';
import type { InstalledFiles } from '../installed/files.js';
import { findOriginals, isInstalledBeside, type OwnSkillFolders, ownFilePaths } from '../installed/originals.js';
import { contentsOf, type OwnCopies } from '../installed/own-skills.js';
import type { Records } from '../installed/records.js';
import type { SkillCopy } from '../installed/scan.js';
import { SKILL_FILE } from '../model/skill.js';
import { pastVersions } from '../project/checkout.js';
import type { LoadedProject } from '../project/load.js';
import type { WantedBase } from './merge-bases.js';
import { clashNotice } from './plan/mirror/clash.js';
import { type CopyEdit, type OwnClash, type OwnFile, type OwnFiles, takeEdits } from './plan/mirror/own-edits.js';
import type { MirroredSkill, OwnSkillsPlan } from './plan/mirror/own-skills-plan.js';
import type { PlannedFile } from './plan/planned-file.js';
import type { Desired } from './render/render.js';
import { type OwnRenderer, type OwnSkill, type RenderedOwnFile, renderOwnSkill } from './render-own-skill.js';

// With `mirror: true`, a skill that the user wrote is the source of its copies in the other agents' folders. Unlike any
// other source it also takes edits back, so it is rendered, compared with its copies, and then rendered again.

export interface OwnSkillsInput extends Omit<OwnRenderer, 'layout'> {
  readonly loaded: LoadedProject;
  readonly records: Records;
  readonly installed: InstalledFiles;
  readonly ownCopies: OwnCopies;
  /** What the sources' artifacts need. */
  readonly desired: Desired;
  /** Whether the edits of a skill's copies are to reach its original. */
  takesEdits(skill: OwnSkill): boolean;
  findBases(wanted: readonly WantedBase[]): Promise<ReadonlyMap<string, Buffer>>;
}

interface Original extends OwnSkill {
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

async function readOriginal(
  name: string,
  original: string,
  { loaded, installed, desired }: OwnSkillsInput,
): Promise<Original> {
  const { disk, layout, lock } = loaded;
  // A copy that takes over from its original is still on record, and yet all its files are the skill's.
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

async function findEdits(
  skill: Original,
  rendered: readonly RenderedOwnFile[],
  input: OwnSkillsInput,
): Promise<CopyEdit[]> {
  const { loaded, installed, desired } = input;
  const renderedAt = new Map(rendered.map((file) => [file.path, file]));
  const edits: CopyEdit[] = [];
  const copies = skill.folders.map((folder) => `${folder}/${skill.name}`);
  // What the personal layer has installed is taken over as it is, and says nothing about the team's text.
  for (const copy of copies.filter((folder) => loaded.team || !input.ownCopies.personalFolders.has(folder))) {
    const present = [...(await ownFilePaths(copy, loaded)).keys()].map((innerPath) => `${copy}/${innerPath}`);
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
  return edits;
}

/** The changes that give the original the edits of its copies. */
function changesToOriginal(
  { name, original, files: before, realPaths }: Original,
  after: OwnFiles,
  { loaded, installed }: OwnSkillsInput,
): PlannedFile[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((innerPath): PlannedFile[] => {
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

/** The folder of a skill that Git ignores, and that lies where a copy of one of the team's own skills should go. */
function ignoredNamesake({ name, folders, files }: Original, { ownCopies }: OwnSkillsInput): string | undefined {
  const originalHash = hashContent(files.get(SKILL_FILE)?.bytes ?? Buffer.alloc(0));
  const isInTheWay = ({ folder, hash }: SkillCopy): boolean =>
    hash !== originalHash && folders.some((root) => folder === `${root}/${name}`);
  return ownCopies.ignored.find(isInTheWay)?.folder;
}

/** The files added to a copy whose place in the original is taken by something that is not mirrored, such as a link. */
function blockedAdditions(
  { original, files }: Original,
  edits: readonly CopyEdit[],
  { loaded, installed }: OwnSkillsInput,
): OwnClash[] {
  const isFree = (innerPath: string): boolean =>
    ['missing', 'ours'].includes(installed.classify(`${loaded.disk.realPath(original)}/${innerPath}`).state);
  return edits
    .filter(({ innerPath, file }) => file && !files.has(innerPath) && !isFree(innerPath))
    .map(({ innerPath, path }) => ({ innerPath, paths: [path], isStartKnown: false }));
}

function skippedLinkNotices({ name, original, folders, files }: Original, { loaded }: OwnSkillsInput): Notice[] {
  const real = loaded.disk.realPath(original);
  return contentsOf(real, loaded)
    .filter((path) => folders.length > 0 && loaded.disk.kind(path) === 'link' && !files.has(pathBelow(real, path)))
    .map((path) => ({
      ...warning('file_skipped', `${path} is a link to no file that the project shares, so it is not mirrored`),
      name,
    }));
}

async function mirrorFrom(skill: Original, input: OwnSkillsInput): Promise<MirroredSkill> {
  const { name, original } = skill;
  const render = (files: OwnFiles): Promise<RenderedOwnFile[] | string> =>
    renderOwnSkill(skill, files, { ...input, layout: input.loaded.layout });
  const leftAsItIs = (notices: readonly Notice[]): MirroredSkill => ({
    name,
    original,
    notices,
    files: undefined,
    changes: [],
    taken: [],
  });
  const unreadable = (reason: string): MirroredSkill => {
    const notice = warning(
      'not_mirrored',
      `${original} cannot be given to the other agents: ${reason}`,
      'mend it, then sync again.',
    );
    return leftAsItIs(skill.folders.length > 0 ? [{ ...notice, level: 'error', name }] : []);
  };

  const rival = input.loaded.team ? undefined : ignoredNamesake(skill, input);
  if (rival) {
    const message = `not given to the other agents, since ${rival} is another skill of yours, which Git ignores`;
    return leftAsItIs([
      { level: 'error', code: 'folder_taken', name, path: rival, message, hint: 'rename one of the two.' },
    ]);
  }
  const rendered = await render(skill.files);
  if (typeof rendered === 'string') return unreadable(rendered);
  const edits = input.takesEdits(skill) ? await findEdits(skill, rendered, input) : [];
  const { files, clashes } = takeEdits(skill.files, edits);
  clashes.push(...blockedAdditions(skill, edits, input));
  if (clashes.length > 0) {
    const pathsOf = (innerPath: string, paths: readonly string[]): readonly string[] =>
      paths.length > 1 ? paths : [`${original}/${innerPath}`, ...paths];
    return leftAsItIs(
      clashes.map(({ innerPath, paths, isStartKnown }) => clashNotice(name, pathsOf(innerPath, paths), isStartKnown)),
    );
  }
  const final = edits.length > 0 ? await render(files) : rendered;
  if (typeof final === 'string') return unreadable(`the edit of ${edits[0]?.path} breaks it: ${final}`);
  const asWritten = final.filter(({ path, innerPath }) => {
    const file = skill.files.get(innerPath);
    return (
      file !== undefined &&
      input.installed.classify(path).base === undefined &&
      input.loaded.disk.hashAt(path) === hashContent(file.bytes)
    );
  });
  const taken = [...edits, ...asWritten].map(({ path }) => path);
  return {
    name,
    original,
    notices: skippedLinkNotices(skill, input),
    files: final,
    changes: changesToOriginal(skill, files, input),
    taken,
  };
}

/** Of several folders that the user made, the original is the first that the others can follow without a clash. */
async function mirrorSkill({ name, candidates }: OwnSkillFolders, input: OwnSkillsInput): Promise<MirroredSkill> {
  let first: MirroredSkill | undefined;
  for (const folder of candidates) {
    const result = await mirrorFrom(await readOriginal(name, folder, input), input);
    if (result.files) return result;
    first ??= result;
  }
  return first as MirroredSkill;
}

/** Works out the copies of the own skills, and the edits that their originals take from them. */
export async function planOwnSkills(copies: readonly SkillCopy[], input: OwnSkillsInput): Promise<OwnSkillsPlan> {
  const { loaded, records, installed, desired } = input;
  const skills: MirroredSkill[] = [];
  const postponed: string[] = [];
  for (const skill of findOriginals(copies, records, loaded)) {
    const { name, isRecorded } = skill;
    // A source's skill of this name reports the clash itself. One that is leaving has to be gone first.
    const isInstalled = ({ path }: { path: string }): boolean => {
      const { base, actual } = installed.classify(`${path}/${name}/${SKILL_FILE}`);
      return base !== undefined && actual !== 'missing';
    };
    if (!isRecorded && desired.skills.has(name.split('/')[0] ?? '')) continue;
    if (!isRecorded && loaded.layout.roots.some(isInstalled)) postponed.push(name);
    else skills.push(await mirrorSkill(skill, input));
  }
  return { skills, postponed };
}
