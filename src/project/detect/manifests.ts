import { parse as parseToml } from 'smol-toml';
import { isRecord, valueAt } from '../../base/collections.js';
import { parseYaml } from '../../base/yaml.js';
import type { Ecosystem } from '../../model/needs.js';

/** How to read one kind of manifest. `read` gives the names of its dependencies, and throws if it is broken. */
interface Format {
  readonly name: RegExp;
  readonly ecosystem: Ecosystem;
  readonly read: (text: string) => string[];
}

/** Stands among a Swift manifest's dependencies if it builds for iOS. */
export const IOS_PLATFORM = 'platform:ios';

const keys = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : []);
const values = (value: unknown): unknown[] => (isRecord(value) ? Object.values(value) : []);
const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => match.slice(1).filter(Boolean).join(':'));
const withoutSlashComments = (text: string): string => text.replace(/(?<=^|\s)\/\/.*|(?<=^|\s)\/\*[\s\S]*?\*\//gm, '');
const withoutHashComments = (text: string): string => text.replace(/(?<=^|\s)#.*/gm, '');

function sections(document: unknown, ...names: string[]): string[] {
  if (!isRecord(document)) throw new Error('it is not a map of keys to values');
  return names.flatMap((name) => keys(document[name]));
}

function readPubspec(text: string): string[] {
  const parsed = parseYaml(text);
  if (!parsed.ok) throw new Error(`line ${parsed.line}: ${parsed.reason}`);
  return sections(parsed.value, 'dependencies', 'dev_dependencies');
}

function pythonName(requirement: unknown): string[] {
  const name =
    typeof requirement === 'string' ? /^\s*([a-z\d][\w.-]*)(?![\w.+-]*:\/\/)/i.exec(requirement)?.[1] : undefined;
  return name ? [name.replace(/[_.]+/g, '-')] : [];
}

function readPyproject(text: string): string[] {
  const document = parseToml(text);
  const poetry = valueAt(document, 'tool', 'poetry');
  return [
    valueAt(document, 'project', 'dependencies'),
    values(valueAt(document, 'project', 'optional-dependencies')),
    values(valueAt(document, 'dependency-groups')),
    valueAt(document, 'tool', 'uv', 'dev-dependencies'),
    [poetry, ...values(valueAt(poetry, 'group'))].map((group) => [
      keys(valueAt(group, 'dependencies')),
      keys(valueAt(group, 'dev-dependencies')),
    ]),
  ]
    .flat(3)
    .flatMap(pythonName);
}

function readPom(text: string): string[] {
  if (!text.includes('</project>') && !/<project[^>]*\/>/.test(text)) throw new Error('it has no closing </project>');
  const xml = text.replace(/<!--[\s\S]*?-->|<exclusions>[\s\S]*?<\/exclusions>/g, '');
  return [...xml.matchAll(/<(dependency|parent|plugin)>([\s\S]*?)<\/\1>/g)].map(([, , inner = '']) =>
    ['groupId', 'artifactId'].map((tag) => new RegExp(`<${tag}>\\s*([^<\\s]*)`).exec(inner)?.[1] ?? '').join(':'),
  );
}

function readGradle(text: string): string[] {
  const code = withoutSlashComments(text);
  return [
    ...captures(code, /["']([\w.-]+:[\w.-]+)(?::[^"'\n]*)?["']/g),
    ...captures(code, /\bgroup\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)/g),
    ...captures(code, /\b(?:id|plugin\s*[:=])\s*\(?\s*["']([\w.-]+)["']/g),
    ...captures(code, /\bkotlin\(\s*"([\w.-]+)"/g).map((plugin) => `org.jetbrains.kotlin.${plugin}`),
    ...(/^\s*android\s*\{/m.test(code) ? ['com.android.application'] : []),
  ];
}

function readVersionCatalog(text: string): string[] {
  const document = parseToml(text);
  const coordinate = (entry: unknown): string =>
    String(
      typeof entry === 'string'
        ? entry
        : (valueAt(entry, 'module') ?? valueAt(entry, 'id') ?? `${valueAt(entry, 'group')}:${valueAt(entry, 'name')}`),
    );
  return [
    ...values(document.libraries).map((entry) => coordinate(entry).split(':').slice(0, 2).join(':')),
    ...values(document.plugins).map((entry) => coordinate(entry).split(':')[0] ?? ''),
  ];
}

function readCargo(text: string): string[] {
  const document = parseToml(text);
  const tables = [document, document.workspace, ...values(document.target)].filter(isRecord);
  return tables.flatMap((table) => sections(table, 'dependencies', 'dev-dependencies', 'build-dependencies'));
}

function readSwiftPackage(text: string): string[] {
  const code = withoutSlashComments(text);
  return [
    ...captures(code, /url:\s*"[^"]*?([\w.-]+?)(?:\.git)?\/?"/g),
    ...(/\.iOS\(/.test(code) ? [IOS_PLATFORM] : []),
  ];
}

function readPodfile(text: string): string[] {
  const code = withoutHashComments(text);
  return [
    ...captures(code, /^\s*pod\s*\(?["']([^"'/]+)/gm),
    ...(/platform\s*\(?:(osx|macos|tvos)/.test(code) ? [] : [IOS_PLATFORM]),
  ];
}

export const FORMATS: readonly Format[] = [
  {
    name: /package\.json/,
    ecosystem: 'npm',
    read: (text) =>
      sections(JSON.parse(text), 'dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'),
  },
  { name: /pubspec\.yaml/, ecosystem: 'pub', read: readPubspec },
  {
    name: /go\.mod/,
    ecosystem: 'go',
    read: (text) => captures(text, /^[ \t]*(?:require[ \t]+)?([\w.-]+\/\S+)[ \t]+v\d(?!.*(?:\/\/ indirect|=>))/gm),
  },
  { name: /pyproject\.toml/, ecosystem: 'pypi', read: readPyproject },
  {
    name: /(?:[\w.]+[-_])?requirements(?:[-_.][\w.-]+)?\.(?:txt|in)/,
    ecosystem: 'pypi',
    read: (text) => text.split('\n').flatMap(pythonName),
  },
  {
    name: /composer\.json/,
    ecosystem: 'composer',
    read: (text) => sections(JSON.parse(text), 'require', 'require-dev'),
  },
  { name: /pom\.xml/, ecosystem: 'maven', read: readPom },
  { name: /build\.gradle(?:\.kts)?/, ecosystem: 'maven', read: readGradle },
  { name: /[\w-]+\.versions\.toml/, ecosystem: 'maven', read: readVersionCatalog },
  { name: /Podfile/, ecosystem: 'swift', read: readPodfile },
  { name: /Package\.swift/, ecosystem: 'swift', read: readSwiftPackage },
  {
    name: /project\.pbxproj/,
    ecosystem: 'swift',
    read: (text) => (text.includes('IPHONEOS_DEPLOYMENT_TARGET') ? [IOS_PLATFORM] : []),
  },
  { name: /Cargo\.toml/, ecosystem: 'cargo', read: readCargo },
  {
    name: /Gemfile/,
    ecosystem: 'gem',
    read: (text) => captures(withoutHashComments(text), /^\s*gem\s*\(?["']([^"']+)/gm),
  },
];

/** Any text file in a `requirements/` folder is a requirements file. */
export function formatOf(path: string): Format | undefined {
  const name = path.replace(/(^|.*\/)requirements\/[^/]+\.txt$/, 'requirements.txt').replace(/.*\//, '');
  return FORMATS.find((format) => new RegExp(`^${format.name.source}$`).test(name));
}
