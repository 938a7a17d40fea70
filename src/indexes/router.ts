import { groupBy, sortBy } from '../base/collections.js';
import { estimateTokens } from '../base/text.js';
import { suffixGlob } from '../model/routing.js';
import type { Category } from './catalog.js';
import { GENERATED_NOTE, INDEX_FILE } from './category-index.js';
import { code, link, table } from './markdown.js';

export const ROUTER_FILE = 'AGENTS.md';

// With its two markers, the block stays within 30 lines and 600 tokens.
const MAX_LINES = 28;
const MAX_TOKENS = 580;

/** Its skills apply to any work, whichever files the registry also routes to it. */
const GENERAL_CATEGORY = 'common';

interface Row {
  readonly patterns: readonly string[];
  readonly categories: readonly string[];
}

/** Suffixes that lead to the same categories share a row. Rows for whole extensions come first. */
function rowsOf(categories: readonly Category[]): Row[] {
  const routes = groupBy(
    categories.flatMap(({ name, suffixes }) => suffixes.map((suffix) => ({ name, suffix }))),
    (route) => route.suffix,
  );
  const targets = sortBy(routes, ([suffix]) => `${/[._]/.test(suffix) ? 1 : 0}${suffix}`).map(([suffix, group]) => ({
    suffix,
    names: group.map((route) => route.name),
  }));
  return [...groupBy(targets, (target) => target.names.join()).values()].map((group) => ({
    patterns: group.map((target) => suffixGlob(target.suffix)),
    categories: group[0].names,
  }));
}

function routerLines(root: string, rows: readonly Row[], last: string): string[] {
  const cells = rows.map((row) => [row.patterns.map(code).join(' '), row.categories.join(', ')]);
  return [
    '## Skills',
    'Before you edit a file or start a task, read the skills that apply:',
    '1. Find every row below that fits the file or the task.',
    `2. Open ${code(`${root}/<category>/${INDEX_FILE}`)} for each category that bears on it.`,
    '3. Read each `SKILL.md` that the index matches to the file or the task, and no others.',
    '',
    ...table(['Working on', 'Categories'], last ? [...cells, ['Anything', last]] : cells),
    '',
    'If these files are missing, run `skillsrc sync`.',
  ];
}

export interface Router {
  readonly text: string;
  /** The whole table, for the skills folder, where the router has no room for it. */
  readonly overflow?: string;
}

/** The router's size is bounded, whatever is installed, and every category can be reached from it. */
export function buildRouter(categories: readonly Category[], root: string): Router {
  if (categories.length === 0)
    return { text: '## Skills\nNo skills are installed. `skillsrc sync` installs those in `.skillsrc`.' };
  const rows = rowsOf(categories);
  const fits = (lines: string[]): boolean =>
    lines.length <= MAX_LINES && estimateTokens(lines.join('\n')) <= MAX_TOKENS;
  const general = categories
    .filter(({ name, suffixes }) => suffixes.length === 0 || name === GENERAL_CATEGORY)
    .map(({ name }) => name);
  const whole = routerLines(root, rows, general.join(', '));
  if (fits(whole)) return { text: whole.join('\n') };

  const rest = [
    ...general.filter((name) => name === GENERAL_CATEGORY),
    `more in ${link('the full list', `${root}/${INDEX_FILE}`)}`,
  ].join(', ');
  const kept: Row[] = [];
  for (const row of rows) if (fits(routerLines(root, [...kept, row], rest))) kept.push(row);
  const list = categories.map(({ name, suffixes }) => [
    link(name, `${name}/${INDEX_FILE}`),
    suffixes.map(suffixGlob).map(code).join(' ') || 'Anything',
  ]);
  return {
    text: routerLines(root, kept, rest).join('\n'),
    overflow: `${[GENERATED_NOTE, '# Skill categories', '', ...table(['Category', 'Working on'], list)].join('\n')}\n`,
  };
}
