import { dirname, join, resolve } from 'node:path';
import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { messageOf, SkillsError } from '../../base/errors.js';
import { firstFew } from '../../base/text.js';
import { gitErrorSummary } from '../../sources/failures.js';
import { kindOfMode, parseBatch } from '../../sources/git/output.js';
import { git } from '../../sources/git/run.js';
import { foldersUpToTop } from '../work-tree.js';

// Asks Git about the repository that holds a project. A sync with nothing to do answers from the reads that `Disk`
// recorded, so every file that Git's answers depend on is also read through `Disk`.

export interface IndexEntry {
  /** Relative to the project's root. */
  readonly path: string;
  readonly kind: 'file' | 'link' | 'submodule';
  readonly blobId: string;
  /** Git does not expect the file on disk, as for a file outside a sparse checkout. */
  readonly skipWorktree: boolean;
}

export interface Repository {
  /** The absolute path of the work tree's top folder. */
  readonly top: string;
  /** The tracked files of the project, and the tracked `.gitignore` files above it. */
  readonly index: readonly IndexEntry[];
  /** The ignore files that apply to the whole repository, with the one that takes precedence first. */
  readonly excludeFiles: readonly string[];
  readonly ignoreCase: boolean;
  /** In a partial clone, the remote that has the blobs that were not downloaded. */
  readonly promisorRemote?: string;
  /** The checkout may be sparse, but Git cannot be run to tell which files are absent. */
  readonly mayLackFiles: boolean;
}

interface ConfigEntry {
  readonly key: string;
  readonly value: string;
  /** The absolute path of the file that sets it, unless the environment does. */
  readonly file: string | undefined;
}

function expandHome(path: string): string {
  return path.replace(/^~(?=\/)/, () => process.env.HOME ?? process.env.USERPROFILE ?? '~');
}

function userGitFile(name: 'config' | 'ignore'): string {
  return `${process.env.XDG_CONFIG_HOME || '~/.config'}/git/${name}`;
}

