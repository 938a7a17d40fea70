import { lazy } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { displayPath } from '../../base/paths.js';
import { loaderFor } from '../../loader/for-command.js';
import type { Skill } from '../../loader/types.js';
import { loadNearestOrEmpty } from '../../project/load.js';
import type { ProjectOptions } from '../../project/locate.js';
import { isPackageAddress } from '../../sources/packages/name.js';
import type { RunOptions } from '../../sync/options.js';
import { enclosingRegistry } from '../shared/enclosing-registry.js';
import type { OfferedText } from './offered.js';

/** A skill as `skills show` prints it. Its path is relative to the project's root if it lies inside the project. */
export interface ShownSkill extends Omit<Skill, 'id' | 'bodyOffset' | 'bodySize' | 'handler'> {
  readonly name: string;
}

interface Installed {
  readonly skill: ShownSkill;
  readonly notices: Notice[];
}

async function showInstalled(name: string, options: ProjectOptions): Promise<Installed> {
  const loaded = loadNearestOrEmpty(options);
  const loader = loaderFor(loaded);
  const { errors } = await loader.initialize();
  const { scope, tier, path, hash, description, frontmatter, available, unavailableReason, markdown } =
    await loader.loadSkill(name);
  await loader.close();

  const shown = (absolute: string): string => displayPath(loaded.project.root, absolute);
  // Without this warning, a user whose edit broke one copy would see the old text and not know why.
  const notices = errors
    .filter(({ id }) => id === name)
    .map((error) => warning('skill_unreadable', `${shown(error.path)} is passed over: ${error.message}`));
  if (unavailableReason)
    notices.push(warning('skill_unavailable', `${name} is unavailable here: it ${unavailableReason}`));
  return {
    skill: {
      name,
      scope,
      tier,
      path: shown(path),
      hash,
      description,
      frontmatter,
      available,
      unavailableReason,
      markdown,
    },
    notices,
  };
}

/**
 * Shows an installed skill by either of its names, or a skill of the registry around the working folder. An address, or
 * `from`, shows a skill as its source has it.
 */
export async function showSkill(
  name: string,
  options: RunOptions & { readonly from?: string },
): Promise<Installed | { offered: OfferedText }> {
  if (options.from !== undefined)
    return { offered: await (await import('./offered.js')).showFromSource(options.from, name, options) };
  const registry = enclosingRegistry(options);
  const lookInRegistry = lazy(
    async () => registry && (await import('./authored.js')).showAuthored(registry.root, name),
  );
  const preferred = registry?.comesFirst ? await lookInRegistry() : undefined;
  if (preferred && !(preferred instanceof SkillsError)) return { offered: preferred };
  try {
    return await showInstalled(name, options);
  } catch (error) {
    if (!(error instanceof SkillsError) || error.code !== 'skill_not_found') throw error;
    const authored = await lookInRegistry();
    if (authored && !(authored instanceof SkillsError)) return { offered: authored };
    const { installedNameOf, QUALIFIED_NAME } = await import('../shared/installed-name.js');
    // Git would read `kit:review` as a host and a path, but it is far more likely the name of a plugin's part.
    const isAddress = isPackageAddress(name) || (/[/@:]/.test(name) && !QUALIFIED_NAME.test(name));
    if (isAddress) return { offered: await (await import('./offered.js')).showByAddress(name, options) };
    const installedName = await installedNameOf(name, options);
    const offered = await (await import('./offered.js')).showInstalledPart(installedName, options);
    if (offered) return { offered };
    if (installedName === name) throw preferred ?? error;
    return showInstalled(installedName, options);
  }
}
