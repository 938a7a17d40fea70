import { dirname, resolve } from 'node:path';
import { type Agent, agentNames, findAgent, inTableOrder } from '../../agents/table.js';
import { isRecord } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decodeForParsing } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { globProblem } from '../../base/glob-syntax.js';
import { enforceLimit } from '../../base/limits.js';
import { isReservedName, pathProblem } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { oneLine } from '../../base/text.js';
import type { FileScope } from '../../model/file-scope.js';
import { splitList } from '../../model/front-matter/lists.js';
import { isValidName, toValidName } from '../../model/names.js';
import { invalidRefError, isSafeRef, parseAddress, type SourceAddress } from '../../sources/address.js';
import type { Project } from '../locate.js';
import type { ConfigFile, KeyPath } from './file.js';
import type { RawCategory, RawConfig } from './schema.js';
import type { Origin, Pattern, PinnedName, Settings, SourceRequest } from './types.js';
import { readWrittenAddress } from './written-address.js';

/** In place of a category's name, this stands for every category that the config does not name. */
export const ALL_CATEGORIES = '*';
/** The category whose ref can also be set by `specialists_ref`. */
export const SPECIALISTS = 'specialists';

/** A list of names as the config allows it: a YAML list, or one string with commas. */
type Names = string | readonly (string | null)[] | null | undefined;

export function readPatterns(file: ConfigFile, value: Names, ...path: KeyPath): Pattern[] {
  return (typeof value === 'string' ? splitList(value) : (value ?? [])).flatMap((item, index) => {
    const where = file.where(...path, index);
    const problem = item && globProblem(item);
    if (problem) throw new SkillsError('config_invalid', `${where}: the glob ${problem}`, 'write a simpler one.');
    return item?.trim() ? { text: item.trim(), where } : [];
  });
}

function requireProjectPath(written: string, where: string): string {
  const path = written
    .trim()
    .replaceAll('\\', '/')
    .replace(/^(\.\/)+|\/+$/g, '');
  const problem = pathProblem(path);
  if (problem)
    throw new SkillsError(
      'config_invalid',
      `${where}: the path "${written}" ${problem}`,
      'write a relative path without "..".',
    );
  return path;
}

function requireValidName(name: string, where: string): string {
  if (isValidName(name) && !isReservedName(name)) return name;
  const example = toValidName(isReservedName(name) ? `my-${name}` : name);
  const hint = `write up to 64 of a-z, 0-9 and single hyphens, such as "${example}".`;
  throw new SkillsError('config_invalid', `${where}: "${name}" is not a valid name`, hint);
}

export function requireAgent(name: string, where: string): Agent {
  const agent = findAgent(name);
  if (agent) return agent;
  throw new SkillsError(
    'config_invalid',
    `${where}: unknown agent "${name}"`,
    `${didYouMean(name, agentNames())}\`skills init --help\` lists them all.`,
  );
}

function readAgents(file: ConfigFile): Agent[] | undefined {
  const { agents } = file.raw;
  if (agents === undefined || agents === null) return undefined;
  const listed = (typeof agents === 'string' ? splitList(agents) : agents).map((entry, index): Agent => {
    const where = file.where('agents', index);
    if (typeof entry === 'string') return requireAgent(entry, where);
    if (findAgent(entry.id))
      throw new SkillsError('config_invalid', `${where}: "${entry.id}" is a built-in agent`, 'give yours another id.');
    const folder = requireProjectPath(entry.skills, where);
    const bridge = entry.bridge ? { path: requireProjectPath(entry.bridge, where) } : undefined;
    return { id: requireValidName(entry.id, where), folder, userFolder: folder, signs: [], bridge };
  });
  // Other tools write an empty list where the user has chosen nothing.
  return listed.length > 0 ? inTableOrder(listed) : undefined;
}

export function readOrigin(
  file: ConfigFile,
  address: SourceAddress,
  written: string | null | undefined,
  refPath: KeyPath,
  base = '',
): Origin {
  const ref = written?.trim() || undefined;
  const refWhere = file.where(...refPath);
  if (ref !== undefined && !isSafeRef(ref)) {
    throw invalidRefError('config_invalid', ref, refWhere);
  }
  return { address, ref, base, refPath, refWhere };
}

