import { resolve } from 'node:path';
import { compare } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { isWithin, portablePath } from '../base/paths.js';
import { type ProjectOptions, workingFolder } from '../project/locate.js';
import { openAuthoredFolder } from './authored-folder.js';
import { type BaselineEntry, compareWithBaseline, entryOf, readBaseline, writeBaseline } from './baseline.js';
import { findProblems } from './checks/check.js';
import { fix } from './fix.js';
import { BASELINE_FILE, findSettingsFolder } from './locate.js';
import type { Problem } from './problem.js';
import { readRegistryConfig } from './registry-config.js';
import { findTarget, isInTarget } from './target.js';

export interface ValidateOptions extends ProjectOptions {
  readonly strict?: boolean;
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  /** Set this to false to report the findings that the baseline lists too. */
  readonly baseline?: boolean;
  readonly updateBaseline?: boolean;
}

export interface BaselineSummary {
  readonly file: string;
  /** The number of findings that are not reported, because the baseline lists them. */
  readonly known: number;
  /** The number of findings that the baseline lists, and that are no longer found. */
  readonly gone: number;
}

export interface Validation {
  readonly ok: boolean;
  readonly skills: number;
  /** The paths here, in `fixed` and in `baseline` are relative to the working folder. */
  readonly findings: readonly Omit<Problem, 'subject'>[];
  readonly fixed: readonly string[];
  readonly baseline?: BaselineSummary;
}

/**
 * Leaves out the problems that the baseline in `folder` lists, after recording them there if that is asked for.
 * `checkedPath` is the part of that folder which has been checked, and the entries for other parts are not touched.
 */
function applyBaseline(
  problems: readonly Problem[],
  folder: string,
  checkedPath: string,
  options: ValidateOptions,
): { newProblems: readonly Problem[]; gone?: number } {
  const stored = options.baseline === false ? undefined : readBaseline(folder);
  if (!stored && !options.updateBaseline) return { newProblems: problems };
  const wasChecked = ({ file = '' }: BaselineEntry): boolean => isWithin(checkedPath, file);
  const { newProblems, unusedEntries } = compareWithBaseline(problems, stored ?? []);
  if (!options.updateBaseline) return { newProblems, gone: unusedEntries.filter(wasChecked).length };
  const ofOtherParts = unusedEntries.filter((entry) => !wasChecked(entry));
  if (!options.dryRun) writeBaseline(folder, [...ofOtherParts, ...problems.map(entryOf)]);
  return { newProblems: [], gone: 0 };
}

/** Where a skill is reported as too long, findings about its code blocks would only repeat that advice. */
function withoutRepeatedAdvice(problems: readonly Problem[]): Problem[] {
  const keyOf = ({ level, file }: Problem): string => `${level} ${file}`;
  const tooLong = new Set(problems.filter(({ rule }) => rule === 'too-long').map(keyOf));
  return problems.filter((problem) => problem.rule !== 'heavy-content' || !tooLong.has(keyOf(problem)));
}

export async function validate(path: string | undefined, options: ValidateOptions): Promise<Validation> {
  const target = findTarget(path, options);
  const { root, within, skip, inProject } = target;
  const settingsFolder = findSettingsFolder(root);
  const config = readRegistryConfig(settingsFolder);
  const fixed = options.fix ? await fix(target, config, options.dryRun) : [];
  const authoredFolder = await openAuthoredFolder(root, skip);
  const skills = authoredFolder.skills.filter((skill) => isInTarget(target, skill.path));
  const isWholeProject = inProject && path === undefined;
  // A project need not have skills of its own.
  if (skills.length === 0 && !isWholeProject)
    throw new SkillsError(
      'skill_not_found',
      `there is no SKILL.md in ${path ?? root}`,
      '`skills new <category>/<name>` makes a skill.',
    );

  const fromSettingsFolder = (file: string): string => portablePath(settingsFolder, resolve(root, file));
  const problems = findProblems(authoredFolder, target, config)
    .map((problem) => ({ ...problem, file: fromSettingsFolder(problem.file) }))
    .sort((a, b) => compare(a.file, b.file) || a.line - b.line);
  const { newProblems, gone } = applyBaseline(problems, settingsFolder, fromSettingsFolder(within), options);

  const cwd = workingFolder(options);
  const displayPath = (file: string): string => portablePath(cwd, resolve(settingsFolder, file));
  const known = problems.length - newProblems.length;
  return {
    ok: !newProblems.some(({ level }) => options.strict || level === 'error'),
    skills: skills.length,
    findings: withoutRepeatedAdvice(newProblems).map(({ subject: _, ...finding }) => ({
      ...finding,
      file: displayPath(finding.file),
    })),
    fixed: fixed.map(fromSettingsFolder).map(displayPath),
    baseline: gone === undefined ? undefined : { file: displayPath(BASELINE_FILE), known, gone },
  };
}
