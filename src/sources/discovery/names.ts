import { groupBy } from '../../base/collections.js';
import { ancestorsOf, isReservedName, nameOf, parentOf } from '../../base/paths.js';
import { freeName, toValidName } from '../../model/names.js';
import { isGenericName } from './skill-files.js';

/** Whether a text keeps its meaning as a name, which holds only Latin letters and digits. */
function isUsableName(text: string): boolean {
  return !isGenericName(text) && toValidName(text, '') !== '' && !/[^\P{L}\p{Script=Latin}]/u.test(text);
}

/** A skill's name where no other skill wants it: its folder's, or the declared one if the folder gives none. */
export function preferredName(path: string, declaredName: string | undefined, sourceName: string): string {
  const folder = nameOf(path);
  const usable = [folder, declaredName ?? ''].find(isUsableName);
  return toValidName(usable ?? (folder || sourceName));
}

/** A name for the source that says something, such as `acme` for `acme/skills`. `label` is its address as written. */
export function ownerNameOf(label: string): string {
  const parts = label.replace(/\.(git|tar\.gz|tgz|zip)$/, '').split(/[\\/:@]+/);
  const owner = parts.findLast((part) => isUsableName(part) && !/^(_git|file|https?)$/.test(part));
  return toValidName(owner ?? '', 'local');
}

/** The folder that gives its name to the category of the skills in `parent`, if there is one. */
export function categoryFolderOf(parent: string, registry: string | undefined): string | undefined {
  return (parent ? [parent, ...ancestorsOf(parent)] : []).find((above) =>
    registry === undefined ? !isGenericName(nameOf(above)) : parentOf(above) === registry,
  );
}

export function categoryName(folder: string | undefined, fallback: string): string {
  const name = toValidName(nameOf(folder ?? ''), fallback);
  return isReservedName(name) ? `${name}-skills` : name;
}

interface Unnamed {
  readonly path: string;
  readonly category: string;
  /** Its preferred name. */
  readonly name: string;
  readonly unpublished?: string;
}

/** Of several skills that want one name, the original is the one published skill that lies nearer the root than all others. */
function originalOf<T extends Unnamed>(namesakes: readonly T[]): T | undefined {
  const published = namesakes.filter(({ unpublished }) => !unpublished);
  const rivals = published.length > 0 ? published : namesakes;
  const depthOf = ({ path }: T): number => path.split('/').length;
  const leastDepth = rivals.reduce((least, skill) => Math.min(least, depthOf(skill)), Number.POSITIVE_INFINITY);
  const nearest = rivals.filter((skill) => depthOf(skill) === leastDepth);
  return nearest.length === 1 ? nearest[0] : undefined;
}

/**
 * Renames a skill to `category-name` if another skill has its name. It does the same if the name is one of `categories`
 * other than the skill's own.
 */
export function withDistinctNames<T extends Unnamed>(skills: readonly T[], categories: ReadonlySet<string>): T[] {
  const keepsName = new Set(
    [...groupBy(skills, ({ name }) => name).values()]
      .flatMap((namesakes) => originalOf(namesakes) ?? [])
      .filter(({ name, category }) => (name === category || !categories.has(name)) && !isReservedName(name)),
  );
  const taken = new Set([...categories, ...[...keepsName].map(({ name }) => name)]);
  const renamed = new Map<T, T>();
  // The published skills choose first, so that a copy never pushes one of them to a numbered name.
  const ambiguous = skills.filter((skill) => !keepsName.has(skill));
  for (const skill of ambiguous.toSorted((a, b) => Number(Boolean(a.unpublished)) - Number(Boolean(b.unpublished)))) {
    const name = freeName(toValidName(`${skill.category}-${skill.name}`), (candidate) => taken.has(candidate));
    taken.add(name);
    renamed.set(skill, { ...skill, name });
  }
  return skills.map((skill) => renamed.get(skill) ?? skill);
}
