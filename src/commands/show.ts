import { type Notice, warning } from '../base/errors.js';
import { displayPath } from '../base/paths.js';
import type { Skill } from '../loader/types.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { loaderFor } from '../routing/scopes.js';

/** A skill as `skills show` prints it. Its path is relative to the project's root if it lies inside the project. */
export interface ShownSkill extends Omit<Skill, 'id' | 'bodyOffset' | 'bodySize' | 'handler'> {
  readonly name: string;
}

export async function showSkill(
  options: ProjectOptions,
  name: string,
): Promise<{ skill: ShownSkill; notices: Notice[] }> {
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
