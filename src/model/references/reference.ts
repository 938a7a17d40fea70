export type Syntax = 'markdown' | 'shell' | 'script' | 'data';

export type ReferenceForm =
  /** A link, or a path such as `../shared/x.md` or `<SKILLS>/a/b`. */
  | 'relative'
  /** A path after a variable such as `${CLAUDE_PLUGIN_ROOT}`, or that variable alone. */
  | 'plugin-root'
  /** A path after a variable such as `${CLAUDE_SKILL_DIR}`, or that variable alone. */
  | 'skill-root'
  /** A path in some agent's skills folder, such as `~/.claude/skills/b/go.js`. Its `path` is `b/go.js`. */
  | 'agent-folder'
  /** A path that does not say where it starts, such as `skills/b/go.js`. */
  | 'bare'
  /** A Python import. Its `path` is the top-level module. */
  | 'module'
  /** A script's mention of a plugin's manifest, whose path it may put together from parts. */
  | 'manifest'
  /** A path that a script puts together from its own place. Its `path` is relative to the script's folder. */
  | 'computed'
  /** The name of a skill, a workflow or a sub-agent, as in `plugin:name`, `/name` or `@agent-name`. */
  | 'call'
  /** The bare name of a sub-agent or a workflow that has been renamed. */
  | 'name';

/**
 * How a reference stands in its text. A `link` is a Markdown or HTML link that a reader can follow, and `code` is in a
 * code block or a script. A `word` is a variable that the text talks about, or a name that may not be a call at all.
 * A `lookup` is a use of a variable that no path can replace, such as a script's own read of it. A `workdir` is a folder that a
 * command enters, and `in-plugin` is a path of which the text says that it is the plugin's. A `resource` is a mention of a
 * file that only a skill would have, such as `references/setup.md`.
 */
export type Standing = 'link' | 'mention' | 'code' | 'word' | 'lookup' | 'workdir' | 'in-plugin' | 'resource';

export interface Reference {
  readonly form: ReferenceForm;
  /** The text that a corrected reference replaces. */
  readonly written: string;
  /** The part that names the target, without any variable or agent's folder before it. */
  readonly path: string;
  readonly standing: Standing;
}

export interface FoundReference extends Reference {
  readonly offset: number;
}

/** References with the same key in one file have the same target. */
export function keyOfReference({ form, standing, written }: Reference): string {
  return `${form} ${standing} ${written}`;
}

/** Tells whether a relative path names a file that is installed beside the text, and so needs no attention. */
export type IsOwnFile = (path: string) => boolean;

export interface Scan {
  readonly text: string;
  readonly syntax: Syntax;
  readonly standingAt: (offset: number) => Standing;
  readonly isOwnFile: IsOwnFile;
}
