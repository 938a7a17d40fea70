import { findLinks } from './links.js';

// Most skills do not declare the siblings that they need. They link to them or call them in their text, and this
// module tells such a call from a passing mention of the same word.

/** What a text may refer to, in lower case. */
export interface CallableNames {
  /** The names of the other skills of the source. */
  readonly names: ReadonlySet<string>;
  /** The names that may stand before the colon of `plugin:name`. */
  readonly plugins: ReadonlySet<string>;
}

export interface SkillCall {
  /** One of `Siblings.names`. */
  readonly name: string;
  /** The part before the colon, if it is written as `plugin:name`. */
  readonly plugin?: string;
  readonly kind: 'link' | 'call';
  /** Whether the text tells the reader to go there, and does not just name the skill in passing or in an aside. */
  readonly isInstruction: boolean;
  readonly offset: number;
}

/** A sibling's name in a text, with the rest of its sentence. The quotes and emphasis in that are taken out. */
interface Mention {
  readonly name: string;
  readonly plugin: string | undefined;
  /** The `/` or `$` before the name, if there is one. */
  readonly sigil: string | undefined;
  readonly before: string;
  readonly after: string;
  readonly offset: number;
}

type Verdict = 'instruction' | 'reference' | 'unclear' | 'unrelated';

const MAX_SENTENCE_HALF = 200;
/** A text that gives this many slash commands is a guide to them, so its other `/name`s are no paths either. */
const MIN_COMMANDS_OF_A_GUIDE = 3;

/** A whole word with any `/`, `$` or `plugin:` before it. It is no part of a path, an address or a file's name. */
const NAME = /(?<![\w./\\:@~$<>}=-]|\]\()([/$])?(?:([a-z\d][\w-]*):)?([a-z\d][\w-]*)(?![\w/\\=-]|[.:?]\w)/gi;
const SKILL_FOLDER_LINK = /^(?:\.\/)?(?:\.\.|<SKILLS>)\/(?:.*\/)?([^/.]+)(?:\/(?:SKILL\.md)?)?$/i;
const FRONT_MATTER = /^---[ \t]*\r?\n[\s\S]*?\n---/;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const CODE_BLOCK = /^[ \t]*(`{3,}|~{3,})(?![`~]|.*`)[ \t]*([\w-]*).*[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
/** An underscore that marks emphasis would otherwise count as a part of the word. */
const EMPHASIS_UNDERSCORE = /(?<![a-z\d])_|_(?![a-z\d])/gi;
const SENTENCE_END = /[.!?][*"')]*\s|\n\s*(?:\n|[-*+>#|]+ |\d+\. )|\|/;

const VERBS =
  'use|using|run|running|invoke|invoking|call|calling|load|follow|apply|start|launch|execute|activate|type|' +
  'consult|read|understand|requires?|needs?|via|(?:begin|continue|finish|proceed) with|' +
  '(?:hand (?:it )?(?:off|over)|defer|delegate|switch|continue|proceed) to';
const NOUNS = '(?:sub-?)?skills?|(?:slash )?commands?|sessions?|workflows?|sub-?agents?';
/** The earlier items of a list such as "a, b and ". */
const EARLIER_ITEMS = '(?:[/$]?[\\w:-]+(?: skill| \\([^()]*\\))?(?:,? and|,? or|, then|,) (?:the )?){0,6}';
const ENDS_WITH_VERB = new RegExp(`\\b(?:${VERBS}):? (?:(?:the|an?|our) (?:\\w+ )?)?(?:skill:? )?${EARLIER_ITEMS}$`);
const STARTS_WITH_NOUN = new RegExp(`^ (?:${NOUNS})\\b`);
const STARTS_WITH_SKILL = /^(?:(?:,|,? and|,? or) [\w-]+){0,6} (?:sub-?)?skills?\b/;
const ENDS_WITH_SKILL = /\bskill:? $/;
/** Claude Code's tool, as in `Skill(name)` and "the Skill tool with name". */
const ENDS_WITH_SKILL_TOOL = /\bskill(?:\((?:skill[:=] ?)?| tool (?:with|for|on) (?:skill:? )?)$/;
const NEGATION = /(?:\b(?:not|never|no need to|avoid|without|unlike|instead of|rather than)|n't) (?:\w+ ){0,3}$|❌/;
/** A sentence such as "For routing, use the router skill" hands another topic to a neighbour. */
const OTHER_TOPIC = /^(?:not )?for (?!each|every|all|this)|\binstead\b(?! of)/;
const OPEN_PARENTHESIS = /\([^()]*$/;
const HTTP_METHOD = /\b(?:get|post|put|patch|delete|head|cd|curl) $/;
const PATH_WORDS = /\b(?:endpoints?|routes?|urls?|paths?|prefix|folders?|director(?:y|ies)|https?|pages?|server)\b/;

function blank(text: string): string {
  return text.replace(/[^\n]/g, ' ');
}

/** Code is blanked out, but for the lines of a plain block that give a slash command. */
function blankCode(block: string, _fence: string, language: string): string {
  if (!['', 'text', 'txt'].includes(language)) return blank(block);
  return block.replace(/^.+$/gm, (line) => (/^\s*\/[\w:-]+(?: |$)/.test(line) ? line : blank(line)));
}

/**
 * Blanks out the front matter, code and comments, and keeps every offset. The front matter goes because a description
 * names other skills only to say how they differ.
 */
function proseOf(text: string): string {
  return text
    .replace(FRONT_MATTER, blank)
    .replace(CODE_BLOCK, blankCode)
    .replace(COMMENT, blank)
    .replace(EMPHASIS_UNDERSCORE, '*');
}

function plainWords(text: string): string {
  return text
    .replace(/[`*"“”[\]]|(?<!\w)'|'(?!\w)/g, '')
    .replace(/\s+/g, ' ')
    .toLowerCase();
}

