import { type Notice, warning } from '../base/errors.js';
import { hashContent } from '../base/hash.js';
import { pathBelow } from '../base/paths.js';
import { findOriginals, type OwnSkillFolders } from '../installed/originals.js';
import { filesOfOwnSkill } from '../installed/own-skills.js';
import type { Records } from '../installed/records.js';
import type { SkillCopy } from '../installed/scan.js';
import { SKILL_FILE } from '../model/skill.js';
import { clashNotice } from './plan/mirror/clash.js';
import {
  blockedAdditions,
  changesToOriginal,
  findEdits,
  type Original,
  type OriginalsInput,
  type OwnSkill,
  type RenderedOwnFile,
  readOriginal,
  removalsOfAdded,
} from './plan/mirror/original.js';
import { type OwnFiles, takeEdits } from './plan/mirror/own-edits.js';
import type { MirroredSkill, OwnSkillsPlan } from './plan/mirror/own-skills-plan.js';
import { type OwnRenderer, renderOwnSkill } from './render-own-skill.js';

// With `mirror: true`, a skill that the user wrote is the source of its copies in the other agents' folders. Unlike any
// other source it also takes edits back, so it is rendered, compared with its copies, and then rendered again.

export interface OwnSkillsInput extends OriginalsInput, Omit<OwnRenderer, 'layout'> {
  readonly records: Records;
  /** Whether the edits of a skill's copies are to reach its original. */
  takesEdits(skill: OwnSkill): boolean;
}

/** The folder of a skill that Git ignores, and that lies where a copy of one of the team's own skills should go. */
function ignoredNamesake({ name, folders, files }: Original, { ownCopies }: OwnSkillsInput): string | undefined {
  const originalHash = hashContent(files.get(SKILL_FILE)?.bytes ?? Buffer.alloc(0));
  const isInTheWay = ({ folder, hash }: SkillCopy): boolean =>
    hash !== originalHash && folders.some((root) => folder === `${root}/${name}`);
  return ownCopies.ignored.find(isInTheWay)?.folder;
}

function skippedLinkNotices({ name, original, folders, files }: Original, { loaded }: OwnSkillsInput): Notice[] {
  const real = loaded.disk.realPath(original);
  return filesOfOwnSkill(real, loaded)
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
      'correct it, then sync again.',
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
  // A copy that was made to equal the original, as to settle a clash, holds nothing that the original lacks.
  const equalToOriginal = rendered.filter(({ path, innerPath, hash }) => {
    const [actual, file] = [input.loaded.disk.hashAt(path), skill.files.get(innerPath)];
    return (
      input.installed.classify(path).state !== 'ours' &&
      (actual === hash || (file && actual === hashContent(file.bytes)))
    );
  });
  const taken = [...edits, ...equalToOriginal].map(({ path }) => path);
  return {
    name,
    original,
    notices: skippedLinkNotices(skill, input),
    files: final,
    changes: [...changesToOriginal(skill, files, input), ...removalsOfAdded(skill, edits, input)],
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

/** Whether an own skill holds nothing but the files that a source's skill would put there, as a copy made by hand does. */
function equalsWantedSkill({ candidates: [original] }: OwnSkillFolders, { loaded, desired }: OwnSkillsInput): boolean {
  const paths = filesOfOwnSkill(original, loaded);
  const isWanted = (path: string): boolean =>
    desired.files.has(path) && desired.files.get(path)?.hash === loaded.disk.hashAt(path);
  return paths.length > 0 && paths.every(isWanted);
}

/** Works out the copies of the own skills, and the edits that their originals take from them. */
export async function planOwnSkills(copies: readonly SkillCopy[], input: OwnSkillsInput): Promise<OwnSkillsPlan> {
  const { loaded, records, installed, desired } = input;
  const skills: MirroredSkill[] = [];
  const postponed: string[] = [];
  for (const skill of findOriginals(copies, records, loaded)) {
    const { name, isRecorded } = skill;
    // An own skill that is named like a source's wanted skill is skipped. Planning that skill takes the folder over if
    // the two are equal, and otherwise reports the clash.
    // If the source's skill is being removed, the own skill is postponed until it is gone.
    const isInstalled = ({ path }: { path: string }): boolean => {
      const { base, actual } = installed.classify(`${path}/${name}/${SKILL_FILE}`);
      return base !== undefined && actual !== 'missing';
    };
    if (desired.skills.has(name.split('/')[0] ?? '') && (!isRecorded || equalsWantedSkill(skill, input))) continue;
    if (!isRecorded && loaded.layout.roots.some(isInstalled)) postponed.push(name);
    else skills.push(await mirrorSkill(skill, input));
  }
  return { skills, postponed };
}
