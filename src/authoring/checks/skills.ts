import { SkillsError } from '../../base/errors.js';
import { joinPath, nameOf } from '../../base/paths.js';
import { closest } from '../../base/suggest.js';
import { countOf, firstFew, lineAt } from '../../base/text.js';
import { describeFlaw, type Flaw } from '../../model/front-matter/flaws.js';
import { nestedSkillName } from '../../model/front-matter/repair.js';
import { isMarkdown } from '../../model/links.js';
import { isValidName, toValidName } from '../../model/names.js';
import { flawsOf, type ParsedSkill, SKILL_FILE } from '../../model/skill.js';
import { type AuthoredFolder, type AuthoredSkill, type NestedSkill, parsedSkills } from '../authored-folder.js';
import { findLine, type Problem, problemFromError, type Rule } from '../problem.js';
import type { Limits } from '../registry-config.js';
import { findCollisions } from './collisions.js';

const MAX_COMPATIBILITY_LENGTH = 500;

const CODE_BLOCK = /^ *(```|~~~)[^\n]*\n[\s\S]*?^ *\1/gm;
const MATCHES_EVERY_FILE = /^(\*\*\/)?\*+(\.\*)?$/;
const FILE_FOR_PEOPLE = /^(readme|licen[cs]e|changelog)/i;

/** The flaws that concern one key of the front matter. Each is reported at that key. */
const KEY_OF_FLAW: Partial<Record<Flaw, string>> = {
  'name-mismatch': 'name',
  'name-type': 'name',
  'no-description': 'description',
  'long-description': 'description',
  'description-type': 'description',
  'argument-hint-type': 'argument-hint',
  'short-description-type': 'short-description',
  'allowed-tools-type': 'allowed-tools',
  'disable-model-invocation-type': 'disable-model-invocation',
  'user-invocable-type': 'user-invocable',
  'metadata-type': 'metadata',
};
/** A comment has a space after its "#". Without one, as in "issue #12", the author most likely meant text. */
const DESCRIPTION_CUT_BY_HASH = /^description: +[^"'|>\s].*? (#\S+)/m;

/** Records a problem in the `SKILL.md` that is being checked. */
type Report = (level: Problem['level'], rule: Rule, line: number, message: string, subject?: string) => void;

/** A `SKILL.md` with the name that it should declare. */
interface NamedSkillFile extends NestedSkill {
  readonly name: string;
  /** Whether a repair may write that name. */
  readonly canBeNamed: boolean;
}

/** A skill's own `SKILL.md`, and then those of the skills inside it. */
export function skillFilesOf({ file, parsed, folder, nested }: AuthoredSkill): NamedSkillFile[] {
  const nestedFiles = nested.map((inner) => ({
    ...inner,
    name: inner.parsed instanceof SkillsError ? '' : nestedSkillName(inner.parsed, inner.file),
    canBeNamed: true,
  }));
  return [{ file, parsed, name: folder, canBeNamed: isValidName(folder) }, ...nestedFiles];
}

/**
 * `--fix` neither cuts a long description nor chooses a name, because those decisions are the author's. Nor does it make
 * up a description where the author has written one under a misspelt key.
 */
function isRepairable({ parsed, name, canBeNamed }: NamedSkillFile): boolean {
  if (parsed instanceof SkillsError || !canBeNamed) return false;
  const flaws = flawsOf(parsed.info, name);
  const isMisspelt = (key: string): boolean =>
    key.toLowerCase() !== 'description' && Boolean(closest(key, ['description']));
  if (flaws.includes('no-description') && Object.keys(parsed.frontMatter.data).some(isMisspelt)) return false;
  return flaws.length > 0 && !flaws.includes('long-description');
}

/** Reports what a sync would have to repair, or could not. */
function checkFlaws(skillFile: NamedSkillFile): Problem[] {
  const { file, parsed, name } = skillFile;
  if (parsed instanceof SkillsError) return [problemFromError(file, parsed)];
  return flawsOf(parsed.info, name).map((flaw) => {
    const key = KEY_OF_FLAW[flaw];
    return {
      level: 'error',
      rule: key === 'name' || key === 'description' ? key : 'front-matter',
      file,
      line: key ? findLine(parsed.text, `${key}:`) : 1,
      message: `agents may skip a skill with ${describeFlaw(flaw)}`,
      subject: flaw,
      fixable: isRepairable(skillFile) || undefined,
    };
  });
}

function checkSpecification(skill: AuthoredSkill, { info, text, frontMatter }: ParsedSkill, report: Report): void {
  const { folder, file } = skill;
  if (nameOf(file) !== SKILL_FILE)
    report('error', 'file-name', 1, `agents look for ${SKILL_FILE}, with exactly this spelling`);
  if (!isValidName(folder))
    report('error', 'name', 1, `the folder's name is not a valid skill name; "${toValidName(folder)}" would be`);
  const cutAt = DESCRIPTION_CUT_BY_HASH.exec(frontMatter.yaml)?.[1];
  if (cutAt) {
    const message = `agents take "${cutAt}" and all that follows for a comment; put quotes around the description`;
    report('warning', 'description', findLine(text, 'description:'), message);
  }
  const { compatibility } = frontMatter.data;
  if (typeof compatibility === 'string' && compatibility.length > MAX_COMPATIBILITY_LENGTH) {
    const message = `compatibility is over ${MAX_COMPATIBILITY_LENGTH} characters`;
    report('error', 'front-matter', findLine(text, 'compatibility:'), message);
  }
  if (info.innerDashes) {
    const message = 'Claude Code ends the front matter at this "---", and loses the description';
    report('warning', 'front-matter', lineAt(text, text.indexOf('---', '---\n'.length)), message);
  }
}

