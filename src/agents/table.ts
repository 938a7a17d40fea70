import { HOOKS, type Hooks } from './hooks.js';

export const SHARED_FOLDER = '.agents/skills';
export const DEFERRED_FOLDER = '.agents/skill-library';

/** A file that leads an agent to `AGENTS.md`. */
export interface Bridge {
  readonly path: string;
  /** The file to use where only one person has chosen the agent, if the agent reads a personal one. */
  readonly personalPath?: string;
  /** Front matter for a file that we create. */
  readonly frontMatter?: string;
  /** The agent's own way to import the file. Without one, the bridge asks it to read the file. */
  readonly imports?: string;
}

/** The name of a row of `SETTINGS_FORMATS`, which says how a kind of file expresses tools, a model and the like. */
export type SettingsDialect =
  | `${'claude' | 'copilot' | 'opencode' | 'gemini' | 'roo' | 'windsurf' | 'antigravity'}-command`
  | `${'claude' | 'copilot' | 'opencode' | 'cursor' | 'codex' | 'gemini'}-subagent`;

/** What Claude Code fills into a command: `$1`, arguments by name, and the output of inline shell commands. */
export type Expansion = 'positions' | 'names' | 'shell';

/** Where and how an agent keeps its workflows or its sub-agents. */
export interface PromptFiles {
  readonly folder: string;
  /** The user-wide folder, relative to the home folder. It is absent if the agent documents none. */
  readonly userFolder?: string;
  readonly suffix: string;
  /** The key that holds the text in a TOML file. Without one, the file is Markdown with front matter. */
  readonly tomlKey?: string;
  /** Whether the file states its own name. */
  readonly named?: boolean;
  readonly fields?: Readonly<Record<string, string>>;
  /** The pieces of text that this agent needs written differently. */
  readonly replacements?: readonly (readonly [from: string, to: string])[];
  readonly dialect: SettingsDialect;
  /** Whether the agent fills in `$ARGUMENTS`, or what is written in its place. */
  readonly takesArguments?: boolean;
  readonly expands?: readonly Expansion[];
  /** What the agent reads in place of `$ARGUMENTS`. */
  readonly argumentsPlaceholder?: string;
  /** Whether the agent takes a word in braces after a dollar sign for a placeholder, and fails on an unknown one. */
  readonly isTemplate?: boolean;
  /** The names of the agent's built-in commands. It renames a command of the same name, with a warning at each start. */
  readonly reservedNames?: readonly string[];
  /** Whether the agent makes a command of each skill, and renames both where a command has a skill's name. */
  readonly clashesWithSkills?: boolean;
}

/** A file that lists an agent's MCP servers. */
export interface McpFile {
  readonly file: string;
  readonly key: string;
  /** `local` takes the command and its arguments as one list. */
  readonly type?: 'stdio' | 'local';
}

/** The setting with which one person switches a skill off in one project. */
export interface PersonalSwitch {
  /** It is relative to the project, or to the home folder. */
  readonly file: string;
  readonly isUserWide: boolean;
  /** The key that holds the skills. `skills.config` names each by the path of its `SKILL.md`, and the others by name. */
  readonly key: 'skillOverrides' | 'disabledSkills' | 'skills.config';
}

/** An environment variable with which an agent's users move its user-wide files. */
export interface FolderVariable {
  readonly name: string;
  /** The path below the home folder that the variable's value stands for. An empty path is the home folder itself. */
  readonly replaces: string;
}

export interface Agent {
  readonly id: string;
  readonly aliases?: readonly string[];
  readonly folder: string;
  /** Whether it also reads `.agents/skills`. If another agent needs that folder, this one gets no copy of its own. */
  readonly readsShared?: boolean;
  /** Its user-wide skills folder, relative to the home folder. */
  readonly userFolder?: string;
  /** The variables that move its user-wide folders. The first that is set counts. */
  readonly folderVariables?: readonly FolderVariable[];
  /** Whether it reads `~/.agents/skills` beside its own user-wide folder. It is absent where that is not known. */
  readonly readsSharedUserWide?: 'always' | 'unless-moved';
  /** Paths that show that a project uses it. */
  readonly signs: readonly string[];
  /** The form in which it is told that only the user may start a skill. It is absent if no such form is known. */
  readonly manualOnly?: 'front-matter' | 'policy-file';
  /** The settings that it also reads in a skill's front matter. */
  readonly skillDialect?: SettingsDialect;
  /** Whether it lists a skill by its name and path, without the description. */
  readonly listsNamesOnly?: boolean;
  /** Another agent whose bridge it also follows, so that it reads the router a second time. */
  readonly followsBridgeOf?: string;
  readonly bridge?: Bridge;
  readonly workflows?: PromptFiles;
  readonly subagents?: PromptFiles;
  readonly hooks?: Hooks;
  readonly mcp?: readonly McpFile[];
  readonly personalSwitch?: PersonalSwitch;
  /** Where the agent-skills-standard tool put its skills, if not in `folder`. */
  readonly formerFolders?: readonly string[];
}

