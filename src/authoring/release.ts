import semver from 'semver';
import { SkillsError } from '../base/errors.js';
import { firstFew } from '../base/text.js';
import { git } from '../sources/git/run.js';
import { releasesOf } from '../sources/releases.js';
import { allGeneratedChanges, categoryEntry, categoryFolder, changeWorkspace, metadataChange } from './generated.js';
import { validate } from './validate.js';
import { openWorkspace } from './workspace.js';

export type Bump = 'major' | 'minor' | 'patch';

export interface Release {
  readonly category: string;
  /** The tag of the category's previous release, if it has one. */
  readonly from: string | undefined;
  readonly version: string;
  readonly tag: string;
}

/** Runs Git in the registry, and gives its trimmed output. */
type RunGit = (...args: string[]) => Promise<string>;

/** A removed skill can break a project that names it, and a new one is a feature. `diff` is Git's `--name-status`. */
function bumpFor(diff: string): Bump {
  if (/^D\t.*\/SKILL\.md$/m.test(diff)) return 'major';
  if (/^A\t.*\/SKILL\.md$/m.test(diff)) return 'minor';
  return 'patch';
}

function refusal(message: string, hint: string): SkillsError {
  return new SkillsError('release_refused', message, hint);
}

async function requireReleasable(root: string, runGit: RunGit): Promise<void> {
  const status = await runGit('status', '--porcelain').catch(() => {
    throw refusal(`${root} is not in a Git repository`, 'run `git init`, and commit the registry.');
  });
  if (status) {
    const changed = status.split('\n').map((line) => line.trim());
    throw refusal(`the work tree has changes: ${firstFew(changed)}`, 'commit or stash them first.');
  }
  const { findings } = await validate(undefined, { cwd: root });
  const error = findings.find(({ level }) => level === 'error');
  if (error) {
    const message = `validation fails: ${error.file}:${error.line}: ${error.message}`;
    throw refusal(message, '`skills validate` shows every finding.');
  }
}

async function planReleases(root: string, runGit: RunGit, bump: Bump | undefined): Promise<Release[]> {
  const workspace = await openWorkspace(root);
  const tags = new Map((await runGit('tag', '--list')).split('\n').map((tag) => [tag, '']));
  const releases: Release[] = [];
  for (const category of workspace.catalog.categories) {
    const entry = workspace.metadata.releases.get(categoryEntry(workspace, category.name).key);
    const tagPrefix = entry?.tagPrefix ?? `${category.name}-v`;
    const [last] = releasesOf(tagPrefix, { head: undefined, branches: new Map(), tags });
    let version = entry?.version ?? '1.0.0';
    if (last) {
      const folder = categoryFolder(workspace, category);
      const diff = await runGit('diff', '--name-status', '--no-renames', `refs/tags/${last.tag}`, 'HEAD', '--', folder);
      if (!diff) continue;
      const wasRaisedByHand = semver.gt(version, last.version);
      if (!wasRaisedByHand) version = semver.inc(last.version, bump ?? bumpFor(diff)) as string;
    }
    releases.push({ category: category.name, from: last?.tag, version, tag: tagPrefix + version });
  }
  return releases;
}

/** Raises the version of each category that has changed since its last tag, then commits and tags. It pushes nothing. */
export async function release(
  root: string,
  { bump, dryRun }: { readonly bump?: Bump; readonly dryRun?: boolean },
): Promise<Release[]> {
  const runGit: RunGit = async (...args) => (await git(args, { cwd: root })).toString().trim();
  await requireReleasable(root, runGit);
  const releases = await planReleases(root, runGit, bump);
  if (dryRun || releases.length === 0) return releases;

  // These two checks fail before any file is written, where the commit or a tag would fail afterwards.
  await runGit('var', 'GIT_COMMITTER_IDENT');
  for (const { tag } of releases) await runGit('check-ref-format', `refs/tags/${tag}`);
  const today = new Date().toISOString().slice(0, 10);
  const fields = new Map(
    releases.map(({ category, version, tag }) => [
      category,
      { version, last_updated: today, tag_prefix: tag.slice(0, -version.length) },
    ]),
  );
  await changeWorkspace(root, (current) => metadataChange(current, fields));
  await changeWorkspace(root, allGeneratedChanges);
  await runGit('add', '--all', '--', '.');
  await runGit('commit', '--allow-empty', '--message', `Release ${releases.map(({ tag }) => tag).join(', ')}`);
  for (const { tag, category, version } of releases)
    await runGit('tag', '--annotate', '--message', `${category} ${version}`, '--', tag);
  return releases;
}
