import { type SkillsSetup, scopesOf } from '../scopes/command-scopes.js';
import type { SearchFolder } from '../scopes/search-folders.js';
import { statisticsPath } from '../statistics/path.js';
import { type InternalLoaderOptions, SEARCH_FOLDERS } from './options.js';
import { SkillLoader } from './skill-loader.js';

/** Makes the loader for a command that uses skills, so that its loads count towards `skills stats`. */
export function loaderFor(
  setup: SkillsSetup,
  searchFolders = (): readonly SearchFolder[] => scopesOf(setup).folders,
): SkillLoader {
  const { config, project } = setup;
  const options: InternalLoaderOptions = {
    [SEARCH_FOLDERS]: searchFolders,
    database: config.stats ? statisticsPath(project.root) : undefined,
  };
  return new SkillLoader(options);
}
