import { isWithin, joinPath, leavesRoot, nameOf, parentOf, pathBelow } from '../../../base/paths.js';
import { INDEX_FILE } from '../../../indexes/category-index.js';
import { isMarkdown } from '../../../model/links.js';
import { BROKEN_SOURCE_FIX, NOT_COPIED_FIX } from '../../../model/references/dead.js';
import {
  claimsOwnResource,
  isBrokenReference,
  startsWithVariable,
  teachesVariables,
} from '../../../model/references/examples.js';
import type { Reference } from '../../../model/references/reference.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { TreeEntry } from '../../../sources/tree.js';
import { type Caller, type Missing, missingSkill, resolveBareName, resolveCall } from './calls.js';
import { type Location, locate, pathInOwnFolder, pathsMeantBy, type Surroundings, submoduleAround } from './locate.js';
import type { BareNames } from './renamed-parts.js';

/** A file whose references are followed: one of an artifact's own, or a copy. */
export interface ReferringFile {
  /** Its path in the source. */
  readonly path: string;
  /** Its path in the artifact, which a copy does not have yet. */
  readonly innerPath?: string;
  readonly entry: TreeEntry;
  readonly references: readonly Reference[];
}

/** What has to happen for a reference to work. */
export type Need =
  /** With `missing`, it is pointed into the artifact's own folder and also reported, because no file is there. */
  | ({ readonly kind: 'installed'; readonly missing?: Missing } & Location)
  | ({ readonly kind: 'copy' } & Location)
  | { readonly kind: 'name'; readonly name: string }
  | ({ readonly kind: 'dead' } & Missing);

export interface Trace {
  readonly file: ReferringFile;
  readonly reference: Reference;
  readonly need: Need;
}

export type Tracer = Caller & Surroundings;

export function ownFilesOf(
  { item: { artifact, inspection } }: Pick<Caller, 'item'>,
  bareNames?: BareNames,
): ReferringFile[] {
  return inspection.files.flatMap(({ path: innerPath, references: inspected }) => {
    const names = bareNames?.byFile.get(innerPath);
    const references = names?.length ? [...(inspected ?? []), ...names] : inspected;
    if (!references) return [];
    const path = artifact.isSingleFile ? artifact.path : joinPath(artifact.path, innerPath);
    return { path, innerPath, entry: artifact.files.get(innerPath) as TreeEntry, references };
  });
}

/** Whether a script finds the target by its place alone, so that the target is copied and no text changes. */
export function isFoundByPlace({ form }: Reference): boolean {
  return form === 'module' || form === 'manifest' || form === 'computed';
}

function needOfTarget(location: Location, reference: Reference, file: ReferringFile, tracer: Tracer): Need | undefined {
  const { item, source, installed, isRegistry } = tracer;
  const { path } = location;
  const isCopy = file.innerPath === undefined;
  // A copied script finds its helpers by their place beside it, even those that are also installed elsewhere.
  const isHelper = !isMarkdown(file.path) && (reference.form === 'relative' || isFoundByPlace(reference));
  if (isHelper && isCopy) return { kind: 'copy', ...location };
  if (reference.form === 'computed' && !installed.holds(item.snapshot.address.id, path))
    return { kind: 'dead', reason: `leads out of the skill, to ${path} in the source`, fix: NOT_COPIED_FIX };
  if (isFoundByPlace(reference)) return undefined;
  // A skill has no need to find its own SKILL.md, so a text that names it in an agent's folder is about installing.
  const isOwnSkillFile = path === joinPath(item.artifact.path, SKILL_FILE);
  if (isOwnSkillFile && reference.form === 'agent-folder' && reference.standing !== 'link') return undefined;
  if (installed.holds(item.snapshot.address.id, path)) {
    const isOwn = !isCopy && !item.artifact.isSingleFile && isWithin(item.artifact.path, path);
    const readsFromSkill = isOwn && !startsWithVariable(reference) && reference.form !== 'agent-folder';
    const besideFile = joinPath(parentOf(file.path), reference.path.replace(/^\.\/|\/$/g, ''));
    const belowSkill = joinPath(item.artifact.path, reference.path.replace(/^\.\/|\/$/g, ''));
    return readsFromSkill && [besideFile, belowSkill].includes(path) ? undefined : { kind: 'installed', ...location };
  }
  const skill = source.skillAround(path);
  const isSkillItself = skill && ['', SKILL_FILE.toLowerCase()].includes(pathBelow(skill.path, path).toLowerCase());
  if (isSkillItself) return { kind: 'dead', ...missingSkill(skill, item.snapshot, isRegistry) };
  const holdsSkills = item.snapshot.contents.skills.some((other) => isWithin(path, other.path));
  const needsWholePlugin =
    path === tracer.pluginRoot && (reference.form === 'plugin-root' || reference.standing === 'workdir');
  if (!holdsSkills || needsWholePlugin) return { kind: 'copy', ...location };
  const isMeant = reference.standing === 'link' || startsWithVariable(reference);
  return isMeant ? { kind: 'dead', reason: 'is a folder of skills in the source' } : undefined;
}

