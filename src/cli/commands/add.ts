import { SkillsError } from '../../base/errors.js';
import type { Choice } from '../../commands/add/addition.js';
import type { Offer } from '../../commands/shared/offer.js';
import {
  AGENT,
  type AgentFlags,
  agentsOf,
  type CommandSpec,
  DRY_RUN,
  GLOBAL,
  OFFLINE,
  splitListFlag,
} from '../command.js';
import { printReport } from '../print-report.js';

export const add: CommandSpec<
  AgentFlags & {
    skill?: string[];
    plugin?: string[];
    list?: boolean;
    deps?: boolean;
    all?: boolean;
    yes?: boolean;
    local?: boolean;
  }
> = {
  usage: 'add <source>',
  summary: 'add a source, a plugin, a category or a skill to .skillsrc, and sync',
  description:
    'Add skills to .skillsrc, and sync. Name a category[/skill] of the registry, a plugin@marketplace, or a source. A source is owner/repo[/path][#ref][@skill] on GitHub, a Git URL, the URL of a page on GitHub, GitLab, Bitbucket or Azure DevOps, a .zip or .tar.gz, a website, a folder, npm:<package> or pypi:<package>. If nothing can be installed, .skillsrc stays as it was.',
  flags: [
    ['-s, --skill <names...>', 'take only these skills'],
    ['-p, --plugin <names...>', 'take these whole plugins: their skills, workflows and sub-agents'],
    ['-l, --list', 'show what the source offers, and install nothing'],
    ['--no-deps', 'leave out the other skills that the chosen ones link to or call'],
    ['-y, --yes', 'take all its skills without asking'],
    ['--all', 'the same as --yes'],
    ['--local', 'for you alone: edit .skillsrc.local.yaml, and change nothing that Git sees'],
    ['--agents <ids...>', 'add these agents to .skillsrc too; a new .skillsrc gets only these'],
    AGENT,
    DRY_RUN,
    OFFLINE,
    GLOBAL,
  ],
  examples: [
    ['skills add react/react-hooks', 'one skill of the registry'],
    ['skills add acme/skills@v2 --skill review', 'one skill of a GitHub repository'],
    ['skills add npm:some-library', 'the skills that an installed package ships'],
    ['skills add acme/plugins --list', 'see what it offers, and install nothing'],
    ['skills add acme/plugins --plugin release', 'a whole plugin of a marketplace'],
    ['skills add --local acme/skills', 'for you alone, in this project'],
    ['skills add --global acme/skills', 'for all your projects'],
  ],
  async run({ args: [target = ''], flags, out }) {
    if (flags.all && (flags.skill || flags.plugin))
      throw new SkillsError('usage', '--all does not go with --skill or --plugin', 'leave out one of them.');
    const pick = async (offer: Offer): Promise<Choice> => {
      const { pickFromOffer } = await import('../pick.js');
      out.stopSpinner();
      return pickFromOffer(offer);
    };
    const options = {
      ...flags,
      skills: splitListFlag(flags.skill),
      plugins: splitListFlag(flags.plugin),
      agents: agentsOf(flags),
      pick: out.interactive && !flags.yes && !flags.all ? pick : undefined,
    };
    if (flags.list) {
      const [{ listSource }, { printOffer }] = await Promise.all([
        import('../../commands/shared/offer.js'),
        import('../print-offer.js'),
      ]);
      printOffer(await listSource(target, options), out);
      return true;
    }
    const report = await (await import('../../commands/add/add.js')).add(target, options);
    printReport(report, out);
    return report.ok;
  },
};
