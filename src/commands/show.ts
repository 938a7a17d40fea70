import { shownPath } from '../base/paths.js';
import type { Skill } from '../loader/types.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { loaderFor } from '../routing/scopes.js';

/** A skill as `skills show` prints it. Its path is relative to the project's root if it lies inside the project. */
export interface ShownSkill extends Omit<Skill, 'id' | 'bodyOffset' | 'bodySize' | 'handler'> {
  readonly name: string;
}

export async function showSkill(options: ProjectOptions, name: string): Promise<ShownSkill> {
  const loaded = loadNearestOrEmpty(options);
  const loader = loaderFor(loaded);
  await loader.initialize();
  const skill = await loader.loadSkill(name);
  await loader.close();
  const { scope, tier, hash, description, frontmatter, available, unavailableReason, markdown } = skill;
  const path = shownPath(loaded.project.root, skill.path);
  return { name, scope, tier, path, hash, description, frontmatter, available, unavailableReason, markdown };
}
