import type { SkillsError } from '../base/errors.js';
import { lineAt } from '../base/text.js';
import type { AuditRule } from '../model/audit.js';

type WithHyphens<Code extends string> = Code extends `${infer First}_${infer Rest}`
  ? `${First}-${WithHyphens<Rest>}`
  : Code;

/** A skill that cannot be parsed is reported under its error's code, spelt like the other rules. */
type ErrorRule = WithHyphens<SkillsError['code']>;

export type Rule =
  | AuditRule
  | ErrorRule
  | 'file-name'
  | 'name'
  | 'description'
  | 'front-matter'
  | 'too-long'
  | 'heavy-content'
  | 'bad-glob'
  | 'broad-glob'
  | 'shared-glob'
  | 'shared-keyword'
  | 'dead-link'
  | 'metadata'
  | 'stale-metrics'
  | 'stale-index';

/** One finding of `skills validate`. */
export interface Problem {
  readonly level: 'error' | 'warning';
  readonly rule: Rule;
  readonly file: string;
  readonly line: number;
  readonly message: string;
  /** `--fix` repairs it. */
  readonly fixable?: boolean;
}

/** Reports a file that cannot be parsed. The parsers put "line 3: " before a message where they know the line. */
export function problemFromError(file: string, error: SkillsError, rule?: Rule): Problem {
  const [, line = 1, message = ''] = /^(?:line (\d+): )?(.*)/s.exec(error.message) ?? [];
  const errorRule = error.code.replaceAll('_', '-') as ErrorRule;
  return { level: 'error', rule: rule ?? errorRule, file, line: Number(line), message };
}

/** Looks for each string after the one before it, and gives the line of the last one that is found. */
export function findLine(text: string, ...strings: string[]): number {
  const offset = strings.reduce((from, string) => Math.max(from, text.indexOf(string, from)), 0);
  return lineAt(text, offset);
}