const SHARED = { folder: SHARED_FOLDER, readsShared: true, userFolder: SHARED_FOLDER } as const;

const GEMINI_COMMANDS = `about agents auth bug bug-memory chat clear commands compress copy corgi directory docs editor
  export-session extensions footer gemma help hooks ide init mcp memory model permissions plan policies privacy quit
  restore resume rewind settings setup-github shortcuts skills stats tasks terminal-setup theme tools upgrade vim
  voice`.split(/\s+/);

const XDG_CONFIG_HOME: FolderVariable = { name: 'XDG_CONFIG_HOME', replaces: '.config' };

/** An agent that reads `.<id>/skills`. */
function withOwnFolder(id: string, more: Partial<Agent> = {}): Agent {
  return { id, folder: `.${id}/skills`, userFolder: `.${id}/skills`, signs: [`.${id}`], ...more };
}

/** An agent that reads `.agents/skills`. */
function withSharedFolder(id: string, more: Partial<Agent> = {}): Agent {
  return { id, ...SHARED, signs: [`.${id}`], ...more };
}

/** A format in Markdown. Its user-wide folder has the same path as a project's, unless `more` names another. */
function markdown(folder: string, more: Omit<PromptFiles, 'folder' | 'suffix'>): PromptFiles {
  return { folder, userFolder: folder, suffix: '.md', ...more };
}

