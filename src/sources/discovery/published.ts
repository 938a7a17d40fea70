import { compare, groupBy, memoized } from '../../base/collections.js';
import { isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { localPluginFolders, skillsOfPlugin } from '../plugins/components.js';
import type { Marketplace } from '../plugins/marketplace.js';
import { nearestEnclosing } from './skill-files.js';
import { isInAgentFolder, isTestFixture, releaseOf, type UnpublishedReason, unpublishedByPath } from './unpublished.js';

/** What a skill's front matter says about its name and its audience. */
export interface DeclaredFacts {
  readonly name: string | undefined;
  readonly isInternal: boolean;
}

/** What the lock says about a skill that was installed without being asked for by name. */
export interface RetainedSkill {
  readonly category: string;
  /** The folders inside it that were installed with a `SKILL.md` of their own. */
  readonly nestedSkills: readonly string[];
}

/** What is known about a source that is no registry. The maps are keyed by a skill's folder. */
export interface Evidence {
  /** Whether the source is an installed package, which ships only what is meant for its users. */
  readonly isPackage?: boolean;
  readonly base: string;
  readonly marketplace: Marketplace;
  readonly headers: ReadonlyMap<string, DeclaredFacts>;
  readonly retained: ReadonlyMap<string, RetainedSkill>;
  /** The skills that stay installed as they were, with the skills below them as their files. */
  readonly keptWhole: ReadonlySet<string>;
  /** An id that is equal for two skills with the same `SKILL.md`. */
  contentIdOf(folder: string): string | undefined;
  isLinked(folder: string): boolean;
}

export interface JudgedSkill {
  readonly path: string;
  /** Why it is not installed unless it is asked for. */
  readonly unpublished?: UnpublishedReason;
  /** The folders that hold the same skill again, for another agent or through a link. */
  readonly copies?: readonly string[];
  /** The plugin that it is a part of. `root` is the plugin's folder in the source. */
  readonly plugin?: { readonly name: string; readonly root: string };
}

/**
 * Drops each `SKILL.md` that lies inside another skill, since it is one of that skill's files. A skill at the root of
 * the source or of a plugin does not hide those under its `skills/`, its plugins or its agents' folders, and a
 * repository's test fixtures are no part of it.
 */
export function outermostSkills(folders: readonly string[], base: string, pluginRoots: readonly string[]): string[] {
  const all = new Set(folders);
  const enclosing = memoized((parent: string) => nearestEnclosing(all, parent));
  const roots = new Set([base, ...pluginRoots]);
  const isPublishedBelow = (root: string, folder: string): boolean =>
    isWithin(joinPath(root, 'skills'), parentOf(folder)) || nearestEnclosing(roots, folder) !== root;
  const isOpen = memoized(
    (root: string) =>
      roots.has(root) &&
      folders.some((folder) => folder !== root && isWithin(root, folder) && isPublishedBelow(root, folder)),
  );
  const isOutermost = (folder: string): boolean => {
    const outer = folder === '' ? undefined : enclosing(parentOf(folder));
    if (outer === undefined) return true;
    if (outer === '' && (isTestFixture(folder) || isInAgentFolder(folder))) return true;
    return (
      isOpen(outer) &&
      (isPublishedBelow(outer, folder) || isInAgentFolder(pathBelow(outer, folder))) &&
      isOutermost(outer)
    );
  };
  return folders.filter(isOutermost);
}

interface Membership {
  /** The plugin that each skill is a part of. */
  readonly pluginOf: ReadonlyMap<string, JudgedSkill['plugin']>;
  /** The skills that a manifest lists one by one. */
  readonly named: ReadonlySet<string>;
  /** The skills that lie in a plugin whose manifest lists others. */
  readonly unlisted: ReadonlySet<string>;
}

function membershipOf(folders: readonly string[], marketplace: Marketplace): Membership {
  const plugins = localPluginFolders(marketplace).map((plugin) => ({ ...plugin, ...skillsOfPlugin(plugin, folders) }));
  const pluginOf = new Map<string, JudgedSkill['plugin']>();
  for (const { name, root, named, contained } of plugins.toReversed()) {
    // A plugin may list a skill outside its own folder. Such a skill does not count as a part of that plugin.
    for (const folder of [...named, ...contained]) if (isWithin(root, folder)) pluginOf.set(folder, { name, root });
  }
  const byRoot = groupBy(plugins, ({ root }) => root);
  const isUnlisted = (folder: string): boolean => {
    const root = nearestEnclosing(byRoot, folder);
    return root !== undefined && !pluginOf.has(folder) && Boolean(byRoot.get(root)?.some(({ isListed }) => isListed));
  };
  const named = plugins.flatMap(({ named, root }) => named.filter((folder) => isWithin(root, folder)));
  return { pluginOf, named: new Set(named), unlisted: new Set(folders.filter(isUnlisted)) };
}

/**
 * A repository often holds a copy of the same skill for each agent. This keeps one of them, and gives its copies.
 * It prefers the one that the lock holds, then a published one, one that is no mirror, a plugin's, and the shallowest.
 */
function chooseAmongCopies(
  folders: readonly string[],
  { isPublished, isInPlugin }: Record<'isPublished' | 'isInPlugin', (folder: string) => boolean>,
  evidence: Evidence,
): Map<string, string[]> {
  const isMirror = (folder: string): boolean => isInAgentFolder(folder) || evidence.isLinked(folder);
  const preferences = [
    (folder: string) => evidence.retained.has(folder),
    isPublished,
    (folder: string) => !isMirror(folder),
    isInPlugin,
  ];
  const byPreference = (a: string, b: string): number =>
    preferences.map((isPreferred) => Number(isPreferred(b)) - Number(isPreferred(a))).find(Boolean) ?? 0;
  const copies = new Map<string, string[]>();
  const groups = groupBy(
    folders,
    (folder) => `${nameOf(folder)} ${releaseOf(pathBelow(evidence.base, folder))?.version}`,
  );
  for (const namesakes of groups.values()) {
    const ranked = namesakes.sort(
      (a, b) => byPreference(a, b) || a.split('/').length - b.split('/').length || compare(a, b),
    );
    const keptByContent = new Map<string | undefined, string>();
    for (const folder of ranked) {
      const contentId = ranked.length > 1 ? evidence.contentIdOf(folder) : undefined;
      const original =
        keptByContent.get(contentId) ?? (isMirror(folder) && folder !== ranked[0] ? ranked[0] : undefined);
      if (original !== undefined && !evidence.retained.has(folder)) copies.get(original)?.push(folder);
      else {
        copies.set(folder, []);
        keptByContent.set(contentId, folder);
      }
    }
  }
  return copies;
}

/** Decides which of a source's outermost skills its author publishes, and why the others do not count. */
export function judgeSkills(folders: readonly string[], evidence: Evidence): JudgedSkill[] {
  const { base, headers, retained, keptWhole, marketplace } = evidence;
  const { pluginOf, named, unlisted } = membershipOf(folders, marketplace);
  const belowBase = (folder: string): string => pathBelow(base, folder);
  const byPath = unpublishedByPath(folders.map(belowBase));
  const all = new Set(folders);
  const outerSkillOf = (folder: string): string | undefined =>
    folder === '' ? undefined : nearestEnclosing(all, parentOf(folder));
  const containers = new Set(folders.map(outerSkillOf));

  const repeatsInnerSkill = (root: string): boolean => {
    const name = headers.get(root)?.name;
    const isSame = (inner: string): boolean => name !== undefined && headers.get(inner)?.name === name;
    return folders.some((inner) => outerSkillOf(inner) === root && !byPath.has(belowBase(inner)) && isSame(inner));
  };
  const reasonOf = memoized((folder: string): UnpublishedReason | undefined => {
    const outer = outerSkillOf(folder);
    if (outer !== undefined && keptWhole.has(outer)) return 'inside-root';
    if (named.has(folder)) return undefined;
    // An address that leads straight to one skill asks for it by name.
    if (headers.get(folder)?.isInternal && (folder !== base || base === '')) return 'internal';
    if (containers.has(folder) && repeatsInnerSkill(folder)) return 'copy';
    const fromPath = byPath.get(belowBase(folder));
    // The skills of a plugin or a package are published, even if they lie in an agent's folder.
    if (fromPath && !(fromPath === 'maintenance' && (pluginOf.has(folder) || evidence.isPackage))) return fromPath;
    return unlisted.has(folder) ? 'unlisted' : undefined;
  });

  const retainedFromOlderRelease = new Set(
    folders.filter((folder) => retained.has(folder) && reasonOf(folder) === 'older-release').map(nameOf),
  );
  const facts = {
    isPublished: (folder: string) => !reasonOf(folder),
    isInPlugin: (folder: string) => pluginOf.has(folder),
  };
  return [...chooseAmongCopies(folders, facts, evidence)].map(([path, copies]) => {
    const isSuperseded =
      retainedFromOlderRelease.has(nameOf(path)) && !retained.has(path) && releaseOf(belowBase(path)) !== undefined;
    return {
      path,
      copies,
      plugin: pluginOf.get(path),
      unpublished: reasonOf(path) ?? (isSuperseded ? 'other-release' : undefined),
    };
  });
}