/** A glob may be written with backslashes or a leading "./". A list of nothing but exclusions starts from all paths. */
function readFileScope(file: ConfigFile, raw: RawCategory, path: KeyPath): FileScope | undefined {
  const globs = readPatterns(file, raw.files, ...path, 'files').map(({ text, where }) => {
    const glob = text.replace(/^!\s*/, '').replace(/\\(?![[\]{}])/g, '/');
    if (/^(~|[a-z]:)\/|(^|\/)\.\.(\/|$)/i.test(glob)) {
      const hint = "write it from the project's root, as in apps/web/**.";
      throw new SkillsError('config_invalid', `${where}: "${text}" leads out of the project`, hint);
    }
    const relative = glob.replace(/^(\.?\/)+|^\.$/, '').replace(/\/+$/, '/**') || '**';
    // A bare name fits at any depth, so `/infra` keeps the slash that ties it to the root.
    const fromRoot = /^\.?\//.test(glob) && !/\/|^\*\*$/.test(relative) ? `/${relative}` : relative;
    return text.startsWith('!') ? `!${fromRoot}` : fromRoot;
  });
  if (globs.length === 0) return undefined;
  return globs.every((glob) => glob.startsWith('!')) ? ['**', ...globs] : globs;
}

function readFilter(
  file: ConfigFile,
  raw: RawCategory,
  path: KeyPath,
): Pick<SourceRequest, 'path' | 'where' | 'include' | 'exclude' | 'files' | 'about'> {
  const include =
    raw.include === undefined || raw.include === null ? undefined : readPatterns(file, raw.include, ...path, 'include');
  return {
    path,
    where: file.where(...path),
    include,
    exclude: readPatterns(file, raw.exclude, ...path, 'exclude'),
    files: readFileScope(file, raw, path),
    about: oneLine(raw.about ?? '') || undefined,
  };
}

/**
 * Whether an entry of `skills` or `sources` installs nothing. Merging the presets removes the key `inherited`, so an entry
 * that still has that key matches no entry of a preset.
 */
export function isLeftOut({ enabled, inherited }: Pick<RawCategory, 'enabled' | 'inherited'>): boolean {
  return enabled === false || inherited === true;
}

interface CategoryEntry {
  readonly name: string;
  readonly raw: RawCategory;
  readonly path: KeyPath;
}

/** Reads `skills`, whether it is a map, a list or one string. */
export function readCategoryEntries(file: ConfigFile): CategoryEntry[] {
  const { skills } = file.raw;
  const entry = (written: string, raw: RawCategory, key: PropertyKey): CategoryEntry => ({
    name: toValidName(written, written),
    raw,
    path: ['skills', key],
  });
  if (!isRecord(skills))
    return readPatterns(file, skills as Names, 'skills').map(({ text }, index) => entry(text, {}, index));
  return Object.entries(skills).map(([name, raw]) =>
    entry(name, typeof raw === 'boolean' ? { enabled: raw } : (raw ?? {}), name),
  );
}

function readCategories(file: ConfigFile, entries: readonly CategoryEntry[], registry: SourceAddress): SourceRequest[] {
  const { specialists_ref: specialistsRef } = file.raw;
  const specialistsOrigin = specialistsRef && readOrigin(file, registry, specialistsRef, ['specialists_ref']);
  const requests = entries
    .filter((entry) => !isLeftOut(entry.raw))
    .map(({ name, raw, path }): SourceRequest => {
      const usesSpecialistsRef = specialistsOrigin && name === SPECIALISTS && !raw.ref;
      const origin = usesSpecialistsRef ? specialistsOrigin : readOrigin(file, registry, raw.ref, [...path, 'ref']);
      return { kind: 'category', name, ...origin, ...readFilter(file, raw, path), rename: new Map() };
    });
  // Where "*" takes in the specialists, they need a request of their own to follow `specialists_ref`.
  const wildcard = requests.find((request) => request.name === ALL_CATEGORIES);
  if (wildcard && specialistsOrigin && !entries.some((entry) => entry.name === SPECIALISTS))
    requests.push({ ...wildcard, ...specialistsOrigin, name: SPECIALISTS });
  return requests;
}

