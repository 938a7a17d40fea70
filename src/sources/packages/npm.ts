import { join } from 'node:path';
import { valueAt } from '../../base/collections.js';
import { type Disk, FOLDERS } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { foldersUpFrom } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { SKILL_FILE } from '../../model/skill.js';
import { readWholeFolder } from '../folder.js';
import { type InstalledPackage, type PackageFinder, plainVersion, realFolder } from './installed.js';

const SKILLS_FOLDERS = ['skills', 'dist/skills', '.agents/skills'];
const SKILL_FILES = /^(?:(?:skills|dist\/skills|\.agents\/skills)\/.+\/)?SKILL\.md$/i;
const PLUG_N_PLAY_LOADERS = ['.pnp.cjs', '.pnp.js'];

function hasSkills(disk: Disk, root: string): boolean {
  const files = SKILLS_FOLDERS.flatMap((folder) => disk.filesBelow(join(root, folder)));
  return disk.kind(join(root, SKILL_FILE)) === 'file' || files.some((path) => path.endsWith(`/${SKILL_FILE}`));
}

/** The folder may be a link, as pnpm and workspaces make them. One without a manifest is left over from a removal. */
function packageAt(disk: Disk, folder: string): InstalledPackage | undefined {
  const root = realFolder(disk, folder);
  const manifest = root && disk.read(join(root, 'package.json'));
  if (!root || !manifest) return undefined;
  return {
    version: plainVersion(valueAt(parseJson(decode(manifest)), 'version')),
    folder,
    hasSkills: () => hasSkills(disk, root),
    listFiles: (skip) => readWholeFolder(disk, root, skip),
  };
}

function usesPlugNPlay(disk: Disk, folder: string): boolean {
  return PLUG_N_PLAY_LOADERS.some((name) => disk.kind(join(folder, name)) === 'file');
}

/** Only Yarn's loader knows which of several unpacked versions is in use, and we run no code of a project. */
function unpluggedPackage(disk: Disk, name: string, yarnRoot: string): InstalledPackage | undefined {
  const unplugged = join(yarnRoot, '.yarn/unplugged');
  const copies = disk
    .list(unplugged, FOLDERS)
    .flatMap((entry) => packageAt(disk, join(unplugged, entry.name, 'node_modules', name)) ?? []);
  return new Set(copies.map(({ version }) => version)).size === 1 ? copies[0] : undefined;
}

function find(disk: Disk, name: string, from: string): InstalledPackage | undefined {
  for (const folder of foldersUpFrom(from)) {
    if (usesPlugNPlay(disk, folder)) return unpluggedPackage(disk, name, folder);
    const found = packageAt(disk, join(folder, 'node_modules', name));
    if (found) return found;
  }
  return undefined;
}

function notFound(disk: Disk, name: string, from: string): SkillsError {
  if (foldersUpFrom(from).some((folder) => usesPlugNPlay(disk, folder))) {
    return new SkillsError(
      'source_not_found',
      `cannot read npm:${name}: Yarn's Plug'n'Play has no single unpacked copy of it`,
      `run \`yarn unplug ${name}\`, or set \`nodeLinker: node-modules\` in .yarnrc.yml.`,
    );
  }
  return new SkillsError(
    'source_not_found',
    `cannot read npm:${name}: it is not installed in a node_modules of this project`,
    `install it with your package manager. If you no longer use it, run \`skills remove npm:${name}\`.`,
  );
}

/** Finds a package as Node does: in the nearest `node_modules` that has it. */
export const NPM: PackageFinder = { find, notFound, skillFiles: SKILL_FILES };
