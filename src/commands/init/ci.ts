import { dirname, join } from 'node:path';
import { realProjectPath } from '../../agents/layout.js';
import { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { joinPath, portablePath } from '../../base/paths.js';
import { toLf } from '../../base/text.js';
import { type FileChange, onlyFiles } from '../../model/transaction.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { LOCAL_COMMAND_PATH, PACKAGE_NAME, packageUse } from '../../project/package-use.js';
import { planAndApply } from '../../sync/apply/transaction.js';
import type { RunOptions } from '../../sync/options.js';
import { type CiFacts, githubWorkflow, gitlabPipeline } from './ci-templates.js';

export type CiService = 'github' | 'gitlab';

export function ciService(name: string): CiService {
  if (name === 'github' || name === 'gitlab') return name;
  throw new SkillsError('usage', `--ci takes github or gitlab, not "${name}"`);
}

/** The shell lines that install one pinned package spec, outside the checkout, and the command that they give. */
export function pinnedInstall(spec: string = `${PACKAGE_NAME}@${VERSION}`): Pick<CiFacts, 'install' | 'command'> {
  if (!/^[\w.@/][\w.@/:+#~=%-]*$/.test(spec))
    throw new SkillsError(
      'usage',
      `"${spec}" is not a package spec`,
      'give a version, a Git URL with #commit, or a tarball.',
    );
  return {
    install: [`npm install --no-audit --no-fund --prefix "$HOME/.${PACKAGE_NAME}-ci" '${spec}'`],
    command: `node "$HOME/.${PACKAGE_NAME}-ci/${LOCAL_COMMAND_PATH}"`,
  };
}

/** The shell lines that install the project's own dependencies, and the command if this package is among them. */
function projectInstall(disk: Disk): Pick<CiFacts, 'install' | 'command'> {
  const managers = [
    ['pnpm-lock.yaml', 'corepack pnpm install --frozen-lockfile'],
    ['yarn.lock', 'corepack yarn install --frozen-lockfile'],
    ['package-lock.json', 'npm ci'],
  ] as const;
  const install = managers.find(([lock]) => disk.kind(lock) !== 'missing')?.[1] ?? 'npm install --no-package-lock';
  return { install: [install], command: `node ${LOCAL_COMMAND_PATH}` };
}

/** CI files belong at the top of the repository, which may be above the project. */
function repositoryRoot(disk: Disk): string {
  for (let folder = disk.root; dirname(folder) !== folder; folder = dirname(folder)) {
    if (disk.kind(join(folder, '.git')) !== 'missing') return folder;
  }
  return disk.root;
}

const GITLAB_JOBS = '.gitlab/skills.yml';
const GITLAB_PIPELINE = '.gitlab-ci.yml';

const NEEDS_PYTHON = warning(
  'ci_incomplete',
  'the config takes skills from a Python package, which the jobs do not install',
  'add a step that installs your Python dependencies, such as `uv sync`, before the sync.',
);

interface CiFiles {
  readonly files: readonly FileChange[];
  readonly notices: readonly Notice[];
}

function newFile(path: string, text: string, disk: Disk): FileChange[] {
  const existing = disk.read(path);
  if (!existing) return [{ path, bytes: Buffer.from(text) }];
  if (toLf(existing.toString()) === text) return [];
  throw new SkillsError('config_exists', `${path} exists already`, 'delete it first to have it written anew.');
}

/** GitLab reads only its main file, so that file must include ours. One that exists already is the user's to change. */
function includeGitlabJobs(pipelinePath: string, disk: Disk): CiFiles {
  const pipeline = disk.read(pipelinePath);
  if (!pipeline) return { files: newFile(pipelinePath, `include:\n  - local: ${GITLAB_JOBS}\n`, disk), notices: [] };
  if (pipeline.includes(GITLAB_JOBS)) return { files: [], notices: [] };
  const hint = `add \`- local: ${GITLAB_JOBS}\` under its \`include:\`.`;
  return { files: [], notices: [warning('ci_not_included', `${GITLAB_PIPELINE} does not include the jobs yet`, hint)] };
}

function planCiFiles(project: Project, service: CiService, spec: string | undefined, disk: Disk): CiFiles {
  const top = repositoryRoot(disk);
  const inRepository = (path: string): string =>
    joinPath(portablePath(disk.root, top), realProjectPath(new Disk(top), path, false));
  const usesProjectCopy = spec === undefined && packageUse(disk) === 'depends';
  const config = loadProject(project, { disk }).config;
  const ecosystems = new Set([config.registry, ...config.requests].map(({ address }) => address.package?.ecosystem));
  const { install, command } = usesProjectCopy ? projectInstall(disk) : pinnedInstall(spec);
  const needsDependencies = ecosystems.has('npm') && !usesProjectCopy;
  const facts: CiFacts = {
    install: needsDependencies ? [...projectInstall(disk).install, ...install] : install,
    command,
    check: config.gitignore ? '--locked' : '--check',
    folder: portablePath(top, disk.root),
  };
  const unpublished = warning(
    'package_unpublished',
    `the jobs install ${PACKAGE_NAME}@${VERSION}, which is not published yet`,
    'pass --package with a Git URL and #commit, or a tarball.',
  );
  const notices = [
    ...(usesProjectCopy || spec ? [] : [unpublished]),
    ...(ecosystems.has('pypi') ? [NEEDS_PYTHON] : []),
  ];
  if (service === 'github')
    return { files: newFile(inRepository('.github/workflows/skills.yml'), githubWorkflow(facts), disk), notices };
  const jobs = newFile(inRepository(GITLAB_JOBS), gitlabPipeline(facts), disk);
  const include = includeGitlabJobs(inRepository(GITLAB_PIPELINE), disk);
  return { files: [...jobs, ...include.files], notices: [...notices, ...include.notices] };
}

/** Writes the CI jobs. An existing file is never replaced. */
export async function writeCi(
  project: Project,
  service: CiService,
  spec: string | undefined,
  options: RunOptions,
): Promise<{ written: string[]; notices: readonly Notice[] }> {
  const { prepared } = await planAndApply(project, options, async () => {
    const disk = new Disk(project.root);
    const { files, notices } = planCiFiles(project, service, spec, disk);
    return { disk, transaction: onlyFiles(files, 'init'), notices };
  });
  return { written: prepared.transaction.files.map((file) => file.path), notices: prepared.notices };
}
