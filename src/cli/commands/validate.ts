import type { ValidateOptions, Validation } from '../../authoring/validate.js';
import { SkillsError } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import { workingFolder } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN } from '../command.js';
import { findingLine, githubAnnotation } from '../findings.js';

function baselineLines({ baseline }: Validation, { updateBaseline, dryRun }: ValidateOptions): string[] {
  if (!baseline) return [];
  const { file, known, gone } = baseline;
  if (updateBaseline) return [`${dryRun ? 'Would record' : 'Recorded'} ${countOf(known, 'finding')} in ${file}.`];
  return [
    ...(known > 0 ? [`${file} accepts ${countOf(known, 'finding')}, which --no-baseline shows.`] : []),
    ...(gone > 0 ? [`${file} lists ${countOf(gone, 'finding')} no longer found, which --update-baseline drops.`] : []),
  ];
}

export const validate: CommandSpec<ValidateOptions & { format?: string }> = {
  usage: 'validate [path]',
  summary: "check a registry, a folder of skills, or a project's own skills",
  description:
    'Check skills against the Agent Skills specification and against limits on their size. The command also looks for dead links, misspelt keys, missing dependencies, placeholder text, faulty triggers, generated files that are out of date, and all that `audit` finds. skillsrc.registry.yaml sets the limits, and the level of each rule.',
  flags: [
    ['--strict', 'exit 1 for warnings too'],
    ['--fix', 'repair front matter and links, and refresh the generated files'],
    ['--update-baseline', "record today's findings in skillsrc.baseline.json, so that only new ones count"],
    ['--no-baseline', 'also report the findings that the baseline lists'],
    ['--format <format>', 'print text, or with github, annotations for GitHub Actions'],
    DRY_RUN,
  ],
  examples: [
    ['skills validate', ''],
    ['skills validate --strict --format github', 'in CI'],
    ['skills validate skills/react --fix', 'one category'],
    ['skills validate --update-baseline', 'to adopt it in a registry that has findings'],
  ],
  async run({ args: [path], flags, out }) {
    const { format = 'text' } = flags;
    if (!['text', 'github'].includes(format))
      throw new SkillsError('usage', `--format takes text or github, not "${format}"`, 'for JSON, use --json.');
    if (flags.updateBaseline && flags.baseline === false)
      throw new SkillsError('usage', '--update-baseline and --no-baseline cannot be combined', 'leave one out.');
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
      ...baselineLines(result, flags),
      fixable > 0 ? `${totals} --fix repairs ${fixable}.` : totals,
    ]);
    return result.ok;
  },
};
