import { tmpdir } from 'node:os';
import { SkillsError } from '../../base/errors.js';
import { git } from './run.js';

const [MINIMUM_MAJOR, MINIMUM_MINOR] = [2, 30];

/** Throws `git_missing` or `git_too_old` unless the Git on the PATH is one that we work with. */
export async function requireUsableGit(): Promise<void> {
  const [version, major, minor] =
    /(\d+)\.(\d+)(?:\.\d+)?/.exec((await git(['--version'], { cwd: tmpdir() })).toString()) ?? [];
  if ((Number(major) - MINIMUM_MAJOR || Number(minor) - MINIMUM_MINOR) < 0) {
    const message = `Git ${version} is too old: skillsrc needs Git ${MINIMUM_MAJOR}.${MINIMUM_MINOR} or later`;
    throw new SkillsError('git_too_old', message, 'install a newer Git, and put it first on the PATH.');
  }
}