function findMentions(prose: string, { names }: CallableNames): Mention[] {
  return [...prose.matchAll(NAME)].flatMap(({ 0: written, 1: sigil, 2: plugin, 3: word = '', index: offset }) => {
    const name = word.toLowerCase();
    if (!names.has(name)) return [];
    const end = offset + written.length;
    const earlier = prose.slice(Math.max(0, offset - MAX_SENTENCE_HALF), offset).split(SENTENCE_END);
    const [later = ''] = prose.slice(end, end + MAX_SENTENCE_HALF).split(SENTENCE_END);
    const before = plainWords(earlier.at(-1) ?? '').trimStart();
    return { name, plugin: plugin?.toLowerCase(), sigil, before, after: plainWords(later).trimEnd(), offset };
  });
}

/** `/name` is also how a URL's path or a folder is written. */
function judgeSlashCommand({ name, before, after }: Mention): Verdict {
  const followsVerb = ENDS_WITH_VERB.test(before);
  if (STARTS_WITH_NOUN.test(after)) return followsVerb ? 'instruction' : 'reference';
  const isPlainWord = !name.includes('-');
  const nearbyWords = isPlainWord ? before + after : [before.split(' ').at(-2), after.split(' ')[1]].join(' ');
  if (HTTP_METHOD.test(before) || PATH_WORDS.test(nearbyWords)) return 'unrelated';
  const standsAlone = /^(?:then |first |finally,? )?$/.test(before) && /^(?:\.?$| [<$-]\S)/.test(after);
  if (followsVerb || standsAlone) return 'instruction';
  return isPlainWord ? 'unclear' : 'reference';
}

/** `plugin:name` is also how a label or a package's script is written. */
function judgeQualifiedName({ plugin = '', sigil, before, after }: Mention, { plugins }: CallableNames): Verdict {
  const followsVerb = ENDS_WITH_VERB.test(before);
  if (plugins.has(plugin) || sigil === '/' || STARTS_WITH_SKILL.test(after))
    return followsVerb ? 'instruction' : 'reference';
  return /\b(?:use|invoke) $/.test(before) ? 'instruction' : 'unrelated';
}

