import type { Notice } from '../../base/errors.js';
import { findAddedFiles } from '../../installed/added-files.js';
import { installedFiles } from '../../installed/files.js';
import { skillFileOf } from '../../installed/owners.js';
import { readRecords } from '../../installed/records.js';
import type { SyncReport } from '../../model/report.js';
import { pathsMatchingIgnoreRules } from '../../project/git-queries.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';

/** One error for each file that was added to an installed skill and that `custom_overrides` does not cover. */
export async function addedFileErrors(project: Project): Promise<Notice[]> {
  const loaded = loadProject(project);
  const { written, tracked } = await readRecords(loaded);
  const installed = installedFiles(loaded, written);
  const added = findAddedFiles(loaded, installed).filter(({ path }) => !installed.isOverridden(path));

  // An ignored file in a committed skill, such as a compiler's output, is in no other checkout and so does not count.
  const isInCommittedSkill = (path: string): boolean =>
    tracked?.has(skillFileOf(installed.ownerOf(path)) ?? '') === true;
  const untracked = added.map(({ path }) => path).filter((path) => isInCommittedSkill(path) && !tracked?.has(path));
  const ignored = await pathsMatchingIgnoreRules(project.root, untracked);
  return added
    .filter(({ path }) => !ignored.has(path))
    .map(({ name, path }) => ({
      level: 'error',
      code: 'file_added',
      name,
      path,
      message: `${path} is not from the skill's source`,
      hint: 'delete it, or add it to `custom_overrides`.',
    }));
}

/** One error for each skill that a policy requires, and that someone has edited or added a file to. */
export async function requiredEditErrors(project: Project, { required = [], notices }: SyncReport): Promise<Notice[]> {
  const edits = [...notices.filter(({ code }) => code === 'edited'), ...(await addedFileErrors(project))];
  return required.flatMap(({ name, rule }): Notice[] => {
    const edit = edits.find((notice) => notice.name === name);
    if (!edit) return [];
    const hint = edit.code === 'edited' ? `undo the edit with \`skills sync --force ${name}\`.` : 'delete the file.';
    const message = `${edit.path} differs from its source, and ${rule} requires the skill as it is`;
    return [{ level: 'error', code: 'required_edited', name, path: edit.path, message, hint }];
  });
}
