import { dirname } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { nameOf, parentOf, shownPath } from '../base/paths.js';
import type { Probe } from '../base/probe.js';
import { buildCatalog, type Catalog, type FoundSkill, ownCategory } from '../indexes/catalog.js';
import { findSkillFiles } from '../loader/skill-files.js';
import { SkillLoader } from '../loader/skill-loader.js';
import type { Skill } from '../loader/types.js';
import { readApplicability, readGates } from '../model/gates.js';
import { suffixGlob } from '../model/routing.js';
import { describeSkill, SKILL_FILE } from '../model/skill.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import type { MatchIndex } from './match-index.js';
import { buildIndex } from './rank.js';
import { scopesOf } from './scopes.js';

type Content = Pick<Skill, 'scope' | 'frontmatter' | 'markdown'>;

export function matchIndexOf(
  root: string,
  { skills, categories }: Catalog,
  contentOf: (name: string) => Content,
): MatchIndex {
  const some = (list: readonly string[]): readonly string[] | undefined => (list.length > 0 ? list : undefined);
  const entries = skills.map(({ name, category, info, folders, tier, globs, broadGlobs, foundations }) => {
    const { scope, frontmatter } = contentOf(name);
    const applicability = readApplicability(frontmatter);
    return {
      ...{
        name,
        category,
        description: info.description,
        path: `${folders[0]}/${SKILL_FILE}`,
        scope,
        tier,
        tokens: info.tokens,
      },
      ...{
        globs: some(globs),
        broadGlobs: some(broadGlobs),
        exclude: some(info.triggers.exclude),
        foundations: some(foundations),
      },
      gates: readGates(frontmatter),
      applicability:
        applicability && applicability.tasks.length + applicability.languages.length > 0 ? applicability : undefined,
    };
  });
  const documents = skills.map(({ name, category, info }) => ({
    name,
    category,
    description: info.description,
    keywords: info.triggers.keywords,
    globs: info.triggers.files,
    body: contentOf(name).markdown,
  }));
  return {
    root,
    skills: entries,
    routes: categories.map(({ name, suffixes }) => [name, suffixes.map(suffixGlob)]),
    index: buildIndex(documents),
  };
}

/** Reads all scopes through the loader, and sorts their skills as the indexes do. */
export async function buildMatchIndex(place: ProjectOptions): Promise<{ library: MatchIndex; probes: Probe[] }> {
  const context = loadNearestOrEmpty({ cwd: place.cwd });
  const { disk, lock, project } = context;
  const paths = scopesOf(context);
  // Looked at before the loader reads them, so that a change in between makes the result stale, and never wrong.
  disk.file(project.config);
  const roots = new Map(findSkillFiles(disk, paths).files.map(({ path, root }) => [path, root]));
  for (const path of roots.keys()) disk.file(path);

  const loader = new SkillLoader({ paths, maxMemoryBytes: 0 });
  const loaded = new Map<string, Skill>();
  const found: FoundSkill[] = [];
  for (const { id } of (await loader.initialize()).skills) {
    try {
      const skill = await loader.loadSkill(id);
      const info = describeSkill(
        skill.frontmatter,
        skill.markdown,
        Math.ceil((skill.bodyOffset + skill.markdown.length) / 4),
      );
      const home = shownPath(project.root, dirname(skill.path));
      // A skill that shadows an installed one takes its place in the registry's routing.
      const locked = lock.skills.get(id);
      const parent = dirname(dirname(skill.path)) === roots.get(skill.path) ? '' : nameOf(parentOf(home));
      loaded.set(id, skill);
      found.push({
        name: id,
        category: locked?.category ?? ownCategory(info, parent),
        folders: [home],
        tier: skill.tier,
        sourcePath: locked?.path,
        info,
        foundations: locked?.foundations ?? [],
      });
    } catch (error) {
      // It changed or went just now. `list --all` and `doctor` tell of broken skills.
      if (!(error instanceof SkillsError)) throw error;
    }
  }
  const probes = disk.probes().filter(({ query, path }) => query !== 'kind' || !roots.has(path));
  return {
    library: matchIndexOf(project.root, buildCatalog(found, lock.categories), (name) => loaded.get(name) as Skill),
    probes,
  };
}