/** A name without any mark counts only where the text calls it a skill and says to use it. */
function judgeBareName({ before, after }: Mention): Verdict {
  if (ENDS_WITH_SKILL_TOOL.test(before)) return 'instruction';
  const isCalledSkill = STARTS_WITH_SKILL.test(after) || ENDS_WITH_SKILL.test(before);
  return isCalledSkill && ENDS_WITH_VERB.test(before) && !OTHER_TOPIC.test(before + after)
    ? 'instruction'
    : 'unrelated';
}

function judge(mention: Mention, siblings: CallableNames): Verdict {
  if (NEGATION.test(mention.before)) return 'unrelated';
  if (mention.plugin !== undefined) return judgeQualifiedName(mention, siblings);
  if (mention.sigil === '/') return judgeSlashCommand(mention);
  // Codex calls a skill as `$name`, which is also how a variable is written.
  if (mention.sigil === '$') return /\b(?:use|run|invoke) $/.test(mention.before) ? 'instruction' : 'unrelated';
  return judgeBareName(mention);
}

function findCallsInProse(prose: string, siblings: CallableNames): SkillCall[] {
  const judged = findMentions(prose, siblings).map((mention) => ({ ...mention, verdict: judge(mention, siblings) }));
  const isClear = (verdict: Verdict): boolean => verdict === 'instruction' || verdict === 'reference';
  const commands = judged.filter(({ sigil, verdict }) => sigil === '/' && isClear(verdict));
  const isGuide = new Set(commands.map(({ name }) => name)).size >= MIN_COMMANDS_OF_A_GUIDE;
  return judged
    .filter(({ verdict }) => isClear(verdict) || (isGuide && verdict === 'unclear'))
    .map(({ name, plugin, verdict, before, offset }) => ({
      name,
      plugin,
      kind: 'call',
      isInstruction: verdict === 'instruction' && !OPEN_PARENTHESIS.test(before),
      offset,
    }));
}

/** A link to one of a sibling's other files needs only that file, and a folder that is just named needs nothing. */
function findSkillLinks(text: string, { names }: CallableNames): SkillCall[] {
  return findLinks(text).flatMap(({ target, offset, isExplicit }): SkillCall[] => {
    if (!isExplicit && !/\.md$/i.test(target)) return [];
    const name = SKILL_FOLDER_LINK.exec(target)?.[1]?.toLowerCase();
    return name !== undefined && names.has(name) ? [{ name, kind: 'link', isInstruction: true, offset }] : [];
  });
}

/**
 * Finds where a Markdown text links to a sibling (`../name/SKILL.md`) or calls one (`/name`, `plugin:name`, or "use the
 * `name` skill"). The results are in the order of the text.
 */
function findSkillCalls(text: string, siblings: CallableNames): SkillCall[] {
  return [...findSkillLinks(text, siblings), ...findCallsInProse(proseOf(text), siblings)].sort(
    (a, b) => a.offset - b.offset,
  );
}

/**
 * Finds the siblings that a text recommends without clearly needing them, as in "use `a-b` for caching" and "see the
 * `a-b` skill". Only a hyphenated name in backticks counts, because any other may be an ordinary word.
 */
export function findSuggestedSkills(text: string, siblings: CallableNames): string[] {
  const prose = proseOf(text);
  return findMentions(prose, siblings)
    .filter(
      ({ name, offset }) => name.includes('-') && prose[offset - 1] === '`' && prose[offset + name.length] === '`',
    )
    .filter(
      ({ before, after }) =>
        ENDS_WITH_VERB.test(before) || ENDS_WITH_SKILL.test(before) || STARTS_WITH_SKILL.test(after),
    )
    .filter(({ before }) => !NEGATION.test(before))
    .map(({ name }) => name);
}

/**
 * The calls that a skill cannot work without. In `SKILL.md` every call counts. Other files hold templates and
 * background, so there only an instruction does.
 */
export function findNeededCalls(text: string, isSkillFile: boolean, siblings: CallableNames): SkillCall[] {
  return findSkillCalls(text, siblings).filter(({ isInstruction }) => isSkillFile || isInstruction);
}
