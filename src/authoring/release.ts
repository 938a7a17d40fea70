import semver from 'semver';
import { SkillsError } from '../base/errors.js';
import { firstFew } from '../base/text.js';
import { git } from '../sources/git/run.js';
import { releasesOf } from '../sources/releases.js';
import { categoryEntry, categoryFolder, changeWorkspace, everythingGenerated, metadataChange } from './generated.js';
import { validate } from './validate.js';
import { openWorkspace } from './workspace.js';

export type Bump = 'major' | 'minor' | 'patch';

export interface Release {
  readonly category: string;
  /** The last release's tag. */
  readonly from: string | undefined;
  readonly version: string;
  readonly tag: string;
}

/** A removed skill can break a project that names it, and a new one is a feature. */
function bumpFor(changes: string): Bump {
  return /^D\t.*\/SKILL\.md$/m.test(changes) ? 'major' : /^A\t.*\/SKILL\.md$/m.test(changes) ? 'minor' : 'patch';
}

/** Raises, commits and tags the categories that changed since their last tag. It pushes nothing. */
export async function release(
  root: string,
  { bump, dryRun }: { readonly bump?: Bump; readonly dryRun?: boolean },
): Promise<Release[]> {
  const run = async (...args: string[]): Promise<string> => (await git(args, { cwd: root })).toString().trim();
  const dirty = await run('status', '--porcelain').catch(() => {
    throw new SkillsError(
      'release_refused',
      `${root} is not in a Git repository`,
      'run `git init`, and commit the registry.',
    );
  });
  if (dirty)
    throw new SkillsError(
      'release_refused',
      `the work tree has changes: ${firstFew(dirty.split('\n').map((line) => line.trim()))}`,
      'commit or stash them first.',
    );
  const error = (await validate(undefined, { cwd: root })).findings.find(({ level }) => level === 'error');
  if (error)
    throw new SkillsError(
      'release_refused',
      `validation fails: ${error.file}:${error.line}: ${error.message}`,
      '`skills validate` shows every finding.',
    );

  const workspace = await openWorkspace(root);
  const tags = new Map((await run('tag', '--list')).split('\n').map((tag) => [tag, '']));
  const releases: Release[] = [];
  for (const category of workspace.catalog.categories) {
    const { version: stated = '1.0.0', tagPrefix = `${category.name}-v` } =
      workspace.metadata.releases.get(categoryEntry(workspace, category.name).key) ?? {};
    const [last] = releasesOf(tagPrefix, { head: undefined, branches: new Map(), tags });
    const changes =
      last &&
      (await run(
        'diff',
        '--name-status',
        '--no-renames',
        `refs/tags/${last.tag}`,
        'HEAD',
        '--',
        categoryFolder(workspace, category),
      ));
    if (last && !changes) continue;
    // A version that the maintainer has raised by hand stands.
    const version =
      !last || semver.gt(stated, last.version)
        ? stated
        : (semver.inc(last.version, bump ?? bumpFor(changes ?? '')) as string);
    releases.push({ category: category.name, from: last?.tag, version, tag: tagPrefix + version });
  }
  if (dryRun || releases.length === 0) return releases;

  await run('var', 'GIT_COMMITTER_IDENT');
  for (const { tag } of releases) await run('check-ref-format', `refs/tags/${tag}`);
  const today = new Date().toISOString().slice(0, 10);
  const fields = new Map(
    releases.map(({ category, version, tag }) => [
      category,
      { version, last_updated: today, tag_prefix: tag.slice(0, -version.length) },
    ]),
  );
  await changeWorkspace(root, (current) => metadataChange(current, fields));
  await changeWorkspace(root, everythingGenerated);
  await run('add', '--all', '--', '.');
  await run('commit', '--allow-empty', '--message', `Release ${releases.map(({ tag }) => tag).join(', ')}`);
  for (const { tag, category, version } of releases)
    await run('tag', '--annotate', '--message', `${category} ${version}`, '--', tag);
  return releases;
}
