import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { messageOf, SkillsError } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { withInstalledName } from '../commands/shared/with-installed-name.js';
import type { ProjectOptions } from '../project/locate.js';
import { type MatchQuery, matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index/open.js';
import { gateFailure } from '../scopes/availability.js';
import { SkillAccess, type SkillWithFiles } from './skill-access.js';
import { readWorkflow, readWorkflows } from './workflows.js';

const DEFAULT_BUDGET = 8000;
const INSTRUCTIONS =
  "This project's coding skills. Call load_skills_for_files before you edit files, and load_skills_for_keywords when you start a task.";

const skillName = z.string().min(1).describe("The skill's name.");
const budget = z
  .int()
  .min(0)
  .optional()
  .describe(`The most estimated tokens of skill text to return. Default: ${DEFAULT_BUDGET}.`);

function formatSkill({ id, description, markdown, files }: SkillWithFiles): string {
  const parts = [`# Skill: ${id}\n${description}`, markdown.trim()];
  if (files.length > 0) parts.push(`Files, for get_skill_file: ${files.join(', ')}`);
  return parts.join('\n\n');
}

/** Returns the text of the matching skills that fit the budget, and the names of the others. */
async function loadMatching(
  options: ProjectOptions,
  access: SkillAccess,
  query: MatchQuery,
  maxTokens = DEFAULT_BUDGET,
): Promise<string> {
  const index = await openMatchIndex(options);
  const fitting = matchSkills(index, { ...query, budget: maxTokens }).map(({ name }) => name);
  const others = matchSkills(index, query)
    .map(({ name }) => name)
    .filter((name) => !fitting.includes(name));
  const texts = (await access.skills(fitting)).map(formatSkill);
  if (others.length > 0) texts.push(`These also match, and get_skill reads them: ${others.join(', ')}`);
  return texts.join('\n\n---\n\n') || 'No skill matches.';
}

async function listCategories(options: ProjectOptions): Promise<string> {
  const { routes, skills } = await openMatchIndex(options);
  const available = skills.filter(({ gates }) => !gateFailure(gates, { env: process.env }));
  const lines = routes.flatMap(({ category, files, rareFiles }) => {
    const patterns = [...files, ...rareFiles].flat();
    const names = available.filter((skill) => skill.category === category).map((skill) => skill.name);
    const label = patterns.length > 0 ? `${category} (${patterns.join(' ')})` : category;
    return names.length > 0 ? `- ${label}: ${names.join(', ')}` : [];
  });
  return lines.join('\n') || 'No skills are installed.';
}

function listWorkflows(options: ProjectOptions): string {
  const lines = readWorkflows(options)
    .filter(({ manualOnly }) => !manualOnly)
    .map(({ name, description }) => `- ${name}: ${description}`);
  return lines.join('\n') || 'No workflows are installed.';
}

function createServer(options: ProjectOptions, access: SkillAccess): McpServer {
  const server = new McpServer({ name: 'skillsrc', version: VERSION }, { instructions: INSTRUCTIONS });
  const addTool = <Shape extends z.ZodRawShape>(
    id: string,
    description: string,
    shape: Shape,
    run: (input: z.infer<z.ZodObject<Shape>>) => Promise<string> | string,
  ): void => {
    const inputSchema: z.ZodType = z.object(shape);
    server.registerTool(
      id,
      { description, inputSchema, annotations: { readOnlyHint: true, openWorldHint: false } },
      async (input): Promise<CallToolResult> => {
        try {
          return { content: [{ type: 'text', text: await run(input as z.infer<z.ZodObject<Shape>>) }] };
        } catch (error) {
          const hint = error instanceof SkillsError && error.hint ? `\n${error.hint}` : '';
          return { isError: true, content: [{ type: 'text', text: messageOf(error) + hint }] };
        }
      },
    );
  };

  addTool(
    'load_skills_for_files',
    'Read the skills that apply to files that you are about to edit.',
    { files: z.array(z.string().min(1)).min(1).describe("Paths from the project's root."), budget },
    (input) => loadMatching(options, access, { files: input.files }, input.budget),
  );
  addTool(
    'load_skills_for_keywords',
    'Read the skills that fit a task.',
    {
      keywords: z
        .union([z.array(z.string()).min(1), z.string().min(1)])
        .describe('Words or a sentence about the task.'),
      budget,
    },
    (input) => loadMatching(options, access, { prompt: [input.keywords].flat().join(', ') }, input.budget),
  );
  addTool('get_skill', 'Read one skill.', { name: skillName }, (input) =>
    withInstalledName(input.name, options, async (name) => (await access.skills([name])).map(formatSkill).join('')),
  );
  addTool(
    'get_skill_file',
    "Read one of a skill's reference files.",
    {
      name: skillName,
      path: z.string().min(1).describe("The path as the skill links to it, from the skill's folder."),
    },
    (input) => withInstalledName(input.name, options, (name) => access.file(name, input.path)),
  );
  addTool('list_categories', 'List the categories, with their file patterns and skills.', {}, () =>
    listCategories(options),
  );
  addTool('list_workflows', 'List the installed workflows.', {}, () => listWorkflows(options));
  addTool('get_workflow', 'Read one workflow.', { name: z.string().min(1).describe("The workflow's name.") }, (input) =>
    readWorkflow(options, input.name).text.trim(),
  );
  return server;
}

/** Serves over stdio until the client hangs up. */
export async function serve(options: ProjectOptions): Promise<void> {
  const access = new SkillAccess(options);
  serveStdio(() => createServer(options, access));
  await new Promise((resolve) => process.once('beforeExit', resolve));
  await access.close();
}
