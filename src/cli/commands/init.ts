import { AGENTS } from '../../agents/table.js';
import { SkillsError } from '../../base/errors.js';
import type { Asker, Initialized } from '../../commands/init/init.js';
import { nearestProject, projectInWorkingFolder } from '../../project/locate.js';
import { type CommandSpec, DRY_RUN, type Invocation, OFFLINE, splitListFlag } from '../command.js';
import type { Line, Output } from '../output.js';
import { printReport } from '../print-report.js';

const MAX_UNSEARCHED_OPTIONS = 60;

interface Flags {
  readonly yes?: boolean;
  readonly agents?: string[];
  readonly registry?: string;
  readonly extends?: string[];
  readonly ci?: string;
  readonly package?: string;
}

async function asker(out: Output): Promise<Asker> {
  const { confirm, selectMany } = await import('../questions.js');
  return {
    confirm,
    pick(question, proposals, isRequired) {
      out.stopSpinner();
      const proposed = proposals.filter(({ evidence }) => evidence);
      const options = [...proposed, ...proposals.filter(({ evidence }) => !evidence)].map(({ name, evidence }) => ({
        value: name,
        hint: evidence,
      }));
      return options.length > 0
        ? selectMany(question, options, {
            preselected: proposed.map(({ name }) => name),
            isRequired,
            isSearchable: options.length > MAX_UNSEARCHED_OPTIONS,
          })
        : Promise.resolve([]);
    },
  };
}

async function setUp({ flags, out }: Invocation<Flags>): Promise<Initialized> {
  const ask = out.interactive && !flags.yes ? await asker(out) : undefined;
  const result = await (await import('../../commands/init/init.js')).init({
    ...flags,
    agents: splitListFlag(flags.agents),
    ask,
    progress: out.progress,
  });
  const chosen = result.categories.map(
    ({ name, evidence, ref }): Line => [
      `  ${name}: `,
      ['dim', [evidence ?? 'your choice', ref && `pinned to ${ref}`].filter(Boolean).join(', ')],
    ],
  );
  out.lines([`${flags.dryRun ? 'Would write' : 'Wrote'} .skillsrc${chosen.length > 0 ? ' with' : '.'}`, ...chosen, '']);
  return result;
}

export const init: CommandSpec<Flags> = {
  usage: 'init',
  summary: "detect this project's agents and stacks, write .skillsrc, and sync",
  description: `Detect this project's agents and stacks, write .skillsrc, and sync. It asks on a terminal, and never overwrites a config.\n\nAgents: ${AGENTS.map((agent) => agent.id).join(', ')}.`,
  flags: [
    ['-y, --yes', 'accept what is proposed without asking'],
    ['--agents <ids...>', 'the agents to install for'],
    ['--registry <source>', 'a Git URL, owner/repo or ./folder, instead of the built-in registry'],
    ['--extends <presets...>', 'inherit from these presets, instead of choosing categories'],
    ['--ci <service>', 'write jobs for github or gitlab that check and update the skills'],
    ['--package <spec>', 'with --ci, the pinned package spec that the jobs install'],
    DRY_RUN,
    OFFLINE,
  ],
  examples: [
    ['skills init', ''],
    ['skills init --yes --agents claude,cursor', 'in a script'],
    ['skills init --extends acme/skills#v3', "take your organisation's preset"],
    ['skills init --ci github', 'add CI to a project that is set up'],
  ],
  async run(invocation) {
    const { flags, out } = invocation;
    if (flags.package && !flags.ci) throw new SkillsError('usage', '--package goes with --ci');
    const ci = flags.ci === undefined ? undefined : await import('../../commands/init/ci.js');
    const service = ci?.ciService(flags.ci ?? '');
    const existing = service && !flags.extends ? nearestProject(flags) : undefined;
    const report = existing ? undefined : await setUp(invocation);
    const jobs =
      service && (existing || !flags.dryRun)
        ? await ci?.writeCi(existing || projectInWorkingFolder(flags), service, flags.package, flags)
        : undefined;
    const lines = jobs?.written.map((path) => `${flags.dryRun ? 'Would write' : 'Wrote'} ${path}.`) ?? [];
    if (report) printReport({ ...report, ...jobs, notices: [...report.notices, ...(jobs?.notices ?? [])] }, out, lines);
    else {
      out.notices(jobs?.notices ?? []);
      out.result(jobs, () => (lines.length > 0 ? lines : ['The jobs are there already.']));
    }
    return report?.ok ?? true;
  },
};
