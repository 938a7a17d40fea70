import { SkillsError } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import { workingFolder } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN } from '../command.js';
import { findingLine, githubAnnotation } from '../findings.js';

export const validate: CommandSpec<{ strict?: boolean; fix?: boolean; format?: string }> = {
  usage: 'validate [path]',
  summary: "check a registry, a folder of skills, or a project's own skills",
  description:
    'Check skills against the specification and the token economy, and look for dead links, bad or broad globs, crowded keywords, a metadata.json that does not fit the folders, stale metrics and indexes, and what `audit` finds.',
  flags: [
    ['--strict', 'exit 1 for warnings too'],
    ['--fix', 'make the safe repairs: front matter, metrics and indexes'],
    ['--format <format>', 'text, or github for annotations'],
    DRY_RUN,
  ],
  examples: [
    ['skills validate', ''],
    ['skills validate --strict --format github', 'in CI'],
    ['skills validate skills/react --fix', 'one category'],
  ],
  async run({ args: [path], flags, out }) {
    const { format = 'text' } = flags;
    if (!['text', 'github'].includes(format))
      throw new SkillsError('usage', `--format takes text or github, not "${format}"`, 'for JSON, use --json.');
    const result = await (await import('../../authoring/validate.js')).validate(path, flags);
    const { findings, fixed, skills } = result;
    const errors = findings.filter(({ level }) => level === 'error').length;
    const fixable = findings.filter((finding) => finding.fixable).length;
    const totals = `${countOf(skills, 'skill')}: ${countOf(errors, 'error')}, ${countOf(findings.length - errors, 'warning')}.`;
    const { fromTopFolder } = await import('../../project/work-tree.js');
    out.result(result, () => [
      ...fixed.map((file) => `${flags.dryRun ? 'Would fix' : 'Fixed'} ${file}`),
      ...(format === 'github'
        ? fromTopFolder(findings, workingFolder(flags)).map(githubAnnotation)
        : findings.map(findingLine)),
      fixable > 0 ? `${totals} --fix repairs ${fixable}.` : totals,
    ]);
    return result.ok;
  },
};
