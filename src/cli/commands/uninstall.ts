import { countOf } from '../../base/text.js';
import { nearestOrNewProject } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, GLOBAL } from '../command.js';
import { backupLines, fileLines } from '../print-report.js';

export const uninstall: CommandSpec<{ force?: boolean }> = {
  usage: 'uninstall',
  summary: 'remove everything that skillsrc wrote, and nothing else',
  description:
    'Remove the installed skills, the generated files and blocks, and the lock. Your edits, your own skills and .skillsrc stay.',
  flags: [['--force', 'remove edited skills too, after a backup'], DRY_RUN, GLOBAL],
  examples: [['skills uninstall --dry-run', 'see what would go']],
  async run({ flags, out }) {
    const result = await (await import('../../commands/uninstall.js')).uninstall(nearestOrNewProject(flags), flags);
    const deleted = result.files.filter(({ action }) => action === 'delete').length;
    const cleaned = result.files.length - deleted;
    out.notices(result.notices);
    out.result(result, () => [
      ...(flags.dryRun ? fileLines(result.files) : []),
      ...backupLines(result.backup, out),
      `${flags.dryRun ? 'Would remove' : 'Removed'} ${countOf(deleted, 'file')}${cleaned > 0 ? `, and skillsrc's part of ${cleaned} more` : ''}.`,
    ]);
    return result.ok;
  },
};
