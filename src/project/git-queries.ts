import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { ancestorsOf, foldersUpFrom } from '../base/paths.js';
import { parseBatch } from '../sources/git/output.js';
import { git } from '../sources/git/run.js';

// These functions ask Git about the repository that holds a project. All paths are relative to the project's root.
// A project need not be in a repository, and Git need not be installed, so none of them fails.

/** How many commits are searched for a past version of a file. */
const MAX_PAST_VERSIONS = 200;
/**
 * Git searches its index or a folder's tree anew for each path that it is asked about. For more paths than this,
 * `ignoredPaths` and `committedFiles` first run one Git command that spares most of those searches.
 */
const MANY_PATHS = 100;

function isInRepository(folder: string): boolean {
  return foldersUpFrom(folder).some((candidate) => existsSync(join(candidate, '.git')));
}

async function askGit(root: string, args: readonly string[], input?: string): Promise<Buffer | undefined> {
  return isInRepository(root) ? git(args, { cwd: root, input }).catch(() => undefined) : undefined;
}

/** The files at or below these paths that Git tracks, or `undefined` if there is no repository to ask. */
export async function trackedFiles(root: string, paths: readonly string[]): Promise<Set<string> | undefined> {
  const output = await askGit(root, ['ls-files', '-z', '--', ...paths.map((path) => `:(literal)${path}`)]);
  return output && new Set(output.toString().split('\0'));
}

/** Those of the paths that an ignore rule matches. They need not exist, but must not lead through a link. */
export async function pathsMatchingIgnoreRules(root: string, paths: readonly string[]): Promise<Set<string>> {
  return checkIgnore(root, paths, ['--no-index']);
}

/** Those of the paths that Git ignores, which a tracked file never is. */
export async function ignoredPaths(root: string, paths: readonly string[]): Promise<Set<string>> {
  const candidates = paths.length > MANY_PATHS ? [...(await pathsMatchingIgnoreRules(root, paths))] : paths;
  return checkIgnore(root, candidates, []);
}

/** Those of the paths that a `!` rule keeps from being ignored. */
export async function pathsKeptByRule(root: string, paths: readonly string[]): Promise<Set<string>> {
  return checkIgnore(root, paths, [], true);
}

async function checkIgnore(
  root: string,
  paths: readonly string[],
  flags: readonly string[],
  isNegated = false,
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // Git answers for every path in this form, which spares the 50 ms that simple-git waits after a silent command.
  const args = ['check-ignore', '-z', '--stdin', '--verbose', '--non-matching', ...flags];
  const output = (await askGit(root, args, paths.join('\0')))?.toString() ?? '';
  const answers = [...output.matchAll(/[^\0]*\0\d*\0([^\0]*)\0([^\0]*)\0/g)];
  return new Set(answers.flatMap(([, rule, path]) => (rule && path && rule.startsWith('!') === isNegated ? path : [])));
}

async function readBlobs(root: string, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const output = await askGit(root, ['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''));
  return output ? parseBatch(output).map((object) => object?.bytes) : [];
}

/** The blob ids that the last commit has for all files in the top folders of these paths. */
async function committedBlobIds(root: string, paths: readonly string[]): Promise<Map<string, string>> {
  const topFolders = unique(paths.map((path) => ancestorsOf(path).at(-1) ?? path));
  const listing = (await askGit(root, ['ls-tree', '-r', '-z', 'HEAD', '--', ...topFolders]))?.toString() ?? '';
  return new Map(Array.from(listing.matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g), ([, id = '', path = '']) => [path, id]));
}

/** The files as the last commit has them. */
export async function committedFiles(root: string, paths: readonly string[]): Promise<(Buffer | undefined)[]> {
  const ids = paths.length > MANY_PATHS ? await committedBlobIds(root, paths) : undefined;
  return readBlobs(
    root,
    paths.map((path) => ids?.get(path) ?? `HEAD:./${path}`),
  );
}

/** The contents that a file has had in the commits of any branch, newest first. */
export async function pastVersions(root: string, path: string): Promise<Buffer[]> {
  const args = ['rev-list', '--all', '--full-history', `--max-count=${MAX_PAST_VERSIONS}`, '--', `:(literal)${path}`];
  const commits = (await askGit(root, args))?.toString().match(/\w+/g) ?? [];
  const versions = await readBlobs(
    root,
    commits.map((commit) => `${commit}:./${path}`),
  );
  return versions.filter((bytes) => bytes !== undefined);
}

/** Those of the files that some commit has changed since they were added. */
export async function filesEverModified(root: string, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const args = ['log', '--stdin', '--format=', '--name-only', '--relative', '--no-renames', '--diff-filter=M', '-z'];
  const input = ['HEAD', '--', ...paths.map((path) => `:(literal)${path}`), ''].join('\n');
  return new Set((await askGit(root, args, input))?.toString().split('\0'));
}

export async function isSparseCheckout(root: string): Promise<boolean> {
  const answer = await askGit(root, ['config', '--type=bool', '--default=false', '--get', 'core.sparseCheckout']);
  return answer?.toString().trim() === 'true';
}

/** Whether `git add` would skip this tracked file. Before version 2.41, Git has no more direct way to ask. */
export function isOutsideSparseCheckout(root: string, path: string): Promise<boolean> {
  return git(['add', '--dry-run', '--', `:(literal)${path}`], { cwd: root }).then(
    () => false,
    (error) => messageOf(error).includes('sparse-checkout'),
  );
}

/** Finds `.git/info/exclude`. It also gives the worktree's name, and the project's path inside the worktree. */
export async function locateExcludeFile(
  root: string,
): Promise<{ file: string; worktree: string; prefix: string } | undefined> {
  const output = await askGit(root, ['rev-parse', '--git-path', 'info/exclude', '--git-dir', '--show-prefix']);
  const [file, gitFolder = '', prefix = ''] = output?.toString().split(/\r?\n/) ?? [];
  return file ? { file, worktree: /\/worktrees\/([^/]+)$/.exec(gitFolder)?.[1] ?? '.', prefix } : undefined;
}

/** The files with one of these names at or below a folder, apart from those that Git ignores. */
export async function visibleFilesNamed(folder: string, names: readonly string[]): Promise<string[] | undefined> {
  const args = [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...names.map((name) => `:(glob)**/${name}`),
  ];
  return (await askGit(folder, args))?.toString().split('\0').filter(Boolean);
}
