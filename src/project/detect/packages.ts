import { memoized } from '../../base/collections.js';
import { matchesGlob } from '../../base/glob.js';
import type { Ecosystem } from '../../model/needs.js';

/** This made-up package is listed among the dependencies of a Swift manifest that builds for iOS. */
export const IOS_PLATFORM = 'platform:ios';

/** A file that declares a project's dependencies, such as `package.json`. */
export interface Manifest {
  readonly path: string;
  readonly ecosystem: Ecosystem;
  /** The names of its dependencies, in lower case. */
  readonly packages: readonly string[];
}

/**
 * In a package's name a slash is an ordinary character, which `*` must match, so the glob matcher gets a space instead.
 */
function withoutSlashes(name: string): string {
  return name.replaceAll('/', ' ');
}

// A monorepo names the same packages in many manifests, so each pair of a glob and a name is matched only once.
const matcherFor = memoized((glob: string) =>
  memoized((name: string) => matchesGlob(withoutSlashes(glob), withoutSlashes(name))),
);

/** Whether a manifest has a dependency that matches one of the patterns, in which `*` stands for any text. */
export function dependsOn({ packages }: Manifest, patterns: readonly string[]): boolean {
  return patterns
    .map((pattern) => pattern.toLowerCase())
    .some((pattern) => (pattern.includes('*') ? packages.some(matcherFor(pattern)) : packages.includes(pattern)));
}
