import type { CommandSpec } from '../command.js';
import type { Line } from '../output.js';

function withBoldHeadings(markdown: string): Line[] {
  return markdown
    .trim()
    .split(/\r?\n/)
    .map((line): Line => (/^#+ /.test(line) ? [['bold', line]] : line));
}

export const show: CommandSpec = {
  usage: 'show <skill>',
  summary: 'print one skill',
  examples: [['skills show react-hooks', 'from the project, your user-wide folders or SKILLS_ORG_DIR']],
  async run({ args: [name = ''], flags, out }) {
    const { showSkill } = await import('../../commands/show.js');
    const { skill, notices } = await showSkill(flags, name);
    out.notices(notices);
    out.result(skill, () => [
      [
        ['bold', skill.name],
        ['dim', `  ${skill.scope}, ${skill.tier}, ${skill.path}`],
      ],
      skill.description,
      '',
      ...withBoldHeadings(skill.markdown),
    ]);
    return true;
  },
};
