import { groupBy } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { isWithin } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import { committedFiles, isOutsideSparseCheckout, isSparseCheckout } from '../../project/git-queries.js';
import type { LoadedProject } from '../../project/load.js';
import { baseInLock } from '../../project/lock/lock.js';
import type { PlannedFile } from './planned-file.js';

// A sparse checkout hides the committed files of an agent's folder that lies outside it, and `git add` skips that folder.

type Input = Pick<LoadedProject, 'project' | 'lock'>;

/** A file that seems to be missing, and whose committed version holds an edit that the plan knows nothing of. */
async function findHiddenEdit(files: readonly PlannedFile[], { project, lock }: Input): Promise<string | undefined> {
  const missing = files.filter(({ isNew }) => isNew);
  const versions = await committedFiles(
    project.root,
    missing.map(({ path }) => path),
  );
  return missing.find(({ path, change }, index) => {
    const version = versions[index];
    return version !== undefined && ![baseInLock(lock, path), change?.hash].includes(hashContent(version));
  })?.path;
}

/** Warns of changes to committed skills that Git would not stage, and refuses to write over an edit that Git hides. */
export async function checkSparseCheckout(
  files: readonly PlannedFile[],
  tracked: ReadonlySet<string> | undefined,
  input: Input,
): Promise<{ notices: Notice[] }> {
  const { root } = input.project;
  const changed = files.filter(({ change, owner }) => change && owner);
  const committedFolders = [...groupBy(changed, ({ owner }) => owner?.folder ?? '')].flatMap(([folder, inFolder]) => {
    const trackedFile = [...(tracked ?? [])].find((path) => isWithin(folder, path));
    return trackedFile === undefined ? [] : { folder, inFolder, trackedFile };
  });
  if (committedFolders.length === 0 || !(await isSparseCheckout(root))) return { notices: [] };

  const outside: typeof committedFolders = [];
  for (const candidate of committedFolders) {
    if (await isOutsideSparseCheckout(root, candidate.trackedFile)) outside.push(candidate);
  }
  if (outside.length === 0) return { notices: [] };

  const folders = outside.map(({ folder }) => folder);
  const hint = `run \`git sparse-checkout add ${folders.join(' ')}\``;
  const hiddenEdit = await findHiddenEdit(
    outside.flatMap(({ inFolder }) => inFolder),
    input,
  );
  if (hiddenEdit !== undefined) {
    const message = `${hiddenEdit} has a committed edit, which your sparse checkout hides`;
    throw new SkillsError('sparse_checkout', message, `${hint}, then try again.`);
  }
  const message = `your sparse checkout leaves out ${firstFew(folders)}, so Git will not commit the changes there`;
  return { notices: [warning('sparse_checkout', message, `${hint} before you commit.`)] };
}
