import { dirname, join } from 'node:path';
import { lazy, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { displayPath, leavesRoot } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { readListedFiles } from '../folder.js';
import { type InstalledPackage, type PackageFinder, plainVersion } from './installed.js';
import { findEnvironment, sitePackagesOf } from './python-environment.js';

const SKILL_FILES = /(?:^|\/)\.agents\/skills\/.+\/SKILL\.md$/i;
/** The first field of each row of a `RECORD`, which is CSV. */
const RECORDED_PATH = /^(?:"((?:[^"\n]|"")*)"|([^",\r\n]+))/gm;

function readText(disk: Disk, path: string): string {
  return decode(disk.readOrEmpty(path));
}

/** The files of a package below `site-packages`. Its scripts lie outside, and its records differ between installers. */
function recordedPaths(record: string): string[] {
  return [...record.matchAll(RECORDED_PATH)]
    .map(([, quoted, plain = '']) => (quoted?.replaceAll('""', '"') ?? plain).replaceAll('\\', '/'))
    .filter((path) => !leavesRoot(path) && !/(^|\/)\.\.?(\/|$)|\.dist-info\//.test(path));
}

/** The `.dist-info` folders of a package. Installers spell the name in them in any of its equivalent ways. */
function distInfoFolders(disk: Disk, name: string, environment: string): string[] {
  const pattern = new RegExp(`^${name.replaceAll('-', '[-_.]+')}-\\d[^-]*\\.dist-info$`, 'i');
  return sitePackagesOf(disk, environment).flatMap((folder) =>
    disk.list(folder, { name: pattern }).map((entry) => join(folder, entry.name)),
  );
}

function isEditable(disk: Disk, distInfo: string): boolean {
  return valueAt(parseJson(readText(disk, join(distInfo, 'direct_url.json'))), 'dir_info', 'editable') === true;
}

function packageAt(disk: Disk, distInfo: string): InstalledPackage {
  const paths = lazy(() => recordedPaths(readText(disk, join(distInfo, 'RECORD'))));
  const declaredVersion = /^Version: *(\S+)/m.exec(readText(disk, join(distInfo, 'METADATA')))?.[1];
  return {
    version: plainVersion(declaredVersion ?? /-([^-]+)\.dist-info$/.exec(distInfo)?.[1]),
    folder: distInfo,
    hasSkills: () => paths().some((path) => SKILL_FILES.test(path)),
    listFiles: () => readListedFiles(disk, dirname(distInfo), paths()),
  };
}

/** An interrupted upgrade can leave a `.dist-info` without its `RECORD` beside the one that counts. */
function withRecord(disk: Disk, folders: readonly string[]): string[] {
  return folders.filter((folder) => disk.kind(join(folder, 'RECORD')) !== 'missing');
}

function find(disk: Disk, name: string, from: string): InstalledPackage | undefined {
  const environment = findEnvironment(disk, from);
  const [distInfo, ...others] = withRecord(disk, environment ? distInfoFolders(disk, name, environment) : []);
  if (!distInfo || others.length > 0) return undefined;
  const found = packageAt(disk, distInfo);
  return isEditable(disk, distInfo) && !found.hasSkills() ? undefined : found;
}

function notFound(disk: Disk, name: string, from: string): SkillsError {
  const failure = (reason: string, hint: string): SkillsError =>
    new SkillsError('source_not_found', `cannot read pypi:${name}: ${reason}`, hint);
  const environment = findEnvironment(disk, from);
  if (!environment) {
    const hint = 'install your dependencies in .venv, or set UV_PROJECT_ENVIRONMENT, VIRTUAL_ENV or CONDA_PREFIX.';
    return failure('it is not installed, since there is no Python environment', hint);
  }
  const where = displayPath(disk.root, environment);
  const folders = distInfoFolders(disk, name, environment);
  if (folders.length === 0) {
    const hint = `install it there. If you no longer use it, run \`skills remove pypi:${name}\`.`;
    return failure(`it is not installed in ${where}`, hint);
  }
  if (folders.some((folder) => isEditable(disk, folder)))
    return failure(`it is an editable install, whose files are not in ${where}`, 'name its folder as the source.');
  if (withRecord(disk, folders).length === 0)
    return failure(`${where} has no RECORD of its files`, 'install it again with pip or uv.');
  return failure(`${where} holds several versions of it`, 'uninstall them all, and install it again.');
}

/** Finds a package from the records that installers keep, so no Python has to run. */
export const PYPI: PackageFinder = { find, notFound, skillFiles: SKILL_FILES };