async function readConfig(disk: Disk, top: string): Promise<ConfigEntry[]> {
  const output = await git(['config', '--list', '--show-origin', '-z'], { cwd: top });
  const entries = [...output.toString().matchAll(/(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(
    ([, file, key = '', value = 'true']) => ({ key, value, file: file && resolve(top, file) }),
  );
  // Git does not name a config file that is empty or absent, but such a file may gain a setting later.
  const included = entries
    .filter(({ key }) => /^include(if\..*)?\.path$/.test(key))
    .map(({ file, value }) => resolve(file ? dirname(file) : top, expandHome(value)));
  const userFiles = [process.env.GIT_CONFIG_GLOBAL, '~/.gitconfig', userGitFile('config')];
  for (const path of unique([...entries.map(({ file }) => file), ...included, ...userFiles])) {
    if (path) disk.readIfPermitted(expandHome(path));
  }
  return entries;
}

async function readUserExcludeFile(top: string): Promise<string | undefined> {
  const args = ['config', '-z', '--type=path', '--default', userGitFile('ignore'), '--get', 'core.excludesFile'];
  // Git fails if the path starts with "~" and there is no home folder.
  const path = (await git(args, { cwd: top }).catch(() => '')).toString().replace(/\0$/, '');
  return path ? resolve(top, path) : undefined;
}

async function readIndex(root: string, depth: number): Promise<IndexEntry[]> {
  const ignoreFilesAbove = Array.from({ length: depth }, (_, level) => `${'../'.repeat(level + 1)}.gitignore`);
  const output = await git(['ls-files', '-z', '-t', '--stage', '--', '.', ...ignoreFilesAbove], { cwd: root });
  return Array.from(output.toString().matchAll(/(.) (\d+) (\w+) \d\t([^\0]+)\0/g), (match) => ({
    path: match[4] as string,
    kind: kindOfMode(match[2] as string),
    blobId: match[3] as string,
    skipWorktree: match[1] === 'S',
  }));
}

async function askGit(disk: Disk, top: string, depth: number): Promise<Repository> {
  // In a linked worktree, these files are spread over two folders elsewhere.
  const args = ['info/exclude', 'index', 'HEAD', 'config', 'config.worktree'].flatMap((name) => ['--git-path', name]);
  const lines = (await git(['rev-parse', ...args], { cwd: top })).toString().trimEnd().split('\n');
  const [infoExclude, ...stateFiles] = lines.map((line) => resolve(top, line));
  for (const path of [join(top, '.git'), ...stateFiles]) disk.file(path);

  const [index, config, userExclude] = await Promise.all([
    readIndex(disk.root, depth),
    readConfig(disk, top),
    readUserExcludeFile(top),
  ]);
  const setting = (name: string): string | undefined => config.findLast(({ key }) => key === name)?.value;
  const promisor = config.map(({ key }) => /^remote\.(.+)\.promisor$/.exec(key)?.[1]).find(Boolean);
  return {
    top,
    index,
    excludeFiles: [infoExclude, userExclude].filter((path) => path !== undefined),
    ignoreCase: /^(true|yes|on|1)$/i.test(setting('core.ignorecase') ?? ''),
    promisorRemote: promisor ?? setting('extensions.partialclone'),
    mayLackFiles: false,
  };
}

/** The repository that holds the project, if any. */
export async function findRepository(disk: Disk): Promise<Repository | undefined> {
  const folders = foldersUpToTop(disk);
  const top = folders.at(-1);
  if (top === undefined) return undefined;
  // If Git is not installed or refuses the repository, the ignore files are all that can be read.
  return askGit(disk, top, folders.length - 1).catch(() => ({
    top,
    index: [],
    excludeFiles: [join(top, '.git/info/exclude')],
    ignoreCase: false,
    mayLackFiles: disk.kind(join(top, '.git/info/sparse-checkout')) !== 'missing',
  }));
}

function idLines(entries: readonly IndexEntry[]): string {
  return entries.map(({ blobId }) => `${blobId}\n`).join('');
}

/** Downloads in one request the blobs that a partial clone lacks. Left to itself, Git makes one request for each. */
async function downloadMissing(
  top: string,
  remote: string,
  entries: readonly IndexEntry[],
  offline: boolean,
): Promise<void> {
  const listPresent = ['rev-list', '--objects', '--ignore-missing', '--missing=allow-any', '--stdin'];
  const present = new Set((await git(listPresent, { cwd: top, input: idLines(entries) })).toString().split(/\s+/));
  const missing = entries.filter(({ blobId }) => !present.has(blobId));
  if (missing.length === 0) return;

  const paths = firstFew(missing.map(({ path }) => path));
  const problem = `the dependency rules need ${paths}, which this partial clone has not downloaded`;
  if (offline) throw new SkillsError('not_cached', problem, 'run once without --offline.');
  const flags = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--filter=blob:none', '--progress'];
  await git(['fetch', ...flags, '--stdin', '--', remote], {
    cwd: top,
    input: idLines(missing),
    config: [
      ['fetch.negotiationAlgorithm', 'noop'],
      ['maintenance.auto', 'false'],
    ],
    remote: { prompt: false },
  }).catch((error) => {
    const message = `${problem}: ${gitErrorSummary(messageOf(error))}`;
    throw new SkillsError('source_unreachable', message, `check that \`git fetch ${remote}\` works, and try again.`);
  });
}

/** Reads tracked files from the index, in their order. A blob that a damaged repository lacks gives `undefined`. */
export async function readFromIndex(
  { top, promisorRemote }: Repository,
  entries: readonly IndexEntry[],
  offline: boolean,
): Promise<(Buffer | undefined)[]> {
  if (entries.length === 0) return [];
  if (promisorRemote) await downloadMissing(top, promisorRemote, entries, offline);
  const output = await git(['cat-file', '--batch', '--buffer'], { cwd: top, input: idLines(entries) });
  return parseBatch(output).map((blob) => blob?.bytes);
}
