import { unique } from '../base/collections.js';
import { repairSkill } from '../model/front-matter/repair.js';
import type { FileChange } from '../model/transaction.js';
import { changeAuthoredFolder } from './apply.js';
import type { AuthoredFolder } from './authored-folder.js';
import { CHECKS, findProblems } from './checks/check.js';
import { installableFiles } from './checks/files.js';
import { withMendedLinks } from './checks/links.js';
import { skillFilesOf } from './checks/skills.js';
import { staleIndexes, staleMetrics } from './checks/stale.js';
import { metricsChange } from './edit-metadata.js';
import type { RegistryConfig } from './registry-config.js';
import type { Target } from './target.js';

/** Tells whether a step's check has found a problem in a file that can be repaired. */
type IsFixable = (path: string) => boolean;

function frontMatterRepairs({ skills, disk }: AuthoredFolder, isFixable: IsFixable): FileChange[] {
  return skills
    .flatMap(skillFilesOf)
    .filter(({ file }) => isFixable(file))
    .map(({ file, name }) => ({ path: file, bytes: repairSkill(disk.read(file) as Buffer, name), backup: true }));
}

function linkRepairs(authoredFolder: AuthoredFolder, isFixable: IsFixable): FileChange[] {
  const { disk, contents } = authoredFolder;
  return installableFiles(authoredFolder)
    .filter(({ path }) => isFixable(path))
    .map((file) => ({ path: file.path, bytes: withMendedLinks(disk, file, contents.skillsFolder), backup: true }));
}

function generatedFileRepairs(authoredFolder: AuthoredFolder, isFixable: IsFixable): FileChange[] {
  if (authoredFolder.metadataError) return [];
  return [...staleIndexes(authoredFolder), ...metricsChange(authoredFolder, staleMetrics(authoredFolder))].filter(
    ({ path }) => isFixable(path),
  );
}

/** Makes the safe repairs, and gives the paths of the files that they change. */
export async function fix(target: Target, config: RegistryConfig, dryRun: boolean | undefined): Promise<string[]> {
  // A repair of one skill changes the registry's metrics and indexes too, so those are refreshed wherever they lie.
  const steps = [
    { check: CHECKS.skills, repairs: frontMatterRepairs, within: target.within },
    { check: CHECKS.files, repairs: linkRepairs, within: target.within },
    { check: CHECKS.generatedFiles, repairs: generatedFileRepairs, within: '' },
  ];
  const fixed: string[] = [];
  for (const { check, repairs, within } of steps) {
    const changesOf = (authoredFolder: AuthoredFolder): FileChange[] => {
      const problems = findProblems(authoredFolder, { ...target, within }, config, [check]);
      const fixableFiles = new Set(problems.filter(({ fixable }) => fixable).map(({ file }) => file));
      // A symbolic link may lead out of the folder, so no repair goes through one.
      const isLinked = (path: string): boolean => authoredFolder.disk.realPath(path) !== path;
      return repairs(authoredFolder, (path) => fixableFiles.has(path) && !isLinked(path));
    };
    const { files } = await changeAuthoredFolder(target.root, changesOf, dryRun, target.skip);
    fixed.push(...files.map(({ path }) => path));
  }
  return unique(fixed);
}
