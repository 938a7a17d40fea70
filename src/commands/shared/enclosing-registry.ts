import { findRegistryRoot, guessRegistryRoot } from '../../authoring/locate.js';
import { nearestProject, type ProjectOptions, workingFolder } from '../../project/locate.js';

export interface EnclosingRegistry {
  readonly root: string;
  /**
   * Whether the registry's skills are used in place of a project's. They are if the folder is marked as a registry
   * and is nearer than any project.
   */
  readonly comesFirst: boolean;
  /** Whether the registry's root is a project's root too. */
  readonly isProject: boolean;
}

/** The registry around the working folder, for the commands that otherwise look at a project's skills. */
export function enclosingRegistry(options: ProjectOptions): EnclosingRegistry | undefined {
  const folder = workingFolder(options);
  const root = guessRegistryRoot(folder);
  const projectRoot = nearestProject(options)?.root ?? '';
  if (root === undefined || root.length < projectRoot.length) return undefined;
  const isProject = root === projectRoot;
  return { root, isProject, comesFirst: !isProject && findRegistryRoot(folder) === root };
}
