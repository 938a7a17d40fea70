import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ifCacheIsWritable } from '../../base/cache/folder.js';
import { entriesOf, readIfPresent, remove, writeAtomic } from '../../base/files.js';
import { git } from './run.js';

// Every fetch adds a pack to a cached repository, and Git slows down with each. `git gc` cannot be used, because it
// drops the commits that no ref leads to, and other projects' locks may still name those. The callers of this module
// hold the repository's mutex.

/** A fetch adds up to two packs, so they are merged after every ten updates or so. */
const MAX_PACKS = 20;

function run(repository: string, args: readonly string[], input?: string): Promise<Buffer> {
  return git(args, { cwd: repository, bare: true, input });
}

function packFolder(repository: string): string {
  return join(repository, 'objects/pack');
}

/**
 * Writes the listed objects into a new pack. It gives a function that deletes all other objects. Git looks for new packs
 * when one has gone, so a process that is reading the repository meanwhile finds every listed object.
 */
async function writePack(repository: string, objects: Buffer, options: readonly string[]): Promise<() => void> {
  // simple-git does not close Git's input if there is nothing to write, so an empty list would hang.
  if (objects.length === 0) throw new Error('the repository has lost its objects');
  const oldPacks = entriesOf(packFolder(repository));
  // A server that hands out plain files leaves loose objects, in folders that are named by two digits.
  const looseFolders = entriesOf(join(repository, 'objects')).filter((path) => /^[\da-f]{2}$/.test(basename(path)));
  const args = ['pack-objects', '--quiet', '--delta-base-offset', ...options, 'objects/pack/pack'];
  const name = `pack-${(await run(repository, args, objects.toString())).toString().trim()}`;
  // This file tells Git that the server can supply the blobs which the pack leaves out.
  if (oldPacks.some((path) => path.endsWith('.promisor')))
    writeFileSync(join(packFolder(repository), `${name}.promisor`), '');
  return () => {
    const replaced = oldPacks.filter((path) => !basename(path).startsWith(name));
    // Windows refuses to delete a pack that another process is reading. The next merge deletes it.
    for (const path of [...replaced, ...looseFolders]) ifCacheIsWritable(() => remove(path));
  };
}

/** Merges a repository's packs into one if they have become many. No object is lost. */
export async function mergePacksIfMany(repository: string): Promise<void> {
  if (entriesOf(packFolder(repository)).filter((path) => path.endsWith('.pack')).length < MAX_PACKS) return;
  const objects = await run(repository, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)', '--buffer']);
  // Looking for new deltas would take far longer than copying the objects as they are stored.
  const deleteOthers = await writePack(repository, objects, ['--window=0']);
  deleteOthers();
}

/** Removes all but these commits and their files from a repository. */
export async function keepOnlyCommits(repository: string, commits: readonly string[]): Promise<void> {
  const listArgs = ['rev-list', '--objects', '--no-walk', '--missing=allow-any', '--ignore-missing', '--stdin'];
  const objects = await run(repository, listArgs, `${commits.join('\n')}\n`);
  const deleteOthers = await writePack(repository, objects, []);

  // A fetch takes each ref, and the history behind it, to be present. So both are cut back before any object goes.
  remove(join(repository, 'refs/all'));
  for (const ref of entriesOf(join(repository, 'refs/skillsrc')))
    if (!commits.includes(readIfPresent(ref)?.toString().trim() ?? '')) remove(ref);
  const present = commits.filter((commit) => objects.includes(`${commit}\n`));
  writeAtomic(join(repository, 'shallow'), present.map((commit) => `${commit}\n`).join(''));
  deleteOthers();
}
