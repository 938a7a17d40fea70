import { delimiter, resolve } from 'node:path';
import { userFolderOf } from '../agents/layout.js';
import { AGENTS } from '../agents/table.js';
import { unique } from '../base/collections.js';
import { keyOf } from '../base/hash.js';
import { findHomeFolder, stateFolder } from '../base/user-folders.js';
import { type ScanContext, scannedFolders } from '../installed/scan.js';
import { SkillLoader } from '../loader/skill-loader.js';
import type { LoaderOptions, Logger } from '../loader/types.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';

/** For the commands: the user-wide folders of every agent, the project's, and those in `SKILLS_ORG_DIR`. */
export function scopesOf(loaded: ScanContext): LoaderOptions['paths'] {
  const home = findHomeFolder();
  return {
    user: home
      ? unique(AGENTS.flatMap((agent) => userFolderOf(agent, home) ?? [])).map((folder) => resolve(home, folder))
      : [],
    repo: scannedFolders(loaded).map((folder) => loaded.disk.absolute(folder)),
    org: process.env.SKILLS_ORG_DIR?.split(delimiter).filter(Boolean),
  };
}

export function statisticsPath(project: Project): string {
  return stateFolder('statistics', `${keyOf(project.root)}.sqlite`);
}

/** The loader of a command that uses skills, and so counts towards `skills stats`. */
export function loaderFor(
  loaded: ScanContext & Pick<LoadedProject, 'config' | 'project'>,
  logger?: Logger,
): SkillLoader {
  return new SkillLoader({
    paths: scopesOf(loaded),
    database: loaded.config.stats ? statisticsPath(loaded.project) : undefined,
    logger,
  });
}