function notInSource(path: string | undefined, { written }: Reference): Missing {
  let reason = 'is not in the source';
  if (path !== undefined && leavesRoot(path)) reason = 'leads out of the source';
  else if (path !== undefined && path !== written) reason += `: it leads to ${path}`;
  return { reason, fix: BROKEN_SOURCE_FIX };
}

/** A text may also name a file of a neighbour, as in "the `db` skill's `references/locks.md`". */
function needOfAbsentResource(
  { path }: Reference,
  { item, source, installed, isRegistry, pluginRoot }: Tracer,
): Need | undefined {
  const holders = item.snapshot.contents.skills.filter((skill) => source.file(joinPath(skill.path, path)));
  const [owner, ...others] = holders.filter((skill) => isWithin(pluginRoot, skill.path));
  if (!owner) {
    const reason = holders[0]
      ? `is not in its plugin, though ${holders[0].name} has such a file`
      : 'is not in the source';
    return { kind: 'dead', reason, fix: BROKEN_SOURCE_FIX };
  }
  if (others.length > 0 || installed.holds(item.snapshot.address.id, owner.path)) return undefined;
  const reason = `is a file of ${owner.name}, and that skill is not installed`;
  return { kind: 'dead', ...missingSkill(owner, item.snapshot, isRegistry), reason };
}

/** Decides what to do with a reference whose target does not exist in the source. */
function needOfAbsent(reference: Reference, file: ReferringFile, teaches: boolean, tracer: Tracer): Need | undefined {
  const paths = pathsMeantBy(reference, file.path, tracer);
  const submodule = paths.map((path) => submoduleAround(path, tracer.source)).find(Boolean);
  if (submodule) return { kind: 'dead', reason: `lies in the submodule ${submodule}, and submodules are not read` };
  if (claimsOwnResource(reference, file.innerPath ?? file.path)) return needOfAbsentResource(reference, tracer);
  const isBroken = isBrokenReference(reference, file.innerPath ?? file.path, teaches);
  const missing = isBroken ? notInSource(paths[0], reference) : undefined;
  const isExample = startsWithVariable(reference) && !isBroken;
  const ownPath = isExample ? undefined : pathInOwnFolder(reference, file.path, tracer);
  if (ownPath !== undefined) return { kind: 'installed', path: joinPath(tracer.artifact.path, ownPath), missing };
  return missing && { kind: 'dead', ...missing };
}

function needOf(reference: Reference, file: ReferringFile, teaches: boolean, tracer: Tracer): Need | undefined {
  const { form, standing } = reference;
  if (form === 'call' || form === 'name') {
    const result = form === 'call' ? resolveCall(reference, tracer) : resolveBareName(reference, tracer);
    return typeof result === 'string' ? { kind: 'name', name: result } : result && { kind: 'dead', ...result };
  }
  // A category's index is generated, so it need not be in the source.
  if (standing === 'word' || nameOf(reference.path) === INDEX_FILE) return undefined;
  if (standing === 'lookup') {
    const fix = 'set the variable yourself, or edit the installed file';
    return teaches ? undefined : { kind: 'dead', reason: 'is set only for a plugin', fix };
  }
  const location = locate(reference, file.path, tracer);
  if (!location) return needOfAbsent(reference, file, teaches, tracer);
  if (location.isAmbiguous) {
    // Where a text says which mention is the plugin's file, its other mentions are the project's.
    const isExplained = file.references.some(
      (other) => other.standing === 'in-plugin' && other.path === reference.path,
    );
    return isExplained ? undefined : { kind: 'copy', ...location };
  }
  const isLesson = teaches && startsWithVariable(reference) && !tracer.source.file(location.path);
  return isLesson ? undefined : needOfTarget(location, reference, file, tracer);
}

/** Finds what the references of some files of one artifact need. Those that need nothing are left out. */
export function traceReferences(files: readonly ReferringFile[], tracer: Tracer): Trace[] {
  const teaches = teachesVariables(
    files.flatMap(({ references }) => references),
    (reference) => locate(reference, tracer.artifact.path, tracer) !== undefined,
  );
  return files.flatMap((file) =>
    file.references.flatMap((reference) => {
      const need = needOf(reference, file, teaches, tracer);
      return need ? { file, reference, need } : [];
    }),
  );
}
