import { countOf, firstFew } from '../../base/text.js';
import { nearestProject, projectHere } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL } from '../command.js';
import { columns } from '../output.js';
import { backupLines, fileLines } from '../print-report.js';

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
    const { backupsOf, restore: bringBack } = await import('../../commands/restore.js');
    const project = nearestProject(flags) ?? projectHere(flags);
    if (id === undefined) {
      const backups = backupsOf(project);
      const rows = backups.map((backup) => [
        backup.id,
        backup.reason + (backup.project === project.root ? '' : ` in ${backup.project}`),
        firstFew(backup.files, 1),
      ]);
      out.result({ backups }, () =>
        rows.length === 0
          ? ['This project has no backups.']
          : [...columns(['Backup', 'Reason', 'Files'], rows), '`skills restore <backup>` brings one back.'],
      );
      return true;
    }
    const result = await bringBack(project, id, only, flags);
    out.result(result, () => [
      ...fileLines(result.restored.map((path) => ({ action: 'write', path }))),
      ...backupLines(result.backup),
      `${flags.dryRun ? 'Would restore' : 'Restored'} ${countOf(result.restored.length, 'file')} from ${result.id}.`,
    ]);
    return true;
  },
};
