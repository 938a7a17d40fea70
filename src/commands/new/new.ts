import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { changeAuthoredFolder } from '../../authoring/apply.js';
import { type AuthoredFolder, openAuthoredFolder } from '../../authoring/authored-folder.js';
import { categoryEntry, metadataChange } from '../../authoring/edit-metadata.js';
import { EVALS_FILE } from '../../authoring/evals-file.js';
import { allGeneratedChanges } from '../../authoring/generated.js';
import { findRegistryRoot, guessRegistryRoot } from '../../authoring/locate.js';
import { isSourceFailure, type Notice, SkillsError } from '../../base/errors.js';
import { isReservedName, joinPath, parentOf, portablePath } from '../../base/paths.js';
import { realPath } from '../../base/probe.js';
import { isValidName, toValidName } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import { type FileChange, onlyFiles } from '../../model/transaction.js';
import { loadProject } from '../../project/load.js';
import { findProject, nearestProject, type Project, workingFolder } from '../../project/locate.js';
import { planAndApply } from '../../sync/apply/transaction.js';
import type { RunOptions } from '../../sync/options.js';
import { runSync } from '../../sync/sync.js';
import { reindex } from '../reindex.js';
import { registryCi } from './registry-ci.js';
import { categoryTemplate, evalsTemplate, registryTemplate, skillTemplate } from './templates.js';

export interface NewOptions extends RunOptions {
  readonly description?: string;
  /** Makes the skill the project's own, even where the project is also a registry. */
  readonly own?: boolean;
  readonly package?: string;
}

function newFile(path: string, text: string): FileChange {
  return { path, bytes: Buffer.from(text) };
}

function alreadyExists(what: string): SkillsError {
  return new SkillsError('config_exists', `${what} exists already, and is left as it is`, 'choose another name.');
}

/** A new skill goes beside the others of its category, wherever the registry keeps those. */
function folderForSkill({ published }: AuthoredFolder, category: string, name: string): string {
  const sibling = published.skills.find((skill) => skill.category === category)?.folders[0];
  const isUsualLayout = !sibling || sibling.startsWith(`skills/${category}/`);
  return joinPath(isUsualLayout ? `skills/${category}` : parentOf(sibling), name);
}

/** The registry in which a skill is to be made. Outside any project, an unmarked folder that publishes skills counts too. */
async function registryToWriteIn(options: NewOptions): Promise<string | undefined> {
  if (options.own) return undefined;
  const cwd = workingFolder(options);
  const project = nearestProject(options);
  const marked = findRegistryRoot(cwd);
  if (marked !== undefined) return marked.length >= (project?.root.length ?? 0) ? marked : undefined;
  const guessed = project ? undefined : guessRegistryRoot(cwd);
  return guessed && (await openAuthoredFolder(guessed)).published.skills.length > 0 ? guessed : undefined;
}

async function createInRegistry(
  root: string,
  category: string | undefined,
  name: string,
  options: NewOptions,
): Promise<string[]> {
  if (category === undefined)
    throw new SkillsError('usage', 'a skill of a registry needs a category', `write <category>/${name}.`);
  const changes = (authoredFolder: AuthoredFolder): FileChange[] => {
    const folder = folderForSkill(authoredFolder, category, name);
    if (authoredFolder.disk.kind(folder) !== 'missing') throw alreadyExists(folder);
    const newCategory = categoryEntry(authoredFolder, category).entry
      ? []
      : metadataChange(authoredFolder, new Map([[category, categoryTemplate(category)]]));
    return [
      newFile(`${folder}/${SKILL_FILE}`, skillTemplate(name, options.description)),
      newFile(`${folder}/${EVALS_FILE}`, evalsTemplate(name)),
      ...newCategory,
    ];
  };
  const { files } = await changeAuthoredFolder(root, changes, options.dryRun);
  if (!options.dryRun) await changeAuthoredFolder(root, allGeneratedChanges);
  return files.map(({ path }) => resolve(root, path));
}

/** Syncs, so that the other agents get their copies. If the sources are not cached, it only updates the indexes. */
async function mirrorOrIndex(project: Project, options: NewOptions): Promise<void> {
  try {
    await runSync(project, { ...options, offline: true });
  } catch (error) {
    if (!isSourceFailure(error)) throw error;
    await reindex(project, options);
  }
}

/** Writes the original, or without `mirror` a copy into each skills folder, since an agent lists only its own. */
async function createInProject(category: string | undefined, name: string, options: NewOptions): Promise<string[]> {
  const project = findProject(options);
  const { prepared } = await planAndApply(project, options, async () => {
    const loaded = loadProject(project);
    const folders = loaded.layout.roots.map((root) => `${root.path}/${name}`);
    const taken =
      folders.find((folder) => loaded.disk.kind(folder) !== 'missing') ??
      (loaded.lock.skills.has(name) ? `the skill ${name}` : undefined);
    if (taken) throw alreadyExists(taken);
    const { mirror } = loaded.config;
    return {
      mirror,
      disk: loaded.disk,
      transaction: onlyFiles(
        folders
          .slice(0, mirror ? 1 : undefined)
          .map((folder) => newFile(`${folder}/${SKILL_FILE}`, skillTemplate(name, options.description, category))),
        'new',
      ),
    };
  });
  if (!options.dryRun) await (prepared.mirror ? mirrorOrIndex : reindex)(project, options);
  return prepared.transaction.files.map(({ path }) => resolve(project.root, path));
}

/** Makes a skill, and gives its files' paths relative to the working folder. */
export async function newSkill(id: string, options: NewOptions): Promise<string[]> {
  const parts = id.split('/');
  const reserved = parts.find((part) => isReservedName(part) || part === 'references');
  if (reserved) throw new SkillsError('usage', `"${reserved}" is a reserved name`, 'choose another name.');
  if (!parts.every(isValidName) || parts.length > 2) {
    const example = parts.slice(-2).map((part) => toValidName(part));
    const hint = `write <category>/<name>, each up to 64 of a-z, 0-9 and single hyphens, such as ${example.join('/')}.`;
    throw new SkillsError('usage', `"${id}" is not a valid name for a skill`, hint);
  }
  const [name = '', category] = parts.reverse();
  const cwd = workingFolder(options);
  const registry = await registryToWriteIn(options);
  const paths = registry
    ? await createInRegistry(registry, category, name, options)
    : await createInProject(category, name, options);
  return paths.map((path) => portablePath(cwd, path));
}

/** Makes a registry that passes its own CI, in a folder that is new or empty. */
export async function newRegistry(
  folder: string,
  options: NewOptions,
): Promise<{ files: string[]; notices: readonly Notice[] }> {
  const cwd = workingFolder(options);
  const root = realPath(resolve(cwd, folder));
  if (existsSync(root) && (!statSync(root).isDirectory() || readdirSync(root).some((name) => name !== '.git')))
    throw alreadyExists(folder);
  const ci = await registryCi(options.package, cwd);
  const files = [
    ...Object.entries(registryTemplate(basename(root))).map(([path, text]) => newFile(path, text)),
    ...ci.files,
  ];
  if (!options.dryRun) {
    mkdirSync(root, { recursive: true });
    await changeAuthoredFolder(root, () => files);
    await changeAuthoredFolder(root, allGeneratedChanges);
  }
  return { files: files.map(({ path }) => portablePath(cwd, resolve(root, path))), notices: ci.notices };
}
