import { join } from 'node:path';
import type { Disk } from '../../../base/disk.js';
import { decode } from '../../../base/encoding.js';
import { type Notice, warning } from '../../../base/errors.js';
import { joinPath, parentOf, portablePath } from '../../../base/paths.js';
import { isBinary } from '../../../base/text.js';
import type { FileChange } from '../../../model/transaction.js';
import type { LoadedProject } from '../../../project/load.js';
import { type Block, commentBlock } from '../blocks.js';
import type { GeneratedFiles } from '../indexes.js';
import type { FormatterUse } from './detect.js';
import { asGlobs, asIgnoreRules, type ProtectedPaths } from './protected-paths.js';
import { type ExclusionList, FORMATTERS, type Formatter } from './table.js';

type Input = Pick<LoadedProject, 'disk' | 'project' | 'layout' | 'state'>;

/** The formatters in use, and what they must leave alone. */
export interface Protection {
  readonly uses: readonly FormatterUse[];
  readonly paths: ProtectedPaths;
}

/** A link may lead out of the project, or to `.gitignore`, where our rules would hide the skills from Git. */
function canEdit(file: string, disk: Disk): boolean {
  return disk.realPath(file) === file && !isBinary(disk.read(file) ?? Buffer.alloc(0));
}

/** Our blocks in the formatters' ignore files. A formatter that is not in use loses its block. */
export function ignoreFileBlocks(protection: Protection | undefined, disk: Disk): Block[] {
  return FORMATTERS.flatMap((formatter) => {
    if (!('ignoreFile' in formatter.skips) || !canEdit(formatter.skips.ignoreFile, disk)) return [];
    const isUsed = protection?.uses.some((use) => use.formatter === formatter);
    return commentBlock(formatter.skips.ignoreFile, protection && isUsed ? asIgnoreRules(protection.paths) : [], disk);
  });
}

/** The config in the project's root that is to hold a formatter's exclusions, if there can be one. */
function listFileOf(
  formatter: Formatter,
  list: ExclusionList,
  uses: readonly FormatterUse[],
  disk: Disk,
): string | undefined {
  const present = uses.find((use) => use.formatter === formatter && use.folder === disk.root)?.configFiles ?? [];
  const mayCreate = list.isOptional && present.length === 0 && uses.some((use) => use.formatter === formatter);
  return mayCreate ? list.files[0] : list.files.find((file) => present.includes(file));
}

/** The major version that a config's schema or the manifest names. */
function majorVersionOf(config: Buffer | undefined, range: string | undefined): string | undefined {
  return (/\d+/.exec(range ?? '') ?? /(?<=schemas\/)\d+/.exec(config?.toString() ?? ''))?.[0];
}

/** Plans our entries in the lists of formatters' configs, and names the formatters whose list now protects the paths. */
async function planLists(
  protection: Protection | undefined,
  { disk, project, state }: Input,
): Promise<Omit<GeneratedFiles, 'notices'> & { told: Set<Formatter> }> {
  const [changes, hashes, told] = [[] as FileChange[], new Map<string, string>(), new Set<Formatter>()];
  const firstGlob = `${project.local}/**`;
  for (const formatter of FORMATTERS) {
    const { skips: list } = formatter;
    if ('ignoreFile' in list) continue;
    const target = protection && listFileOf(formatter, list, protection.uses, disk);
    const files = list.files.filter((name) => name === target || disk.read(name)?.includes(firstGlob));
    for (const path of files.filter((name) => canEdit(name, disk))) {
      const { hashOfEntries, withEntries } = await import('./exclusion-list.js');
      const before = disk.read(path);
      // The config is excluded too, since our entries are not written in the formatter's style.
      const globs =
        protection && path === target ? asGlobs({ ...protection.paths, files: [path, ...protection.paths.files] }) : [];
      const range = protection?.uses.find((use) => use.formatter === formatter)?.range;
      const entries = (globs.length > 0 && list.entriesFor?.(globs, majorVersionOf(before, range))) || globs;
      const edit = withEntries(before, path, list.key, entries, firstGlob);
      if (!edit) continue;
      const stateKey = `exclusions ${path}`;
      const backup = edit.oldHash !== undefined && edit.oldHash !== state.generated.get(stateKey);
      if (edit.bytes !== before) changes.push({ path, bytes: edit.bytes ?? null, backup });
      if (entries.length === 0) continue;
      hashes.set(stateKey, hashOfEntries(entries));
      told.add(formatter);
    }
  }
  return { changes, hashes, told };
}

/** Warns of a formatter whose settings a sync cannot write, unless they speak of the skills' folder already. */
function untoldNotice(
  { formatter, folder, configFiles }: FormatterUse,
  paths: ProtectedPaths,
  { disk, layout }: Input,
): Notice[] {
  const { name, skips } = formatter;
  const file = 'ignoreFile' in skips ? skips.ignoreFile : configFiles[0];
  if (file === undefined) return [];
  const path = portablePath(disk.root, join(folder, file));
  const prefix = portablePath(folder, disk.root);
  const lines = decode(disk.read(path) ?? Buffer.alloc(0)).split(/\r?\n/);
  const skipsProject = (line: string): boolean => prefix !== '' && line.replace(/^\/|\/\**$/g, '') === prefix;
  if (lines.some((line) => line.includes(parentOf(layout.primary) || layout.primary) || skipsProject(line))) return [];
  const globs = asGlobs(paths).map((glob) => joinPath(prefix, glob));
  const message = `${name} would rewrite or report installed files, and a sync cannot edit ${path}`;
  return [{ ...warning('formatter_not_told', message, `exclude these there: ${globs.join(' ')}`), path }];
}

/** Plans what the formatters' JSON configs need, and warns of those that the user has to edit. */
export async function planExclusionLists(protection: Protection | undefined, input: Input): Promise<GeneratedFiles> {
  const { told, ...planned } = await planLists(protection, input);
  // A formatter reads an ignore file only in the folder where it runs, and a sync writes nothing above the project.
  const isTold = ({ formatter, folder }: FormatterUse): boolean =>
    'ignoreFile' in formatter.skips
      ? folder === input.disk.root && canEdit(formatter.skips.ignoreFile, input.disk)
      : told.has(formatter);
  const notices = protection?.uses
    .filter((use) => !isTold(use))
    .flatMap((use) => untoldNotice(use, protection.paths, input));
  return { ...planned, notices: notices ?? [] };
}
