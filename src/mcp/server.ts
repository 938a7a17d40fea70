import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { messageOf, SkillsError } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { gateFailure } from '../loader/availability.js';
import type { Skill } from '../loader/types.js';
import type { ProjectOptions } from '../project/locate.js';
import { type MatchQuery, matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index.js';
import { SkillAccess } from './skill-access.js';

const DEFAULT_BUDGET = 8000;
const INSTRUCTIONS =
  "This project's coding skills. Call load_skills_for_files before you edit files, and load_skills_for_keywords when you start a task.";

const name = z.string().min(1).describe("The skill's name.");
const budget = z
  .int()
  .min(0)
  .optional()
  .describe(`The most estimated tokens of skill text to return. Default: ${DEFAULT_BUDGET}.`);

function createServer(place: ProjectOptions, access: SkillAccess): McpServer {
  const server = new McpServer({ name: 'skillsrc', version: VERSION }, { instructions: INSTRUCTIONS });
  const tool = <Shape extends z.ZodRawShape>(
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
  const present = (skill: Skill): string => {
    const files = access.filesOf(skill);
    return `# Skill: ${skill.id}\n${skill.description}\n\n${skill.markdown.trim()}${files.length > 0 ? `\n\nFiles, for get_skill_file: ${files.join(', ')}` : ''}`;
  };
  const load = async (query: MatchQuery, most: number = DEFAULT_BUDGET): Promise<string> => {
    const library = await openMatchIndex(place);
    const fitting = matchSkills(library, { ...query, budget: most }).map((match) => match.name);
    const rest = matchSkills(library, query)
      .map((match) => match.name)
      .filter((other) => !fitting.includes(other));
    const texts = [
      ...(await access.skills(fitting)).map(present),
      ...(rest.length > 0 ? [`These also match, and get_skill reads them: ${rest.join(', ')}`] : []),
    ];
    return texts.join('\n\n---\n\n') || 'No skill matches.';
  };

  tool(
    'load_skills_for_files',
    'Read the skills that apply to files that you are about to edit.',
    { files: z.array(z.string().min(1)).min(1).describe("Paths from the project's root."), budget },
    (input) => load({ files: input.files }, input.budget),
  );
  tool(
    'load_skills_for_keywords',
    'Read the skills that fit a task.',
    {
      keywords: z
        .union([z.array(z.string()).min(1), z.string().min(1)])
        .describe('Words or a sentence about the task.'),
      budget,
    },
    (input) => load({ prompt: [input.keywords].flat().join(', ') }, input.budget),
  );
  tool('get_skill', 'Read one skill.', { name }, async (input) =>
    (await access.skills([input.name])).map(present).join(''),
  );
  tool(
    'get_skill_file',
    "Read one of a skill's reference files.",
    { name, path: z.string().min(1).describe("The path as the skill links to it, from the skill's folder.") },
    (input) => access.file(input.name, input.path),
  );
  tool('list_categories', 'List the categories, with their file patterns and skills.', {}, async () => {
    const { routes, skills } = await openMatchIndex(place);
    const available = skills.filter(({ gates }) => !gateFailure(gates, { env: process.env }));
    const lines = routes.flatMap(([category, patterns]) => {
      const names = available.filter((skill) => skill.category === category).map((skill) => skill.name);
      return names.length > 0
        ? `- ${category}${patterns.length > 0 ? ` (${patterns.join(' ')})` : ''}: ${names.join(', ')}`
        : [];
    });
    return lines.join('\n') || 'No skills are installed.';
  });
  tool(
    'list_workflows',
    'List the installed workflows.',
    {},
    () =>
      access
        .workflows()
        .map((workflow) => `- ${workflow.name}: ${workflow.description}`)
        .join('\n') || 'No workflows are installed.',
  );
  tool('get_workflow', 'Read one workflow.', { name: z.string().min(1).describe("The workflow's name.") }, (input) =>
    access.workflow(input.name).text.trim(),
  );
  return server;
}

/** Serves over stdio until the client hangs up. */
export async function serve(place: ProjectOptions): Promise<void> {
  const access = new SkillAccess(place);
  serveStdio(() => createServer(place, access));
  await new Promise((resolve) => process.once('beforeExit', resolve));
  await access.close();
}
