import { AGENTS } from '../../agents/table.js';
import { SkillsError } from '../../base/errors.js';
import type { WrittenJobs } from '../../commands/init/ci.js';
import type { Asker, Initialized } from '../../commands/init/init.js';
import { nearestProject, projectInWorkingFolder } from '../../project/locate.js';
import { AGENT, type AgentFlags, agentsOf, type CommandSpec, DRY_RUN, type Invocation, OFFLINE } from '../command.js';
import type { Line, Output } from '../output.js';
import { printReport } from '../print-report.js';

const MAX_UNSEARCHED_OPTIONS = 60;

interface Flags extends AgentFlags {
  readonly yes?: boolean;
  readonly registry?: string;
  readonly extends?: string[];
  readonly ci?: string;
  readonly package?: string;
  readonly strict?: boolean;
  readonly force?: boolean;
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
    force: undefined,
    agents: agentsOf(flags),
    ask,
  });
  const chosen = result.categories.map(
    ({ name, evidence, ref }): Line => [
      `  ${name}: `,
      ['dim', [evidence ?? 'your choice', ref && `at ${ref}`].filter(Boolean).join(', ')],
    ],
  );
  out.lines([`${flags.dryRun ? 'Would write' : 'Wrote'} .skillsrc${chosen.length > 0 ? ' with' : '.'}`, ...chosen, '']);
  return result;
}

function jobLines({ written, backup }: WrittenJobs, { dryRun, strict }: Invocation<Flags>['flags']): Line[] {
  if (written.length === 0) return ['The jobs are there already.'];
  return [
    ...written.map((path) => `${dryRun ? 'Would write' : 'Wrote'} ${path}.`),
    ...(backup ? [`Backed up the old jobs in ${backup.folder}`] : []),
    ...(strict
      ? []
      : ['The check lets an edited skill pass with a warning. Add --strict to this command to make it fail.']),
  ];
}

export const init: CommandSpec<Flags> = {
  usage: 'init',
  summary: "detect this project's agents and frameworks, write .skillsrc, and sync",
  description: `Detect this project's agents, languages and frameworks, write .skillsrc, and sync. On a terminal, the command first asks you to confirm its choices. It never overwrites a .skillsrc.\n\nAgents: ${AGENTS.map((agent) => agent.id).join(', ')}.`,
  flags: [
    ['-y, --yes', 'accept what is proposed without asking'],
    ['--agents <ids...>', 'install for these agents'],
    AGENT,
    ['--registry <source>', 'use this registry (a Git URL, owner/repo or ./folder) instead of the built-in one'],
    ['--extends <presets...>', 'inherit from these presets, instead of choosing categories'],
    ['--ci <service>', 'write jobs for github or gitlab that check and update the skills'],
    ['--package <spec>', 'with --ci, the Git URL or tarball of skillsrc that the jobs install'],
    ['--strict', 'with --ci, make the check fail on an edited skill'],
    ['--force', 'with --ci, replace jobs that you have changed, after a backup'],
    DRY_RUN,
    OFFLINE,
  ],
  examples: [
    ['skills init', ''],
    ['skills init --yes --agents claude,cursor', 'in a script'],
    ['skills init --extends acme/skills#v3', "take your organisation's preset"],
    ['skills init --ci github', 'add CI to a project that depends on skillsrc'],
  ],
  async run(invocation) {
    const { flags, out } = invocation;
    if (flags.ci === undefined) {
      const flag = invocation.givenFlags.find((name) => ['--package', '--strict', '--force'].includes(name));
      if (flag)
        throw new SkillsError(
          'usage',
          `${flag} goes with --ci`,
          'add `--ci github` or `--ci gitlab`, or leave the flag out.',
        );
      const report = await setUp(invocation);
      printReport(report, out);
      return report.ok;
    }
    const { checkCiRequest, writeCi } = await import('../../commands/init/ci.js');
    const existing = flags.extends ? undefined : nearestProject(flags);
    const project = existing ?? projectInWorkingFolder(flags);
    const service = await checkCiRequest(flags.ci, project, flags);
    const report = existing ? undefined : await setUp(invocation);
    const jobs = existing || !flags.dryRun ? await writeCi(project, service, flags) : undefined;
    const lines = jobs ? jobLines(jobs, flags) : [];
    if (report)
      printReport(
        {
          ...report,
          ...jobs,
          backup: report.backup ?? jobs?.backup,
          notices: [...report.notices, ...(jobs?.notices ?? [])],
        },
        out,
        lines,
      );
    else {
      out.notices(jobs?.notices ?? []);
      out.result(jobs, () => lines);
    }
    return report?.ok ?? true;
  },
};
