import * as z from 'zod/mini';

function described<T extends z.core.$ZodType>(schema: T, description: string): z.ZodMiniOptional<z.ZodMiniNullable<T>> {
  const field = z.nullish(schema);
  z.globalRegistry.add(field, { description });
  return field;
}

const text = z.string();
const names = z.union([z.array(z.nullable(text)), text], 'a list of names');
const flag = z.boolean('true or false');
const ref = described(z.string('a branch, tag or commit'), 'A tag, branch or commit. Omitted: the default branch.');
const include = described(
  names,
  'An allow-list of names or globs. `other/skill` and `other/*` reach into other categories.',
);
const exclude = described(names, 'Names or globs to leave out, applied last.');

export const categorySchema = z.object(
  { ref, include, exclude, enabled: described(flag, 'false leaves the category out.') },
  'a map with ref, include or exclude',
);

export const sourceSchema = z.object(
  {
    from: z.string('a Git URL, owner/repo, archive URL or ./folder'),
    ref,
    path: described(text, 'The folder of the source to look in.'),
    include,
    exclude,
    category: described(text, 'One category for all skills of this source.'),
    rename: described(z.record(text, text, 'a map of old names to new ones'), 'Old name to installed name.'),
  },
  'a source with `from`',
);

export const customAgentSchema = z.object({
  id: z.string('a name for the agent'),
  skills: z.string('the folder that the agent reads skills from'),
  bridge: described(text, 'A file that the agent always reads. It gets a managed block that points to AGENTS.md.'),
});

export const contextSchema = z.object(
  {
    budget: described(
      z.int('a whole number of tokens').check(z.gte(0, 'a whole number of tokens')),
      'Estimated tokens that the list of skills may cost.',
    ),
    always: described(names, 'Skills to list first.'),
    deferred: described(names, 'Skills never to list.'),
  },
  'a map with budget, always or deferred',
);

export const mcpSchema = z.object({ enabled: described(flag, 'Register the MCP server with the chosen agents.') });

export const configSchema = z.object(
  {
    registry: described(
      z.string('a Git URL, owner/repo or ./folder'),
      'A Git URL, owner/repo or ./folder. Omitted: the built-in registry.',
    ),
    agents: described(
      z.union([z.array(z.union([text, customAgentSchema])), text], 'a list of agents'),
      'The agents to install for. Omitted: those detected.',
    ),
    skills: described(
      z.union(
        [z.record(text, z.nullable(z.union([categorySchema, flag], 'a map with ref, include or exclude'))), names],
        'a map of categories, a list of them, or "*"',
      ),
      'Categories of the registry: a map, a list, or "*" for all.',
    ),
    sources: described(
      z.array(z.union([sourceSchema, text], 'a source with `from`'), 'a list of sources'),
      'Further repositories, of any layout.',
    ),
    custom_overrides: described(names, 'Paths that sync never replaces or deletes.'),
    workflows: described(
      z.union([flag, names], 'true, false or a list of names'),
      "The registry's workflows to install: true for all, or a list.",
    ),
    workflows_ref: ref,
    specialists_ref: ref,
    prune: described(flag, 'false keeps skills that are no longer wanted. Default: true.'),
    detect: described(flag, 'false installs skills for libraries that the project lacks. Default: true.'),
    gitignore: described(flag, 'true keeps a managed ignore list of what is installed. Default: false.'),
    context: described(contextSchema, 'Limits what agents list at start-up. Omitted: every skill is listed.'),
    hooks: described(flag, 'true registers a hook that names the matching skills. Default: false.'),
    mcp: described(z.union([mcpSchema, flag], 'a map with `enabled`'), 'The MCP server.'),
    stats: described(flag, 'true keeps usage statistics on this machine. Default: false.'),
    allow_hidden: described(names, 'Skills that may be installed although they hold hidden text.'),
  },
  'a map of settings',
);

export type RawConfig = z.infer<typeof configSchema>;
export type RawCategory = z.infer<typeof categorySchema>;

/** Keys that the agent-skills-standard tool writes, and that mean nothing here. */
export const FOREIGN_KEYS = ['$schema', 'skills_mode', 'telemetry'];
