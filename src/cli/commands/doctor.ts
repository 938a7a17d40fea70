import { countOf, firstFew } from '../../base/text.js';
import { type CommandSpec, GLOBAL } from '../command.js';
import type { Line } from '../output.js';

export const doctor: CommandSpec = {
  usage: 'doctor [skill]',
  summary: 'find out why an agent does not see a skill',
  description:
    "Find out why an agent does not see a skill, and say how to fix that. The command checks each skill's place and front matter, the router, the bridges, Git's version, and that each registered hook and MCP server starts. It exits 1 if it finds a problem.",
  flags: [GLOBAL],
  examples: [
    ['skills doctor', 'every skill, your own too'],
    ['skills doctor my-skill', ''],
  ],
  async run({ args, flags, out }) {
    const { diagnose } = await import('../../commands/doctor/doctor.js');
    const result = await diagnose(flags, args[0]);
    const { findings, warnings, skills, deferred, manualOnly, suggestions } = result;
    const counts = [
      ...(findings.length > 0 ? [countOf(findings.length, 'problem')] : []),
      ...(warnings.length > 0 ? [countOf(warnings.length, 'warning')] : []),
    ];
    out.result({ ok: findings.length === 0, ...result }, () => [
      ...[...findings, ...warnings].flatMap(({ path, message, fix, code }): Line[] => [
        [['bold', path], `: ${message} `, ['dim', `[${code}]`]],
        ['  ', ['cyan', 'fix:'], ` ${fix}`],
      ]),
      ...(deferred.length > 0
        ? [
            `Deferred, so agents find them only through AGENTS.md: ${firstFew(deferred)}. To have one listed, add it to \`always\` under \`context\` in .skillsrc.`,
          ]
        : []),
      ...(manualOnly.length > 0
        ? [`Manual-only, so agents use them only when you start them: ${firstFew(manualOnly)}.`]
        : []),
      ...suggestions.map(({ message }) => message),
      `${counts.join(' and ') || 'No problems'} in ${countOf(skills, 'skill')}.`,
    ]);
    return findings.length === 0;
  },
};
