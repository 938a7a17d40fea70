import { ignoredPaths } from './git-queries.js';

/** For each path that a run asked about, whether Git ignores it. */
export type IgnoreAnswers = readonly (readonly [path: string, isIgnored: boolean])[];

/** Asks Git which paths it ignores. Like `Disk`, it records the answers, so that a later run can see if they still hold. */
export class GitIgnores {
  private readonly recorded = new Map<string, boolean>();

  constructor(private readonly root: string) {}

  /** The paths need not exist, but must not lead through a link. */
  async ignoredAmong(paths: readonly string[]): Promise<Set<string>> {
    const unknown = paths.filter((path) => !this.recorded.has(path));
    const ignored = await ignoredPaths(this.root, unknown);
    for (const path of unknown) this.recorded.set(path, ignored.has(path));
    return new Set(paths.filter((path) => this.recorded.get(path)));
  }

  answers(): IgnoreAnswers {
    return [...this.recorded];
  }
}
