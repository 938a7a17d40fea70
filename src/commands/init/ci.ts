import { realProjectPath } from '../../agents/layout.js';
import { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { joinPath, portablePath } from '../../base/paths.js';
import { toLf } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import { type FileChange, onlyFiles } from '../../model/transaction.js';
import { backupReference } from '../../project/backups.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { topFolder } from '../../project/work-tree.js';
import { planAndApply } from '../../sync/apply/transaction.js';
import type { RunOptions } from '../../sync/options.js';
import { dependenciesLine, installerFor } from './ci-install.js';
import { type CiFacts, folderOfJobs, githubWorkflow, gitlabJobs } from './ci-templates.js';
import { GITLAB_PIPELINE, pipelineNotices, stageFor } from './gitlab-pipeline.js';

export type CiService = 'github' | 'gitlab';

export interface CiOptions extends Omit<RunOptions, 'force'> {
  /** The package spec that the jobs install, in place of the project's own copy. */
  readonly package?: string;
  /** Make the check fail on an edited skill. */
  readonly strict?: boolean;
  /** Replace jobs that the user has changed, after a backup. */
  readonly force?: boolean;
}

export interface WrittenJobs {
  readonly written: readonly string[];
  readonly notices: readonly Notice[];
  readonly backup?: ReturnType<typeof backupReference>;
}

/** Checks what `--ci` is given, so that a mistake stops `init` before it writes anything. */
export async function checkCiRequest(name: string, { root }: Project, options: CiOptions): Promise<CiService> {
  if (name !== 'github' && name !== 'gitlab')
    throw new SkillsError(
      'usage',
      `--ci takes github or gitlab, not "${name}"`,
      'on another service, add a job that runs `skills sync --check`.',
    );
  await installerFor(options.package, new Disk(root));
  return name;
}

const NEEDS_PYTHON = warning(
  'ci_incomplete',
  'the config takes skills from a Python package, which the jobs do not install',
  'add a step that installs your Python dependencies, such as `uv sync`, before the sync.',
);

const JOBS_FILES: Readonly<Record<CiService, (name: string) => string>> = {
  github: (name) => `.github/workflows/${name}.yml`,
  gitlab: (name) => `.gitlab/${name}.yml`,
};

/** A repository's first jobs are called `skills`. Those of any further project in it are called after its folder. */
function nameOfJobs(folder: string, readJobs: (name: string) => Buffer | undefined): string {
  const ownName = `skills-${toValidName(folder.replaceAll('/', '-'), 'root')}`;
  const first = readJobs('skills');
  return readJobs(ownName) || (first && folderOfJobs(toLf(first.toString())) !== folder) ? ownName : 'skills';
}

/** Release 0.1.0 wrote jobs with this spec, which npm cannot install. */
const UNPUBLISHED_SPEC = `-ci" 'skillsrc@0.1.0'`;

/** Heads the jobs with their own checksum, by which a later run can tell that nobody has changed them. */
function withChecksum(jobs: string): string {
  return `# \`skills init --ci\` replaces this file for as long as it is unchanged (${sha256(jobs).slice(0, 8)}).\n${jobs}`;
}

function planJobsFile(path: string, jobs: string, disk: Disk, { force }: CiOptions): FileChange[] {
  const text = withChecksum(jobs);
  const bytes = disk.read(path);
  const existing = bytes && toLf(bytes.toString());
  if (existing === text) return [];
  const isUnchanged = existing === undefined || existing === withChecksum(existing.slice(existing.indexOf('\n') + 1));
  if (isUnchanged || force || existing.includes(UNPUBLISHED_SPEC))
    return [{ path, bytes: Buffer.from(text), backup: !isUnchanged }];
  throw new SkillsError(
    'config_exists',
    `${path} exists already, and may hold changes of yours`,
    '--force replaces it after a backup.',
  );
}

async function planCiFiles(
  project: Project,
  service: CiService,
  options: CiOptions,
  disk: Disk,
): Promise<{ files: FileChange[]; notices: Notice[] }> {
  // CI files belong at the top of the repository, which may be above the project.
  const top = topFolder(disk);
  const inRepository = (path: string): string =>
    joinPath(portablePath(disk.root, top), realProjectPath(new Disk(top), path, false));
  const config = loadProject(project, { disk }).config;
  const ecosystems = new Set([config.registry, ...config.requests].map(({ address }) => address.package?.ecosystem));
  const installer = await installerFor(options.package, disk);
  const needsDependencies = ecosystems.has('npm') && options.package !== undefined;
  const folder = portablePath(top, disk.root);
  const facts: CiFacts = {
    name: nameOfJobs(folder, (name) => disk.read(inRepository(JOBS_FILES[service](name)))),
    install: [...(needsDependencies ? [await dependenciesLine(disk)] : []), ...installer.install],
    command: installer.command,
    check: config.gitignore ? '--locked' : '--check',
    isStrict: options.strict ?? false,
    folder,
  };
  const notices = [...installer.notices, ...(ecosystems.has('pypi') ? [NEEDS_PYTHON] : [])];
  const jobsFile = JOBS_FILES[service](facts.name);
  if (service === 'github')
    return { files: planJobsFile(inRepository(jobsFile), githubWorkflow(facts), disk, options), notices };

  // GitLab reads only its main file, so that file must include ours. One that exists already is the user's to change.
  const pipelinePath = inRepository(GITLAB_PIPELINE);
  const pipeline = disk.read(pipelinePath);
  const files = planJobsFile(inRepository(jobsFile), gitlabJobs(facts, stageFor(pipeline)), disk, options);
  if (pipeline) return { files, notices: [...notices, ...pipelineNotices(pipeline, jobsFile)] };
  return {
    files: [...files, { path: pipelinePath, bytes: Buffer.from(`include:\n  - local: ${jobsFile}\n`) }],
    notices,
  };
}

export async function writeCi(project: Project, service: CiService, options: CiOptions): Promise<WrittenJobs> {
  const { prepared, backup } = await planAndApply(project, options, async () => {
    const disk = new Disk(project.root);
    const { files, notices } = await planCiFiles(project, service, options, disk);
    return { disk, transaction: onlyFiles(files, 'init'), notices };
  });
  return {
    written: prepared.transaction.files.map((file) => file.path),
    notices: prepared.notices,
    backup: backupReference(backup),
  };
}
