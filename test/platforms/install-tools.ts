import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { CONDA_PACKAGES, condaFolder, inPackage, NPM_PACKAGES, TARBALL, TOOLS, WINE_PREFIX } from './tools.js';

const run = (program, args, options = {}) =>
  execFileSync(program, args, { cwd: TOOLS, stdio: ['ignore', 'pipe', 'inherit'], ...options }).toString();
const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

function installSystemPackages() {
  if (has('wine') && has('rsync')) return;
  if (process.getuid() !== 0) throw new Error('Install wine, wine64 and rsync first, or run this as root.');
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'wine64', 'wine', 'rsync']);
}

function installNpmPackages(folder) {
  const manifest = JSON.stringify({ dependencies: NPM_PACKAGES });
  if (folder.has('installed') && folder.read('installed') === manifest) return;
  folder.write({ 'package.json': manifest });
  // The flag --force lets npm install the Windows build of Node on Linux.
  run('npm', ['install', '--force', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  run('npm', ['rebuild', '--force', '--loglevel=error', 'pnpm', 'bun', 'dprint']);
  const commands = ['pnpm', 'yarn', 'bun', 'gitlab-ci-local', 'markdownlint', 'markdownlint-cli2', 'dprint', 'oxfmt'];
  folder.write(Object.fromEntries(commands.map((name) => [`bin/${name}`, { link: inPackage('.bin', name) }])));
  folder.write({ installed: manifest });
}

export function setup() {
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new Error('These checks need Linux on x64.');
  if (!has('micromamba'))
    throw new Error('These checks need micromamba, to install Git 2.30, PowerShell and actionlint.');
  const folder = new Folder(TOOLS);
  installSystemPackages();
  installNpmPackages(folder);
  for (const [name, packages] of Object.entries(CONDA_PACKAGES)) {
    if (!existsSync(condaFolder(name)))
      run('micromamba', [
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        join(TOOLS, name),
        '--channel',
        'conda-forge',
        ...packages,
      ]);
  }
  if (!existsSync(WINE_PREFIX)) {
    const options = {
      env: { ...process.env, WINEPREFIX: WINE_PREFIX, WINEDEBUG: '-all' },
      stdio: ['ignore', 'pipe', 'ignore'],
    };
    run('wine', ['wineboot', '-i'], options);
    run('wine', ['winecfg', '-v', 'win10'], options);
  }
  const packed = run('npm', ['pack', '--silent', '--pack-destination', TOOLS], { cwd: REPO });
  renameSync(join(TOOLS, packed.trim().split('\n').at(-1)), TARBALL);
}
