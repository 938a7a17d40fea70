import semver from 'semver';
import { groupBy, sortBy, unique } from '../../base/collections.js';
import { isWithin, joinPath, nameOf, parentOf } from '../../base/paths.js';
import type { Category } from '../../indexes/catalog.js';
import { SKILL_FILE } from '../../model/skill.js';
import { isVersion, releasesOf } from '../../sources/releases.js';
import { type AuthoredFolder, categoryFolder, releaseOf, skillsOf } from '../authored-folder.js';
import { type History, refusal } from './history.js';

export const BUMPS = ['major', 'minor', 'patch'] as const;
export type Bump = (typeof BUMPS)[number];

/** What has happened to one skill, or to the category's shared files, since the last release. */
export interface ReleaseChange {
  readonly kind: 'added' | 'changed' | 'removed';
  readonly name: string;
  /** The subjects of the commits that changed the skill or the shared files, oldest first. */
  readonly commits: readonly string[];
}

export interface Release {
  readonly category: string;
  /** The category's folder, which holds its changelog. */
  readonly folder: string;
  /** The tag of the category's previous release, if it has one. */
  readonly from: string | undefined;
  readonly version: string;
  readonly tag: string;
  /** Whether `metadata.json` has this version already, so that projects have been told of a tag that is not there. */
  readonly wasUntagged: boolean;
  /** The earlier commit that released this version, if there is one. Then only the tag is made. */
  readonly commit?: string;
  readonly changes: readonly ReleaseChange[];
}

export interface PlanOptions {
  readonly bump: Bump | undefined;
  /** Whether a category is released even if none of its skills has changed. */
  readonly isForced: boolean;
}

/** A category as it lies in the registry, with the version that `metadata.json` declares for it. */
interface CategoryState {
  readonly category: string;
  readonly folder: string;
  /** The folders of its skills. */
  readonly skills: readonly string[];
  readonly tagPrefix: string;
  readonly declared: string | undefined;
}

/** A removed skill or a renamed category can break a project that names it, and a new skill is a feature. */
function bumpFor(changes: readonly ReleaseChange[], { skills }: CategoryState): Bump {
  const added = changes.filter(({ kind }) => kind === 'added');
  // If every skill is new, then the category lay in another folder at its last release.
  if (added.length === skills.length || changes.some(({ kind }) => kind === 'removed')) return 'major';
  return added.length > 0 ? 'minor' : 'patch';
}

/** Lists what projects would receive. Evals, indexes and the changelog are never installed, so they do not count. */
async function changesSince(
  tag: string,
  { folder, skills }: CategoryState,
  history: History,
): Promise<ReleaseChange[]> {
  const folders = [folder, ...skills.filter((skill) => !isWithin(folder, skill))];
  const diff = await history.changedFiles(tag, folders);
  if (diff.length === 0) return [];
  const skillFoldersWith = (status: string): string[] =>
    diff.filter((file) => file.status === status && nameOf(file.path) === SKILL_FILE).map(({ path }) => parentOf(path));
  const added = skillFoldersWith('A');
  // The sort puts a skill before any skill nested in it.
  const skillFolders = unique([...skills, ...skillFoldersWith('D')]).sort();
  const ownerOf = (path: string): string | undefined => {
    const skill = skillFolders.find((candidate) => isWithin(candidate, path));
    if (skill !== undefined) return isWithin(joinPath(skill, 'evals'), path) ? undefined : skill;
    const references = joinPath(folder, 'references');
    return isWithin(references, path) ? references : undefined;
  };
  const kindOf = (owner: string): ReleaseChange['kind'] => {
    if (!skillFolders.includes(owner)) return 'changed';
    if (!skills.includes(owner)) return 'removed';
    return added.includes(owner) ? 'added' : 'changed';
  };
  const commits = await history.commits(tag, folders);
  return unique(diff.flatMap(({ path }) => ownerOf(path) ?? [])).map((owner) => ({
    kind: kindOf(owner),
    name: nameOf(owner) || SKILL_FILE,
    commits: unique(commits.filter(({ paths }) => paths.some((path) => ownerOf(path) === owner)).map((c) => c.subject)),
  }));
}

