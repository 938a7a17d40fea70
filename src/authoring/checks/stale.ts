import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { nameOf, parentOf } from '../../base/paths.js';
import type { Category } from '../../indexes/catalog.js';
import { GENERATED_SIGN, INDEX_FILE } from '../../indexes/category-index.js';
import type { FileChange } from '../../model/transaction.js';
import { type AuthoredFolder, categoryFolder } from '../authored-folder.js';
import { categoryEntry, tokenMetricsOf } from '../edit-metadata.js';
import { indexChanges, optionalIndexChanges } from '../generated.js';
import { MARKETPLACE_FILE } from '../locate.js';
import { findLine, type Problem } from '../problem.js';

/** Lists the categories whose token metrics are wrong. Metrics are optional, so absent ones are not stale. */
export function staleMetrics(authoredFolder: AuthoredFolder): Category[] {
  if (authoredFolder.metadataError) return [];
  return authoredFolder.catalog.categories.filter((category) => {
    const written = valueAt(categoryEntry(authoredFolder, category.name).entry, 'token_metrics');
    return written !== undefined && !isDeepStrictEqual({ ...written }, tokenMetricsOf(category));
  });
}

/**
 * Gives the changes that would bring a registry's indexes up to date. Indexes are optional, so an absent one is not
 * stale, and one that another tool wrote is stale only if it lacks a skill.
 */
export function staleIndexes(authoredFolder: AuthoredFolder): FileChange[] {
  const { disk, published } = authoredFolder;
  const isStale = ({ path }: FileChange): boolean => {
    const index = disk.read(`${parentOf(path)}/${INDEX_FILE}`);
    if (!index) return false;
    const category = published.categories.find(
      (candidate) => categoryFolder(authoredFolder, candidate) === parentOf(path),
    );
    const namesEverySkill = category?.skills.every(({ folders }) => index.includes(nameOf(folders[0] ?? '')));
    return index.includes(GENERATED_SIGN) || !namesEverySkill;
  };
  return [...indexChanges(authoredFolder).filter(isStale), ...optionalIndexChanges(authoredFolder)];
}

/** Checks the generated metrics, indexes and marketplace catalogue against the skills. */
export function checkGeneratedFiles(authoredFolder: AuthoredFolder): Problem[] {
  const { disk, contents, metadataError } = authoredFolder;
  if (metadataError) return [];
  const file = contents.metadata?.path ?? '';
  const text = decode(disk.readOrEmpty(file));
  const metricProblems = staleMetrics(authoredFolder).map(
    ({ name }): Problem => ({
      level: 'warning',
      rule: 'stale-metrics',
      file,
      line: findLine(text, '"categories"', `"${name}"`, 'token_metrics'),
      message: `the token counts of ${name} in metadata.json are out of date`,
      subject: name,
      fixable: true,
    }),
  );
  const indexProblems = staleIndexes(authoredFolder).map(
    ({ path }): Problem => ({
      level: 'warning',
      rule: 'stale-index',
      file: path,
      line: 1,
      message: `this ${path === MARKETPLACE_FILE ? 'marketplace catalogue' : 'index'} is out of date`,
      fixable: true,
    }),
  );
  return [...metricProblems, ...indexProblems];
}
