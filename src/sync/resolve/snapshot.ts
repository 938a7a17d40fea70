import { groupBy, unique } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { ancestorsOf, isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Origin, SourceRequest } from '../../project/config/types.js';
import { type Lock, parseSourceKey } from '../../project/lock/lock.js';
import type { RetainedSkill } from '../../sources/discovery/published.js';
import { type ContentsRequest, readContents } from '../../sources/discovery/read-contents.js';
import { submoduleNotices } from '../../sources/discovery/submodules.js';
import { isTestFixture, unpublishedByPath } from '../../sources/discovery/unpublished.js';
import { withDigest } from '../../sources/open.js';
import { localPluginFolders } from '../../sources/plugins/components.js';
import type { Snapshot } from '../../sources/snapshot.js';
import { followLinks } from '../../sources/symlinks.js';
import type { BlobLoader, FetchedTree, Tree } from '../../sources/tree.js';
import { keyOfOrigin } from './locked-requests.js';

function skillFoldersIn(files: ReadonlyMap<string, unknown>): string[] {
  return [...files.keys()].filter((path) => nameOf(path) === SKILL_FILE).map(parentOf);
}

/** The skills of a source that stay installed whatever their author publishes, by their folder there. */
function retainedSkills(lock: Lock, sourceId: string): Map<string, RetainedSkill> {
  const skillFolders = new Set(skillFoldersIn(lock.files));
  const byOuterSkill = groupBy(skillFolders, (folder) =>
    ancestorsOf(folder).findLast((above) => skillFolders.has(above)),
  );
  const nestedIn = (copy: string): string[] => byOuterSkill.get(copy)?.map((folder) => pathBelow(copy, folder)) ?? [];
  const retained = [...lock.skills].filter(
    ([, { source, plugin, unpublished }]) => parseSourceKey(source).id === sourceId && !plugin && !unpublished,
  );
  return new Map(
    retained.map(([name, { path, category, folders }]) => [
      path,
      { category, nestedSkills: folders.flatMap((folder) => nestedIn(joinPath(folder, name))) },
    ]),
  );
}

/**
 * Follows an installed skill that its author has moved, so that it stays installed even in a folder like `deprecated/`.
 */
function followMoves(retained: Map<string, RetainedSkill>, tree: Tree): Map<string, RetainedSkill> {
  const gone = [...retained].filter(([path]) => !tree.has(joinPath(path, SKILL_FILE)) && !tree.has(path));
  if (gone.length === 0) return retained;
  const newFolders = groupBy(
    skillFoldersIn(tree).filter((folder) => !retained.has(folder)),
    nameOf,
  );
  const moved = gone.flatMap(([path, skill]) => {
    const [only, ...others] = newFolders.get(nameOf(path)) ?? [];
    return only !== undefined && others.length === 0 && !isTestFixture(only) ? [[only, skill] as const] : [];
  });
  return new Map([...retained, ...moved]);
}

function isCategoryRequest(origin: Origin): origin is SourceRequest {
  return 'kind' in origin && origin.kind !== 'source';
}

function onlyCategoriesOf(origins: readonly Origin[]): ContentsRequest['onlyCategories'] {
  if (!origins.every(isCategoryRequest)) return undefined;
  const requests = origins.filter(({ kind }) => kind === 'category');
  const patterns = requests.flatMap(({ include = [], exclude }) => [...include, ...exclude]).map(({ text }) => text);
  return { categories: requests.map(({ name }) => name), skills: patterns.filter((text) => !isGlob(text)) };
}

/** The one folder that has the name of a folder that is gone, and holds a published skill. */
function findMovedFolder(tree: Tree, gone: string): string | undefined {
  const skillFolders = skillFoldersIn(tree);
  const unpublished = unpublishedByPath(skillFolders);
  const namesakes = skillFolders
    .filter((folder) => !unpublished.has(folder))
    .flatMap((folder) => [folder, ...ancestorsOf(folder)].filter((above) => nameOf(above) === nameOf(gone)));
  const [only, ...others] = unique(namesakes);
  return others.length === 0 ? only : undefined;
}

/**
 * The folder to look in. If it is gone from a source that the lock has, that must not stop the other sources, so the
 * folder is followed to its new place, or else reported.
 */
function locateBase(origin: Origin, tree: Tree, lock: Lock): { base: string; isGone: boolean; notices: Notice[] } {
  const { base, address, refWhere, isPlugin } = origin;
  if (!base || [...tree.keys()].some((path) => isWithin(base, path))) return { base, isGone: false, notices: [] };
  if (isPlugin) return { base, isGone: true, notices: [] };
  const message = `${refWhere}: there is no folder "${base}" in ${address.label}`;
  const wasLocked = [...lock.sources.keys()]
    .map(parseSourceKey)
    .some((key) => key.id === address.id && key.base === base);
  const moved = findMovedFolder(tree, base);
  if (!wasLocked)
    throw new SkillsError(
      'config_invalid',
      message,
      moved === undefined ? 'check `path`.' : `did you mean the folder "${moved}"?`,
    );

  if (moved !== undefined) {
    const notice = warning('skill_moved', `${message}, so "${moved}" is used`, `write \`path: ${moved}\`.`);
    return { base: moved, isGone: false, notices: [notice] };
  }
  const hint = 'what is installed from it stays. Correct `path`, or remove the source.';
  return {
    base,
    isGone: true,
    notices: [{ level: 'error', code: 'skill_not_found', message: `${message} any more`, hint }],
  };
}

/** Finds what a fetched source offers. `origins` are all those that share the snapshot. */
export async function snapshotOf(
  origins: readonly [Origin, ...Origin[]],
  fetched: FetchedTree,
  { lock, listingOnly }: { readonly lock: Lock; readonly listingOnly?: boolean },
  blobs: BlobLoader,
): Promise<{ snapshot: Snapshot; notices: Notice[] }> {
  const [origin] = origins;
  const { address, ref } = origin;
  const key = keyOfOrigin(origin);
  const { tree: wholeTree, aliases } = await followLinks(fetched.tree, blobs, address.label);
  const tree = fetched.narrow && !origin.base ? await fetched.narrow(wholeTree, blobs) : wholeTree;
  const { base, isGone, notices } = locateBase(origin, tree, lock);
  const retained = followMoves(retainedSkills(lock, address.id), tree);
  const contents = await readContents(
    tree,
    { address, base, aliases, retained, listingOnly, onlyCategories: onlyCategoriesOf(origins) },
    blobs,
  );

  // A skill nested in a skill at the source's root is left out, since the digest has its files as the root skill's.
  const skills = contents.skills.filter(({ unpublished }) => unpublished !== 'inside-root');
  const revision = withDigest(fetched.revision, { ...contents, skills });
  const locked = lock.sources.get(key);
  const isNews =
    !locked || locked.commit !== revision.commit || locked.digest !== revision.digest || skills.length === 0;
  if (isNews) {
    notices.push(...(await submoduleNotices({ tree, base, contents, address }, blobs)));
    const { marketplace } = contents;
    const manifests = localPluginFolders(marketplace).map(({ root }) => marketplace.manifests.get(root));
    for (const problem of unique([
      ...marketplace.problems,
      ...manifests.filter((manifest) => typeof manifest === 'string'),
    ]))
      notices.push(warning('catalogue_ignored', `${address.label}: ${problem}, so it is ignored`));
  }
  return {
    snapshot: { key, address, ref, revision, tree, storedTree: fetched.tree, contents, isFolderGone: isGone },
    notices,
  };
}
