import { SkillsError } from '../base/errors.js';
import { joinPath, nameOf } from '../base/paths.js';
import { countOf, firstFew, lineAt } from '../base/text.js';
import { describeFlaw } from '../model/flaws.js';
import { isMarkdown } from '../model/links.js';
import { isValidName, toValidName } from '../model/names.js';
import { flawsOf, type ParsedSkill, SKILL_FILE } from '../model/skill.js';
import { findCollisions } from './collisions.js';
import { findLine, type Problem } from './problem.js';
import { type AuthoredSkill, parsedSkills, type Workspace } from './workspace.js';

const MOST_LINES = 100;
const MOST_TOKENS = 2000;
const MOST_CODE_LINES = 30;
const HEAVY_FILE_BYTES = 8000;

type Report = (level: Problem['level'], rule: string, line: number, message: string, fixable?: boolean) => void;

/** The repair would cut a long description, or have to choose a name. Those are for the author. */
export function isRepairable({ folder, parsed }: AuthoredSkill): boolean {
  if (parsed instanceof SkillsError || !isValidName(folder)) return false;
  const flaws = flawsOf(parsed.info, folder);
  return flaws.length > 0 && !flaws.includes('long-description');
}

function checkSpecification(skill: AuthoredSkill, { info, text, frontMatter }: ParsedSkill, report: Report): void {
  const { folder, file } = skill;
  if (nameOf(file) !== SKILL_FILE) report('error', 'file-name', 1, `agents look for ${SKILL_FILE}, spelt just so`);
  if (!isValidName(folder))
    report('error', 'name', 1, `the folder's name is not a valid skill name; "${toValidName(folder)}" would be`);
  for (const flaw of flawsOf(info, folder)) {
    const [rule, key] =
      flaw === 'name-mismatch'
        ? ['name', 'name:']
        : flaw === 'no-description' || flaw === 'long-description'
          ? ['description', 'description:']
          : ['front-matter', ''];
    report(
      'error',
      rule,
      findLine(text, key),
      `agents may skip a skill with ${describeFlaw(flaw)}`,
      isRepairable(skill),
    );
  }
  const { compatibility } = frontMatter.data;
  if (typeof compatibility === 'string' && compatibility.length > 500)
    report('error', 'front-matter', findLine(text, 'compatibility:'), 'compatibility is over 500 characters');
  if (info.innerDashes)
    report(
      'warning',
      'front-matter',
      lineAt(text, text.indexOf('---', 4)),
      'Claude Code ends the front matter at this "---", and loses the description',
    );
}

function checkEconomy({ text, info }: ParsedSkill, report: Report): void {
  const lines = text.trimEnd().split('\n').length;
  if (lines > MOST_LINES)
    report(
      'warning',
      'too-long',
      MOST_LINES + 1,
      `${lines} lines; keep to ${MOST_LINES}, and move the rest to references/`,
    );
  else if (info.tokens > MOST_TOKENS)
    report(
      'warning',
      'too-long',
      1,
      `about ${countOf(info.tokens, 'token')}; keep to ${MOST_TOKENS}, and move the rest to references/`,
    );
  for (const block of lines > MOST_LINES ? [] : text.matchAll(/^ *(```|~~~).*\n[\s\S]*?^ *\1/gm)) {
    const length = block[0].split('\n').length - 2;
    if (length > MOST_CODE_LINES)
      report(
        'warning',
        'heavy-content',
        lineAt(text, block.index),
        `a code block of ${length} lines belongs in references/`,
      );
  }
}

function globFault(glob: string): string | undefined {
  const occurrences = (char: string): number => glob.split(char).length;
  if (occurrences('{') !== occurrences('}') || occurrences('[') !== occurrences(']'))
    return 'has a bracket without its partner';
  if (/\\[\w.]/.test(glob)) return 'has a backslash; globs use "/" on every platform';
  return /^(~\/|[a-z]:\/|\.\.\/)/i.test(glob) ? 'leads out of the project, so it never matches' : undefined;
}

function checkGlobs({ info, text }: ParsedSkill, kept: readonly string[], report: Report): void {
  for (const glob of [...info.triggers.files, ...info.triggers.exclude]) {
    const fault = globFault(glob);
    if (fault) report('error', 'bad-glob', findLine(text, glob), `${glob} ${fault}`);
    else if (/^(\*\*\/)?\*+(\.\*)?$/.test(glob))
      report('warning', 'broad-glob', findLine(text, glob), `${glob} matches every file`);
  }
  const dropped = info.triggers.files.filter((glob) => !kept.includes(glob) && !/^[*/.]+$/.test(glob));
  if (dropped[0])
    report(
      'warning',
      'broad-glob',
      findLine(text, dropped[0]),
      `${firstFew(dropped)} has no effect: only a category's base skill keeps broad globs`,
    );
}

/** `own` skills keep their globs as written, since no registry tiers them. */
export function checkSkills({ skills, catalog }: Workspace, own: boolean): Problem[] {
  const problems: Problem[] = [];
  const kept = new Map(catalog.skills.map(({ name, globs }) => [name, globs]));
  for (const skill of skills) {
    const { parsed, file } = skill;
    const report: Report = (level, rule, line, message, fixable) =>
      problems.push({ level, rule, file, line, message, fixable: fixable || undefined });
    if (parsed instanceof SkillsError) {
      const [, line = 1, message = ''] = /^(?:line (\d+): )?(.*)/s.exec(parsed.message) ?? [];
      report('error', parsed.code.replaceAll('_', '-'), Number(line), message);
      continue;
    }
    checkSpecification(skill, parsed, report);
    checkEconomy(parsed, report);
    checkGlobs(parsed, own ? parsed.info.triggers.files : (kept.get(skill.name) ?? []), report);
    for (const [inner, { size = 0 }] of skill.files) {
      if (
        inner === SKILL_FILE ||
        inner.includes('/') ||
        !isMarkdown(inner) ||
        size <= HEAVY_FILE_BYTES ||
        /^(readme|licen[cs]e|changelog)/i.test(inner)
      )
        continue;
      problems.push({
        level: 'warning',
        rule: 'heavy-content',
        file: joinPath(skill.path, inner),
        line: 1,
        message: `${countOf(size, 'byte')} of Markdown belong in references/`,
      });
    }
  }
  const byName = new Map(parsedSkills(skills).map((skill) => [skill.name, skill]));
  for (const { kind, trigger, skills: claimants } of findCollisions(catalog)) {
    const first = byName.get(claimants[0]?.name ?? '');
    const message = `${claimants.length} skills claim the ${kind} "${trigger}": ${firstFew(claimants.map(({ name }) => name))}`;
    if (first)
      problems.push({
        level: 'warning',
        rule: `shared-${kind}`,
        file: first.file,
        line: findLine(first.parsed.text.toLowerCase(), 'triggers', trigger.toLowerCase()),
        message,
      });
  }
  return problems;
}
