import { isWithin } from '../../base/paths.js';
import type { AuthoredFolder } from '../authored-folder.js';
import type { Problem } from '../problem.js';
import { type RegistryConfig, withConfiguredLevels } from '../registry-config.js';
import type { Target } from '../target.js';
import { checkFiles } from './files.js';
import { checkJsonKeys } from './json-keys.js';
import { checkKeys } from './keys.js';
import { checkMetadata } from './metadata.js';
import { checkNamedSkills } from './named-skills.js';
import { checkPlaceholders } from './placeholders.js';
import { checkSkills } from './skills.js';
import { checkGeneratedFiles } from './stale.js';

type Check = (authoredFolder: AuthoredFolder, target: Target, config: RegistryConfig) => Problem[];

export const CHECKS = {
  skills: (authoredFolder, { inProject }, { limits }) => checkSkills(authoredFolder, limits, inProject),
  keys: checkKeys,
  namedSkills: (authoredFolder, { isFragment, installed }) =>
    isFragment ? [] : checkNamedSkills(authoredFolder, installed),
  placeholders: checkPlaceholders,
  files: checkFiles,
  metadata: checkMetadata,
  jsonKeys: checkJsonKeys,
  generatedFiles: (authoredFolder, { inProject, isFragment }) =>
    inProject || isFragment ? [] : checkGeneratedFiles(authoredFolder),
} satisfies Record<string, Check>;

/** Runs the checks, and keeps the problems that lie in the part that was asked for and whose rule the config leaves on. */
export function findProblems(
  authoredFolder: AuthoredFolder,
  target: Target,
  config: RegistryConfig,
  checks: readonly Check[] = Object.values(CHECKS),
): Problem[] {
  const problems = checks.flatMap((check) => check(authoredFolder, target, config));
  return withConfiguredLevels(problems, config).filter(({ file }) => isWithin(target.within, file));
}
