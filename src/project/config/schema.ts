import * as z from 'zod/mini';

// The string that is passed to a schema is its error message. It completes the sentence "... must be".

/** Makes a field that may be absent or null. The description is what editors show, through the JSON Schema. */
function optional<T extends z.core.$ZodType>(schema: T, description: string): z.ZodMiniOptional<z.ZodMiniNullable<T>> {
  const field = z.nullish(schema);
  z.globalRegistry.add(field, { description });
  return field;
}

const text = z.string();
const names = z.union([z.array(z.nullable(text)), text], 'a list of names');
const flag = z.boolean('true or false');
const ref = optional(z.string('a branch, tag or commit'), 'A tag, branch or commit. Omitted: the default branch.');
const include = optional(
  names,
  'An allow-list of names or globs. `other/skill` and `other/*` reach into other categories.',
);
const exclude = optional(names, 'Names or globs to leave out, applied last.');

const files = optional(names, 'Globs for the paths that these skills are for. A leading `!` takes paths out again.');
const about = optional(z.string('a few words'), 'A few words for the router on when these skills apply.');

const inherited = optional(
  flag,
  "true adjusts a preset's entry, and asks for nothing by itself. Its lists add to the preset's, and `!name` takes a name out.",
);

export const categorySchema = z.object(
  { ref, include, exclude, files, about, enabled: optional(flag, 'false leaves the category out.'), inherited },
  'a map with ref, include or exclude',
);

export const sourceSchema = z.object(
  {
    from: z.string('a Git URL, owner/repo, archive URL, npm:name, pypi:name or ./folder'),
    ref,
    path: optional(text, 'The folder of the source to look in.'),
    plugins: optional(
      names,
      'Whole plugins of this source. With this key, other skills are taken only through `include`.',
    ),
    include,
    exclude,
    files,
    about,
    category: optional(text, 'One category for all skills of this source.'),
    rename: optional(z.record(text, text, 'a map of old names to new ones'), 'Old name to installed name.'),
    enabled: optional(flag, 'false leaves the source out, even if a preset has it.'),
    inherited,
  },
  'a source with `from`',
);

export const customAgentSchema = z.object({
  id: z.string('a name for the agent'),
  skills: z.string('the folder that the agent reads skills from'),
  bridge: optional(text, 'A file that the agent always reads. It gets a managed block that points to AGENTS.md.'),
});

export const contextSchema = z.object(
  {
    budget: optional(
      z.int('a whole number of tokens').check(z.gte(0, 'a whole number of tokens')),
      'Estimated tokens that the list of skills may cost.',
    ),
    always: optional(names, 'Skills to list first.'),
    deferred: optional(names, 'Skills never to list.'),
  },
  'a map with budget, always or deferred',
);

export const mcpSchema = z.object({ enabled: optional(flag, 'Register the MCP server with the chosen agents.') });

export const presetSchema = z.object(
  {
    from: z.string('a Git URL, owner/repo or ./folder'),
    ref,
    path: optional(text, 'The file to read. Default: skillsrc.preset.yaml.'),
  },
  'a preset with `from`',
);
const preset = z.union([presetSchema, text], 'a preset with `from`');

export const policySchema = z.object(
  {
    allow: optional(names, "Globs over a source's address. Any other source is refused. Omitted: any source."),
    deny: optional(names, "Globs over a source's address. These sources are refused."),
    require: optional(names, 'Skills that a project may not exclude, override or disable.'),
  },
  'a map with allow, deny or require',
);

export const configSchema = z.object(
  {
    extends: optional(
      z.union([z.array(preset), preset], 'a preset or a list of presets'),
      "Presets to inherit from. A later one wins over an earlier one, and this file's values win over all.",
    ),
    registry: optional(
      z.string('a Git URL, owner/repo or ./folder'),
      'A Git URL, owner/repo or ./folder. Omitted: the built-in registry.',
    ),
    agents: optional(
      z.union([z.array(z.union([text, customAgentSchema])), text], 'a list of agents'),
      'The agents to install for. Omitted or empty: those detected.',
    ),
    skills: optional(
      z.union(
        [z.record(text, z.nullable(z.union([categorySchema, flag], 'a map with ref, include or exclude'))), names],
        'a map of categories, a list of them, or "*"',
      ),
      'Categories of the registry: a map, a list, or "*" for all.',
    ),
    sources: optional(
      z.array(z.union([sourceSchema, text], 'a source with `from`'), 'a list of sources'),
      'Further repositories, of any layout.',
    ),
    pins: optional(
      z.record(text, z.string('a tag or a commit'), 'a map of names to tags or commits'),
      'Skills, categories and sources that `update` leaves at a tag or a commit.',
    ),
    policy: optional(policySchema, 'Limits the sources, and names the skills that must be installed.'),
    mirror: optional(flag, "true gives every agent your edits and the project's own skills. Default: false."),
    custom_overrides: optional(names, 'Paths that sync never replaces or deletes.'),
    workflows: optional(
      z.union([flag, names], 'true, false or a list of names'),
      "The registry's workflows to install: true for all, or a list.",
    ),
    workflows_ref: ref,
    specialists_ref: ref,
    prune: optional(flag, 'false keeps skills that are no longer wanted. Default: true.'),
    detect: optional(
      flag,
      "false installs skills for libraries that the project lacks, and routes no framework's skills to its workspaces. Default: true.",
    ),
    gitignore: optional(flag, 'true keeps a managed ignore list of what is installed. Default: false.'),
    formatter_ignores: optional(
      flag,
      "false stops telling the project's formatters to skip installed files. Default: true.",
    ),
    context: optional(contextSchema, 'Limits what agents list at start-up. Omitted: every skill is listed.'),
    hooks: optional(flag, 'true registers a hook that names the matching skills. Default: false.'),
    mcp: optional(z.union([mcpSchema, flag], 'a map with `enabled`'), 'The MCP server.'),
    stats: optional(flag, 'true keeps usage statistics on this machine. Default: false.'),
    allow_hidden: optional(names, 'Skills that may be installed although they hold hidden text.'),
  },
  'a map of settings',
);

const misplacedRule = z.optional(z.never('indented below `policy`'));

/** A preset's file. An unknown key is only a warning, but a policy that is ignored would guard nothing. */
export const presetFileSchema = z.extend(configSchema, {
  allow: misplacedRule,
  deny: misplacedRule,
  require: misplacedRule,
  policies: z.optional(z.never('spelt `policy`')),
});

/** `.skillsrc.local.yaml`, which holds one person's additions and switches. */
export const personalSchema = z.object(
  {
    agents: configSchema.shape.agents,
    skills: configSchema.shape.skills,
    sources: configSchema.shape.sources,
    allow_hidden: configSchema.shape.allow_hidden,
    disabled: optional(names, 'Skills that are switched off for you.'),
  },
  'a map of settings',
);

export type RawConfig = z.infer<typeof configSchema> & z.infer<typeof personalSchema>;
export type RawCategory = z.infer<typeof categorySchema>;

/** Keys that the agent-skills-standard tool writes, and that mean nothing here. */
export const FOREIGN_KEYS = ['$schema', 'skills_mode', 'telemetry'];
export const FOREIGN_MCP_KEYS = ['scope', 'prompted', 'snippets'];
