import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { valueAt } from '../base/collections.js';
import { decode } from '../base/encoding.js';
import { nameOf, parentOf } from '../base/paths.js';
import { didYouMean } from '../base/suggest.js';
import type { Category } from '../indexes/catalog.js';
import { GENERATED_SIGN, INDEX_FILE } from '../indexes/category-index.js';
import { toValidName } from '../model/names.js';
import { skillFinder } from '../model/routing.js';
import type { FileChange } from '../model/transaction.js';
import {
  categoryEntry,
  categoryFolder,
  flatIndexChange,
  hasFlatIndex,
  indexChanges,
  tokenMetricsOf,
} from './generated.js';
import { findLine, type Problem, problemFromError } from './problem.js';
import type { Workspace } from './workspace.js';

/** Lists the categories whose token metrics are wrong. Metrics are optional, so absent ones are not stale. */
export function staleMetrics(workspace: Workspace): Category[] {
  if (workspace.metadataError) return [];
  return workspace.catalog.categories.filter((category) => {
    const written = valueAt(categoryEntry(workspace, category.name).entry, 'token_metrics');
    return written !== undefined && !isDeepStrictEqual({ ...written }, tokenMetricsOf(category));
  });
}

/**
 * Gives the changes that would bring a registry's indexes up to date. Indexes are optional, so an absent one is not
 * stale, and one that another tool wrote is stale only if it lacks a skill.
 */
export function staleIndexes(workspace: Workspace): FileChange[] {
  const { disk, catalog, contents } = workspace;
  if (!contents.metadata) return [];
  const isStale = ({ path }: FileChange): boolean => {
    const index = disk.read(`${parentOf(path)}/${INDEX_FILE}`);
    if (!index) return false;
    const category = catalog.categories.find((candidate) => categoryFolder(workspace, candidate) === parentOf(path));
    const namesEverySkill = category?.skills.every(({ folders }) => index.includes(nameOf(folders[0] ?? '')));
    return index.includes(GENERATED_SIGN) || !namesEverySkill;
  };
  return [...indexChanges(workspace).filter(isStale), ...(hasFlatIndex(workspace) ? flatIndexChange(workspace) : [])];
}

/** Checks that the categories and skills that `metadata.json` names exist, and that its versions are valid. */
function checkEntries({ metadata, skills }: Workspace, file: string, text: string): Problem[] {
  const problems: Problem[] = [];
  const report = (level: Problem['level'], section: string, name: string, message: string): void => {
    problems.push({ level, rule: 'metadata', file, line: findLine(text, `"${section}"`, `"${name}"`), message });
  };
  const categories = new Set(skills.map((skill) => skill.category));
  const findSkill = skillFinder(skills);
  const checkCategory = (section: string, name: string): void => {
    if (categories.has(toValidName(name))) return;
    const advice = didYouMean(name, categories).trim() || 'remove it.';
    report('error', section, name, `${section} names the category "${name}", which has no skills; ${advice}`);
  };
  const checkSkill = (section: string, name: string, id: string): void => {
    if (!findSkill(id)) report('error', section, name, `${section} names the skill "${id}", which does not exist`);
  };

  for (const message of metadata.problems) {
    // Each of the parser's messages starts with its section in quotes.
    report('error', /"([^".]+)/.exec(message)?.[1] ?? '', '', message);
  }
  for (const [name, { version }] of metadata.releases) {
    checkCategory('categories', name);
    if (version !== undefined && !semver.valid(version))
      report('error', 'categories', name, `the version of ${name}, "${version}", is not of the form 1.2.3`);
  }
  const withEntry = new Set([...metadata.releases.keys()].map((name) => toValidName(name)));
  for (const name of categories) {
    if (withEntry.size > 0 && !withEntry.has(name))
      report('warning', 'categories', name, `the category "${name}" has no entry, so it cannot be released`);
  }
  for (const name of new Set([...(metadata.fileRouting?.values() ?? [])].flat())) checkCategory('file_routing', name);
  for (const [category, base] of metadata.baseSkills ?? [])
    checkSkill('base_language_skills', category, `${toValidName(category)}/${base}`);
  for (const id of metadata.foundations.keys()) checkSkill('foundational_composite_rules', id, id);
  for (const id of metadata.needs?.keys() ?? []) {
    if (id.includes('/')) checkSkill('dependency_rules', id, id);
    else checkCategory('dependency_rules', id);
  }
  return problems;
}

/** Checks `metadata.json` against the registry's folders, and the generated metrics and indexes against the skills. */
export function checkMetadata(workspace: Workspace): Problem[] {
  const { disk, contents, metadataError } = workspace;
  const file = contents.metadata?.path;
  if (file === undefined) return [];
  if (metadataError) return [problemFromError(file, metadataError, 'metadata')];
  const text = decode(disk.read(file) ?? Buffer.alloc(0));
  const metricProblems = staleMetrics(workspace).map(
    ({ name }): Problem => ({
      level: 'warning',
      rule: 'stale-metrics',
      file,
      line: findLine(text, '"categories"', `"${name}"`, 'token_metrics'),
      message: `the token metrics of ${name} are out of date`,
      fixable: true,
    }),
  );
  const indexProblems = staleIndexes(workspace).map(
    ({ path }): Problem => ({
      level: 'warning',
      rule: 'stale-index',
      file: path,
      line: 1,
      message: 'this index is out of date',
      fixable: true,
    }),
  );
  return [...checkEntries(workspace, file, text), ...metricProblems, ...indexProblems];
}