function checkSize({ text, info }: ParsedSkill, limits: Limits, report: Report): void {
  const advice = 'and move the rest to references/';
  const lineCount = text.trimEnd().split('\n').length;
  if (lineCount > limits.lines)
    report('warning', 'too-long', limits.lines + 1, `${lineCount} lines; keep to ${limits.lines}, ${advice}`);
  else if (info.tokens > limits.tokens)
    report('warning', 'too-long', 1, `about ${countOf(info.tokens, 'token')}; keep to ${limits.tokens}, ${advice}`);
  for (const block of text.matchAll(CODE_BLOCK)) {
    const codeLines = block[0].split('\n').length - 2;
    const message = `a code block of ${codeLines} lines belongs in references/`;
    if (codeLines > limits.code_lines) report('warning', 'heavy-content', lineAt(text, block.index), message);
  }
}

function globMistake(glob: string): string | undefined {
  const isBalanced = (open: string, close: string): boolean => glob.split(open).length === glob.split(close).length;
  if (!isBalanced('{', '}') || !isBalanced('[', ']')) return 'has a bracket without its partner';
  if (/\\[\w.]/.test(glob)) return 'has a backslash; globs use "/" on every platform';
  if (/^(~\/|[a-z]:\/|\.\.\/)/i.test(glob)) return 'leads out of the project, so it never matches';
  return undefined;
}

/** `indexedGlobs` are those of the skill's globs that reach its category's index. */
function checkGlobs({ info, text }: ParsedSkill, indexedGlobs: readonly string[], report: Report): void {
  for (const glob of [...info.triggers.files, ...info.triggers.exclude]) {
    const mistake = globMistake(glob);
    if (mistake) report('error', 'bad-glob', findLine(text, glob), `${glob} ${mistake}`, glob);
    else if (MATCHES_EVERY_FILE.test(glob))
      report('warning', 'broad-glob', findLine(text, glob), `${glob} matches every file`, glob);
  }
  // A glob of nothing but wildcards has been reported above.
  const dropped = info.triggers.files.filter((glob) => !indexedGlobs.includes(glob) && !/^[*/.]+$/.test(glob));
  if (dropped[0]) {
    const message = `${firstFew(dropped)} has no effect: only a category's base skill keeps broad globs`;
    report('warning', 'broad-glob', findLine(text, dropped[0]), message, dropped[0]);
  }
}

/** Finds large Markdown files that lie beside `SKILL.md` rather than in `references/`. */
function checkHeavyFiles(skill: AuthoredSkill, limits: Limits): Problem[] {
  return [...skill.files].flatMap(([name, { size = 0 }]): Problem[] => {
    const isTopLevelMarkdown = name !== SKILL_FILE && !name.includes('/') && isMarkdown(name);
    if (!isTopLevelMarkdown || size <= limits.markdown_bytes || FILE_FOR_PEOPLE.test(name)) return [];
    const message = `${countOf(size, 'byte')} of Markdown belong in references/`;
    return [{ level: 'warning', rule: 'heavy-content', file: joinPath(skill.path, name), line: 1, message }];
  });
}

/** Reports each crowded trigger once, at the first skill that has it. */
function checkCollisions({ skills, catalog }: AuthoredFolder, limits: Limits): Problem[] {
  const byName = new Map(parsedSkills(skills).map((skill) => [skill.name, skill]));
  return findCollisions(catalog, limits.shared_triggers).flatMap(({ kind, trigger, skills: claimants }): Problem[] => {
    const names = claimants.map(({ name }) => name);
    const first = byName.get(names[0] ?? '');
    if (!first) return [];
    const line = findLine(first.parsed.text.toLowerCase(), 'triggers', trigger.toLowerCase());
    const message = `${names.length} skills claim the ${kind} "${trigger}": ${firstFew(names)}`;
    return [{ level: 'warning', rule: `shared-${kind}`, file: first.file, line, message, subject: trigger }];
  });
}

/** A project's own skills keep all their globs, since no registry's rules apply to them. */
export function checkSkills(authoredFolder: AuthoredFolder, limits: Limits, inProject: boolean): Problem[] {
  const problems: Problem[] = [];
  const indexedGlobs = new Map(authoredFolder.catalog.skills.map(({ name, globs }) => [name, globs]));
  for (const skill of authoredFolder.skills) {
    const { parsed, file } = skill;
    problems.push(...skillFilesOf(skill).flatMap(checkFlaws));
    if (parsed instanceof SkillsError) continue;
    const report: Report = (level, rule, line, message, subject) =>
      problems.push({ level, rule, file, line, message, subject });
    checkSpecification(skill, parsed, report);
    checkSize(parsed, limits, report);
    checkGlobs(parsed, inProject ? parsed.info.triggers.files : (indexedGlobs.get(skill.name) ?? []), report);
    problems.push(...checkHeavyFiles(skill, limits));
  }
  return [...problems, ...checkCollisions(authoredFolder, limits)];
}
