import { join } from 'node:path';
import * as z from 'zod';
import { decodeForParsing } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { readIfPresent } from '../base/files.js';
import { didYouMean } from '../base/suggest.js';
import { listOf } from '../base/text.js';
import { parseYaml } from '../base/yaml.js';
import { itemAt, startOf } from '../project/config/positions.js';
import { REGISTRY_CONFIG } from './locate.js';
import { type Problem, RULES } from './problem.js';

export const DEFAULT_LIMITS = {
  lines: 100,
  tokens: 2000,
  code_lines: 30,
  markdown_bytes: 8000,
  shared_triggers: 3,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;

/** What a registry's maintainers have set in `skillsrc.registry.yaml`. */
export interface RegistryConfig {
  readonly rules: Readonly<Partial<Record<string, Problem['level'] | 'off'>>>;
  readonly limits: Limits;
}

/** Other linters write `warn`, and a tool that rewrites YAML 1.1 turns `off` into `false`. */
const LEVEL_ALIASES = new Map([
  ['warn', 'warning'],
  ['false', 'off'],
]);

const levelSchema = z.preprocess(
  (value) => {
    const word = String(value).trim().toLowerCase();
    return LEVEL_ALIASES.get(word) ?? word;
  },
  z.enum(['error', 'warning', 'off'], 'must be error, warning or off'),
);

const NOT_A_LIMIT = 'must be a whole number above 0';
const limitSchema = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int(NOT_A_LIMIT).positive(NOT_A_LIMIT),
);

const NOT_A_MAP = 'must be a map, with one `key: value` on each line';

function mapOf<Value extends z.ZodType>(keys: readonly string[], value: Value) {
  return z.strictObject(Object.fromEntries(keys.map((key) => [key, value.optional()])), NOT_A_MAP).nullish();
}

const KEYS = { rules: RULES, limits: Object.keys(DEFAULT_LIMITS) };
const configSchema = z
  .strictObject({ rules: mapOf(KEYS.rules, levelSchema), limits: mapOf(KEYS.limits, limitSchema) }, NOT_A_MAP)
  .nullish();

function describeIssue(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string; hint?: string } {
  const { path } = issue;
  if (issue.code !== 'unrecognized_keys') return { path, message: `${path.join('.') || 'the file'} ${issue.message}` };
  const [key = ''] = issue.keys;
  const known = KEYS[path[0] as keyof typeof KEYS] ?? Object.keys(KEYS);
  return {
    path: [...path, key],
    message: `unknown key "${key}"${path.length > 0 ? ` in ${path.join('.')}` : ''}`,
    hint: didYouMean(key, known).trim() || `the keys are ${listOf(known)}.`,
  };
}

/** Reads the config in a folder. Any mistake is an error, because a gate must not pass by a typing slip. */
export function readRegistryConfig(folder: string): RegistryConfig {
  const otherSpelling = REGISTRY_CONFIG.replace(/yaml$/, 'yml');
  if (readIfPresent(join(folder, otherSpelling)))
    throw new SkillsError('config_invalid', `${otherSpelling} is not read`, `rename it to ${REGISTRY_CONFIG}.`);
  const bytes = readIfPresent(join(folder, REGISTRY_CONFIG)) ?? Buffer.alloc(0);
  const parsed = parseYaml(decodeForParsing(bytes, REGISTRY_CONFIG, 'config_invalid'));
  if (!parsed.ok)
    throw new SkillsError(
      'config_invalid',
      `${REGISTRY_CONFIG}:${parsed.line}: ${parsed.reason}`,
      'correct that line. The file is YAML, so indent with spaces.',
    );
  const result = configSchema.safeParse(parsed.value);
  if (result.success) return { rules: result.data?.rules ?? {}, limits: { ...DEFAULT_LIMITS, ...result.data?.limits } };
  const { path, message, hint } = describeIssue(result.error.issues[0] as z.core.$ZodIssue);
  const { line } = parsed.lines.linePos(startOf(itemAt(parsed.document, path)));
  throw new SkillsError('config_invalid', `${REGISTRY_CONFIG}:${line}: ${message}`, hint);
}

/** Gives each problem the level that the config sets for its rule, and drops those whose rule is off. */
export function withConfiguredLevels(problems: readonly Problem[], { rules }: RegistryConfig): Problem[] {
  return problems.flatMap((problem) => {
    const level = rules[problem.rule] ?? problem.level;
    return level === 'off' ? [] : { ...problem, level };
  });
}
