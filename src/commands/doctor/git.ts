import { messageOf, SkillsError } from '../../base/errors.js';
import type { LoadedProject } from '../../project/load.js';
import { foldersUpToTop } from '../../project/work-tree.js';
import { commandToTrust } from '../../sources/failures.js';
import { git } from '../../sources/git/run.js';
import { requireUsableGit } from '../../sources/git/version.js';
import type { Diagnosis } from './diagnosis.js';

/** Checks that Git is new enough, and that it agrees to answer questions about the project's repository. */
export async function checkGit({ disk, project }: Pick<LoadedProject, 'disk' | 'project'>): Promise<Diagnosis[]> {
  try {
    await requireUsableGit();
    if (!project.global && foldersUpToTop(disk).length > 0) await git(['rev-parse', '--git-dir'], { cwd: disk.root });
    return [];
  } catch (error) {
    if (error instanceof SkillsError)
      return [{ code: error.code, path: 'git', message: error.message, fix: error.hint ?? '' }];
    const trust = commandToTrust(messageOf(error));
    const message =
      'Git refuses this repository because another user owns it, so a sync cannot tell which files are committed';
    return trust ? [{ code: 'git_untrusted', path: '.git', message, fix: `if you trust it, run \`${trust}\`` }] : [];
  }
}
