import { SkillsError } from '../../base/errors.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import type { NetworkOptions } from '../../sources/network.js';
import type { PackageName } from '../../sources/packages/name.js';

function refuseUnusablePackage({ address, ref, refWhere }: Origin, isGlobal: boolean): void {
  if (isGlobal) {
    throw new SkillsError(
      'source_invalid',
      `${refWhere}: ${address.label} is a dependency of one project, so it cannot be a user-wide source`,
      `run \`skills add ${address.label}\` without --global, in each project that uses it.`,
    );
  }
  if (ref !== undefined) {
    throw new SkillsError(
      'source_invalid',
      `${refWhere}: ${address.label} takes no ref, because its skills come from the installed version`,
      'leave the ref out, and choose the version with your package manager.',
    );
  }
}

/** Checks the requests for a package, and gives the project's folders that depend on it. */
export async function packageDependents(
  wanted: PackageName,
  origins: readonly Origin[],
  { project, disk }: Pick<LoadedProject, 'project' | 'disk'>,
  network: NetworkOptions,
): Promise<string[]> {
  for (const origin of origins) refuseUnusablePackage(origin, project.global);
  const { dependentsOf, directDependencies } = await import('../../project/detect/direct-dependencies.js');
  return dependentsOf(wanted, await directDependencies(disk, network));
}
