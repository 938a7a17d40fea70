import { type ErrorCode, SkillsError } from '../../base/errors.js';
import type { ProjectOptions } from '../../project/locate.js';

const UNKNOWN_NAME: readonly ErrorCode[] = ['skill_not_found', 'handler_not_found'];

/**
 * Calls `use` with a name as it was typed. If nothing has that name, and it is what a source calls an installed skill,
 * this calls `use` again with the installed name. Sources are slow to read, so they are asked only then.
 */
export async function withInstalledName<T>(
  name: string,
  options: ProjectOptions,
  use: (name: string) => Promise<T>,
): Promise<T> {
  try {
    return await use(name);
  } catch (error) {
    if (!(error instanceof SkillsError) || !UNKNOWN_NAME.includes(error.code)) throw error;
    const installedName = await (await import('./installed-name.js')).installedNameOf(name, options);
    if (installedName === name) throw error;
    return use(installedName);
  }
}
