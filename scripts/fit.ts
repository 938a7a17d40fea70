// Fits the weights with which the hook judges a match, and scores them on prompts that the fit has not seen.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { groupBy } from '../src/base/collections.js';
import { columns } from '../src/cli/columns.js';
import { Output } from '../src/cli/output.js';
import {
  CERTAINTY_TO_SPEAK,
  type Judged,
  judge,
  type Weights,
  worthSuggesting,
} from '../src/routing/certainty/certainty.js';
import { byteOfHash, type Example, readExamples, type TypedExample } from './lib/fit/examples.js';
import { fitLogistic } from './lib/fit/logistic.js';
import { CHECK_FLAG, reportChanges } from './lib/script.js';

const WEIGHTS_FILE = 'src/routing/certainty/weights.json';
const FOLDS = 5;
const THRESHOLDS = [0.3, 0.4, CERTAINTY_TO_SPEAK, 0.5, 0.6, 0.7];
/** Naming a skill that is needed is worth more than naming one that is only tolerable. */
const NEEDED_FACTOR = 2;

interface Answered {
  readonly example: Example;
  readonly judged: readonly Judged[];
}

function isAcceptable({ needed, tolerable }: Example, name: string): boolean {
  return needed.includes(name) || tolerable.includes(name);
}

function fitWeights(examples: readonly Example[]): Weights {
  const samples = examples.flatMap((example) =>
    example.candidates.map(({ skill, signals }) => ({
      signals,
      values: Object.values(signals),
      isPositive: isAcceptable(example, skill.name),
      weight: example.weight * (example.needed.includes(skill.name) ? NEEDED_FACTOR : 1),
    })),
  );
  const { bias, coefficients } = fitLogistic(samples);
  const names = ['bias', ...Object.keys(samples[0]?.signals ?? {})];
  return Object.fromEntries([bias, ...coefficients].map((value, index) => [names[index], Number(value.toFixed(3))]));
}

function answer(examples: readonly Example[], weights: Weights): Answered[] {
  return examples.map((example) => ({ example, judged: judge(example.candidates, weights) }));
}

function scores(answers: readonly Answered[], threshold = CERTAINTY_TO_SPEAK): string[] {
  const outcomes = answers.map(({ example, judged }) => ({
    isNeeded: example.needed.length > 0,
    verdicts: worthSuggesting(judged, threshold).map(({ skill }) => isAcceptable(example, skill.name)),
  }));
  const percent = (values: readonly boolean[]): string =>
    `${((100 * values.filter(Boolean).length) / values.length).toFixed(1)}%`;
  return [
    percent(outcomes.map(({ verdicts }) => verdicts.length > 0 && !verdicts.includes(true))),
    percent(outcomes.filter(({ isNeeded }) => isNeeded).map(({ verdicts }) => verdicts.includes(true))),
    percent(outcomes.flatMap(({ verdicts }) => verdicts)),
  ];
}

const command = new Command('npm run fit --')
  .description(`Fit ${WEIGHTS_FILE} to the labelled prompts, and print how well such weights do on unseen ones.`)
  .argument('[data]', 'the folder of public data', '../shared')
  .option(...CHECK_FLAG)
  .parse();
const sets = await readExamples(resolve(command.processedArgs[0]));
const allTyped = [
  ...sets.typed,
  ...sets.typedWithoutTriggers,
  ...sets.typedAmongFew,
  ...sets.typedAmongFewWithoutTriggers,
];
const authored = [...sets.tuning, ...sets.golang];

/** Answers the prompts of each group with weights that were fitted without that group. */
function leavingOut(groupOf: (example: TypedExample) => unknown): (examples: readonly Example[]) => Answered[] {
  const answers = [...groupBy(allTyped, groupOf)].flatMap(([group, members]) =>
    answer(members, fitWeights([...allTyped.filter((example) => groupOf(example) !== group), ...authored])),
  );
  return (examples) => answers.filter(({ example }) => examples.includes(example));
}

const weights = fitWeights([...allTyped, ...authored]);
const byConversation = leavingOut(({ conversation }) => byteOfHash(conversation) % FOLDS);
const byStack = leavingOut(({ stack }) => stack);
const HEADINGS = ['Only wrong', 'Needs met', 'Acceptable names'];
new Output({}).lines([
  ...columns(
    ['Prompts', ...HEADINGS],
    [
      ['typed, leaving out conversations', ...scores(byConversation(sets.typed))],
      ['typed, leaving out stacks', ...scores(byStack(sets.typed))],
      ['typed, skills without triggers', ...scores(byConversation(sets.typedWithoutTriggers))],
      ['typed, few skills', ...scores(byConversation(sets.typedAmongFew))],
      ['typed, few skills without triggers', ...scores(byConversation(sets.typedAmongFewWithoutTriggers))],
      ['authors, held-out half', ...scores(answer(sets.heldOut, weights))],
      ['authors, dotnet', ...scores(answer(sets.dotnet, weights))],
    ],
  ),
  '',
  ...columns(
    ['Threshold', ...HEADINGS],
    THRESHOLDS.map((threshold) => [threshold.toFixed(2), ...scores(byConversation(sets.typed), threshold)]),
  ),
]);

const { check } = command.opts();
const text = `${JSON.stringify(weights, null, 2)}\n`;
const changes = text === readFileSync(WEIGHTS_FILE, 'utf8') ? [] : [{ path: WEIGHTS_FILE }];
if (!check) writeFileSync(WEIGHTS_FILE, text);
process.exitCode = reportChanges(changes, check) ? 0 : 1;
