import { valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { messageOf, type Notice, warning } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { enforceLimit } from '../../base/limits.js';
import { joinPath } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import type { Ecosystem } from '../../model/needs.js';
import { stringList } from '../../model/triggers.js';
import { FORMATS, formatOf } from './manifests.js';

export interface Manifest {
  readonly path: string;
  readonly ecosystem: Ecosystem;
  /** In lower case. */
  readonly packages: readonly string[];
}

/** What a project depends on, with its workspaces. */
export interface ProjectSurvey {
  readonly manifests: readonly Manifest[];
  /** Ecosystems with a manifest that could not be read, so that a missing package proves nothing. */
  readonly unsure: ReadonlySet<Ecosystem>;
  readonly notices: readonly Notice[];
  exists(path: string): boolean;
}

const DEEPEST = 4;
const MANIFEST_NAME = new RegExp(`^(?:${FORMATS.map((format) => format.name.source).join('|')})$`);
const NEVER =
  /^(node_modules|vendor|Pods|venv|site-packages|build|dist|out|target|coverage|tmp|testdata|fixtures|__\w+__)$/;
// Inside a package these hold its code and its samples, not further packages, unless a workspace list says so.
const PACKAGE_PARTS = /^(src|lib|tests?|docs?|examples?|samples?|templates?|public|assets|skills)$/;
// A cross-platform app generates native projects, which say nothing about what its developers write.
const CROSS_PLATFORM = ['flutter', 'react-native', 'expo', '@capacitor/core'];
const NATIVE_SHELLS = /^(android|ios|macos|linux|windows)$/;

export function hasPackage({ packages }: Manifest, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => {
    const [head = '', ...rest] = pattern.toLowerCase().split('*');
    const fits = (name: string): boolean => {
      let at = name.startsWith(head) ? head.length : -1;
      for (const part of rest) at = at === -1 || !name.includes(part, at) ? -1 : name.indexOf(part, at) + part.length;
      return at !== -1 && name.endsWith(rest.at(-1) ?? '');
    };
    return rest.length === 0 ? packages.includes(head) : packages.some(fits);
  });
}

function textOf(disk: Disk, path: string): string {
  return decode(disk.read(path) ?? Buffer.alloc(0));
}

function workspaceGlobs(disk: Disk): string[] {
  const listed = valueAt(parseJson(textOf(disk, 'package.json')), 'workspaces');
  const pnpm = parseYaml(textOf(disk, 'pnpm-workspace.yaml'));
  return [listed, valueAt(listed, 'packages'), pnpm.ok && valueAt(pnpm.value, 'packages')]
    .flatMap((globs) => (globs ? stringList(globs) : []))
    .map((glob) => glob.replace(/^\.\//, ''));
}

/** Folders that Git ignores differ between checkouts, and the lock must not. */
function ignoredGlobs(disk: Disk): string[] {
  const lines = textOf(disk, '.gitignore')
    .split('\n')
    .map((line) => line.trim());
  return lines
    .filter((line) => /^[^#!]/.test(line) && !/^\/?(\.|\*$)/.test(line))
    .map((line) => line.replace(/\/\**$/, ''));
}

export async function surveyProject(disk: Disk): Promise<ProjectSurvey> {
  const manifests: Manifest[] = [];
  const unsure = new Set<Ecosystem>();
  const notices: Notice[] = [];
  const [workspaces, ignored] = [workspaceGlobs(disk), ignoredGlobs(disk)];
  const leadsToWorkspace = (folder: string): boolean =>
    workspaces.some((glob) => matchesGlob(`/${glob.split('/').slice(0, folder.split('/').length).join('/')}`, folder));

  const read = (path: string): Manifest[] => {
    const format = formatOf(path);
    if (!format) return [];
    try {
      enforceLimit('settings', disk.size(path), 'it');
      return [
        {
          path,
          ecosystem: format.ecosystem,
          packages: format.read(textOf(disk, path)).map((name) => name.toLowerCase()),
        },
      ];
    } catch (error) {
      unsure.add(format.ecosystem);
      notices.push({
        ...warning(
          'manifest_unreadable',
          `${path} cannot be read, so no skill is left out for lack of its packages: ${messageOf(error).split('\n')[0]}`,
        ),
        path,
      });
      return [{ path, ecosystem: format.ecosystem, packages: [] }];
    }
  };
  const list = (folder: string): ReturnType<Disk['list']> => {
    try {
      if (/(^|\/)requirements$/.test(folder)) return disk.list(folder, { kinds: ['file'], name: /\.txt$/ });
      return [
        ...disk.list(folder, { kinds: ['file', 'link'], name: MANIFEST_NAME }),
        ...disk.list(folder, { kinds: ['folder'], name: /^[^.]/ }),
      ];
    } catch {
      // A folder that may not be read, such as a database's volume, holds none of the project's manifests.
      return [];
    }
  };
  const walk = (folder: string, depth: number): void => {
    const entries = list(folder);
    const here = entries.filter(({ kind }) => kind !== 'folder').flatMap(({ name }) => read(joinPath(folder, name)));
    manifests.push(...here);
    const isCrossPlatform = here.some((manifest) => hasPackage(manifest, CROSS_PLATFORM));
    for (const { name } of entries.filter(({ kind, name }) => kind === 'folder' && !NEVER.test(name))) {
      const path = joinPath(folder, name);
      const skipped = depth >= DEEPEST || (here.length > 0 && PACKAGE_PARTS.test(name));
      if (ignored.some((glob) => matchesGlob(glob, path)) || (isCrossPlatform && NATIVE_SHELLS.test(name))) continue;
      if (!skipped || (depth < 2 * DEEPEST && leadsToWorkspace(path))) walk(path, depth + 1);
    }
  };
  walk('', 0);
  return { manifests, unsure, notices, exists: (path) => disk.kind(path) !== 'missing' };
}
