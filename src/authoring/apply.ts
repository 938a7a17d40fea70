import { type FileChange, onlyFiles } from '../model/transaction.js';
import type { Backup } from '../project/backups.js';
import { projectInWorkingFolder } from '../project/locate.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { type AuthoredFolder, openAuthoredFolder } from './authored-folder.js';

/** Applies changes to a folder of skills, as safely as a sync would. */
export async function changeAuthoredFolder(
  root: string,
  changesOf: (authoredFolder: AuthoredFolder) => FileChange[],
  dryRun = false,
  skip?: ReadonlySet<string>,
): Promise<{ files: { action: 'write' | 'delete'; path: string }[]; backup: Backup | undefined }> {
  const { prepared, backup } = await planAndApply(projectInWorkingFolder({ cwd: root }), { dryRun }, async () => {
    const authoredFolder = await openAuthoredFolder(root, skip);
    return { disk: authoredFolder.disk, transaction: onlyFiles(changesOf(authoredFolder), 'registry maintenance') };
  });
  return {
    files: prepared.transaction.files.map(({ path, bytes }) => ({ action: bytes ? 'write' : 'delete', path })),
    backup,
  };
}
