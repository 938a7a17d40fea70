import picomatch from 'picomatch';
import { globProblem } from './glob-syntax.js';
import { nameOf } from './paths.js';

const matchers = new Map<string, (path: string) => boolean>();

function compile(glob: string): (path: string) => boolean {
  if (glob === '' || globProblem(glob)) return () => false;
  const whole = glob.replace(/^\.?\//, '').replace(/\/$/, '/**');
  // picomatch would pass these on as regular expression syntax; in a path such as app/(shop)/ they are literal.
  const escaped = whole.replace(/\\(?![*?[\]{}])/g, '/').replace(/[()+|]/g, '[$&]');
  const options = { dot: true, noextglob: true, nonegate: true, windows: false };
  const test = picomatch([escaped, escaped.replace(/\[(?![()+|]\])([^\]]*)\]/g, '\\[$1\\]')], options);
  return glob.includes('/') ? (path) => path === whole || test(path) : (path) => test(nameOf(path));
}

/** Matches dot-files, and a glob without a slash matches a file name at any depth. */
export function matchesGlob(glob: string, path: string): boolean {
  // Most globs end in plain text, which rules out most paths without compiling anything.
  if (!path.endsWith(/[\w.-]*$/.exec(glob.slice(-16))?.[0] ?? '')) return false;
  const matcher = matchers.get(glob) ?? compile(glob);
  matchers.set(glob, matcher);
  return matcher(path);
}