/** In a source's `path`, "." and "/" both mean its root, which is the empty string here. */
export function readSourceBase(written: string | null | undefined, where: string): string {
  if (!written || ['.', '/', './'].includes(written)) return '';
  return requireProjectPath(written.replace(/^\//, ''), where);
}

function readSource(
  file: ConfigFile,
  entry: NonNullable<RawConfig['sources']>[number],
  index: number,
  folder: string,
): SourceRequest {
  const raw = typeof entry === 'string' ? { from: entry } : entry;
  const path = ['sources', index];
  // The keys `ref` and `path` win over what the address says.
  const written = readWrittenAddress(raw.from, folder, file.where(...path));
  const address = parseAddress(written.from, folder, file.where(...path));
  const base = readSourceBase(raw.path ?? written.path, file.where(...path, 'path'));
  const isRefInAddress = !raw.ref && written.ref !== undefined;
  const renames = Object.entries(raw.rename ?? {}).map(
    ([oldName, newName]) => [oldName, requireValidName(newName, file.where(...path, 'rename', oldName))] as const,
  );
  return {
    kind: 'source',
    name: address.label,
    ...readOrigin(file, address, raw.ref || written.ref, [...path, 'ref'], base),
    addressWithoutRef: isRefInAddress ? { from: written.from, path: raw.path ? undefined : written.path } : undefined,
    ...readFilter(file, raw, path),
    plugins:
      raw.plugins === undefined || raw.plugins === null
        ? undefined
        : readPatterns(file, raw.plugins, ...path, 'plugins'),
    category: raw.category ? requireValidName(raw.category.toLowerCase(), file.where(...path, 'category')) : undefined,
    rename: new Map(renames),
  };
}

function readWorkflows(file: ConfigFile, address: SourceAddress): SourceRequest[] {
  const { workflows, workflows_ref: ref } = file.raw;
  const include = typeof workflows === 'boolean' ? undefined : readPatterns(file, workflows, 'workflows');
  if (workflows !== true && !include?.length) return [];
  const origin = readOrigin(file, address, ref, ['workflows_ref']);
  const filter = { ...readFilter(file, {}, ['workflows']), include };
  return [{ kind: 'workflows', name: 'workflows', ...origin, ...filter, rename: new Map() }];
}

/** An override may be written with backslashes, a leading "./" or "/", or a trailing slash with wildcards. */
function normalizeOverride(path: string): string {
  return path.replaceAll('\\', '/').replace(/^(\.?\/)+|(\/\*{0,2})+$/g, '');
}

function readPins(file: ConfigFile, registry: SourceAddress): PinnedName[] {
  return Object.entries(file.raw.pins ?? {}).flatMap(([name, written]) => {
    const { ref, refPath, refWhere } = readOrigin(file, registry, written, ['pins', name]);
    return ref === undefined ? [] : { name, ref, refPath, refWhere };
  });
}

/** `folder` is where the file lies, which relative sources start from. `registry` is set if another file names it. */
export function readSettings(file: ConfigFile, folder: string, registry?: SourceAddress): Settings {
  const { raw } = file;
  const address = registry ?? parseAddress(raw.registry?.trim() || undefined, folder, file.where('registry'));
  const entries = readCategoryEntries(file);
  const categories = readCategories(file, entries, address);
  const readStrings = (key: 'custom_overrides' | 'allow_hidden'): string[] =>
    readPatterns(file, raw[key], key).map((pattern) => pattern.text);
  return {
    registry: readOrigin(file, address, undefined, ['registry']),
    agents: readAgents(file),
    requests: [
      ...categories,
      ...(raw.sources ?? []).flatMap((entry, index) =>
        typeof entry === 'object' && isLeftOut(entry) ? [] : readSource(file, entry, index, folder),
      ),
      ...readWorkflows(file, address),
    ],
    disabledCategories: entries.filter((entry) => isLeftOut(entry.raw)).map((entry) => entry.name),
    overrides: readStrings('custom_overrides').map(normalizeOverride),
    pins: readPins(file, address),
    mirror: raw.mirror ?? false,
    prune: raw.prune ?? true,
    detect: raw.detect ?? true,
    gitignore: raw.gitignore ?? false,
    formatterIgnores: raw.formatter_ignores ?? true,
    context: {
      budget: raw.context?.budget ?? undefined,
      always: readPatterns(file, raw.context?.always, 'context', 'always'),
      deferred: readPatterns(file, raw.context?.deferred, 'context', 'deferred'),
    },
    hooks: raw.hooks ?? false,
    mcp: typeof raw.mcp === 'boolean' ? raw.mcp : (raw.mcp?.enabled ?? false),
    stats: raw.stats ?? false,
    allowHidden: readStrings('allow_hidden'),
    warnings: file.warnings,
  };
}

export function readConfigText(project: Project, disk: Disk): string {
  enforceLimit('settings', disk.size(disk.realPath(project.config)), project.config, 'config_invalid');
  const bytes = disk.read(project.config);
  if (!bytes) throw new SkillsError('config_missing', `${project.config} is not a file`, '`skills init` writes one.');
  return decodeForParsing(bytes, project.config, 'config_invalid');
}

/** The folder that the config's relative paths start from. */
export function configFolderOf({ root, config }: Project): string {
  return dirname(resolve(root, config));
}
