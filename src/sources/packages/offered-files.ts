import { posix } from 'node:path';
import { sum } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { isWithin, parentOf } from '../../base/paths.js';
import { findLinks, isMarkdown, resolveLink } from '../../model/links.js';
import { referencesIn } from '../../model/references/find.js';
import type { BlobLoader, Tree } from '../tree.js';

// A package is mostly code. This module keeps that code, and the skills of its tests and examples, from being installed.

const ANY_SKILL_FILE = /(^|\/)skill\.md$/i;
/** The folders that the Agent Skills specification gives a skill, and Codex's settings for it. */
const USUAL_SKILL_PARTS = /^(scripts|references|assets)\/|^agents\/openai\.yaml$/;
/** Other folders that skills have. A package may have one for another purpose, so the skill must name it. */
const OPTIONAL_FOLDER = /(?<![\w/-])(?:\.\/)?(reference|resources|rules|templates|examples)\//g;
const MARKDOWN_PATH = /(?<![\w./-])[\w./-]{1,300}\.(?:mdx?|markdown)\b/gi;
/** A path with a folder in it, and a file that an interpreter is given. */
const NESTED_PATH = /(?<![\w./@-])(?:\.\/)?(\w[\w.-]{0,100}(?:\/[\w.-]{0,100}\w){1,10})/g;
const SCRIPT_RUN =
  /\b(?:node|bun|tsx|deno run|python3?|(?:ba|z)?sh) (?:-[\w=-]{1,40} ){0,5}["']?(?:\.\/)?(\w[\w./-]{0,200}\w)/g;
/** A path in one of these folders is taken for a file of the user's project, unless the skill runs that file. */
const CODE_FOLDER = /^(?:src|lib|app|dist|build|tests?)\//;
const HIDDEN_PATH = /(?:^|\/)\./;
const IMPORT_ENDINGS = ['', '.js', '.mjs', '.cjs', '.ts', '.json', '/index.js'];
/** These bounds keep a script's imports from bringing a large package into its skill. */
const MAX_IMPORTED_FILES = 300;
const MAX_IMPORTED_BYTES = 5 * 1024 * 1024;

/** The files that a skill's text runs, names by their path from the package's root, or names after a variable. */
function filesUsedBy(path: string, bytes: Buffer, tree: Tree): string[] {
  const afterVariables = referencesIn(path, bytes)
    .filter((reference) => reference.form === 'skill-root' || reference.form === 'plugin-root')
    .map((reference) => posix.normalize(reference.path).replace(/\/$/, ''))
    .flatMap((target) => [...tree.keys()].filter((file) => isWithin(target, file)));
  const text = ANY_SKILL_FILE.test(path) ? decode(bytes) : '';
  const run = [...text.matchAll(SCRIPT_RUN)].map(([, file = '']) => file);
  const named = [...text.matchAll(NESTED_PATH)].map(([, file = '']) => file).filter((file) => !CODE_FOLDER.test(file));
  return [...afterVariables, ...run, ...named].filter((file) => tree.has(file) && !HIDDEN_PATH.test(file));
}

/** Adds what scripts import by a relative path, the nearest files first. */
async function withImports(files: Iterable<string>, tree: Tree, blobs: BlobLoader): Promise<Set<string>> {
  const paths = new Set(files);
  const imported = new Set<string>();
  for (const path of paths) {
    const entry = tree.get(path);
    if (entry?.kind !== 'file' || isMarkdown(path) || (entry.size ?? 0) > LIMITS.skillFile.max) continue;
    await blobs.load([entry]);
    for (const { form, written } of referencesIn(path, blobs.get(entry))) {
      const target = form === 'relative' ? posix.join(parentOf(path), written) : undefined;
      const file = target && IMPORT_ENDINGS.map((ending) => target + ending).find((candidate) => tree.has(candidate));
      if (!file || paths.has(file) || HIDDEN_PATH.test(file)) continue;
      imported.add(file);
      const size = sum(imported, (other) => tree.get(other)?.size ?? 0);
      if (imported.size > MAX_IMPORTED_FILES || size > MAX_IMPORTED_BYTES) return paths;
      paths.add(file);
    }
  }
  return paths;
}

/** The files that a Markdown file leads to. Only the `SKILL.md` itself may lead to folders and to other kinds of file. */
function filesNamedBy(path: string, text: string, tree: Tree): string[] {
  const resolve = (target: string): string => resolveLink(parentOf(path), target, '');
  const linked = findLinks(text).map(({ target }) => resolve(target));
  const mentioned = [...text.matchAll(MARKDOWN_PATH)].map(([target]) => resolve(target));
  if (!ANY_SKILL_FILE.test(path)) return [...linked, ...mentioned].filter(isMarkdown);
  const namedFolders = [...text.matchAll(OPTIONAL_FOLDER)].map(([, folder = '']) => folder);
  const isWanted = (file: string): boolean =>
    namedFolders.some((folder) => isWithin(folder, file)) ||
    (isMarkdown(file) && linked.some((folder) => isWithin(folder, file)));
  return [...linked, ...mentioned, ...[...tree.keys()].filter(isWanted)];
}

/** A `SKILL.md` at a package's root comes with the usual folders of a skill, and with what its text leads to. */
async function filesOfRootSkill(skillFile: string, tree: Tree, blobs: BlobLoader): Promise<Set<string>> {
  const paths = new Set([skillFile, ...[...tree.keys()].filter((path) => USUAL_SKILL_PARTS.test(path))]);
  const used = new Set<string>();
  // A loop over a set also visits what is added on the way.
  for (const path of paths) {
    const entry = tree.get(path);
    if (entry?.kind !== 'file' || !isMarkdown(path) || (entry.size ?? 0) > LIMITS.skillFile.max) continue;
    await blobs.load([entry]);
    for (const named of filesNamedBy(path, decode(blobs.get(entry)), tree)) if (tree.has(named)) paths.add(named);
    for (const file of filesUsedBy(path, blobs.get(entry), tree)) {
      paths.add(file);
      used.add(file);
    }
  }
  return new Set([...paths, ...(await withImports(used, tree, blobs))]);
}

function noSkillsInUsualPlaces(label: string, otherSkillFile: string): SkillsError {
  const folder = parentOf(otherSkillFile);
  return new SkillsError(
    'skill_not_found',
    `${label} has no skill in the usual places, but it has ${otherSkillFile}`,
    `to take that, write \`- {from: "${label}", path: ${parentOf(folder) || folder}}\` under \`sources\` in .skillsrc.`,
  );
}

/** Narrows a package to what it offers. `skillFiles` matches the paths at which its ecosystem keeps skills. */
export async function offeredFiles(files: Tree, skillFiles: RegExp, label: string, blobs: BlobLoader): Promise<Tree> {
  const allSkillFiles = [...files.keys()].filter((path) => ANY_SKILL_FILE.test(path));
  const offered = allSkillFiles.filter((path) => skillFiles.test(path));
  const others = allSkillFiles.filter((path) => !skillFiles.test(path));
  const elsewhere = others.find((path) => path.endsWith('/SKILL.md'));
  if (offered.length === 0 && elsewhere) throw noSkillsInUsualPlaces(label, elsewhere);

  const tree = new Map(files);
  for (const path of others) tree.delete(path);
  const rootSkillFile = offered.find((path) => parentOf(path) === '');
  if (rootSkillFile === undefined) return tree;
  const rootFiles = await filesOfRootSkill(rootSkillFile, tree, blobs);
  const otherSkills = offered.map(parentOf).filter((folder) => folder !== '');
  return new Map(
    [...tree].filter(([path]) => rootFiles.has(path) || otherSkills.some((folder) => isWithin(folder, path))),
  );
}
