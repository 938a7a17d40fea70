import { SkillsError } from '../../base/errors.js';
import { type CommandSpec, DRY_RUN } from '../command.js';
import type { Line } from '../output.js';

export const create: CommandSpec<{ registry?: string; description?: string; own?: boolean; package?: string }> = {
  usage: 'new [skill]',
  summary: 'create a skill or a registry',
  flags: [
    ['--description <text>', 'what the skill covers, and when to use it'],
    ['--own', "in a registry that is also a project, create the project's own skill"],
    ['--registry <folder>', 'create a registry in this folder, instead of a skill'],
    ['--package <spec>', "the Git URL or tarball of skillsrc that the registry's CI installs (default: this copy)"],
    DRY_RUN,
  ],
  examples: [
    ['skills new backend/api-errors', ''],
    ['skills new --registry team-skills', ''],
  ],
  async run({ args: [id], flags, out }) {
    const hasOneTarget = (id === undefined) !== (flags.registry === undefined);
    if (!hasOneTarget)
      throw new SkillsError(
        'usage',
        'new takes <category>/<name>, or --registry <folder>',
        '`skills new --help` has examples.',
      );
    const { newRegistry, newSkill } = await import('../../commands/new/new.js');
    const { files, notices } =
      id === undefined
        ? await newRegistry(flags.registry ?? '', flags)
        : { files: await newSkill(id, flags), notices: [] };
    const nextStep =
      id === undefined
        ? 'Commit it to Git, and add skills with `skills new <category>/<name>`.'
        : 'Write the skill, then check it with `skills validate`.';
    out.notices(notices);
    out.result({ files, notices }, () => [
      ...files.map((path): Line => ['  ', ['green', '+'], ` ${path}`]),
      ...notices.filter(({ level }) => level === 'info').map(({ message }) => message),
      flags.dryRun ? 'Dry run: nothing was written.' : nextStep,
    ]);
    return true;
  },
};