/** The router names the folder of the first chosen agent in this order, unless `.agents/skills` is in use. */
export const AGENTS: readonly Agent[] = [
  withOwnFolder('claude', {
    aliases: ['claude-code'],
    folderVariables: [{ name: 'CLAUDE_CONFIG_DIR', replaces: '.claude' }],
    signs: ['.claude', 'CLAUDE.md'],
    bridge: { path: 'CLAUDE.md', personalPath: 'CLAUDE.local.md', imports: '@AGENTS.md' },
    personalSwitch: { file: '.claude/settings.local.json', isUserWide: false, key: 'skillOverrides' },
    manualOnly: 'front-matter',
    skillDialect: 'claude-command',
    workflows: markdown('.claude/commands', {
      dialect: 'claude-command',
      takesArguments: true,
      expands: ['positions', 'names', 'shell'],
    }),
    subagents: markdown('.claude/agents', { named: true, dialect: 'claude-subagent' }),
    hooks: HOOKS.claude,
    mcp: [{ file: '.mcp.json', key: 'mcpServers' }],
  }),
  withOwnFolder('cursor', {
    readsShared: true,
    signs: ['.cursor', '.cursorrules'],
    bridge: {
      path: '.cursor/rules/skillsrc.mdc',
      frontMatter: "description: How to find this project's skills\nalwaysApply: true",
    },
    manualOnly: 'front-matter',
    subagents: markdown('.cursor/agents', { named: true, dialect: 'cursor-subagent' }),
    hooks: HOOKS.cursor,
    mcp: [{ file: '.cursor/mcp.json', key: 'mcpServers' }],
  }),
  withOwnFolder('copilot', {
    aliases: ['github-copilot'],
    folderVariables: [{ name: 'COPILOT_HOME', replaces: '.copilot' }],
    readsSharedUserWide: 'unless-moved',
    folder: '.github/skills',
    readsShared: true,
    signs: ['copilot-instructions.md', 'instructions', 'prompts', 'skills', 'agents'].map((name) => `.github/${name}`),
    bridge: { path: '.github/instructions/skillsrc.instructions.md', frontMatter: 'applyTo: "**"' },
    followsBridgeOf: 'claude',
    manualOnly: 'front-matter',
    personalSwitch: { file: '.github/copilot/settings.local.json', isUserWide: false, key: 'disabledSkills' },
    workflows: {
      folder: '.github/prompts',
      suffix: '.prompt.md',
      dialect: 'copilot-command',
      takesArguments: true,
      argumentsPlaceholder: `\${input:arguments}`,
    },
    subagents: {
      folder: '.github/agents',
      userFolder: '.copilot/agents',
      suffix: '.agent.md',
      named: true,
      dialect: 'copilot-subagent',
    },
    hooks: HOOKS.copilot,
    // VS Code reads the first file, and Copilot's command line reads the second.
    mcp: [
      { file: '.vscode/mcp.json', key: 'servers', type: 'stdio' },
      { file: '.mcp.json', key: 'mcpServers' },
    ],
  }),
  withSharedFolder('codex', {
    aliases: ['openai'],
    folderVariables: [{ name: 'CODEX_HOME', replaces: '.codex' }],
    manualOnly: 'policy-file',
    listsNamesOnly: true,
    // Codex ignores this setting in a project's own config.
    personalSwitch: { file: '.codex/config.toml', isUserWide: true, key: 'skills.config' },
    subagents: {
      folder: '.codex/agents',
      userFolder: '.codex/agents',
      suffix: '.toml',
      tomlKey: 'developer_instructions',
      named: true,
      dialect: 'codex-subagent',
    },
    hooks: HOOKS.codex,
    mcp: [{ file: '.codex/config.toml', key: 'mcp_servers' }],
    formerFolders: ['.codex/skills'],
  }),
  withOwnFolder('gemini', {
    aliases: ['gemini-cli'],
    folderVariables: [{ name: 'GEMINI_CLI_HOME', replaces: '' }],
    readsSharedUserWide: 'unless-moved',
    readsShared: true,
    signs: ['.gemini', 'GEMINI.md'],
    bridge: { path: 'GEMINI.md', imports: '@./AGENTS.md' },
    workflows: {
      folder: '.gemini/commands',
      userFolder: '.gemini/commands',
      suffix: '.toml',
      tomlKey: 'prompt',
      dialect: 'gemini-command',
      takesArguments: true,
      reservedNames: GEMINI_COMMANDS,
      clashesWithSkills: true,
      // Gemini runs !{...} as a command and reads @{...} as a file, and has no escape for either.
      replacements: [
        ['$ARGUMENTS', '{{args}}'],
        ['!{', '! {'],
        ['@{', '@ {'],
      ],
    },
    hooks: HOOKS.gemini,
    mcp: [{ file: '.gemini/settings.json', key: 'mcpServers' }],
    subagents: markdown('.gemini/agents', { named: true, dialect: 'gemini-subagent', isTemplate: true }),
  }),
  withOwnFolder('opencode', {
    readsShared: true,
    userFolder: '.config/opencode/skills',
    folderVariables: [{ name: 'OPENCODE_CONFIG_DIR', replaces: '.config/opencode' }, XDG_CONFIG_HOME],
    readsSharedUserWide: 'always',
    signs: ['.opencode', 'opencode.json', 'opencode.jsonc'],
    workflows: markdown('.opencode/commands', {
      userFolder: '.config/opencode/commands',
      dialect: 'opencode-command',
      takesArguments: true,
      expands: ['positions', 'shell'],
    }),
    subagents: markdown('.opencode/agents', {
      userFolder: '.config/opencode/agents',
      fields: { mode: 'subagent' },
      dialect: 'opencode-subagent',
    }),
    mcp: [{ file: 'opencode.json', key: 'mcp', type: 'local' }],
  }),
  withSharedFolder('cline', { signs: ['.cline', '.clinerules'] }),
  withSharedFolder('antigravity', {
    userFolder: '.gemini/antigravity/skills',
    signs: ['.agent', '.agents/rules'],
    bridge: { path: '.agents/rules/skillsrc.md', frontMatter: 'trigger: always_on' },
    workflows: markdown('.agents/workflows', { userFolder: undefined, dialect: 'antigravity-command' }),
    formerFolders: ['.agent/skills'],
  }),
  withOwnFolder('windsurf', {
    readsShared: true,
    userFolder: '.codeium/windsurf/skills',
    signs: ['.windsurf', '.windsurfrules'],
    bridge: { path: '.windsurf/rules/skillsrc.md', frontMatter: 'trigger: always_on' },
    workflows: markdown('.windsurf/workflows', {
      userFolder: '.codeium/windsurf/global_workflows',
      dialect: 'windsurf-command',
    }),
  }),
  withOwnFolder('trae', {
    bridge: { path: '.trae/rules/skillsrc.md', frontMatter: 'alwaysApply: true' },
    mcp: [{ file: '.trae/mcp.json', key: 'mcpServers' }],
  }),
  withOwnFolder('roo', {
    readsShared: true,
    signs: ['.roo', '.roomodes'],
    bridge: { path: '.roo/rules/skillsrc.md' },
    workflows: markdown('.roo/commands', { dialect: 'roo-command' }),
    mcp: [{ file: '.roo/mcp.json', key: 'mcpServers' }],
  }),
  withOwnFolder('kiro', {
    folderVariables: [{ name: 'KIRO_HOME', replaces: '.kiro' }],
    bridge: { path: '.kiro/steering/skillsrc.md', frontMatter: 'inclusion: always' },
    mcp: [{ file: '.kiro/settings/mcp.json', key: 'mcpServers' }],
  }),

  withSharedFolder('amp', { userFolder: '.config/agents/skills' }),
  withSharedFolder('deepagents'),
  withOwnFolder('droid', {
    folder: '.factory/skills',
    userFolder: '.factory/skills',
    signs: ['.factory'],
    manualOnly: 'front-matter',
  }),
  withOwnFolder('firebender'),
  withSharedFolder('kilo', { userFolder: '.kilo/skills', signs: ['.kilo', '.kilocode'] }),
  withSharedFolder('kimi', { userFolder: '.kimi/skills' }),
  withSharedFolder('pi'),
  withSharedFolder('replit', { userFolder: undefined }),
  withSharedFolder('warp'),
  withSharedFolder('zed'),
  withSharedFolder('universal', { signs: [] }),

  withOwnFolder('augment', { readsShared: true }),
  withOwnFolder('codebuddy'),
  withOwnFolder('continue'),
  withOwnFolder('crush', {
    readsShared: true,
    userFolder: '.config/crush/skills',
    folderVariables: [{ name: 'CRUSH_SKILLS_DIR', replaces: '.config/crush/skills' }, XDG_CONFIG_HOME],
  }),
  withOwnFolder('devin', { readsShared: true, userFolder: SHARED_FOLDER }),
  withOwnFolder('forge', { userFolder: 'forge/skills' }),
  withSharedFolder('goose'),
  withOwnFolder('grok', { folderVariables: [{ name: 'GROK_HOME', replaces: '.grok' }] }),
  withOwnFolder('iflow'),
  withOwnFolder('junie'),
  withOwnFolder('kode'),
  withOwnFolder('mux', { readsShared: true }),
  withOwnFolder('neovate'),
  withSharedFolder('openhands', { userFolder: '.openhands/skills' }),
  withOwnFolder('pochi'),
  withOwnFolder('qoder'),
  withOwnFolder('qwen', { folderVariables: [{ name: 'QWEN_HOME', replaces: '.qwen' }] }),
  withOwnFolder('rovodev', { readsShared: true }),
  withOwnFolder('vibe', { readsShared: true, folderVariables: [{ name: 'VIBE_HOME', replaces: '.vibe' }] }),
  withOwnFolder('zencoder'),
];

export function findAgent(name: string): Agent | undefined {
  const wanted = name.trim().toLowerCase().replace(/[ _]/g, '-');
  return AGENTS.find((agent) => agent.id === wanted || agent.aliases?.includes(wanted));
}

export function agentNames(): string[] {
  return AGENTS.flatMap((agent) => [agent.id, ...(agent.aliases ?? [])]);
}

/** Sorts agents into the table's order, with custom agents last, and drops repeats. */
export function inTableOrder(agents: readonly Agent[]): Agent[] {
  return [...AGENTS.filter((agent) => agents.includes(agent)), ...agents.filter((agent) => !AGENTS.includes(agent))];
}

/** The files of an agent's own that a sync may add to: its bridge and its settings. */
export function configFilesOf({ bridge, hooks, mcp = [] }: Agent): string[] {
  return [bridge?.path, hooks?.file, ...mcp.map(({ file }) => file)].filter((path) => path !== undefined);
}
