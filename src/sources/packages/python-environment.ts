import { join, resolve } from 'node:path';
import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { foldersUpFrom } from '../../base/paths.js';
import { realFolder } from './installed.js';

/**
 * The first environment that exists, of uv's setting, the nearest `.venv` and the two kinds of active environment.
 * A package that it lacks is not looked for in the next one, since the project would not run with that copy.
 */
export function findEnvironment(disk: Disk, from: string): string | undefined {
  const nearest = (path: string | undefined): string | undefined => {
    if (!path) return undefined;
    for (const candidate of unique(foldersUpFrom(from).map((folder) => resolve(folder, path))))
      if (realFolder(disk, candidate)) return candidate;
    return undefined;
  };
  return (
    nearest(disk.variable('UV_PROJECT_ENVIRONMENT')) ??
    nearest('.venv') ??
    nearest(disk.variable('VIRTUAL_ENV')) ??
    nearest(disk.variable('CONDA_PREFIX'))
  );
}

/** An environment that was made again with another Python keeps the old one's folder, which is then not in use. */
function foldersInUse(disk: Disk, environment: string, folders: readonly string[]): readonly string[] {
  const settings = decode(disk.readOrEmpty(join(environment, 'pyvenv.cfg')));
  const version = /^version(?:_info)? *= *(\d+\.\d+)/m.exec(settings)?.[1];
  const matching = folders.filter((folder) => /\d+\.\d+/.exec(folder)?.[0] === version);
  return matching.length > 0 ? matching : folders;
}

/** The folders that an environment's packages are installed in, on Unix or on Windows. */
export function sitePackagesOf(disk: Disk, environment: string): string[] {
  const unixFolders = ['lib', 'lib64'].flatMap((lib) => {
    const pythons = disk.list(join(environment, lib), { name: /^(python|pypy)\d/ }).map(({ name }) => name);
    return foldersInUse(disk, environment, pythons).map((python) => join(lib, python));
  });
  const folders = [...unixFolders, 'Lib'].map((folder) => join(environment, folder, 'site-packages'));
  return unique(folders.flatMap((folder) => realFolder(disk, folder) ?? []));
}
