import { join } from 'node:path';
import type { Layout } from '../../agents/layout.js';
import { configFilesOf } from '../../agents/table.js';
import type { Disk } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { isWithin, joinPath } from '../../base/paths.js';
import { ROUTER_FILE } from '../../indexes/router.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import { type Revision, WORKFLOW_FOLDERS } from '../../sources/tree.js';

/** An older skillsrc would replace a teammate's newer built-in skills with its own. */
export async function refuseDowngrade(locked: Revision | undefined, lockPath: string): Promise<void> {
  if (!locked?.package || locked.package === VERSION || !/^\d+\.\d+\.\d+/.test(locked.package)) return;
  const { default: compareVersions } = await import('semver/functions/compare.js');
  if (compareVersions(locked.package, VERSION, true) <= 0) return;
  const message = `${lockPath} has the built-in registry of skillsrc ${locked.package}, and this is ${VERSION}`;
  throw new SkillsError('tool_too_old', message, `upgrade skillsrc to ${locked.package} or later.`);
}

/** A sync would take such a source's own files for installed copies, and later prune them. */
export function refuseSourceInSkillsFolder({ address, base, refWhere }: Origin, disk: Disk, layout: Layout): void {
  if (address.kind !== 'folder') return;
  const source = disk.realPath(join(address.location, base));
  const isRegistry = disk.kind(joinPath(source, 'skills/metadata.json')) === 'file';
  const folder = [...layout.roots.map((root) => root.path), layout.deferredFolder].find(
    (root) => isWithin(root, source) || (isRegistry && root === joinPath(source, 'skills')),
  );
  if (folder === undefined) return;
  throw new SkillsError(
    'source_invalid',
    `${refWhere}: the source ${address.label} lies in ${folder}, which sync installs into`,
    'move those skills to a folder that no agent reads, and name that one.',
  );
}

/**
 * The absolute paths that a sync writes, which a folder source around the project must not offer back.
 * The workflow folders are not among them, since a registry keeps its own workflows in the same place.
 */
export function syncOutputs(
  loaded: Pick<LoadedProject, 'project' | 'disk' | 'config' | 'layout' | 'managedFolders'>,
): Set<string> {
  const { project, disk, config, layout, managedFolders } = loaded;
  const paths = [
    ...managedFolders,
    ...layout.agents.flatMap(configFilesOf),
    project.lock,
    ROUTER_FILE,
    ...(config.gitignore ? ['.gitignore'] : []),
  ];
  return new Set(paths.filter((path) => !WORKFLOW_FOLDERS.includes(path)).map((path) => disk.absolute(path)));
}
