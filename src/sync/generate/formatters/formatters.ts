import { join } from 'node:path';
import type { Disk } from '../../../base/disk.js';
import { decode } from '../../../base/encoding.js';
import { type Notice, warning } from '../../../base/errors.js';
import { isWithin, joinPath, portablePath } from '../../../base/paths.js';
import { isBinary } from '../../../base/text.js';
import type { FileChange } from '../../../model/transaction.js';
import type { LoadedProject } from '../../../project/load.js';
import { type Block, commentBlock } from '../blocks.js';
import type { GeneratedFiles } from '../indexes.js';
import { detectFormatters, type FormatterUse } from './detect.js';
import { asGlobs, asIgnoreRules, type ProtectedPaths, protectedPathsOf } from './protected-paths.js';
import { FORMATTERS, type Formatter } from './table.js';

type Input = Pick<LoadedProject, 'disk' | 'project' | 'layout' | 'state' | 'config' | 'gitIgnores'>;

/** The formatters in use, and what they must leave alone. */
interface Protection {
  readonly uses: readonly FormatterUse[];
  readonly paths: ProtectedPaths;
}

/** A link may lead out of the project, or to `.gitignore`, where our rules would hide the skills from Git. */
function canEdit(file: string, disk: Disk): boolean {
  return disk.realPath(file) === file && !isBinary(disk.readOrEmpty(file));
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
function listFileOf(formatter: Formatter, uses: readonly FormatterUse[], disk: Disk): string | undefined {
  const { skips: list } = formatter;
  const ownUses = uses.filter((use) => use.formatter === formatter);
  if ('ignoreFile' in list || ownUses.length === 0) return undefined;
  const present = ownUses.find(({ folder }) => folder === disk.root)?.configFiles ?? [];
  return list.isOptional && present.length === 0 ? list.files[0] : list.files.find((file) => present.includes(file));
}

/** Finds the formatters in use, and what they must leave alone. It gives `undefined` if there are none. */
export async function findProtection(
  installation: Parameters<typeof protectedPathsOf>[0],
  input: Input,
): Promise<Protection | undefined> {
  const uses = input.config.formatterIgnores ? await detectFormatters(input) : [];
  if (uses.length === 0) return undefined;
  const listFiles = FORMATTERS.flatMap((formatter) => listFileOf(formatter, uses, input.disk) ?? []);
  return { uses, paths: protectedPathsOf(installation, input, listFiles) };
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
    const target = protection && listFileOf(formatter, protection.uses, disk);
    const files = list.files.filter((name) => name === target || disk.read(name)?.includes(firstGlob));
    for (const path of files.filter((name) => canEdit(name, disk))) {
      const { hashOfEntries, withEntries } = await import('./exclusion-list.js');
      const before = disk.read(path);
      const globs = protection && path === target ? asGlobs(protection.paths, formatter) : [];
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

/** The paths that a config of any syntax names, without the marks that make them globs or exclusions. */
function pathsNamedIn(config: string): string[] {
  const words = config.split(/[\s"',[\]]+/).map((word) => word.replace(/^!*(\.?\/|\*\*\/)?|\/\**$/g, ''));
  return words.filter(Boolean);
}

/** Warns of a formatter whose settings a sync cannot write, for as long as those settings do not name every path. */
function untoldNotice({ formatter, folder, configFiles }: FormatterUse, paths: ProtectedPaths, disk: Disk): Notice[] {
  const { name, skips } = formatter;
  const file = 'ignoreFile' in skips ? skips.ignoreFile : configFiles[0];
  if (file === undefined) return [];
  const path = portablePath(disk.root, join(folder, file));
  const prefix = portablePath(folder, disk.root);
  const named = pathsNamedIn(decode(disk.readOrEmpty(path)));
  const missing = asGlobs(paths, formatter).filter(
    (glob) => !named.some((word) => isWithin(word, glob) || isWithin(word, joinPath(prefix, glob))),
  );
  if (missing.length === 0) return [];
  const message = `${name} would rewrite or report installed files, and a sync cannot edit ${path}`;
  const hint = `exclude each of these there: ${missing.map((glob) => joinPath(prefix, glob)).join(' ')}`;
  return [{ ...warning('formatter_not_told', message, hint), path }];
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
    .flatMap((use) => untoldNotice(use, protection.paths, input.disk));
  return { ...planned, notices: notices ?? [] };
}
