import { isRecord, sum } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { countOf, parseJson } from '../../base/text.js';
import type { Matcher } from '../../commands/match.js';
import type { Match, MatchQuery } from '../../routing/match.js';
import { columnWidth, pad } from '../columns.js';
import { type CommandSpec, parseWholeNumber, splitListFlag } from '../command.js';
import type { Line, Output } from '../output.js';

interface Flags {
  readonly prompt?: string;
  readonly task?: string;
  readonly language?: string[];
  readonly budget?: string;
  readonly limit?: string;
  readonly batch?: boolean;
  readonly registry?: boolean;
}

function parseBatchQuery(line: string): MatchQuery | undefined {
  const value = parseJson(line);
  if (!isRecord(value)) return undefined;
  const prompt = value.prompt ?? '';
  const files = value.files ?? [];
  const isPath = (file: unknown): file is string => typeof file === 'string' && !file.includes('\0');
  return typeof prompt === 'string' && Array.isArray(files) && files.every(isPath) ? { prompt, files } : undefined;
}

/** Every line gets an answer, even an invalid one, so that the answers stay in step with the questions. */
async function answerBatch(matcher: Matcher, out: Output): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  let lineNumber = 0;
  let allValid = true;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    lineNumber++;
    if (line.trim() === '') continue;
    const query = parseBatchQuery(line.trim());
    const message = `line ${lineNumber} is not an object with a "prompt" string or a "files" list`;
    const answer = query ? { matches: matcher(query) } : { matches: [], error: { code: 'usage', message } };
    out.raw(`${JSON.stringify(answer)}\n`);
    allValid &&= query !== undefined;
  }
  return allValid;
}

function noMatchLines(files: readonly string[]): Line[] {
  const mayBeRequest = files.some((file) => !/[./\\]/.test(file) || file.includes(' '));
  const advice = mayBeRequest
    ? ['The arguments were read as file paths. To match a request, write --prompt "your request".']
    : [];
  return ['No skill matches.', ...advice];
}

function matchLines(matches: readonly Match[], out: Output): Line[] {
  const width = columnWidth(matches.map(({ name }) => name));
  const tokens = sum(matches, (match) => match.tokens);
  return [
    ...matches.flatMap(({ name, path, reasons, kind, certainty }): Line[] => [
      ['  ', [kind === 'direct' ? 'bold' : 'dim', pad(name, width)], out.fit(reasons.join('; '), width + 2)],
      [
        ' '.repeat(width + 2),
        ['dim', certainty ? `${path}, ${Math.round(100 * certainty)}% likely to fit the request` : path],
      ],
    ]),
    `${countOf(matches.length, 'skill')}, about ${countOf(tokens, 'token')}.`,
  ];
}

export const match: CommandSpec<Flags> = {
  usage: 'match [files...]',
  summary: 'say which skills apply to files or a request, and why',
  flags: [
    ['-p, --prompt <text>', 'match this request, as a user would type it'],
    ['--task <name>', 'leave out skills that are for other tasks'],
    ['--language <names>', 'leave out skills that are for other languages (comma-separated)'],
    ['--budget <tokens>', 'name only as many skills as fit into this many tokens'],
    ['--limit <count>', 'name at most this many skills for the request (default: 5)'],
    ['--batch', 'read one {"prompt", "files"} object from each line of stdin, and answer each'],
    ['--registry', "in a registry that is also a project, match the registry's skills"],
  ],
  examples: [
    ['skills match src/app/page.tsx', ''],
    ['skills match --prompt "why does my effect loop?"', ''],
  ],
  async run({ args: files, flags, out }) {
    const hasQuery = files.length > 0 || flags.prompt !== undefined;
    const isMixedWithBatch = files.length > 0 || Boolean(flags.prompt);
    if (flags.batch ? isMixedWithBatch : !hasQuery) {
      throw new SkillsError(
        'usage',
        'match takes files or --prompt, or else --batch alone',
        '`skills match --help` has examples.',
      );
    }
    const filters = {
      task: flags.task,
      languages: splitListFlag(flags.language),
      budget: parseWholeNumber(flags.budget, '--budget'),
      limit: parseWholeNumber(flags.limit, '--limit'),
    };
    const { openMatcher } = await import('../../commands/match.js');
    const matcher = await openMatcher(flags, filters);
    if (flags.batch) return answerBatch(matcher, out);
    const matches = matcher({ prompt: flags.prompt, files });
    out.result({ matches }, () => (matches.length > 0 ? matchLines(matches, out) : noMatchLines(files)));
    return true;
  },
};
