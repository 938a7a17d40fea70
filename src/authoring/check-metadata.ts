import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { valueAt } from '../base/collections.js';
import { decode } from '../base/encoding.js';
import { nameOf, parentOf } from '../base/paths.js';
import { didYouMean } from '../base/suggest.js';
import type { Category } from '../indexes/catalog.js';
import { GENERATED_NOTE } from '../indexes/category-index.js';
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
import { findLine, type Problem } from './problem.js';
import type { Workspace } from './workspace.js';

/** A registry need not keep metrics. Those that it does keep must be true. */
export function staleMetrics(workspace: Workspace): Category[] {
  return workspace.metadataError
    ? []
    : workspace.catalog.categories.filter((category) => {
        const stated = valueAt(categoryEntry(workspace, category.name).entry, 'token_metrics');
        return stated !== undefined && !isDeepStrictEqual({ ...stated }, tokenMetricsOf(category));
      });
}

/** Likewise for indexes. One that another tool wrote is stale only if it lacks a skill. */
export function staleIndexes(workspace: Workspace): FileChange[] {
  const { disk, catalog, offer } = workspace;
  if (!offer.metadata) return [];
  const isStale = ({ path }: FileChange): boolean => {
    const main = disk.read(`${parentOf(path)}/_INDEX.md`);
    const category = catalog.categories.find((candidate) => categoryFolder(workspace, candidate) === parentOf(path));
    return (
      main !== undefined &&
      (main.includes(GENERATED_NOTE) ||
        !category?.skills.every(({ folders }) => main.includes(nameOf(folders[0] ?? ''))))
    );
  };
  return [...indexChanges(workspace).filter(isStale), ...(hasFlatIndex(workspace) ? flatIndexChange(workspace) : [])];
}

/** `metadata.json` against the folders, and what is generated against its sources. */
export function checkMetadata(workspace: Workspace): Problem[] {
  const { disk, offer, metadata, metadataError, skills } = workspace;
  const file = offer.metadata?.path;
  if (file === undefined) return [];
  if (metadataError)
    return [
      {
        level: 'error',
        rule: 'metadata',
        file,
        line: Number(/^line (\d+)/.exec(metadataError.message)?.[1] ?? 1),
        message: metadataError.message.replace(/^line \d+: /, ''),
      },
    ];
  const text = decode(disk.read(file) ?? Buffer.alloc(0));
  const problems: Problem[] = [];
  const report = (level: Problem['level'], key: string, name: string, message: string): number =>
    problems.push({ level, rule: 'metadata', file, line: findLine(text, `"${key}"`, `"${name}"`), message });
  const categories = new Set(skills.map((skill) => skill.category));
  const find = skillFinder(skills);
  const requireCategory = (key: string, name: string): void => {
    if (!categories.has(toValidName(name)))
      report(
        'error',
        key,
        name,
        `${key} names the category "${name}", which has no skills; ${didYouMean(name, categories) || 'remove it.'}`.trim(),
      );
  };
  const requireSkill = (key: string, name: string, id: string): void => {
    if (!find(id)) report('error', key, name, `${key} names the skill "${id}", which does not exist`);
  };

  for (const problem of metadata.problems) report('error', /"([^".]+)/.exec(problem)?.[1] ?? '', '', problem);
  for (const [name, { version }] of metadata.releases) {
    requireCategory('categories', name);
    if (version !== undefined && !semver.valid(version))
      report('error', 'categories', name, `the version of ${name}, "${version}", is not of the form 1.2.3`);
  }
  const released = new Set([...metadata.releases.keys()].map((name) => toValidName(name)));
  for (const name of categories)
    if (released.size > 0 && !released.has(name))
      report('warning', 'categories', name, `the category "${name}" has no entry, so it cannot be released`);
  for (const name of new Set([...(metadata.fileRouting?.values() ?? [])].flat())) requireCategory('file_routing', name);
  for (const [category, base] of metadata.baseSkills ?? [])
    requireSkill('base_language_skills', category, `${toValidName(category)}/${base}`);
  for (const id of metadata.foundations.keys()) requireSkill('foundational_composite_rules', id, id);
  for (const id of metadata.needs?.keys() ?? [])
    (id.includes('/') ? requireSkill : requireCategory)('dependency_rules', id, id);

  for (const { name } of staleMetrics(workspace)) {
    problems.push({
      level: 'warning',
      rule: 'stale-metrics',
      file,
      line: findLine(text, '"categories"', `"${name}"`, 'token_metrics'),
      message: `the token metrics of ${name} are out of date`,
      fixable: true,
    });
  }
  for (const { path } of staleIndexes(workspace))
    problems.push({
      level: 'warning',
      rule: 'stale-index',
      file: path,
      line: 1,
      message: 'this index is out of date',
      fixable: true,
    });
  return problems;
}
