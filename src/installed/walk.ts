import { lazy } from '../base/collections.js';
import type { Disk, ListedEntry } from '../base/disk.js';
import { leavesRoot, nameOf, portablePath } from '../base/paths.js';

const MAX_DEPTH = 8;

/**
 * An `agent` folder is one that agents read and a sync installs into. A `plain` folder is any other that a caller
 * names, such as the checkout of a registry. It may be a skill itself, and may keep skills in dot folders.
 */
export type RootKind = 'agent' | 'plain';

const SUBFOLDERS = {
  agent: { kinds: ['folder', 'link'], name: /^(?!\.|node_modules$)/ },
  plain: { kinds: ['folder', 'link'], name: /^(?!(\.git|\.skillsrc-installed|node_modules)$)/ },
} as const;

export interface WalkOptions<Found> {
  readonly kind: RootKind;
  /** All the folders that are being searched. A link into one of them would only find the same skills again. */
  readonly allRoots: readonly string[];
  /** Describes the skill in a folder, or returns `undefined` if the folder has no `SKILL.md`. */
  readonly skillIn: (folder: string) => Found | undefined;
  /** For each folder, the folders in it that a plan will write skills into. They need not exist yet. */
  readonly plannedFolders?: ReadonlyMap<string, readonly string[]>;
  /** Receives each folder that cannot be read. Without it, such a folder ends the walk with an error. */
  readonly onError?: (folder: string, error: unknown) => void;
}

function contains(folder: string, path: string): boolean {
  return !leavesRoot(portablePath(folder, path));
}

/** Finds the skills below a root, in the order of their folders' names. Whatever lies inside a skill is part of it. */
export function walkSkills<Found>(disk: Disk, root: string, options: WalkOptions<Found>): Found[] {
  const { kind, skillIn, onError } = options;
  const realPathOf = (path: string): string => disk.absolute(disk.realPath(path));
  const realRoots = lazy(() => options.allRoots.map(realPathOf));
  const followedTargets = new Set<string>();
  const found: Found[] = [];

  const leadsSomewhereNew = (link: string, parent: string): boolean => {
    const target = realPathOf(link);
    if (followedTargets.has(target) || contains(target, realPathOf(parent))) return false;
    followedTargets.add(target);
    return kind === 'plain' || !realRoots().some((other) => contains(other, target) || contains(target, other));
  };

  const subfoldersOf = (folder: string, depth: number): [string, ListedEntry['kind']][] => {
    const kinds = new Map<string, ListedEntry['kind']>();
    for (const planned of options.plannedFolders?.get(folder) ?? []) kinds.set(nameOf(planned), 'folder');
    for (const entry of disk.list(folder, SUBFOLDERS[kind])) kinds.set(entry.name, entry.kind);
    // A category's shared references may hold an example of a skill, which is not installed.
    if (kind === 'agent' && depth > 0) kinds.delete('references');
    return [...kinds.keys()].sort().map((name) => [name, kinds.get(name) as ListedEntry['kind']]);
  };

  const visit = (folder: string, depth: number, linkParent?: string): void => {
    try {
      const skill = depth > 0 || kind === 'plain' ? skillIn(folder) : undefined;
      if (skill !== undefined) {
        found.push(skill);
        return;
      }
      if (depth === MAX_DEPTH || (linkParent !== undefined && !leadsSomewhereNew(folder, linkParent))) return;
      for (const [name, entryKind] of subfoldersOf(folder, depth)) {
        visit(`${folder}/${name}`, depth + 1, entryKind === 'link' ? folder : undefined);
      }
    } catch (error) {
      if (!onError) throw error;
      onError(folder, error);
    }
  };

  visit(root, 0);
  return found;
}
