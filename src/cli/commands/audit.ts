import { countOf } from '../../base/text.js';
import { sumUpFindings } from '../audit-summary.js';
import { type CommandSpec, GLOBAL, OFFLINE } from '../command.js';
import { findingLine } from '../findings.js';

export const audit: CommandSpec<{ sarif?: boolean; hiddenOnly?: boolean; all?: boolean }> = {
  usage: 'audit [source]',
  summary: 'look for hidden text and risky instructions in skills',
  description:
    'Look for hidden text, risky instructions and commands, executable files, and front matter that lets an agent use tools without asking. The command reads the skills on disk, or a source that you name. It exits 1 if it finds anything.',
  flags: [
    ['--sarif', 'print SARIF for code scanning'],
    ['--all', 'print every finding, without summing up repeats'],
    ['--hidden-only', 'exit 1 only for hidden text in a skill that is not under allow_hidden'],
    OFFLINE,
    GLOBAL,
  ],
  examples: [
    ['skills audit', 'what is installed, and your own skills'],
    ['skills audit acme/skills', 'a source, before you add it'],
    ['skills audit --sarif > skills.sarif', ''],
  ],
  async run({ args: [target], flags, out }) {
    const { audit: examine } = await import('../../commands/audit.js');
    const { folder, ...result } = await examine(target, flags);
    const { findings, skills, notices } = result;
    out.notices(notices);
    const shown = flags.all ? findings : sumUpFindings(findings);
    if (flags.sarif)
      out.raw(`${JSON.stringify((await import('../../authoring/sarif.js')).toSarif(findings, folder), null, 2)}\n`);
    else
      out.result(result, () => [
        ...shown.map(findingLine),
        ...(shown.length < findings.length ? ['`--all` prints each finding.'] : []),
        `${countOf(findings.length, 'finding')} in ${countOf(skills, 'skill')}. An audit finds known patterns; it cannot show that a skill is safe.`,
      ]);
    return notices.length === 0 && !findings.some((finding) => !flags.hiddenOnly || finding.level === 'error');
  },
};
