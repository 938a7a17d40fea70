import picomatch from 'picomatch';
import { memoized } from './collections.js';
import { globProblem } from './glob-syntax.js';
import { nameOf } from './paths.js';

type Matcher = (path: string) => boolean;

const OPTIONS = { dot: true, noextglob: true, nonegate: true, windows: false };

const matcherFor = memoized((glob: string): Matcher => {
  if (glob === '' || globProblem(glob)) return () => false;
  const normalized = glob.replace(/^\.?\//, '').replace(/\/$/, '/**');
  // A backslash that escapes no wildcard is a Windows separator.
  const withSlashes = normalized.replace(/\\(?![*?[\]{}])/g, '/');
  // picomatch would pass these on as regular expression syntax, but in a path such as app/(shop)/ they are literal.
  const escaped = withSlashes.replace(/[()+|]/g, '[$&]');
  // Brackets may be a character class or part of a name, as in app/[id]/, so both readings are tried.
  const withLiteralBrackets = escaped.replace(/\[(?![()+|]\])([^\]]*)\]/g, '\\[$1\\]');
  const matches = picomatch([escaped, withLiteralBrackets], OPTIONS);
  return glob.includes('/') ? (path) => path === normalized || matches(path) : (path) => matches(nameOf(path));
});

/** Wildcards match dot-files too, and a glob without a slash matches a file name at any depth. */
export function matchesGlob(glob: string, path: string): boolean {
  // Most globs end in plain text, which rules out most paths without compiling anything.
  const plainEnding = /[\w.-]*$/.exec(glob.slice(-16))?.[0] ?? '';
  return path.endsWith(plainEnding) && matcherFor(glob)(path);
}
