import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { files as PUBLISHED_FILES } from '../../../package.json';
import { Disk } from '../../base/disk.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { packageRoot, VERSION } from '../../base/package.js';
import type { FileChange } from '../../model/transaction.js';
import { PACKAGE_NAME } from '../../project/launcher.js';
import { checkedInstaller, type Installer, installerOf, localPathIn } from '../init/ci-install.js';
import { GITHUB_RUNNER } from '../init/ci-templates.js';

const TARBALL = `.github/${PACKAGE_NAME}.tgz`;

function workflowFile({ install, command }: Installer): FileChange {
  const commands = [...install, `${command} validate --strict --format github`, `${command} eval`];
  const steps = commands.map((line) => `      - run: |\n          ${line}\n`).join('');
  const text = `name: Registry

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  validate:
${GITHUB_RUNNER}
${steps}`;
  return { path: '.github/workflows/registry.yml', bytes: Buffer.from(text) };
}

/** Packs the running copy of this tool again, as `npm pack` would. */
async function packThisTool(): Promise<Buffer> {
  const { create } = await import('tar');
  const cwd = packageRoot();
  const paths = ['package.json', 'LICENSE', ...PUBLISHED_FILES].filter((path) => existsSync(join(cwd, path)));
  // pnpm installs equal files as hard links to one file, which npm would not unpack.
  const linkCache = Object.assign(new Map(), { get: () => undefined });
  return create({ cwd, prefix: 'package', gzip: true, portable: true, noMtime: true, linkCache }, paths).concat();
}

/** The tarball that a spec names on this machine, if it names one. */
function localTarball(spec: string, cwd: string): Buffer | undefined {
  const path = localPathIn(spec);
  if (path === undefined || spec.startsWith('git+')) return undefined;
  if (statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isFile()) return readFileSync(resolve(cwd, path));
  const hint = 'give --package a tarball or a Git URL with #commit, or leave it out.';
  throw new SkillsError('usage', `a CI job cannot install "${spec}": there is no such file`, hint);
}

/**
 * The files of a registry's CI job. This tool is not on npm, so unless `spec` is an address that the job can install,
 * the registry gets a tarball of it: the one that `spec` names, or else the copy that is running.
 */
export async function registryCi(
  spec: string | undefined,
  cwd: string,
): Promise<{ files: FileChange[]; notices: readonly Notice[] }> {
  const tarball = spec === undefined ? await packThisTool() : localTarball(spec, cwd);
  if (!tarball) {
    const installer = checkedInstaller(spec as string, new Disk(cwd));
    return { files: [workflowFile(installer)], notices: installer.notices };
  }
  const files = [
    workflowFile(installerOf(`./${TARBALL}`)),
    { path: TARBALL, bytes: tarball },
    // Many people ignore tarballs in their own Git settings.
    { path: '.gitignore', bytes: Buffer.from(`!/${TARBALL}\n`) },
  ];
  const origin = spec === undefined ? `${PACKAGE_NAME} ${VERSION}` : basename(spec);
  const message = `The CI job installs ${TARBALL}, a copy of ${origin}. Replace that file to upgrade.`;
  return { files, notices: [{ level: 'info', code: 'package_copied', message }] };
}
