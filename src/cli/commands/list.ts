import { sum } from '../../base/collections.js';
import { SkillsError, warning } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import type { ListedPlugin, ListedSkill } from '../../commands/list/installed.js';
import { type CommandSpec, GLOBAL, type Invocation, OFFLINE } from '../command.js';
import type { Line } from '../output.js';
import { skillTable } from '../skill-table.js';

async function available({ flags, out }: Invocation<object>): Promise<void> {
  const { listAvailable } = await import('../../commands/list/available.js');
  const { skills: offered, plugins } = await listAvailable(flags);
  const skills = offered.map(({ parsed, sourcePath, isInConfig: _, ...skill }) => ({
    ...skill,
    description: parsed?.info.description ?? '',
    path: sourcePath,
    tokens: parsed?.info.tokens ?? 0,
  }));
  const rows = skills.map((skill, index) => ({
    ...skill,
    text: skill.description,
    mark: skill.selected ? '+' : ' ',
    note: offered[index]?.isInConfig ? skill.reason : undefined,
  }));
  const selected = skills.filter((skill) => skill.selected).length;
  const pluginRows = plugins.map(({ name, description, marketplace, selected }) => ({
    name,
    category: `Plugins of ${marketplace}`,
    text: description,
    mark: selected ? '+' : ' ',
  }));
  out.result({ skills, plugins }, () => [
    ...skillTable(rows, out),
    ...skillTable(pluginRows, out),
    `${countOf(skills.length, 'skill')} on offer; .skillsrc selects ${selected} (+).`,
  ]);
}

function noteOn({ tier, source, manualOnly, preset, personal, pinned, disabled }: ListedSkill): string {
  const isDeferred = tier === 'deferred';
  const notes = [
    isDeferred && 'deferred',
    !isDeferred && source === 'local' && 'yours',
    manualOnly && 'manual-only',
    preset && `from ${preset}`,
    personal && 'for you alone',
    pinned && `pinned at ${pinned}`,
    disabled && 'switched off',
  ];
  return notes.filter(Boolean).join('; ');
}

function pluginLines({ name, skills, commands, subagents }: ListedPlugin): Line[] {
  const parts = Object.entries({ skills, workflows: commands, 'sub-agents': subagents }).filter(
    ([, names]) => names.length > 0,
  );
  return [[['bold', `Plugin ${name}`]], ...parts.map(([kind, names]) => `  ${kind}: ${names.join(', ')}`)];
}

async function printInstalled({ flags, out }: Invocation<object>): Promise<void> {
  const { listInstalled } = await import('../../commands/list/installed.js');
  const { skills, plugins, notices } = listInstalled(flags);
  const rows = skills.map((skill) => ({
    ...skill,
    text: skill.description,
    note: noteOn(skill),
  }));
  const tokens = sum(skills, (skill) => skill.tokens);
  const total = `${countOf(skills.length, 'skill')}, about ${countOf(tokens, 'token')} in all.`;
  out.notices(notices);
  out.result({ skills, plugins, notices }, () => [
    ...skillTable(rows, out),
    ...plugins.flatMap(pluginLines),
    skills.length + plugins.length > 0 ? total : 'No skills are installed; `skills sync` installs them.',
  ]);
}

async function printAllScopes({ flags, out }: Invocation<object>): Promise<void> {
  const { listAll } = await import('../../commands/list/all.js');
  const result = await listAll(flags);
  const rows = result.skills.map((skill) => ({
    ...skill,
    text: skill.description,
    note: [skill.scope, skill.manualOnly && 'manual-only', skill.unavailableReason].filter(Boolean).join('; '),
  }));
  out.notices(result.errors.map(({ reason, path, message }) => warning(reason, `${path}: ${message}`)));
  out.result(result, () => [
    ...skillTable(rows, out),
    ...result.shadowed.map(
      (event) => `${event.winnerPath} (${event.winnerScope}) shadows ${event.shadowedPath} (${event.shadowedScope}).`,
    ),
    `${countOf(rows.length, 'skill')} in all scopes.`,
  ]);
}

export const list: CommandSpec<{ available?: boolean; all?: boolean }> = {
  usage: 'list',
  aliases: ['ls'],
  summary: 'list the installed skills, or all that the sources offer',
  flags: [
    [
      '--all',
      'also list your user-wide skills and those in SKILLS_ORG_DIR, and say which are hidden by another or cannot run here',
    ],
    ['--available', 'list all that the sources offer, and say why a skill is not installed'],
    OFFLINE,
    GLOBAL,
  ],
  examples: [
    ['skills list', ''],
    ['skills list --available', 'what could be added'],
  ],
  async run(invocation) {
    const { flags } = invocation;
    if (flags.all && flags.available)
      throw new SkillsError('usage', '--all and --available are different lists', 'give one of them.');
    if (flags.available) await available(invocation);
    else if (flags.all) await printAllScopes(invocation);
    else await printInstalled(invocation);
    return true;
  },
};
