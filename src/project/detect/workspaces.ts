import { groupBy, sortedEntries } from '../../base/collections.js';
import { isWithin, nameOf, parentOf } from '../../base/paths.js';
import { EVERYWHERE, type FileScope } from '../../model/file-scope.js';
import type { DependencyRule } from '../../model/needs.js';
import { dependsOn, type Manifest } from './packages.js';
import { FRAMEWORKS, type PackagePatterns } from './stacks.js';
import type { ProjectSurvey } from './survey.js';

/** What shows that a workspace uses a framework, and what shows that it uses another one instead. */
export type Framework = Pick<DependencyRule, 'packages' | 'rivals'>;

const OTHER_NAMES: Readonly<Record<string, PackagePatterns>> = {
  next: FRAMEWORKS.nextjs,
  nest: FRAMEWORKS.nestjs,
  spring: FRAMEWORKS['spring-boot'],
  expo: { npm: ['expo'] },
  nuxt: { npm: ['nuxt'] },
  sveltekit: { npm: ['@sveltejs/kit'] },
};

/** These folders hold a manifest for the folder above them. */
const MANIFEST_FOLDER = /^(gradle|requirements|.*\.xcodeproj)$/;

/** A category is a framework's if it has a well-known name, or if its dependency rule names rivals. */
export function frameworkOf(category: string, rule: DependencyRule | undefined): Framework | undefined {
  const packages = new Map<string, PackagePatterns>(Object.entries({ ...FRAMEWORKS, ...OTHER_NAMES })).get(category);
  if (rule && (packages || rule.rivals.length > 0)) return rule;
  return packages && { packages, rivals: [] };
}

function workspaceOf({ path }: Manifest): string {
  const folder = parentOf(path);
  return MANIFEST_FOLDER.test(nameOf(folder)) ? parentOf(folder) : folder;
}

/** A folder's name may hold the characters of a glob, as `[tenant]` does. */
function everythingIn(folder: string): string {
  return folder === '' ? EVERYWHERE : `${folder.replace(/[[\]{}*?]|^!/g, '\\$&')}/**`;
}

function usesAny(manifests: readonly Manifest[], tables: readonly Framework['packages'][]): boolean {
  return manifests.some((manifest) => tables.some((table) => dependsOn(manifest, table[manifest.ecosystem] ?? [])));
}

/**
 * Gives the workspaces that use a framework, less those inside them that use only other frameworks. The result is
 * `undefined` if the whole project uses it, or if the manifests do not tell.
 */
export function workspacesUsing({ packages, rivals }: Framework, survey: ProjectSurvey): FileScope | undefined {
  if ([...survey.unreadableEcosystems].some((ecosystem) => ecosystem in packages)) return undefined;
  const usesAnother = (manifests: readonly Manifest[]): boolean =>
    usesAny(manifests, Object.values(FRAMEWORKS)) || manifests.some((manifest) => dependsOn(manifest, rivals));
  const decided: { folder: string; isUser: boolean }[] = [];
  for (const [folder, manifests] of sortedEntries(groupBy(survey.manifests, workspaceOf))) {
    const isUser = usesAny(manifests, [packages]);
    const isInUser = decided.findLast((outer) => isWithin(outer.folder, folder))?.isUser ?? false;
    if (isUser || (isInUser && usesAnother(manifests))) decided.push({ folder, isUser });
  }
  if (decided.every(({ folder }) => folder === '')) return undefined;
  return decided.map(({ folder, isUser }) => `${isUser ? '' : '!'}${everythingIn(folder)}`);
}
