import { matchesGlob } from '../base/glob.js';
import { isGlob } from '../base/glob-syntax.js';
import { toValidName, withoutCategory } from './names.js';

interface NamedSkill {
  readonly name: string;
  /** The name of its folder in the source. */
  readonly folder: string;
  readonly category: string;
  readonly path?: string;
  /** The `name` in its front matter. */
  readonly declaredName?: string;
}

function matchesName(pattern: string, name: string): boolean {
  return pattern === name || (isGlob(pattern) && matchesGlob(pattern, name));
}

/** Whether a text is the `name` in a skill's front matter, as it is written there or made valid. */
export function hasDeclaredName(text: string, { declaredName }: Pick<NamedSkill, 'declaredName'>): boolean {
  return (
    declaredName !== undefined &&
    [declaredName.toLowerCase(), toValidName(declaredName, '')].includes(text.toLowerCase())
  );
}

/** Whether a name or glob of the config means a skill. It may start with `category/` or `category-`, or be a path. */
export function matchesSkill(written: string, skill: NamedSkill): boolean {
  const pattern = written.toLowerCase().replace(/\/$/, '');
  const slash = pattern.indexOf('/');
  if (slash !== -1) {
    if (skill.path && matchesName(pattern, skill.path.toLowerCase())) return true;
    if (!matchesName(pattern.slice(0, slash), skill.category)) return false;
  }
  const folder = skill.folder.toLowerCase();
  const bare = withoutCategory(folder, skill.category);
  const names = [skill.name, folder, bare, `${skill.category}-${bare}`];
  const namePattern = pattern.slice(slash + 1);
  return names.some((name) => matchesName(namePattern, name)) || hasDeclaredName(namePattern, skill);
}

/** Whether an entry of `context.always` or `context.deferred` means a skill. Such an entry may also name a category. */
export function matchesSkillOrCategory(written: string, skill: NamedSkill): boolean {
  return written === skill.category || matchesSkill(written, skill);
}
