import { dirname } from 'node:path';
import { type Agent, agentNames, findAgent, inTableOrder } from '../../agents/table.js';
import { isRecord } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { globProblem } from '../../base/glob-syntax.js';
import { enforceLimit } from '../../base/limits.js';
import { isReservedName, nameOf, pathProblem } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { splitList } from '../../model/lenient-yaml.js';
import { isValidName, toValidName } from '../../model/names.js';
import { type Address, isSafeRef, parseAddress } from '../../sources/address.js';
import type { Project } from '../locate.js';
import { type ConfigFile, type KeyPath, readConfigFile } from './file.js';
import type { RawCategory, RawConfig } from './schema.js';

export const ALL = '*';
export const SPECIALISTS = 'specialists';

/** A name or glob, and where the config has it. */
export interface Pattern {
  readonly text: string;
  readonly where: string;
}

/** A source at a ref. */
export interface Origin {
  readonly address: Address;
  readonly ref: string | undefined;
  /** The folder of the source to look in. */
  readonly base: string;
  /** The keys that lead to the ref in the config. */
  readonly refPath: KeyPath;
  readonly refWhere: string;
  /** A category whose commit is locked apart from the others at this ref. */
  readonly pinnedSeparately?: string;
}

/** One category of the registry, its workflows, or one further source. */
export interface SourceRequest extends Origin {
  readonly kind: 'category' | 'source' | 'workflows';
  /** The category, `*` for all the others, or the source's label. */
  readonly name: string;
  readonly path: KeyPath;
  readonly where: string;
  readonly include: readonly Pattern[] | undefined;
  readonly exclude: readonly Pattern[];
  readonly category?: string;
  readonly rename: ReadonlyMap<string, string>;
}

export interface Config {
  readonly registry: Origin;
  /** `undefined`: detect them. */
  readonly agents: readonly Agent[] | undefined;
  /** Categories first, then sources, in the order written, then the workflows. */
  readonly requests: readonly SourceRequest[];
  readonly disabled: readonly string[];
  readonly overrides: readonly string[];
  readonly prune: boolean;
  readonly detect: boolean;
  readonly gitignore: boolean;
  readonly context: {
    readonly budget: number | undefined;
    readonly always: readonly Pattern[];
    readonly deferred: readonly Pattern[];
  };
  readonly hooks: boolean;
  readonly mcp: boolean;
  readonly stats: boolean;
  readonly allowHidden: readonly string[];
  readonly warnings: readonly Notice[];
}

type Names = string | readonly (string | null)[] | null | undefined;

function readPatterns(file: ConfigFile, value: Names, ...path: KeyPath): Pattern[] {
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
  const hint = `a name is up to 64 of a-z, 0-9 and single hyphens, such as "${toValidName(isReservedName(name) ? `my-${name}` : name)}".`;
  throw new SkillsError('config_invalid', `${where}: "${name}" is not a valid name`, hint);
}

export function knownAgent(name: string, where: string): Agent {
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
  const chosen = (typeof agents === 'string' ? splitList(agents) : agents).map((entry, index): Agent => {
    const where = file.where('agents', index);
    if (typeof entry === 'string') return knownAgent(entry, where);
    if (findAgent(entry.id))
      throw new SkillsError('config_invalid', `${where}: "${entry.id}" is a built-in agent`, 'give yours another id.');
    const folder = requireProjectPath(entry.skills, where);
    const bridge = entry.bridge ? { path: requireProjectPath(entry.bridge, where) } : undefined;
    return { id: requireValidName(entry.id, where), folder, userFolder: folder, signs: [], bridge };
  });
  if (chosen.length === 0)
    throw new SkillsError(
      'config_invalid',
      `${file.where('agents')}: the list of agents is empty`,
      'name one, or remove the key to detect them.',
    );
  return inTableOrder(chosen);
}

function readOrigin(
  file: ConfigFile,
  address: Address,
  written: string | null | undefined,
  refPath: KeyPath,
  base = '',
): Origin {
  const ref = written?.trim() || undefined;
  const refWhere = file.where(...refPath);
  if (ref !== undefined && !isSafeRef(ref)) {
    throw new SkillsError(
      'config_invalid',
      `${refWhere}: "${ref}" is not a valid name for a branch, tag or commit`,
      'a ref cannot start with "-" or hold spaces or ":".',
    );
  }
  return { address, ref, base, refPath, refWhere };
}

function readFilter(
  file: ConfigFile,
  raw: RawCategory,
  path: KeyPath,
): Pick<SourceRequest, 'path' | 'where' | 'include' | 'exclude'> {
  const include =
    raw.include === undefined || raw.include === null ? undefined : readPatterns(file, raw.include, ...path, 'include');
  return { path, where: file.where(...path), include, exclude: readPatterns(file, raw.exclude, ...path, 'exclude') };
}

