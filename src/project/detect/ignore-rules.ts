import ignore from 'ignore';
import { memoized } from '../../base/collections.js';
import { ancestorsOf, parentOf, pathBelow } from '../../base/paths.js';

/** The ignore files of a work tree. All paths are relative to its top folder. */
export interface IgnoreFiles {
  /** The text of a folder's `.gitignore`, or '' if it has none. */
  readonly gitignoreIn: (folder: string) => string;
  /** The texts that count for less than any `.gitignore`, with the one that takes precedence first. */
  readonly excludes: readonly string[];
  readonly ignoreCase: boolean;
}

export type IsIgnored = (path: string, isFolder: boolean) => boolean;

/** Tells whether one ignore file ignores a path, and gives `undefined` if none of its patterns matches. */
type Verdict = (path: string, isFolder: boolean) => boolean | undefined;

function compile(text: string, ignoreCase: boolean): Verdict {
  if (text === '') return () => undefined;
  const rules = ignore({ ignoreCase }).add(text);
  // The library also ignores a path if this file ignores a folder above it, although another file may have taken that
  // folder back. So the folders above the path are taken back here, and `ignoreRules` judges them with every file.
  const rulesAtDepth = memoized((depth: number) => {
    const foldersAbove = Array.from({ length: depth }, (_, level) => `!/${'*/'.repeat(level + 1)}`);
    return ignore({ ignoreCase, allowRelativePaths: true }).add(rules).add(foldersAbove);
  });
  return (path, isFolder) => {
    const { ignored, unignored } = rulesAtDepth(ancestorsOf(path).length).test(isFolder ? `${path}/` : path);
    return ignored || unignored ? ignored : undefined;
  };
}

/**
 * Combines ignore files as Git does: the nearest file with a matching pattern decides, unless a folder above is
 * ignored.
 */
export function ignoreRules({ gitignoreIn, excludes, ignoreCase }: IgnoreFiles): IsIgnored {
  const gitignoreOf = memoized((folder: string) => compile(gitignoreIn(folder), ignoreCase));
  const excludeVerdicts = excludes.map((text) => compile(text, ignoreCase));
  const isFolderIgnored = memoized((folder: string) => isIgnored(folder, true));

  function isIgnored(path: string, isFolder: boolean): boolean {
    if (path === '') return false;
    if (isFolderIgnored(parentOf(path))) return true;
    const verdicts = [
      ...[...ancestorsOf(path), ''].map((folder) => gitignoreOf(folder)(pathBelow(folder, path), isFolder)),
      ...excludeVerdicts.map((verdict) => verdict(path, isFolder)),
    ];
    return verdicts.find((verdict) => verdict !== undefined) ?? false;
  }
  return isIgnored;
}
