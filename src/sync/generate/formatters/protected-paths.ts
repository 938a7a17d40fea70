import { unique } from '../../../base/collections.js';
import { isWithin, parentOf } from '../../../base/paths.js';
import type { Catalog } from '../../../indexes/catalog.js';
import { ROUTER_FILE } from '../../../indexes/router.js';
import { RECEIPT_FOLDER } from '../../../installed/receipts.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { LoadedProject } from '../../../project/load.js';
import { PERSONAL_CONFIG } from '../../../project/locate.js';
import type { Lock } from '../../../project/lock/lock.js';
import { registrationFile, settingsFilesOf } from '../registrations.js';
import type { Formatter } from './table.js';

/** What formatters must leave alone. Whole folders are named, so that the list seldom changes. */
export interface ProtectedPaths {
  /** The first is always the local folder. */
  readonly folders: readonly string[];
  /** The user's own skills in those folders, which are theirs to format. */
  readonly ownSkills: readonly string[];
  /** The last is always the personal config. */
  readonly files: readonly string[];
  /** The files that hold a Markdown block of ours beside the user's text. */
  readonly sharedFiles: readonly string[];
}

/** `listFiles` are the formatters' own configs that get entries of ours. */
export function protectedPathsOf(
  { catalog, lock, registrations }: { catalog: Catalog; lock: Pick<Lock, 'files'>; registrations: readonly string[] },
  { layout, project, disk }: Pick<LoadedProject, 'layout' | 'project' | 'disk'>,
  listFiles: readonly string[],
): ProtectedPaths {
  const skillsFolders = [...layout.roots.map(({ path }) => path), layout.deferredFolder];
  const singleFiles = [...lock.files.keys()].filter((path) => !skillsFolders.some((folder) => isWithin(folder, path)));
  const receiptFolders = unique(singleFiles.map(parentOf)).map((folder) => `${folder}/${RECEIPT_FOLDER}`);
  const folders = [project.local, ...skillsFolders, ...receiptFolders.sort()];
  const ownSkills = catalog.skills
    .flatMap((skill) => (skill.source === undefined ? skill.folders : []))
    .filter((folder) => folders.includes(parentOf(folder)) && !lock.files.has(`${folder}/${SKILL_FILE}`));
  // We write front matter and settings in one style, and a project's formatter may want another.
  const inOurStyle = [
    ...listFiles,
    ...layout.agents.flatMap(({ bridge }) => (bridge?.frontMatter ? bridge.path : [])),
    ...registrations.flatMap((key) => registrationFile(key) ?? []).flatMap((file) => settingsFilesOf(disk, file)),
  ].map((path) => disk.realPath(path));
  return {
    folders,
    ownSkills: ownSkills.sort(),
    sharedFiles: [
      ROUTER_FILE,
      ...layout.agents.flatMap(({ bridge }) => (bridge && !bridge.frontMatter ? bridge.path : [])),
    ],
    files: [...unique([...singleFiles, ...inOurStyle]).sort(), PERSONAL_CONFIG],
  };
}

/** Writes a path as a rule of `.gitignore` that matches nothing else. */
export function ignoreRuleFor(path: string): string {
  return `/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
}

export function asIgnoreRules({ folders, ownSkills, files }: ProtectedPaths): string[] {
  return [
    ...folders.map((folder) => `${ignoreRuleFor(folder)}/*`),
    ...ownSkills.map((folder) => `!${ignoreRuleFor(folder)}`),
    // A category's index lies in the folder of a skill that has the category's name.
    ...unique(ownSkills.map(parentOf)).map((folder) => `${ignoreRuleFor(folder)}/*/_INDEX*.md`),
    ...files.map(ignoreRuleFor),
  ];
}

/** The tools that take globs differ in how they make exceptions, so they skip the user's own skills too. */
export function asGlobs({ folders, files, sharedFiles }: ProtectedPaths, { guards }: Formatter): string[] {
  return [...folders.map((folder) => `${folder}/**`), ...(guards ? [] : sharedFiles), ...files];
}
