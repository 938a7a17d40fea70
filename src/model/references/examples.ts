import { uniqueBy } from '../../base/collections.js';
import { nameOf, parentOf } from '../../base/paths.js';
import { resolveLink, SKILLS_PLACEHOLDER } from '../links.js';
import type { Reference } from './reference.js';

// A path that names nothing is usually an example, or a file of the user's project. These rules pick out the few that
// are broken references.

/** A text that names this many missing files after a variable is showing how to use the variable. */
const MIN_EXAMPLES_OF_A_LESSON = 3;
const EXAMPLE_FILE = /(?:^|[/_.-])(?:templates?|examples?|samples?|fixtures|assets)(?:[/_.-]|$)/i;
const PLACEHOLDER = /[{}$*<>[\]|…]|\.{3}|\b(?:path\/to|foo|bar|your-\w+|my-\w+|X{3,}|N{3,})\b/;
/** Projects have files like these, so a link to one that the skill lacks means the user's. */
const PROJECT_FILE =
  /^(?:\.\w|(?:docs?|src|apps?|lib|packages|public|tests?)\/|(?:README|CONTRIBUTING|CHANGELOG|LICENSE|SECURITY|CODE_OF_CONDUCT|AGENTS|CLAUDE|GEMINI)(?:\.\w+)?$|package\.json$)/;
/** A web address without its scheme, or a stand-in for a file's name. */
const NO_FILE = /^(?:[\w-]+\.)+(?:com|org|net|io|dev)(?:\/|$)|^(?:file|filename|link|url|path|image)\.\w+$/i;

/** Tells whether a text names a file as one of its skill's, and not as an example. `file` holds the reference. */
export function claimsOwnResource({ standing, path }: Reference, file: string): boolean {
  return standing === 'resource' && !EXAMPLE_FILE.test(file) && !PLACEHOLDER.test(path) && !NO_FILE.test(nameOf(path));
}

export function startsWithVariable({ form }: Reference): boolean {
  return form === 'plugin-root' || form === 'skill-root';
}

/** Tells whether the references of one artifact teach about the variables for its folders, and do not use them. */
export function teachesVariables<T extends Reference>(
  references: readonly T[],
  exists: (reference: T) => boolean,
): boolean {
  const variables = references.filter(startsWithVariable);
  const paths = uniqueBy(variables, ({ path }) => path).filter(({ path }) => path !== '');
  const existing = paths.filter(exists).length;
  const missing = paths.length - existing;
  const isTalkedAbout = variables.some(({ standing }) => standing === 'word');
  return isTalkedAbout ? missing >= existing : missing > existing && missing >= MIN_EXAMPLES_OF_A_LESSON;
}

/**
 * Tells whether a reference whose target does not exist was meant to lead to one of the author's files.
 * `file` holds the reference, and is relative to its skill.
 */
export function isBrokenReference(reference: Reference, file: string, teaches: boolean): boolean {
  const { form, written, path, standing } = reference;
  if (startsWithVariable(reference)) return !teaches && standing !== 'word' && !PLACEHOLDER.test(path);
  if (form !== 'relative' || standing !== 'link' || EXAMPLE_FILE.test(file)) return false;
  if (PLACEHOLDER.test(path.replace(SKILLS_PLACEHOLDER, '')) || !/\.\w+$|\w\/$/.test(path)) return false;
  const target = resolveLink(parentOf(file), written, '..');
  // Three steps up from an installed skill is the project's root, so such a link means a file of the user's.
  if (target.startsWith('../')) return !target.startsWith('../../../');
  const plainPath = path.replace(/^(\.\.?\/)+/, '');
  return !PROJECT_FILE.test(plainPath) && !NO_FILE.test(plainPath);
}
