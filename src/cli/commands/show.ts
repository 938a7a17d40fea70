import { countOf } from '../../base/text.js';
import { type CommandSpec, OFFLINE } from '../command.js';
import type { Line } from '../output.js';

function withBoldHeadings(markdown: string): Line[] {
  return markdown
    .trim()
    .split(/\r?\n/)
    .map((line): Line => (/^#+ /.test(line) ? [['bold', line]] : line));
}

function pageOf(details: string, skill: { name: string; description: string; markdown: string }): Line[] {
  const heading: Line = [
    ['bold', skill.name],
    ['dim', `  ${details}`],
  ];
  return [heading, skill.description, '', ...withBoldHeadings(skill.markdown)];
}

export const show: CommandSpec<{ from?: string }> = {
  usage: 'show <skill>',
  summary: 'print one skill, installed or not',
  flags: [['--from <source>', 'read it from this source, which need not be in .skillsrc'], OFFLINE],
  examples: [
    ['skills show react-hooks', 'from the project, your user-wide folders or SKILLS_ORG_DIR'],
    ['skills show acme/skills@review', 'anything that `add` takes for one skill'],
    ['skills show review --from ./kit', 'a skill, a workflow or a sub-agent of any source'],
  ],
  async run({ args: [name = ''], flags, out }) {
    const { showSkill } = await import('../../commands/show/show.js');
    const shown = await showSkill(name, flags);
    if ('offered' in shown) {
      const { source, path, tokens } = shown.offered;
      out.result(shown.offered, () => pageOf(`${source}, ${path}, about ${countOf(tokens, 'token')}`, shown.offered));
      return true;
    }
    const { skill, notices } = shown;
    out.notices(notices);
    out.result(skill, () => pageOf(`${skill.scope}, ${skill.tier}, ${skill.path}`, skill));
    return true;
  },
};
