import { countOf, firstFew } from '../../base/text.js';
import type { ListedBackup } from '../../commands/restore/restore.js';
import { nearestOrNewProject } from '../../project/locate.js';
import { columns } from '../columns.js';
import { type CommandSpec, DRY_RUN, GLOBAL } from '../command.js';
import type { Line } from '../output.js';
import { backupLines, fileLines } from '../print-report.js';

function listingLines(backups: readonly ListedBackup[]): Line[] {
  if (backups.length === 0) return ['This project has no backups.'];
  const rows = backups.map(({ id, reason, origin, project, files }) => [
    id,
    origin === 'this-project' ? reason : `${reason}, in a project that was in ${project}`,
    firstFew(files, 1),
  ]);
  return [...columns(['Backup', 'Reason', 'Files'], rows), '`skills restore <backup>` brings one back.'];
}

export const restore: CommandSpec = {
  usage: 'restore [backup] [skills...]',
  summary: 'list backups, or bring one back',
  description:
    "List this project's backups, or bring one back: all of it, or some skills or paths. What it replaces is backed up in turn.",
  flags: [DRY_RUN, GLOBAL],
  examples: [
    ['skills restore', 'list the backups'],
    ['skills restore latest react-hooks', 'undo a --force for one skill'],
  ],
  async run({ args: [id, ...only], flags, out }) {
    const { backupsOf, restore: restoreBackup } = await import('../../commands/restore/restore.js');
    const project = nearestOrNewProject(flags);
    if (id === undefined) {
      const backups = backupsOf(project);
      out.result({ backups }, () => listingLines(backups));
      return true;
    }
    const result = await restoreBackup(project, id, only, flags);
    out.notices(result.notices);
    out.result(result, () => [
      ...fileLines(result.restored.map((path) => ({ action: 'write', path }))),
      ...result.notices.filter(({ level }) => level === 'info').map(({ message }) => `${message}.`),
      ...backupLines(result.backup, out),
      `${flags.dryRun ? 'Would restore' : 'Restored'} ${countOf(result.restored.length, 'file')} from ${result.id}.`,
    ]);
    return result.ok;
  },
};