function stateOf(authoredFolder: AuthoredFolder, category: Category): CategoryState {
  const { name } = category;
  const { tagPrefix = `${name}-v`, version: declared } = releaseOf(authoredFolder, name) ?? {};
  if (declared !== undefined && !isVersion(declared))
    throw refusal(`the version of ${name}, "${declared}", is not of the form 1.2.3`, 'correct it in metadata.json.');
  const skills = skillsOf(authoredFolder, category).map(({ path }) => path);
  const folder = categoryFolder(authoredFolder, category) ?? parentOf(skills[0] ?? '');
  return { category: name, folder, skills, tagPrefix, declared };
}

/** If the declared version has been released and only its tag is missing, the tag belongs at that release's commit. */
async function planMissingTag(state: CategoryState, history: History): Promise<Release[]> {
  const { category, folder, tagPrefix, declared: version } = state;
  const tag = tagPrefix + version;
  if (version === undefined || (await history.tags()).has(tag)) return [];
  const commit = await history.recoverTag(tag);
  return commit ? [{ category, folder, from: undefined, version, tag, wasUntagged: true, commit, changes: [] }] : [];
}

async function planNextRelease(state: CategoryState, history: History, options: PlanOptions): Promise<Release[]> {
  const { category, folder, skills, tagPrefix, declared } = state;
  const tags = await history.tags();
  const wasUntagged = declared !== undefined && !tags.has(tagPrefix + declared);
  const [newest] = releasesOf(tagPrefix, { head: undefined, branches: new Map(), tags });
  const isAhead = declared !== undefined && (!newest || semver.gt(declared, newest.version));
  // A pre-release is not among the releases, but it is the last one if it has been declared and tagged.
  const last = isAhead && !wasUntagged ? { tag: tagPrefix + declared, version: declared } : newest;
  if (last && last.version !== declared && !isAhead) {
    if (!(await history.holds(last.tag)))
      throw refusal(`${last.tag} is newer than this checkout`, 'pull, or switch to the branch that was released.');
    const hint = `set its version in metadata.json to ${last.version}, or to a later one.`;
    if (wasUntagged) throw refusal(`${category} ${declared} has no tag, and is older than ${last.tag}`, hint);
  }

  const changes = last
    ? await changesSince(last.tag, state, history)
    : skills.map((path): ReleaseChange => ({ kind: 'added', name: nameOf(path) || category, commits: [] }));
  if (changes.length === 0 && !wasUntagged && !options.isForced) return [];
  const raised = last ? (semver.inc(last.version, options.bump ?? bumpFor(changes, state)) as string) : '1.0.0';
  const version = wasUntagged ? declared : raised;
  const sorted = sortBy(changes, ({ kind, name }) => `${kind} ${name}`);
  return [{ category, folder, from: last?.tag, version, tag: tagPrefix + version, wasUntagged, changes: sorted }];
}

/** Plans a release of each category that has changed since its last tag, or whose version has no tag. */
export async function planReleases(
  authoredFolder: AuthoredFolder,
  categories: readonly Category[],
  history: History,
  options: PlanOptions,
): Promise<Release[]> {
  const releases: Release[] = [];
  for (const category of categories) {
    const state = stateOf(authoredFolder, category);
    releases.push(...(await planMissingTag(state, history)));
    releases.push(...(await planNextRelease(state, history, options)));
  }
  for (const [tag, [first, second]] of groupBy(releases, (release) => release.tag)) {
    const hint = 'give each category its own `tag_prefix` in metadata.json.';
    if (second) throw refusal(`${first.category} and ${second.category} would both get the tag ${tag}`, hint);
  }
  return releases;
}
