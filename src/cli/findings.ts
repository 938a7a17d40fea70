import type { Line } from './output.js';

/** A problem at a line of a file. */
export interface LocatedFinding {
  readonly level: 'error' | 'warning';
  readonly rule: string;
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** Formats a finding as `file:line:`, which editors and terminals turn into a link. */
export function findingLine({ level, rule, file, line, message }: LocatedFinding): Line {
  return [
    `${file}:${line}: `,
    [level === 'error' ? 'red' : 'yellow', `${level}:`],
    ` ${message} `,
    ['dim', `[${rule}]`],
  ];
}

/** Formats a finding as a GitHub Actions command, escaped so that its message cannot start another command. */
export function githubAnnotation({ level, rule, file, line, message }: LocatedFinding): string {
  const encode = (text: string, special: RegExp): string => text.replace(special, (char) => encodeURIComponent(char));
  return `::${level} file=${encode(file, /[%\r\n:,]/g)},line=${line},title=${rule}::${encode(message, /[%\r\n]/g)}`;
}
