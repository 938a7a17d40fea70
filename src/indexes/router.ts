import { groupBy, sortBy, unique } from '../base/collections.js';
import { isWithin } from '../base/paths.js';
import { estimateTokens, shorten } from '../base/text.js';
import { type FileScope, isExclusion } from '../model/file-scope.js';
import { SKILL_FILE } from '../model/skill.js';
import type { Category } from './catalog.js';
import { GENERATED_NOTE, INDEX_FILE } from './category-index.js';
import { cell, code, codeList, link, table } from './markdown.js';
import { type Route, routesOf } from './routes.js';

export const ROUTER_FILE = 'AGENTS.md';

// With its two markers, the block stays within 30 lines and 600 tokens.
const MAX_LINES = 28;
const MAX_TOKENS = 580;
/** Each category's `about` is cut to the first of these lengths at which the router fits. */
const ABOUT_LENGTHS = [120, 80, 50];
const SHORTEST_ABOUT_LENGTH = 36;

/** A route, with the text by which a row names its category. */
type NamedRoute = Route & { readonly label: string };
type Row = readonly [workingOn: string, categories: string];

function labelsOf(routes: readonly NamedRoute[]): string {
  return unique(routes.map(({ label }) => label)).join(', ');
}

/** Globs that lead to the same categories share a row. Globs with exclusions stay together, since their order counts. */
function fileRows(routes: readonly NamedRoute[], filesOf: (route: Route) => readonly FileScope[]): Row[] {
  const pairs = routes.flatMap((route) =>
    filesOf(route)
      .flatMap((globs) => (globs.some(isExclusion) ? [globs] : globs.map((glob) => [glob])))
      .map((globs) => ({ route, globs })),
  );
  const isWholeExtension = (text: string): boolean => /^`\*\.[a-z\d]+`/i.test(text);
  const byGlobs = groupBy(pairs, ({ globs }) => codeList(globs));
  const rows = sortBy(byGlobs, ([text]) => `${isWholeExtension(text) ? 0 : 1}${text}`).map(
    ([text, group]): Row => [text, labelsOf(group.map(({ route }) => route))],
  );
  const byCategories = groupBy(rows, ([text, categories]) => (text.includes('`!') ? text : categories));
  return [...byCategories.values()].map((group) => [group.map(([text]) => text).join(' '), group[0][1]]);
}

/** A category that is limited to some paths gets one row with its globs and its `about`, since both must match. */
function isInTaskRow({ about, isConfined, files }: Route): boolean {
  return about !== undefined && isConfined && files.length === 1;
}

/** The globs that a route needs a row for, apart from its rare ones. */
function usualFiles(route: Route): readonly FileScope[] {
  return isInTaskRow(route) ? [] : route.files;
}

function aboutCell(route: Route, length: number): string {
  const words = cell(shorten((route.about ?? '').replace(/\.$/, ''), length).replace(/[,;:]…$/, '…'));
  return isInTaskRow(route) ? `${codeList(route.files.flat())}: ${words}` : words;
}

/** Categories that are described alike, as those of a source with `about` are, share a row. */
function taskRows(routes: readonly NamedRoute[], length: number): Row[] {
  const described = routes.filter(({ about, isGeneral }) => about !== undefined && !isGeneral);
  return Array.from(
    groupBy(described, (route) => aboutCell(route, length)),
    ([text, group]) => [text, labelsOf(group)],
  );
}

/** Merges the task rows that have no globs into one, for a router that is within MAX_TOKENS but over MAX_LINES. */
function inOneRow(rows: readonly Row[]): Row[] {
  const startsWithGlobs = ([text]: Row): boolean => text.startsWith('`');
  const confined = rows.filter(startsWithGlobs);
  const free = rows.filter((row) => !startsWithGlobs(row));
  const entries = free.map(([text, categories]) => `${categories} (${text})`);
  return free.length > 0 ? [...confined, ['One of these subjects', entries.join('; ')]] : confined;
}

/**
 * Chooses the rows of a router that has no room for all: those for files, then the team's own tasks, then the others.
 * Of the lengths of `about` that fit the most rows, the longest is used.
 */
function mostUsefulRows(
  routes: readonly NamedRoute[],
  rowsForFiles: readonly Row[],
  fits: (rows: readonly Row[]) => boolean,
): Row[] {
  const teamsFirst = routes.toSorted((a, b) => Number(b.isTeamsOwn) - Number(a.isTeamsOwn));
  const choices = [...ABOUT_LENGTHS, SHORTEST_ABOUT_LENGTH].map((length) => {
    const kept: Row[] = [];
    for (const row of [...rowsForFiles, ...taskRows(teamsFirst, length)]) if (fits([...kept, row])) kept.push(row);
    return kept;
  });
  return choices.reduce((best, choice) => (choice.length > best.length ? choice : best));
}

