import { compare, groupBy, sortBy } from '../base/collections.js';
import { enforce } from '../base/limits.js';
import { ancestorsOf, below, isReservedName, isWithin, joinPath, nameOf, parentOf } from '../base/paths.js';
import { METADATA_FILE } from '../model/metadata.js';
import { freeName, toValidName } from '../model/names.js';
import { SKILL_FILE } from '../model/skill.js';
import { type Entry, type Tree, WORKFLOW_FOLDERS } from './tree.js';

/** A folder of a source that is installed as a whole. */
export interface Bundle {
  readonly path: string;
  readonly files: Tree;
}

export interface SourceSkill extends Bundle {
  readonly folder: string;
  readonly category: string;
  /** Valid, and unambiguous in its source. */
  readonly name: string;
  /** `path` is then a single file, which stands as its `SKILL.md`. */
  readonly workflow?: boolean;
}

/** What a source offers. */
export interface Offer {
  readonly skills: readonly SourceSkill[];
  /** Each category's shared `references/`. */
  readonly references: ReadonlyMap<string, Bundle>;
  readonly workflows: ReadonlyMap<string, { readonly path: string; readonly entry: Entry }>;
  readonly metadata: { readonly path: string; readonly entry: Entry } | undefined;
  /** What `<SKILLS>` stands for. */
  readonly skillsFolder: string;
}

export interface Search {
  /** The folder to look in. */
  readonly base: string;
  /** The source's name and label. */
  readonly name: string;
  readonly label: string;
  readonly aliases: ReadonlySet<string>;
}

const NO_CATEGORY = /^(\..*|skills?|agent-skills|plugins|packages|src|dist)$/i;

function registryFolder(tree: Tree, base: string, folders: readonly string[]): string | undefined {
  const candidates = [
    joinPath(base, 'skills'),
    ...[base, ...ancestorsOf(base)].filter((folder) => nameOf(folder) === 'skills'),
  ];
  const hasCategories = folders.some(
    (folder) =>
      parentOf(parentOf(folder)) === base && parentOf(folder) !== base && !NO_CATEGORY.test(nameOf(parentOf(folder))),
  );
  return [...candidates, ...(hasCategories ? [base] : [])].find(
    (folder) => tree.get(joinPath(folder, METADATA_FILE))?.kind === 'file',
  );
}

/** The same skill is often kept once for each agent. The plainest path stands for them all. */
function withoutMirrors(
  folders: readonly string[],
  manifests: ReadonlyMap<string, string>,
  tree: Tree,
  search: Search,
): string[] {
  const isCopy = (folder: string): boolean =>
    /(^|\/)\.[\w-]+\/skills\//.test(folder) || search.aliases.has(manifests.get(folder) ?? '');
  const content = (folder: string): string | undefined => tree.get(manifests.get(folder) ?? '')?.id;
  return [...groupBy(folders, nameOf).values()].flatMap((namesakes) => {
    if (namesakes.length === 1) return namesakes;
    const ranked = namesakes.toSorted(
      (a, b) => Number(isCopy(a)) - Number(isCopy(b)) || a.split('/').length - b.split('/').length || compare(a, b),
    );
    const distinct = groupBy(
      ranked.filter((folder, index) => index === 0 || !isCopy(folder)),
      content,
    );
    return [...distinct.values()].map(([first]) => first);
  });
}

/** Names each skill after its folder, and after its category too where the folder alone would be ambiguous. */
function nameSkills(skills: readonly Omit<SourceSkill, 'name'>[]): SourceSkill[] {
  const categories = new Set(skills.map((skill) => skill.category));
  const namesakes = groupBy(skills, (skill) => toValidName(skill.folder));
  const isClear = ({ folder, category }: Omit<SourceSkill, 'name'>, name = toValidName(folder)): boolean =>
    namesakes.get(name)?.length === 1 && (name === category || !categories.has(name)) && !isReservedName(name);
  const taken = new Set([
    ...categories,
    ...skills.filter((skill) => isClear(skill)).map((skill) => toValidName(skill.folder)),
  ]);
  return skills.map((skill) => {
    if (isClear(skill)) return { ...skill, name: toValidName(skill.folder) };
    const name = freeName(toValidName(`${skill.category}-${toValidName(skill.folder)}`), (candidate) =>
      taken.has(candidate),
    );
    taken.add(name);
    return { ...skill, name };
  });
}