function categoryEntries(file: ConfigFile): { name: string; raw: RawCategory; path: KeyPath }[] {
  const { skills } = file.raw;
  if (!isRecord(skills))
    return readPatterns(file, skills as Names, 'skills').map(({ text }, index) => ({
      name: text,
      raw: {},
      path: ['skills', index],
    }));
  return Object.entries(skills).map(([name, raw]) => ({
    name,
    raw: typeof raw === 'boolean' ? { enabled: raw } : (raw ?? {}),
    path: ['skills', name],
  }));
}

function readSource(
  file: ConfigFile,
  entry: NonNullable<RawConfig['sources']>[number],
  index: number,
  folder: string,
): SourceRequest {
  const raw = typeof entry === 'string' ? { from: entry } : entry;
  const path = ['sources', index];
  const address = parseAddress(raw.from, folder, file.where(...path));
  const base =
    raw.path && !/^[./]$|^\.\/$/.test(raw.path)
      ? requireProjectPath(raw.path.replace(/^\//, ''), file.where(...path, 'path'))
      : '';
  const renames = Object.entries(raw.rename ?? {}).map(
    ([old, name]) => [old, requireValidName(name, file.where(...path, 'rename', old))] as const,
  );
  return {
    kind: 'source',
    name: address.label,
    ...readOrigin(file, address, raw.ref, [...path, 'ref'], base),
    ...readFilter(file, raw, path),
    category: raw.category ? requireValidName(raw.category.toLowerCase(), file.where(...path, 'category')) : undefined,
    rename: new Map(renames),
  };
}

function readWorkflows(file: ConfigFile, address: Address): SourceRequest[] {
  const { workflows, workflows_ref: ref } = file.raw;
  const include = typeof workflows === 'boolean' ? undefined : readPatterns(file, workflows, 'workflows');
  if (workflows !== true && !include?.length) return [];
  const from = readOrigin(file, address, ref, ['workflows_ref']);
  return [
    {
      kind: 'workflows',
      name: 'workflows',
      ...from,
      ...readFilter(file, {}, ['workflows']),
      include,
      rename: new Map(),
    },
  ];
}

/** `folder` is where the file lies, and `name` is what messages call it. */
export function parseConfig(text: string, name: string, folder: string): Config {
  const file = readConfigFile(text, name);
  const { raw } = file;
  const address = parseAddress(raw.registry?.trim() || undefined, folder, file.where('registry'));
  const specialists = raw.specialists_ref
    ? readOrigin(file, address, raw.specialists_ref, ['specialists_ref'])
    : undefined;
  const entries = categoryEntries(file).map((entry) => ({
    ...entry,
    name: entry.name === ALL ? ALL : toValidName(entry.name, entry.name),
  }));
  const categories = entries
    .filter((entry) => entry.raw.enabled !== false)
    .map(({ name, raw, path }): SourceRequest => {
      const from =
        name === SPECIALISTS && !raw.ref && specialists
          ? specialists
          : readOrigin(file, address, raw.ref, [...path, 'ref']);
      return { kind: 'category', name, ...from, ...readFilter(file, raw, path), rename: new Map() };
    });
  const all = categories.find((category) => category.name === ALL);
  if (all && specialists && !entries.some((entry) => entry.name === SPECIALISTS))
    categories.push({ ...all, ...specialists, name: SPECIALISTS });
  const texts = (value: Names): string[] => readPatterns(file, value).map((pattern) => pattern.text);
  return {
    registry: readOrigin(file, address, undefined, ['registry']),
    agents: readAgents(file),
    requests: [
      ...categories,
      ...(raw.sources ?? []).map((entry, index) => readSource(file, entry, index, folder)),
      ...readWorkflows(file, address),
    ],
    disabled: entries.filter((entry) => entry.raw.enabled === false).map((entry) => entry.name),
    overrides: texts(raw.custom_overrides).map((path) =>
      path.replaceAll('\\', '/').replace(/^(\.?\/)+|(\/\*{0,2})+$/g, ''),
    ),
    prune: raw.prune ?? true,
    detect: raw.detect ?? true,
    gitignore: raw.gitignore ?? false,
    context: {
      budget: raw.context?.budget ?? undefined,
      always: readPatterns(file, raw.context?.always, 'context', 'always'),
      deferred: readPatterns(file, raw.context?.deferred, 'context', 'deferred'),
    },
    hooks: raw.hooks ?? false,
    mcp: typeof raw.mcp === 'boolean' ? raw.mcp : (raw.mcp?.enabled ?? false),
    stats: raw.stats ?? false,
    allowHidden: texts(raw.allow_hidden),
    warnings: file.warnings,
  };
}

export function readConfigText(project: Project, disk: Disk): string {
  enforceLimit('settings', disk.size(disk.realPath(project.config)), project.config, 'config_invalid');
  const bytes = disk.read(project.config);
  if (!bytes) throw new SkillsError('config_missing', `${project.config} is not a file`, '`skills init` writes one.');
  return decode(bytes);
}

/** The project's config, or what it would be with this text. */
export function loadConfig(project: Project, disk: Disk, text: string = readConfigText(project, disk)): Config {
  return parseConfig(text, nameOf(project.config), dirname(disk.absolute(project.config)));
}
