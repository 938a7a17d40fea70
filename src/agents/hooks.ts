/** An event that a tool's use raises. `tools` are the names of the tools, joined by `|`. */
interface ToolEvent {
  readonly event: string;
  readonly tools: string;
}

/** How an agent lets a command add to its context. */
export interface Hooks {
  readonly file: string;
  /** The event that the start of a conversation raises. */
  readonly start: string;
  /** Whether the agent looks for skills again if the answer to that event asks it to. */
  readonly reloadsSkills?: boolean;
  /** The event that a new prompt raises, if a hook on it can add context. */
  readonly prompt?: string;
  readonly edit: ToolEvent;
  /** The event and the tools with which the agent opens a skill by itself. */
  readonly reading: ToolEvent;
  /** The event that compaction raises, if that is not `start` again. With a `trigger`, only such an event counts. */
  readonly compaction?: { readonly event: string; readonly trigger?: string };
  /** The hook's time limit, which is ten seconds in the agent's own unit. */
  readonly timeout: number;
  /** The variable that holds the project's root. */
  readonly root?: string;
  /** Whether the agent appends the event to the command's text, so that the text must be a single command. */
  readonly takesOneCommand?: boolean;
  /** This key is set if the hooks file lists the commands directly under each event, and not in groups. */
  readonly flat?: {
    /** The key of the answer that holds the text for the model. */
    readonly answerKey: string;
    readonly timeoutKey: string;
    readonly type?: 'command';
  };
}

export const HOOKS = {
  claude: {
    file: '.claude/settings.json',
    start: 'SessionStart',
    reloadsSkills: true,
    prompt: 'UserPromptSubmit',
    edit: { event: 'PreToolUse', tools: 'Edit|Write|MultiEdit|NotebookEdit' },
    reading: { event: 'PostToolUse', tools: 'Skill|Read' },
    timeout: 10,
    root: 'CLAUDE_PROJECT_DIR',
  },
  cursor: {
    file: '.cursor/hooks.json',
    start: 'sessionStart',
    edit: { event: 'postToolUse', tools: 'Write' },
    reading: { event: 'postToolUse', tools: 'Read' },
    compaction: { event: 'preCompact' },
    timeout: 10,
    takesOneCommand: true,
    flat: { answerKey: 'additional_context', timeoutKey: 'timeout' },
  },
  copilot: {
    file: '.github/hooks/skillsrc.json',
    start: 'sessionStart',
    prompt: 'userPromptSubmitted',
    edit: { event: 'postToolUse', tools: 'create|edit|apply_patch' },
    reading: { event: 'postToolUse', tools: 'skill|view' },
    compaction: { event: 'preCompact' },
    timeout: 10,
    flat: { answerKey: 'additionalContext', timeoutKey: 'timeoutSec', type: 'command' },
  },
  codex: {
    file: '.codex/hooks.json',
    start: 'SessionStart',
    prompt: 'UserPromptSubmit',
    edit: { event: 'PostToolUse', tools: 'apply_patch|Edit|Write' },
    reading: { event: 'PostToolUse', tools: 'Bash' },
    timeout: 10,
  },
  gemini: {
    file: '.gemini/settings.json',
    start: 'SessionStart',
    prompt: 'BeforeAgent',
    edit: { event: 'AfterTool', tools: 'write_file|replace' },
    reading: { event: 'AfterTool', tools: 'activate_skill|read_file' },
    // Gemini raises this event with the trigger `auto` before every turn, whether or not it then compresses anything.
    compaction: { event: 'PreCompress', trigger: 'manual' },
    timeout: 10_000,
  },
} as const satisfies Record<string, Hooks>;