/** Finds the skills in a repository of any layout. */
export function discover(tree: Tree, search: Search): Offer {
  const manifests = new Map<string, string>();
  for (const path of tree.keys()) {
    if (
      !/(^|\/)skill\.md$/i.test(path) ||
      !isWithin(search.base, path) ||
      /(^|\/)node_modules\//.test(below(search.base, path))
    )
      continue;
    if (nameOf(path) === SKILL_FILE || !manifests.has(parentOf(path))) manifests.set(parentOf(path), path);
  }
  // "docs/skill.md" is a page about skills, unless the source has no other kind.
  const exact = [...manifests].filter(([, path]) => nameOf(path) === SKILL_FILE).map(([folder]) => folder);
  const homes = new Set(exact.map(parentOf));
  const candidates = [...manifests]
    .filter(
      ([folder, path]) =>
        nameOf(path) === SKILL_FILE ||
        exact.length === 0 ||
        (folder !== '' && homes.has(parentOf(folder)) && folder !== 'docs'),
    )
    .map(([folder]) => folder);
  const registry = registryFolder(tree, search.base, candidates);
  const eligible = new Set(
    candidates.filter((folder) => registry === undefined || (isWithin(registry, folder) && folder !== registry)),
  );
  const outermost = [...eligible].filter(
    (folder) => folder === '' || ![...ancestorsOf(folder), ''].some((above) => eligible.has(above)),
  );
  enforce(
    'sourceSkills',
    registry === undefined ? new Set(outermost.map(nameOf)).size : outermost.length,
    search.label,
    'source_refused',
  );
  const folders = (registry === undefined ? withoutMirrors(outermost, manifests, tree, search) : outermost).sort();
  enforce('sourceSkills', folders.length, search.label, 'source_refused');

  const categoryFolder = (folder: string): string | undefined =>
    registry === undefined
      ? ancestorsOf(folder).find((above) => !NO_CATEGORY.test(nameOf(above)))
      : ancestorsOf(folder).find((above) => parentOf(above) === registry);
  const categoryOf = (folder: string): string => {
    const name = toValidName(nameOf(categoryFolder(folder) ?? ''), search.name);
    return isReservedName(name) ? `${name}-skills` : name;
  };
  const bundles = new Map(folders.map((folder) => [folder, new Map<string, Entry>()]));
  const references = new Map<string, Bundle>();
  for (const folder of folders.filter((folder) => categoryFolder(folder) !== undefined)) {
    const path = joinPath(categoryFolder(folder) ?? '', 'references');
    if (bundles.has(path) || references.has(categoryOf(folder))) continue;
    bundles.set(path, new Map());
    references.set(categoryOf(folder), { path, files: bundles.get(path) as Tree });
  }

  const workflows = new Map<string, { path: string; entry: Entry }>();
  const workflowFolders = WORKFLOW_FOLDERS.flatMap((folder) => [joinPath(search.base, folder), folder]);
  for (const [path, entry] of tree) {
    if (path.endsWith('.md') && entry.kind === 'file' && workflowFolders.includes(parentOf(path))) {
      const name = toValidName(nameOf(path).slice(0, -3));
      if (name !== 'readme' && !isReservedName(name) && !(workflows.has(name) && path.includes('.agent/')))
        workflows.set(name, { path, entry });
    }
    let home = parentOf(path);
    while (home !== '' && !bundles.has(home)) home = parentOf(home);
    const inner = path === manifests.get(home) ? SKILL_FILE : below(home, path);
    if (!/^evals\/|(^|\/)\.git(\/|$)/.test(inner)) bundles.get(home)?.set(inner, entry);
  }

  const metadataPath = joinPath(registry ?? '', METADATA_FILE);
  return {
    skills: nameSkills(
      folders.map((path) => ({
        path,
        folder: nameOf(path) || search.name,
        category: categoryOf(path),
        files: bundles.get(path) as Tree,
      })),
    ),
    references: new Map([...references].filter(([, bundle]) => bundle.files.size > 0)),
    workflows: new Map(sortBy(workflows, ([name]) => name)),
    metadata: registry === undefined ? undefined : { path: metadataPath, entry: tree.get(metadataPath) as Entry },
    skillsFolder: registry ?? joinPath(search.base, 'skills'),
  };
}
