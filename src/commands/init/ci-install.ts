import { isAbsolute, join, resolve } from 'node:path';
import { type DetectResult, detect } from 'package-manager-detector';
import { resolveCommand } from 'package-manager-detector/commands';
import { LOCKS } from 'package-manager-detector/constants';
import type { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { leavesRoot, portablePath, withSlashes } from '../../base/paths.js';
import { shellQuote } from '../../base/text.js';
import { ignoredPaths } from '../../project/git-queries.js';
import {
  COMMAND_MODULE,
  commandFormFor,
  findDependency,
  launcherFor,
  PACKAGE_NAME,
  packageFolders,
} from '../../project/launcher.js';
import { topFolder } from '../../project/work-tree.js';

/** How a CI job gets this tool. */
export interface Installer {
  /** The shell lines that install the command. */
  readonly install: readonly string[];
  /** The shell words that run the command once it is installed. */
  readonly command: string;
  readonly notices: readonly Notice[];
}

const SPEC_HINT =
  'give --package a Git URL with #commit, the URL or path of a tarball, or name@version of a copy that you have published.';

function unusableSpec(spec: string, reason: string): SkillsError {
  return new SkillsError('usage', `a CI job cannot install "${spec}": ${reason}`, SPEC_HINT);
}

/** The path in a spec that names a tarball, a folder or a repository on disk. */
export function localPathIn(spec: string): string | undefined {
  const path = /^(?:(?:git\+)?file|link|portal):(?:\/\/)?([^#]*)/.exec(spec)?.[1];
  return (
    path ?? (spec.startsWith('.') || isAbsolute(spec) || /^[^:]*\.(tgz|tar|tar\.gz)$/.test(spec) ? spec : undefined)
  );
}

/** Warns of a package that only this machine has. `folder` is what a relative path starts from. */
function onlyHereNotices(spec: string, folder: string, disk: Disk): Notice[] {
  const path = localPathIn(spec);
  if (path === undefined || !(isAbsolute(path) || leavesRoot(portablePath(topFolder(disk), resolve(folder, path)))))
    return [];
  const message = `the jobs install ${spec}, which is outside the repository, so the runner must have it at the same path`;
  return [warning('ci_incomplete', message, 'commit the tarball, or use a Git URL that the runner can reach.')];
}

function unpinnedNotices(spec: string): Notice[] {
  if (!/^git(\+|:|hub:|lab:)/.test(spec) || /#([\da-f]{7,}|v?\d.*)$/.test(spec)) return [];
  const message = `${spec} names no commit or version, so the jobs will run whatever is pushed there`;
  return [warning('ci_incomplete', message, 'end the URL with # and a commit.')];
}

/** Checks a spec, and words it so that npm installs the package under its own name. */
function installableSpec(spec: string, disk: Disk): string {
  if (!/^[\w.@/][\w.@/:+#~=%-]*$/.test(spec)) throw unusableSpec(spec, 'it is not a package spec');
  const path = localPathIn(spec);
  if (path !== undefined) {
    if (disk.kind(path) === 'missing') throw unusableSpec(spec, `there is no ${disk.absolute(path)}`);
    // npm takes "vendor/skillsrc.tgz" for a repository on GitHub.
    return path === spec && /^\w/.test(spec) ? `./${spec}` : spec;
  }
  const [, name, version] = /^((?:@[\w.-]+\/)?[\w.-]+)(?:@([^:]*))?$/.exec(spec) ?? [];
  if (name === undefined) return spec;
  if (name === PACKAGE_NAME) throw unusableSpec(spec, `${PACKAGE_NAME} is not published on npm`);
  if (name === 'skills') throw unusableSpec(spec, 'that is an unrelated package');
  if (!/^\d+\.\d+\.\d+/.test(version ?? '')) throw unusableSpec(spec, 'it names no package at an exact version');
  return `${PACKAGE_NAME}@npm:${spec}`;
}

/** Installs a spec that is known to work, outside the checkout. */
export function installerOf(spec: string): Installer {
  const prefix = `$HOME/.${PACKAGE_NAME}-ci`;
  return {
    install: [`npm install --no-audit --no-fund --prefix "${prefix}" '${spec}'`],
    command: `node "${prefix}/node_modules/${COMMAND_MODULE}"`,
    notices: [],
  };
}

/** Installs the spec that the user has given, and warns if it may not be there or may change. */
export function checkedInstaller(written: string, disk: Disk): Installer {
  const spec = withSlashes(written);
  return {
    ...installerOf(installableSpec(spec, disk)),
    notices: [...onlyHereNotices(spec, disk.root, disk), ...unpinnedNotices(spec)],
  };
}

/** A runner has only Node and npm, so the line also fetches any other package manager. */
function frozenInstallLine({ name, agent, version }: DetectResult, folder: string, disk: Disk): string {
  // Without a version in package.json, Corepack runs Yarn 1, which cannot read a later Yarn's lock.
  if (name === 'yarn' && !version && disk.read(join(folder, 'yarn.lock'))?.includes('__metadata:'))
    return 'npx --yes --package @yarnpkg/cli-dist@4 yarn install --immutable';
  if (name === 'npm') return 'npm ci';
  const args = resolveCommand(agent, 'frozen', [])?.args.join(' ');
  if (name === 'pnpm' || name === 'yarn') return `corepack ${name} ${args}`;
  if (name === 'bun') return `npx --yes bun@${/^[\d.]+$/.test(version ?? '') ? version : '1'} ${args}`;
  throw new SkillsError('usage', `the jobs cannot install this project's dependencies with ${name}`, SPEC_HINT);
}

/** The shell line that installs the project's dependencies. In a workspace, it runs where the lock file is. */
export async function dependenciesLine(disk: Disk): Promise<string> {
  const hasLock = (folder: string): boolean =>
    Object.keys(LOCKS).some((name) => disk.kind(join(folder, name)) === 'file');
  const lockFolder = packageFolders(disk).find(hasLock);
  const folder = lockFolder ?? findDependency(disk)?.folder ?? disk.root;
  const manager = lockFolder === undefined ? null : await detect({ cwd: folder, stopDir: folder });
  const line = manager ? frozenInstallLine(manager, folder, disk) : 'npm install --no-package-lock';
  return folder === disk.root ? line : `(cd ${shellQuote(portablePath(disk.root, folder))} && ${line})`;
}

/** Installs the given spec, or else the project's own copy. It is an error if there is neither. */
export async function installerFor(spec: string | undefined, disk: Disk): Promise<Installer> {
  if (spec !== undefined) {
    const installer = checkedInstaller(spec, disk);
    const path = localPathIn(spec);
    if (path && (await ignoredPaths(disk.root, [path])).size > 0)
      throw unusableSpec(spec, 'Git ignores it, so no checkout has it');
    return installer;
  }
  const dependency = findDependency(disk);
  if (!dependency) {
    const message = `the jobs have no way to install ${PACKAGE_NAME}: it is not published on npm, and no package.json here lists it`;
    throw new SkillsError('usage', message, `add it to package.json, or ${SPEC_HINT}`);
  }
  const form = commandFormFor(disk) === 'yarn-copy' ? 'yarn-copy' : 'own-copy';
  const isInRoot = form === 'own-copy' && dependency.folder === topFolder(disk) && dependency.folder === disk.root;
  return {
    install: [await dependenciesLine(disk)],
    command: isInRoot ? `node node_modules/${COMMAND_MODULE}` : `node -e "${launcherFor(form)}" ${PACKAGE_NAME}`,
    notices: onlyHereNotices(dependency.spec, dependency.folder, disk),
  };
}
