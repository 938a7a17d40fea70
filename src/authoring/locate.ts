import { join } from 'node:path';
import { Disk } from '../base/disk.js';
import { foldersUpFrom } from '../base/paths.js';
import { lstat } from '../base/probe.js';
import { foldersUpToTop } from '../project/work-tree.js';

// `match` and `show` ask on every run whether they are in a registry, so this file loads no parser.

export const REGISTRY_CONFIG = 'skillsrc.registry.yaml';
export const BASELINE_FILE = 'skillsrc.baseline.json';
export const MARKETPLACE_FILE = '.claude-plugin/marketplace.json';

function firstHolding(folders: readonly string[], paths: readonly string[]): string | undefined {
  return folders.find((folder) => paths.some((path) => lstat(join(folder, path))));
}

/** Finds the nearest folder, at or above this one, that says that it is a registry. */
export function findRegistryRoot(folder: string): string | undefined {
  return firstHolding(foldersUpFrom(folder), ['skills/metadata.json', REGISTRY_CONFIG]);
}

/**
 * Finds a registry even if it does not say that it is one. A folder with `skills/`, `plugins/` or a marketplace catalogue counts
 * too, but only up to the top of the Git repository.
 */
export function guessRegistryRoot(folder: string): string | undefined {
  return (
    findRegistryRoot(folder) ??
    firstHolding([folder, ...foldersUpToTop(new Disk(folder))], ['skills', 'plugins', MARKETPLACE_FILE])
  );
}

/** The folder whose config and baseline apply to a folder of skills, or in which they would be written. */
export function findSettingsFolder(folder: string): string {
  return firstHolding(foldersUpFrom(folder), [REGISTRY_CONFIG, BASELINE_FILE]) ?? folder;
}
