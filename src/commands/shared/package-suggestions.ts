import { join } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { type Notice, SkillsError, systemCode } from '../../base/errors.js';
import { type DirectDependency, directDependencies } from '../../project/detect/direct-dependencies.js';
import { PACKAGE_NAME } from '../../project/launcher.js';
import type { LoadedProject } from '../../project/load.js';
import { packageAddress } from '../../sources/packages/name.js';
import { findPackage } from '../../sources/packages/open.js';

function hasSkills(dependency: DirectDependency, { disk }: LoadedProject): boolean {
  try {
    return findPackage(disk, dependency, dependency.folder)?.hasSkills() ?? false;
  } catch (error) {
    // A suggestion is not worth failing for, so a package that may not be read counts as one without skills.
    if (systemCode(error)) return false;
    throw error;
  }
}

/** Whether the config takes the package already, by its name or as a folder in `node_modules`. */
function isInConfig(dependency: DirectDependency, { config }: LoadedProject): boolean {
  const folder = join('/node_modules', dependency.name, '/');
  return [config.registry, ...config.requests].some(
    ({ address }) => address.id === packageAddress(dependency) || join(address.location, '/').includes(folder),
  );
}

/** Points out the direct dependencies that ship skills and that the config does not name. It installs nothing. */
export async function suggestPackages(loaded: LoadedProject): Promise<Notice[]> {
  if (loaded.project.global) return [];
  const dependencies = await directDependencies(loaded.disk, { offline: true }).catch((error: unknown) => {
    // A partial clone may lack a manifest, which is not worth a download either.
    if (error instanceof SkillsError) return [];
    throw error;
  });
  // The skills in this tool's own package are the built-in registry.
  const unused = dependencies.filter((item) => item.name !== PACKAGE_NAME && !isInConfig(item, loaded));
  return [...groupBy(unused, packageAddress)]
    .filter(([, uses]) => uses.some((dependency) => hasSkills(dependency, loaded)))
    .map(([address, [{ name }]]) => ({
      level: 'info',
      code: 'package_has_skills',
      message: `The dependency ${name} has skills; \`skills add ${address}\` installs them.`,
    }));
}
