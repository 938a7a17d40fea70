import type { Outcome } from '../../authoring/evaluate.js';
import { groupBy } from '../../base/collections.js';
import { hasErrors } from '../../base/errors.js';
import { countOf, firstFew } from '../../base/text.js';
import { type CommandSpec, parseWholeNumber } from '../command.js';
import type { Line } from '../output.js';

function section(heading: string, misses: readonly Outcome[], explain: (miss: Outcome) => string): Line[] {
  const lines = [...groupBy(misses, ({ skill }) => skill)].flatMap(([skill, group]): Line[] => [
    `  ${skill}`,
    ...group.map((miss): Line => [`    "${miss.prompt}" `, ['dim', explain(miss)]]),
  ]);
  return lines.length > 0 ? [[['bold', heading]], ...lines] : [];
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / (whole || 1)).toFixed(1)}%`;
}

export const evaluate: CommandSpec<{ min?: string }> = {
  usage: 'eval [path]',
  summary: "see whether a registry's example requests find their skills",
  description:
    "Run each skill's evals/evals.json through `match`, and show which skills are missed, and which took their place.",
  flags: [['--min <percent>', 'exit 1 if fewer requests have their skill in the top three (default: 90)']],
  examples: [['skills eval', 'in a registry']],
  async run({ args: [path], flags, out }) {
    const minPercent = parseWholeNumber(flags.min, '--min') ?? 90;
    const result = await (await import('../../authoring/evaluate.js')).evaluate(path, flags);
    const { shouldTrigger: should, shouldNotTrigger: shouldNot, withoutEvals } = result;
    const ok = 100 * should.topThree >= minPercent * should.requests && !hasErrors(result.notices);
    out.notices(result.notices);
    out.result({ ok, ...result }, () => [
      ...section('Missed', result.missed, ({ got }) =>
        got.length > 0 ? `went to ${got.join(', ')}` : 'matched nothing',
      ),
      ...section('Not in first place', result.outranked, ({ got }) => `went to ${got[0]} first`),
      ...section(
        'Should not have matched',
        result.wronglyTriggered,
        ({ skill, got }) => `in place ${got.indexOf(skill) + 1}`,
      ),
      ...(withoutEvals.length > 0 ? [`No requests for ${firstFew(withoutEvals)}.`] : []),
      `Of ${countOf(should.requests, 'request')} that should match, ${percent(should.first, should.requests)} came first and ${percent(should.topThree, should.requests)} in the top three.`,
      `Of ${shouldNot.requests} that should not, ${percent(shouldNot.topThree, shouldNot.requests)} came in the top three.`,
    ]);
    return ok;
  },
};
