import { memoized } from '../../base/collections.js';
import { shortCommit } from '../../model/commit-id.js';
import type { FileScope } from '../../model/file-scope.js';
import type { CategoryRouting } from '../../model/routing.js';
import { isPackageAddress } from '../../sources/packages/name.js';
import type { Revision } from '../../sources/tree.js';

export const LOCK_VERSION = 1;

export interface LockedSkill {
  /** The key of its source in `Lock.sources`. */
  readonly source: string;
  /** Its folder in the source, or its file. */
  readonly path: string;
  readonly category: string;
  /** Whether `rename` gave the name. Such a name is not kept once the `rename` is removed. */
  readonly renamed?: boolean;
  readonly workflow?: boolean;
  /** Whether it is a sub-agent that its source keeps as one file. */
  readonly subagent?: boolean;
  /** The plugin that it was installed with. */
  readonly plugin?: string;
  /** Whether it is installed only because it is asked for. Any other skill stays even if its author withdraws it. */
  readonly unpublished?: boolean;
  /** The source and the path of the preset that asks for it. */
  readonly preset?: string;
  /** The paths that `files` in the config limits it to. */
  readonly paths?: FileScope;
  readonly foundations?: readonly string[];
  /** The skills folders that hold a copy. */
  readonly folders: readonly string[];
}

/** The version that a file started from, and the commit or digest of the source that had this version. */
export interface LockedBase extends Pick<Revision, 'commit' | 'digest'> {
  readonly hash: string;
}

/** A preset's commit, and what its file says there. With this copy, only a sync has to read the preset's repository. */
export interface LockedPreset extends Revision {
  readonly settings: object;
}

export interface Lock {
  readonly agents: readonly string[];
  /** The settings files that hold a hook or an MCP entry of ours. */
  readonly registered: readonly string[];
  readonly presets: ReadonlyMap<string, LockedPreset>;
  readonly sources: ReadonlyMap<string, Revision>;
  readonly categories: ReadonlyMap<string, CategoryRouting>;
  readonly skills: ReadonlyMap<string, LockedSkill>;
  /** Every installed file's path, with the hash of the source's version as we render it. */
  readonly files: ReadonlyMap<string, string>;
  /**
   * The files that did not follow their source to the version in `files`: unsettled conflicts, overrides, and edits
   * whose skill was removed. Keeping their bases here makes Git carry them along with the files.
   */
  readonly bases: ReadonlyMap<string, LockedBase>;
  /** Maps each mirrored own skill's path below a skills folder to its original's folder. Its copies are in `files`. */
  readonly originals: ReadonlyMap<string, string>;
  /** The hash that each edited or added file had when its copies last agreed. It tells which of them has changed since. */
  readonly mirrored: ReadonlyMap<string, string>;
}

export interface ParsedLock extends Lock {
  /** The two sides of a lock that has conflict markers. */
  readonly conflictSides?: readonly Lock[];
}

export const NO_LOCK: Lock = {
  agents: [],
  registered: [],
  presets: new Map(),
  sources: new Map(),
  categories: new Map(),
  skills: new Map(),
  files: new Map(),
  bases: new Map(),
  originals: new Map(),
  mirrored: new Map(),
};

/** The hash of the version that, according to a lock, a file holds or was edited from. */
export function baseInLock(lock: Lock, path: string): string | undefined {
  return lock.bases.get(path)?.hash ?? lock.files.get(path);
}

/** What a key of `Lock.sources` is made of. */
export interface SourceKeyParts {
  readonly id: string;
  readonly ref?: string;
  /** The folder of the source to look in. */
  readonly base: string;
  /** The plugin, or the category or skill that was pinned or updated on its own, that has a commit of its own. */
  readonly lockedSeparately?: string;
}

export function formatSourceKey({ id, ref, base, lockedSeparately }: SourceKeyParts): string {
  return [id, ref && `#${ref}`, base && `:${base}`, lockedSeparately && `@${lockedSeparately}`]
    .filter(Boolean)
    .join(' ');
}

export const parseSourceKey = memoized((key: string): SourceKeyParts => {
  const [, id = key, ref, base = '', lockedSeparately] =
    /^(.*?)(?: #(\S+))?(?: :(.*?))?(?: @([a-z\d.-]+))?$/s.exec(key) ?? [];
  return { id, ref, base, lockedSeparately };
});

/** A skill's identity, which stays the same across the refs and commits of its source and across renames. */
export function identityOf(sourceId: string, path: string): string {
  return `${sourceId}\n${path}`;
}

export function lockedIdentity({ source, path }: LockedSkill): string {
  return identityOf(parseSourceKey(source).id, path);
}

/** The version of a source as messages give it: its ref, its commit for a branch, or a package's version. */
export function versionOf(lock: Pick<Lock, 'sources'>, key: string | undefined): string | undefined {
  const revision = lock.sources.get(key ?? '');
  if (isPackageAddress(key ?? '')) return revision?.package;
  if (!revision?.commit) return undefined;
  const { ref } = parseSourceKey(key ?? '');
  return revision.branch || ref === undefined || ref === revision.commit ? shortCommit(revision.commit) : ref;
}

/** The key under which a lock has the preset with this key, at whatever ref. */
export function presetKeyIn({ presets }: Lock, key: string): string | undefined {
  const { id, base } = parseSourceKey(key);
  return [...presets.keys()].find((other) => parseSourceKey(other).id === id && parseSourceKey(other).base === base);
}

/** Whether a sync has written this lock. A missing lock is read as an empty one, and a written one always has an agent. */
export function lockExists(lock: Pick<Lock, 'agents'>): boolean {
  return lock.agents.length > 0;
}
