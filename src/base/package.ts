import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { version } from '../../package.json';

export const VERSION: string = version;

/** The folder of this package, whether the code runs from dist/ or from src/. */
export function packageRoot(): string {
  let folder = __dirname;
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

/** A checkout has the built-in registry in its root. The package has it in `dist/`, where the build copies it. */
export function builtInRegistryFolder(): string {
  const root = packageRoot();
  return existsSync(join(root, 'skills/metadata.json')) ? root : join(root, 'dist/registry');
}
