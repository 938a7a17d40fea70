import { isRecord, sum, valueAt } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { countOf, parseJson } from '../../base/text.js';
import { workingFolder } from '../../project/locate.js';
import type { Match, MatchQuery } from '../../routing/match.js';
import { type CommandSpec, listOf, wholeNumber } from '../command.js';
import { type Line, type Output, pad, widthOf } from '../output.js';

interface Flags {
  readonly prompt?: string;
  readonly task?: string;
  readonly language?: string[];
  readonly budget?: string;
  readonly limit?: string;
  readonly batch?: boolean;
}

/** One answer for each line, even a bad one, so that answers stay in step with questions. */
async function batch(answer: (query: MatchQuery) => Match[], out: Output): Promise<boolean> {
  let [number, ok] = [0, true];
  for await (const line of (await import('node:readline')).createInterface({
    input: process.stdin,
    crlfDelay: Infinity,
  })) {
    number++;
    if (line.trim() === '') continue;
    const value = parseJson(line.trim());
    const [prompt, files] = [valueAt(value, 'prompt') ?? '', valueAt(value, 'files') ?? []];
    const valid =
      isRecord(value) &&
      typeof prompt === 'string' &&
      Array.isArray(files) &&
      files.every((file) => typeof file === 'string' && !file.includes('\0'));
    const error = {
      code: 'usage',
      message: `line ${number} is not an object with a "prompt" string or a "files" list`,
    };
    out.raw(`${JSON.stringify(valid ? { matches: answer({ prompt, files }) } : { matches: [], error })}\n`);
    ok &&= valid;
  }
  return ok;
}

export const match: CommandSpec<Flags> = {
  usage: 'match [files...]',
  summary: 'say which skills apply to files or a request, and why',
  flags: [
    ['-p, --prompt <text>', 'the request'],
    ['--task <name>', 'leave out skills that are for other tasks'],
    ['--language <names>', 'leave out skills that are for other languages (comma-separated)'],
    ['--budget <tokens>', 'the most estimated tokens that the skills may hold together'],
    ['--limit <count>', 'the most skills for the request (default: 5)'],
    ['--batch', 'answer {"prompt", "files"} objects from stdin, one a line'],
  ],
  examples: [
    ['skills match src/app/page.tsx', ''],
    ['skills match --prompt "why does my effect loop?"', ''],
  ],
  async run({ args: files, flags, out }) {
    if (flags.batch ? files.length > 0 || flags.prompt : files.length === 0 && flags.prompt === undefined) {
      throw new SkillsError(
        'usage',
        'match takes files or --prompt, or else --batch alone',
        '`skills match --help` has examples.',
      );
    }
    const shared = {
      task: flags.task,
      languages: listOf(flags.language),
      budget: wholeNumber(flags.budget, '--budget'),
      limit: wholeNumber(flags.limit, '--limit'),
    };
    const [{ openMatchIndex: openLibrary }, { matchSkills }] = await Promise.all([
      import('../../routing/match-index.js'),
      import('../../routing/match.js'),
    ]);
    const [library, from] = [await openLibrary(flags), workingFolder(flags)];
    const answer = (query: MatchQuery): Match[] => matchSkills(library, { ...shared, ...query }, from);
    if (flags.batch) return batch(answer, out);
    const matches = answer({ prompt: flags.prompt, files });
    const width = widthOf(matches.map(({ name }) => name));
    out.result({ matches }, () => [
      ...matches.flatMap(({ name, path, reasons, kind }): Line[] => [
        ['  ', [kind === 'direct' ? 'bold' : 'dim', pad(name, width)], out.fit(reasons.join('; '), width + 2)],
        [' '.repeat(width + 2), ['dim', path]],
      ]),
      matches.length > 0
        ? `${countOf(matches.length, 'skill')}, about ${countOf(
            sum(matches, ({ tokens }) => tokens),
            'token',
          )}.`
        : 'No skill matches.',
    ]);
    return true;
  },
};