function routerLines(root: string, rows: readonly Row[]): string[] {
  const exclusionNote = rows.some(([text]) => text.includes('`!')) ? ' A `!` takes paths out of its row.' : '';
  return [
    '## Skills',
    'Before you edit a file or start a task, read the skills that apply:',
    `1. Find every row below that fits the file or the task.${exclusionNote}`,
    `2. Open ${code(`${root}/<category>/${INDEX_FILE}`)} for each of its categories, or the link where there is one.`,
    '3. Read each skill whose files fit your file, or whose keywords fit the task, and no others.',
    '',
    ...table(['Working on', 'Categories'], rows),
    '',
    'If these files are missing, run `skillsrc sync`.',
  ];
}

/** Whether release 0.1.0 wrote the router in this text. The indexes are then that release's too. */
export function hasEarlierRouter(text: string): boolean {
  return text.includes(`${INDEX_FILE}\` for each category that bears on it.`);
}

export interface Router {
  readonly text: string;
  /** The full list of categories, if the router has no room for it. It becomes the skills folder's own index. */
  readonly overflow?: string;
}

function fullList(routes: readonly Route[]): string {
  const rows = routes.map((route) => {
    const files = [...usualFiles(route), ...route.rareFiles].map(codeList);
    const ways = [...files, route.about && aboutCell(route, Infinity)].filter(Boolean).join('; ');
    return [link(route.category, `${route.category}/${INDEX_FILE}`), route.isGeneral ? 'Anything' : ways];
  });
  const lines = [GENERATED_NOTE, '# Skill categories', '', ...table(['Category', 'Working on'], rows)];
  return `${lines.join('\n')}\n`;
}

/** A category of one skill is a link to that skill, which spares the agent an index. */
function labelOf({ name, skills: [skill, ...others] }: Category, root: string): string {
  if (!skill || others.length > 0) return name;
  const folder = skill.folders.find((copy) => isWithin(root, copy)) ?? skill.folders.toSorted()[0];
  return link(name, `${folder}/${SKILL_FILE}`);
}

/**
 * The router's size is bounded, whatever is installed, and every category can be reached from it.
 * `hasSkills` counts the manual-only skills too, which are in no category here. `guard` adds lines around the text.
 */
export function buildRouter(
  categories: readonly Category[],
  root: string,
  hasSkills = false,
  guard = (text: string): string => text,
): Router {
  if (categories.length === 0 && hasSkills)
    return {
      text: guard('## Skills\nOnly the user starts the installed skills. Do not read them unless you are asked to.'),
    };
  if (categories.length === 0)
    return { text: guard('## Skills\nNo skills are installed. `skillsrc sync` installs those in `.skillsrc`.') };
  const routes = routesOf(categories).map((route, index) => ({
    ...route,
    label: labelOf(categories[index] as Category, root),
  }));
  const textOf = (rows: readonly Row[]): string => guard(routerLines(root, rows).join('\n'));
  const fits = (rows: readonly Row[]): boolean => {
    const text = textOf(rows);
    return text.split('\n').length <= MAX_LINES && estimateTokens(text) <= MAX_TOKENS;
  };

  const allFileRows = fileRows(routes, (route) => [...usualFiles(route), ...route.rareFiles]);
  const general = routes.filter(({ isGeneral }) => isGeneral).map(({ label }): Row => ['Anything', label]);
  const tasks = ABOUT_LENGTHS.map((length) => taskRows(routes, length));
  const wordings = [...tasks, ...tasks.map(inOneRow), inOneRow(taskRows(routes, SHORTEST_ABOUT_LENGTH))];
  const complete = wordings.map((rows) => [...allFileRows, ...rows, ...general]).find(fits);
  if (complete) return { text: textOf(complete) };

  const ending: Row[] = [
    ...general,
    ['Something that no row names', `see ${link('the full list', `${root}/${INDEX_FILE}`)}`],
  ];
  const fitsWithEnding = (rows: readonly Row[]): boolean => fits([...rows, ...ending]);
  const usualFileRows = fileRows(routes, usualFiles);
  const withoutRareFiles = wordings.map((rows) => [...usualFileRows, ...rows]).find(fitsWithEnding);
  const rows = withoutRareFiles ?? mostUsefulRows(routes, usualFileRows, fitsWithEnding);
  return { text: textOf([...rows, ...ending]), overflow: fullList(routes) };
}
