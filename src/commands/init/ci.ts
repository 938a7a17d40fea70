import { dirname, join } from 'node:path';
import { realProjectPath } from '../../agents/layout.js';
import { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { joinPath, portablePath } from '../../base/paths.js';
import { toLf } from '../../base/text.js';
import { onlyFiles } from '../../model/transaction.js';
import { loadConfig } from '../../project/config/config.js';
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

function ownInstall(disk: Disk): Pick<CiFacts, 'install' | 'command'> {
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

/** Writes the CI jobs. An existing file is never replaced. */
export async function writeCi(
  project: Project,
  service: CiService,
  spec: string | undefined,
  options: RunOptions,
): Promise<{ written: string[]; notices: Notice[] }> {
  const { prepared } = await planAndApply(project, options, async () => {
    const disk = new Disk(project.root);
    const top = repositoryRoot(disk);
    const at = (path: string): string =>
      joinPath(portablePath(disk.root, top), realProjectPath(new Disk(top), path, false));
    const usesOwn = spec === undefined && packageUse(disk) === 'depends';
    const facts = {
      ...(usesOwn ? ownInstall(disk) : pinnedInstall(spec)),
      check: loadConfig(project, disk).gitignore ? '--locked' : '--check',
      folder: portablePath(top, disk.root),
    };
    const notices =
      usesOwn || spec
        ? []
        : [
            warning(
              'package_unpublished',
              `the jobs install ${PACKAGE_NAME}@${VERSION}, which is not published yet`,
              'pass --package with a Git URL and #commit, or a tarball.',
            ),
          ];

    const [path, text] =
      service === 'github'
        ? [at('.github/workflows/skills.yml'), githubWorkflow(facts)]
        : [at('.gitlab/skills.yml'), gitlabPipeline(facts)];
    const existing = disk.read(path);
    if (existing && toLf(existing.toString()) !== text)
      throw new SkillsError('config_exists', `${path} exists already`, 'delete it first to have it written anew.');
    const files = existing ? [] : [{ path, bytes: Buffer.from(text) }];
    const main = service === 'gitlab' ? disk.read(at('.gitlab-ci.yml')) : undefined;
    if (service === 'gitlab' && !main)
      files.push({ path: at('.gitlab-ci.yml'), bytes: Buffer.from('include:\n  - local: .gitlab/skills.yml\n') });
    if (main && !main.includes('.gitlab/skills.yml'))
      notices.push(
        warning(
          'ci_not_included',
          '.gitlab-ci.yml does not include the jobs yet',
          'add `- local: .gitlab/skills.yml` under its `include:`.',
        ),
      );
    return { disk, transaction: onlyFiles(files, 'init'), notices };
  });
  return { written: prepared.transaction.files.map((file) => file.path), notices: prepared.notices };
}
