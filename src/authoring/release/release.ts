import { SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { listOf } from '../../base/text.js';
import type { Category } from '../../indexes/catalog.js';
import { changeAuthoredFolder } from '../apply.js';
import { type AuthoredFolder, openRegistry } from '../authored-folder.js';
import { metadataChange } from '../edit-metadata.js';
import { allGeneratedChanges } from '../generated.js';
import { validate } from '../validate.js';
import { changelogChange } from './changelog.js';
import { History, refusal } from './history.js';
import { BUMPS, planReleases, type Release } from './plan.js';

export interface ReleaseOptions {
  /** The categories to release. The default is all. */
  readonly categories: readonly string[];
  readonly bump?: string;
  readonly dryRun?: boolean;
}

function chooseCategories({ published }: AuthoredFolder, names: readonly string[]): readonly Category[] {
  const known = published.categories.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const hint = `${didYouMean(unknown, known)}The registry has ${listOf(known)}.`;
    throw new SkillsError('category_not_found', `there is no category "${unknown}"`, hint);
  }
  return published.categories.filter(({ name }) => names.length === 0 || names.includes(name));
}

const REFRESHED_BY_A_RELEASE = ['stale-metrics', 'stale-index'];

/** Refuses a registry that has errors, and gives the number of the warnings that a release leaves. */
async function requireValid(root: string): Promise<number> {
  const { findings } = await validate(undefined, { cwd: root });
  const error = findings.find(({ level }) => level === 'error');
  if (!error) return findings.filter(({ rule }) => !REFRESHED_BY_A_RELEASE.includes(rule)).length;
  const hint = error.fixable ? '`skills validate --fix` repairs that.' : '`skills validate` shows every finding.';
  throw refusal(`validation fails: ${error.file}:${error.line}: ${error.message}`, hint);
}

async function writeReleases(root: string, releases: readonly Release[]): Promise<void> {
  const today = new Date().toISOString().slice(0, 10);
  const fields = new Map(
    releases.map(({ category, version, tag }) => [
      category,
      { version, last_updated: today, tag_prefix: tag.slice(0, -version.length) },
    ]),
  );
  await changeAuthoredFolder(root, (authoredFolder) => [
    ...metadataChange(authoredFolder, fields),
    ...releases.flatMap((release) => changelogChange(authoredFolder.disk, release, today)),
  ]);
  // The marketplace shows each category's version, so the generated files are planned after metadata.json is written.
  await changeAuthoredFolder(root, allGeneratedChanges);
}

/** Raises the version of each category that has changed since its last tag, then commits and tags. It pushes nothing. */
export async function release(
  folder: string,
  options: ReleaseOptions,
): Promise<{ releases: Release[]; warnings: number }> {
  const bump = BUMPS.find((part) => part === options.bump);
  if (options.bump !== bump)
    throw new SkillsError(
      'usage',
      `--bump takes major, minor or patch, not "${options.bump}"`,
      'give one of those, or leave the flag out to let the changes decide.',
    );
  const authoredFolder = await openRegistry(folder);
  const { root } = authoredFolder.disk;
  const categories = chooseCategories(authoredFolder, options.categories);
  const history = new History(root);
  await history.requireCleanAndComplete();
  const warnings = await requireValid(root);
  const isForced = bump !== undefined && options.categories.length > 0;
  const releases = await planReleases(authoredFolder, categories, history, { bump, isForced });
  if (options.dryRun || releases.length === 0) return { releases, warnings };

  await history.requireCanTag(releases.map(({ tag }) => tag));
  const uncommitted = releases.filter(({ commit }) => commit === undefined);
  if (uncommitted.length > 0) {
    await writeReleases(root, uncommitted);
    await history.commitRelease(uncommitted.map(({ tag }) => tag));
  }
  for (const { tag, category, version, commit } of releases) await history.tag(tag, `${category} ${version}`, commit);
  return { releases, warnings };
}
