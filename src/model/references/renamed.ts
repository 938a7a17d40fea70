import type { ArtifactKind } from '../artifact.js';

// A plugin calls its own sub-agents and workflows by their bare names. Once one of them has been renamed, such a name
// may be another plugin's. Any word can be a name, so a text is searched only for the names that have changed.

/** The kind of each renamed sub-agent or workflow of a plugin, by the name that its author gave it. */
export type RenamedParts = ReadonlyMap<string, ArtifactKind>;

export interface BareName {
  readonly name: string;
  readonly offset: number;
  /** Whether the words around it show that it means the sub-agent or the command. */
  readonly isCall: boolean;
}

/** A whole word that is no part of a path, an address or a file's name. */
const WORD = /(?<![\w./\\:$=-]|\w@)[a-z][a-z\d-]{0,63}(?![\w/\\=-]|[.:]\w)/g;
const CONTEXT_LENGTH = 100;
const BEFORE_AGENT = /^[`*"']{0,3}(?:(?:,|,? and|,? or) [`*"']{0,3}[\w-]+[`*"']{0,3}){0,6}\s(?:sub-?)?agents?\b(?!-)/i;
const DIRECTLY_BEFORE_AGENT = /^\s(?:sub-?)?agents?\b(?!-)/i;
const AFTER_AGENT_KEY = /(?:^agent: ["']?|\b(?:Agent|Task)\((?:[\w:-]+, ?)*|@)$/;
const AFTER_AGENT = /\b(?:sub-?)?agent\**:?\** [`*"']{0,3}$/i;
const BEFORE_COMMAND = /^[`*"']{0,3}\s(?:slash )?command\b/i;

/** Tells a call from a word that only may be one. It gives nothing for an ordinary word of a sentence. */
function isCallOf(name: string, kind: ArtifactKind, before: string, after: string): boolean | undefined {
  const isMarked = /[`*]$/.test(before) && /^[`*]/.test(after);
  const isHyphenated = name.includes('-');
  const standsOut = isMarked || isHyphenated;
  if (kind === 'subagent') {
    if (AFTER_AGENT_KEY.test(before) || DIRECTLY_BEFORE_AGENT.test(after)) return true;
    if (!standsOut) return undefined;
    return (isMarked && isHyphenated) || BEFORE_AGENT.test(after) || AFTER_AGENT.test(before);
  }
  // "The `init` command" is as often a command of some program.
  if (BEFORE_COMMAND.test(after)) return standsOut ? isHyphenated : undefined;
  return isMarked && isHyphenated ? false : undefined;
}

/** Finds where a Markdown text names a renamed part of its plugin without any `/` or `plugin:` before the name. */
export function findBareNames(text: string, parts: RenamedParts): BareName[] {
  if (parts.size === 0) return [];
  return [...text.matchAll(WORD)].flatMap(({ 0: name, index: offset }) => {
    const kind = parts.get(name);
    if (kind === undefined) return [];
    const before = text.slice(Math.max(0, offset - CONTEXT_LENGTH), offset).replace(/^[\s\S]*\n/, '');
    const end = offset + name.length;
    const isCall = isCallOf(name, kind, before, text.slice(end, end + CONTEXT_LENGTH));
    return isCall === undefined ? [] : { name, offset, isCall };
  });
}
