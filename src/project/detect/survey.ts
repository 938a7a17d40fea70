import { posix } from 'node:path';
import { memoized, sortBy, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { messageOf, type Notice, warning } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { enforceLimit } from '../../base/limits.js';
import { joinPath, nameOf, parentOf } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import type { Ecosystem } from '../../model/needs.js';
import { stringList } from '../../model/triggers.js';
import { MANIFEST_FORMATS, type ManifestFormat, manifestFormatOf, manifestNamesIn } from './manifests.js';
import { dependsOn, type Manifest } from './packages.js';
import { ProjectFiles } from './project-files.js';

/** What a project and its workspaces depend on. */
export interface ProjectSurvey {
  readonly manifests: readonly Manifest[];
  /** The ecosystems with a manifest that could not be read. In these, the absence of a package proves nothing. */
  readonly unreadableEcosystems: ReadonlySet<Ecosystem>;
  readonly notices: readonly Notice[];
  /** Whether the project has this file, or a file in this folder. Files that Git ignores do not count. */
  exists(path: string): boolean;
}

export interface SurveyOptions {
  /** Forbids downloading the manifests that a partial clone lacks. */
  readonly offline: boolean;
}

/** A manifest that could not be read has no packages, and says why. */
type SurveyedManifest = Manifest & { readonly problem?: string };

const MAX_DEPTH = 4;
const MAX_WORKSPACE_DEPTH = 8;
const SKIPPED_FOLDERS =
  /^(node_modules|vendor|Pods|venv|site-packages|build|dist|out|target|coverage|tmp|testdata|fixtures|__\w+__)$/;
// Inside a package these hold its code and its samples, not further packages, unless a workspace list says so.
const PACKAGE_CONTENT_FOLDERS = /^(src|lib|tests?|docs?|examples?|samples?|templates?|public|assets|skills)$/;
// A cross-platform app generates native projects, which say nothing about what its developers write.
const CROSS_PLATFORM_PACKAGES = ['flutter', 'react-native', 'expo', '@capacitor/core'];
const NATIVE_PROJECT_FOLDERS = /^(android|ios|macos|linux|windows)$/;

async function readWorkspaceGlobs(files: ProjectFiles): Promise<string[]> {
  const textOf = (path: string): string => decode(files.read(path) ?? Buffer.alloc(0));
  await files.preload(['package.json', 'pnpm-workspace.yaml']);
  const npm = valueAt(parseJson(textOf('package.json')), 'workspaces');
  const pnpm = parseYaml(textOf('pnpm-workspace.yaml'));
  return [npm, valueAt(npm, 'packages'), pnpm.ok && valueAt(pnpm.value, 'packages')]
    .flatMap((globs) => (globs ? stringList(globs) : []))
    .map((glob) => glob.replace(/^\.\//, ''));
}

/** Whether a folder is a workspace, or lies above one. */
function leadsToWorkspace(folder: string, workspaceGlobs: readonly string[]): boolean {
  const depth = folder.split('/').length;
  return workspaceGlobs.some((glob) => matchesGlob(`/${glob.split('/').slice(0, depth).join('/')}`, folder));
}

function readManifest(files: ProjectFiles, path: string, format: ManifestFormat): SurveyedManifest {
  const { ecosystem } = format;
  try {
    const bytes = files.read(path) ?? Buffer.alloc(0);
    enforceLimit('settings', bytes.length, 'it');
    return { path, ecosystem, packages: format.parse(decode(bytes)).map((name) => name.toLowerCase()) };
  } catch (error) {
    return { path, ecosystem, packages: [], problem: messageOf(error).split('\n')[0] };
  }
}

/** Whether to look for manifests in a subfolder, given the manifests in its parent. */
function shouldSearch(
  folder: string,
  parentManifests: readonly Manifest[],
  workspaceGlobs: readonly string[],
): boolean {
  const name = nameOf(folder);
  const depth = folder.split('/').length;
  const isNativeProject =
    NATIVE_PROJECT_FOLDERS.test(name) &&
    parentManifests.some((manifest) => dependsOn(manifest, CROSS_PLATFORM_PACKAGES));
  if (isNativeProject) return false;
  // A folder with a name such as `build` or `vendor` is searched only if the project declares a workspace there.
  if (SKIPPED_FOLDERS.test(name)) {
    const exactGlobs = workspaceGlobs.filter((glob) => !glob.includes('**'));
    return name !== 'node_modules' && leadsToWorkspace(folder, exactGlobs);
  }
  const isPackageContent = parentManifests.length > 0 && PACKAGE_CONTENT_FOLDERS.test(name);
  if (depth <= MAX_DEPTH && !isPackageContent) return true;
  return depth <= MAX_WORKSPACE_DEPTH && leadsToWorkspace(folder, workspaceGlobs);
}

/**
 * Searches one level of folders at a time, so that a sparse checkout needs only one read of the index for each level.
 */
async function findManifests(files: ProjectFiles): Promise<SurveyedManifest[]> {
  const workspaceGlobs = await readWorkspaceGlobs(files);
  const manifests: SurveyedManifest[] = [];
  for (let folders = ['']; folders.length > 0; ) {
    const listings = folders.map((folder) => listFolder(files, folder));
    await files.preload(listings.flatMap(({ manifestFiles }) => manifestFiles.map(({ path }) => path)));
    folders = listings.flatMap(({ manifestFiles, subfolders }) => {
      const found = manifestFiles.map(({ path, format }) => readManifest(files, path, format));
      manifests.push(...found);
      return subfolders.filter((subfolder) => shouldSearch(subfolder, found, workspaceGlobs));
    });
  }
  return sortBy(manifests, ({ path }) => parentOf(path) && `${parentOf(path)}/`);
}

interface FolderListing {
  readonly manifestFiles: readonly { readonly path: string; readonly format: ManifestFormat }[];
  readonly subfolders: readonly string[];
}

function listFolder(files: ProjectFiles, folder: string): FolderListing {
  const { fileNames, folderNames } = files.list(folder, manifestNamesIn(folder));
  return {
    manifestFiles: fileNames.flatMap((name) => {
      const path = joinPath(folder, name);
      const format = manifestFormatOf(path);
      return format ? { path, format } : [];
    }),
    subfolders: folderNames.map((name) => joinPath(folder, name)),
  };
}

function unreadableWarning({ path, problem }: SurveyedManifest): Notice {
  const message = `${path} cannot be read, so no skill is left out for lack of its packages: ${problem}`;
  return { ...warning('manifest_unreadable', message, 'correct that file, then sync again.'), path };
}

/** Reads the project's manifests. Every checkout of one commit gives the same survey. */
export async function surveyProject(disk: Disk, options: SurveyOptions = { offline: false }): Promise<ProjectSurvey> {
  const files = await ProjectFiles.open(disk, options.offline);
  const manifests = await findManifests(files);
  const unreadable = manifests.filter(({ problem }) => problem !== undefined);
  const notices = unreadable.map(unreadableWarning);
  if (files.mayBeIncomplete) {
    const message =
      'Git cannot list the files outside this sparse checkout, so no skill is left out for lack of a package';
    notices.push(warning('manifest_unreadable', message, 'check that `git status` works here.'));
  }
  const affected = files.mayBeIncomplete ? MANIFEST_FORMATS : unreadable;
  return {
    manifests,
    unreadableEcosystems: new Set(affected.map(({ ecosystem }) => ecosystem)),
    notices,
    exists: memoized((path: string) => files.exists(posix.join(path, '.'))),
  };
}
