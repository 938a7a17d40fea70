import { lineAt } from '../base/text.js';

/** One finding of `skills validate`. */
export interface Problem {
  readonly level: 'error' | 'warning';
  readonly rule: string;
  readonly file: string;
  readonly line: number;
  readonly message: string;
  /** `--fix` repairs it. */
  readonly fixable?: boolean;
}

/** The line where the last of the needles stands, each looked for after the one before. */
export function findLine(text: string, ...needles: string[]): number {
  return lineAt(
    text,
    needles.reduce((from, needle) => Math.max(from, text.indexOf(needle, from)), 0),
  );
}
