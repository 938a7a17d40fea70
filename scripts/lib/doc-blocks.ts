import type { Option } from 'commander';
import * as z from 'zod';
import { AGENTS } from '../../src/agents/table.js';
import type { AuthoredFolder } from '../../src/authoring/authored-folder.js';
import { sum } from '../../src/base/collections.js';
import { buildProgram, COMMANDS } from '../../src/cli/program.js';
import { code, codeList, table } from '../../src/indexes/markdown.js';
import { withoutCategory } from '../../src/model/names.js';
import { configSchema } from '../../src/project/config/schema.js';
import { countClaims, readLedger } from './claims/ledger.js';

function categoryTable({ catalog }: AuthoredFolder): string[] {
  const rows = catalog.categories.map(({ name, skills }) => [
    code(name),
    skills.map((skill) => withoutCategory(skill.name, name)).join(', '),
    String(Math.round(sum(skills, ({ info }) => info.tokens) / skills.length)),
  ]);
  return table(['Category', 'Skills', 'Tokens each (estimate)'], rows);
}

function claimsTable({ catalog, disk }: AuthoredFolder): string[] {
  const versionList = (versions: [string, string | undefined][]): string =>
    versions.map((nameAndVersion) => nameAndVersion.join(' ')).join(', ');
  const categories = catalog.categories.map(({ name }) => {
    const ledger = readLedger(disk.root, name);
    return { name, ledger, counts: countClaims(ledger) };
  });
  const kinds = ['ran', 'read', 'advice'] as const;
  const rows = categories.map(({ name, ledger: { subjects, conda, npm, onlyRead }, counts }) => [
    code(name),
    versionList(subjects.map((subject) => [code(subject), conda[subject] ?? npm[subject]])),
    versionList(Object.entries(onlyRead)),
    ...kinds.map((kind) => String(counts[kind])),
  ]);
  const totals = kinds.map((kind) => String(sum(categories, ({ counts }) => counts[kind])));
  return table(
    ['Category', 'Run with', 'Releases only read', 'Claims run', 'Claims only read', 'Advice'],
    [...rows, ['All', '', '', ...totals]],
  );
}

function commandReference(): string[] {
  const program = buildProgram(async () => undefined);
  // Markdown would take a bar for the end of a cell, and a "<" outside backticks for the start of a tag.
  const escapeText = (text: string): string =>
    text.replaceAll('|', '\\|').replace(/<(?=[^`]*(`[^`]*`[^`]*)*$)/g, '&lt;');
  const flagTable = (options: readonly Option[]): string[] =>
    table(
      ['Flag', 'Effect'],
      options.filter(({ hidden }) => !hidden).map((option) => [code(option.flags), escapeText(option.description)]),
    );
  const sections = Object.entries(COMMANDS).flatMap(([group, specs]) => [
    `## ${group}`,
    ...specs.flatMap(({ usage, examples, aliases }) => {
      const command = program.commands.find((candidate) => candidate.name() === usage.split(' ')[0]);
      const exampleLines = examples.map(([line, help]) => (help ? `${line}  # ${help}` : line));
      return [
        `### \`skills ${usage}\``,
        escapeText(command?.description() ?? ''),
        aliases ? `\`skills ${aliases.join(' ')}\` is another name for this command.` : '',
        flagTable(command?.options ?? []).join('\n'),
        ['```text', ...exampleLines, '```'].join('\n'),
      ];
    }),
  ]);
  return [
    ['## Flags of every command', flagTable(program.options).join('\n'), ...sections].filter(Boolean).join('\n\n'),
  ];
}

function agentTable(): string[] {
  const codeOrBlank = (text: string | undefined): string => (text ? code(text) : '');
  const rows = AGENTS.map((agent) => [
    codeList([agent.id, ...(agent.aliases ?? [])]),
    code(agent.folder),
    agent.readsShared ? 'yes' : '',
    codeOrBlank(agent.userFolder && `~/${agent.userFolder}`),
    ...[agent.bridge?.path, agent.workflows?.folder, agent.subagents?.folder].map(codeOrBlank),
  ]);
  return table(
    ['Id and aliases', 'Skills', 'Reads `.agents/skills`', 'User-wide', 'Bridge', 'Workflows', 'Sub-agents'],
    rows,
  );
}

function folderVariableTable(): string[] {
  const rows = AGENTS.flatMap(({ id, folderVariables }) =>
    folderVariables
      ? [
          [
            code(id),
            folderVariables.map(({ name, replaces }) => `${code(name)} for ${code(`~/${replaces}`)}`).join(', or '),
          ],
        ]
      : [],
  );
  return table(['Agent', 'Variable, and the folder that it stands for'], rows);
}

function settingsTable(): string[] {
  const rows = AGENTS.filter(({ hooks, mcp }) => hooks || mcp).map(({ id, hooks, mcp = [] }) => [
    code(id),
    hooks
      ? `${code(hooks.file)}: ${[hooks.start, hooks.prompt, hooks.edit.event, hooks.compaction?.event].filter(Boolean).join(', ')}`
      : '',
    codeList(mcp.map(({ file }) => file)),
  ]);
  return table(['Agent', 'Hook', 'MCP'], rows);
}

/** The generated parts of the docs, by the word in their markers. */
export const BLOCKS: Readonly<Record<string, (authoredFolder: AuthoredFolder) => string[]>> = {
  CATEGORIES: categoryTable,
  CLAIMS: claimsTable,
  COMMANDS: commandReference,
  AGENT_TABLE: agentTable,
  FOLDER_VARIABLES: folderVariableTable,
  SETTINGS: settingsTable,
};

export function jsonSchema(): string {
  return `${JSON.stringify({ title: '.skillsrc', ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }) }, null, 2)}\n`;
}
