import { groupBy, unique } from '../base/collections.js';
import type { FileScope } from '../model/file-scope.js';
import { SKILL_FILE } from '../model/skill.js';
import type { IndexedSkill } from './catalog.js';
import { cell, code, codeList, link, table } from './markdown.js';
import { distinctKeywords, joinedGlobs, shortGlob, whenToUse } from './wording.js';

/** Gives the path from the index's folder to a skill's `SKILL.md`. */
export type SkillPathOf = (skill: IndexedSkill) => string;

/** People browse a registry's indexes and want links. Agents read a project's, and pay for each word. */
export type Readers = 'people' | 'agents';

/** Up to this many skills, each row has its full link. With more, stating the path pattern once is shorter. */
const MAX_SELF_CONTAINED_ROWS = 3;
const PLACEHOLDER = '<name>';
/** A page states up to two path patterns. This mark after a skill's name means that the second one applies. */
const MARK = '^';
/** A row shows at most this many keywords, from which an agent generalises. `match` and `skill-index.json` have them all. */
const MAX_KEYWORDS = 6;

/** What a row says of a skill. Only the skills under File Match have globs. */
interface Row {
  readonly label: string;
  readonly globs: readonly string[];
  readonly keywords: readonly string[];
  /** The foundations stand in a column of their own, or after the keywords. */
  readonly foundations: { readonly column?: string; readonly suffix?: string };
}

/** How a page writes its rows, and the notes that explain that. */
interface Notation {
  readonly notes: readonly string[];
  readonly headings: Readonly<Record<'files' | 'keywords', string>>;
  rowOf(skill: IndexedSkill): Row;
}

function globsOf({ globs, info }: IndexedSkill): string[] {
  return globs.length > 0 ? [...globs, ...info.triggers.exclude.map((glob) => `!${glob}`)] : [];
}

function inFull(locate: SkillPathOf): Notation {
  return {
    notes: [],
    headings: {
      files: 'File Match (read if a pattern fits your file, or a keyword the task)',
      keywords: 'Keyword Match (read only if the task is about this)',
    },
    rowOf: (skill) => ({
      label: link(skill.name, locate(skill)),
      globs: globsOf(skill),
      keywords: skill.info.triggers.keywords,
      foundations: { column: skill.foundations.join(', ') },
    }),
  };
}

/** The two commonest folders are stated once, and the foundations that several skills share are numbered. */
function abbreviated(skills: readonly IndexedSkill[], locate: SkillPathOf): Notation {
  const patternOf = (skill: IndexedSkill): string =>
    locate(skill).replace(`/${skill.name}/${SKILL_FILE}`, `/${PLACEHOLDER}/${SKILL_FILE}`);
  const [usual, marked] = [...groupBy(skills, patternOf)]
    .filter(([pattern]) => pattern.includes(PLACEHOLDER))
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 2)
    .map(([pattern]) => pattern)
    .sort((a, b) => a.length - b.length);
  const labelOf = (skill: IndexedSkill): string => {
    if (patternOf(skill) === usual) return cell(skill.name);
    return patternOf(skill) === marked ? cell(skill.name) + MARK : link(skill.name, locate(skill));
  };
  const foundations = groupBy(
    skills.flatMap((skill) => skill.foundations),
    (name) => name,
  );
  const shared = [...foundations].flatMap(([name, uses]) => (uses.length > 1 ? name : [])).sort();
  return {
    notes: [
      usual ? `Path: ${code(usual)}${marked ? `, or with ${MARK} ${code(marked)}` : ''}` : '',
      foundations.size > 0
        ? ['Also read each +skill.', ...shared.map((name, index) => `${index + 1}=${cell(name)}`)].join(' ')
        : '',
    ].filter(Boolean),
    headings: { files: 'File Match', keywords: 'Keyword Match' },
    rowOf: (skill) => ({
      label: labelOf(skill),
      globs: joinedGlobs(globsOf(skill).map(shortGlob)),
      keywords: distinctKeywords(skill.info.triggers.keywords, skill.name).slice(0, MAX_KEYWORDS),
      foundations: { suffix: skill.foundations.map((name) => `+${shared.indexOf(name) + 1 || name}`).join('') },
    }),
  };
}

function scopeNote(scope: FileScope, hasGlobs: boolean): string {
  const hasFolders = scope.some((glob) => /^[^!*]/.test(glob));
  return `These skills are only for ${codeList(scope)}.${hasFolders && hasGlobs ? ' A pattern may start in those folders.' : ''}`;
}

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', `## ${heading}`, ...lines] : [];
}

export function isDense(skills: readonly IndexedSkill[], readers: Readers): boolean {
  return readers === 'agents' && skills.length > MAX_SELF_CONTAINED_ROWS;
}

/** Gives the lines of an index below its title: the notes, and the two tables. */
export function skillsPage(skills: readonly IndexedSkill[], locate: SkillPathOf, readers: Readers): string[] {
  const notation = isDense(skills, readers) ? abbreviated(skills, locate) : inFull(locate);
  const sharedScope = unique(skills.map(({ scope }) => scope?.join())).length === 1 ? skills[0]?.scope : undefined;
  const fileRows: string[][] = [];
  const keywordRows: string[][] = [];
  for (const skill of skills) {
    const { label, globs, keywords, foundations } = notation.rowOf(skill);
    const name = skill.info.priority === 0 ? `**${label}**` : label;
    const needsDescription = globs.length + skill.info.triggers.keywords.length === 0;
    const words = cell(needsDescription ? whenToUse(skill.info.description) : keywords.join(', '));
    const limit = skill.scope && !sharedScope && `(only in ${codeList(skill.scope)})`;
    const when = [words, limit, foundations.suffix].filter(Boolean).join(' ');
    if (globs.length > 0) fileRows.push([name, codeList(globs), when, foundations.column ?? '']);
    else keywordRows.push([name, when, foundations.column ?? '']);
  }
  return [
    ...(sharedScope ? [scopeNote(sharedScope, fileRows.length > 0)] : []),
    ...notation.notes,
    ...section(notation.headings.files, table(['Skill', 'Files', 'Keywords', 'Also read'], fileRows)),
    ...section(notation.headings.keywords, table(['Skill', 'Keywords', 'Also read'], keywordRows)),
  ];
}
