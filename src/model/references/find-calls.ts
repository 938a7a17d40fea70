import type { FoundReference, Scan, Standing } from './reference.js';
import { lineBefore, matchesOf } from './text.js';

/** `plugin:name`, `folder:name` for a workflow in a folder, or `plugin:folder:name`. */
const QUALIFIED_NAME =
  /:(?<=(?<![\w.@:/-])\/?([a-z][a-z\d-]{0,63}):)(?::?[a-z][a-z\d-]{0,63})(?::[a-z][a-z\d-]{0,63}){0,4}(?<!-)(?![\w/-]|[.:]\w)/g;
const AGENT_MENTION =
  /@agent-(?<![\w/]@agent-)([a-z][a-z\d-]{0,63}(?::[a-z][a-z\d-]{0,63}){0,4})(?<!-)(?![\w/-]|[.:]\w)/g;
/** What stands before the name in a call, and stays when the name changes. */
export const CALL_SIGIL = /^(?:\/|@agent-)/;
/** After these words, `a:b` is the name of a task or of a container's image. */
const RUNS_A_TASK =
  /(?<!\w)(?:(?:npm|bun|mise) run|yarn|pnpm|rake|rails|artisan|task|nx run|(?:docker|podman) (?:pull|push|run|tag)|-t|FROM|image:) $/;
const SUBAGENT_TYPE = /subagent_type["']? ?[:=] ?["'`]?([a-z][a-z\d-]{0,63})(?![\w:-])/g;
/** The skills that a sub-agent's front matter loads, on one line or as a block. */
const PRELOADED_SKILLS = /(?<=^skills:).*(?:\r?\n[ \t]*- .*){0,100}/m;
const LISTED_NAME = /(?<![\w:-])[a-z][a-z\d-]{0,63}(?![\w:-])/g;
const SLASH_NAME = /\/(?<![\w./:<>~*})\]-]\/)([a-z][a-z\d-]{0,63})(?![\w/:-]|\.\w)/g;
const NAME_BEFORE_SKILL =
  / skill\b(?<=(?:[`*"]([a-z][a-z\d-]{0,63})[`*"]{1,2}| ([a-z\d]{1,30}-[a-z\d-]{1,33})) skill)/g;

function preloadedSkills(text: string): { name: string; offset: number }[] {
  const frontMatter = text.startsWith('---') ? text.slice(0, Math.max(0, text.indexOf('\n---'))) : '';
  const list = frontMatter.includes('\nskills:') ? PRELOADED_SKILLS.exec(frontMatter) : null;
  return list
    ? matchesOf(LISTED_NAME, list[0]).map(({ 0: name, index }) => ({ name, offset: list.index + index }))
    : [];
}

export function findCalls({ text, syntax }: Scan): FoundReference[] {
  const call = (written: string, offset: number, standing: Standing): FoundReference => {
    return { form: 'call', written, path: written.replace('::', ':').replace(CALL_SIGIL, ''), standing, offset };
  };
  const qualified = matchesOf(QUALIFIED_NAME, text)
    .map(({ 0: rest, 1: plugin = '', index }) => call(plugin + rest, index - plugin.length, 'mention'))
    .filter(({ offset }) => !RUNS_A_TASK.test(lineBefore(text, offset)));
  // A script may compare or parse such a name, so only the type of a sub-agent that it starts counts.
  if (syntax !== 'markdown')
    return qualified.filter(({ offset }) => /agent_?type\W{1,5}$/i.test(lineBefore(text, offset)));
  return [
    ...qualified,
    ...preloadedSkills(text).map(({ name, offset }) => call(name, offset, 'mention')),
    ...matchesOf(AGENT_MENTION, text).map(({ 0: written, index }) => call(written, index, 'code')),
    ...(text.includes('subagent_type') ? matchesOf(SUBAGENT_TYPE, text) : []).map(({ 0: match, 1: name = '', index }) =>
      call(name, index + match.length - name.length, 'code'),
    ),
    ...matchesOf(SLASH_NAME, text).map(({ 0: written, index }) => call(written, index, 'word')),
    ...matchesOf(NAME_BEFORE_SKILL, text).map(({ 1: marked, 2: plain, index }) => {
      const name = marked ?? plain ?? '';
      return call(name, text.lastIndexOf(name, index - name.length), 'word');
    }),
  ];
}
