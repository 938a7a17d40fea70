import type { Catalog, IndexedSkill } from '../../indexes/catalog.js';
import { routesOf } from '../../indexes/routes.js';
import { readApplicability, readGates } from '../../model/gates.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Scope } from '../../scopes/types.js';
import { buildSearchIndex, type Document, type KnownDocument, withAbbreviations } from '../search-index.js';
import type { MatchableSkill, MatchIndex } from '../types.js';

/** A skill's text, or else the position of the skill with that text in an earlier index. */
export type SkillContent = { readonly scope: Scope } & (
  | { readonly frontmatter: Readonly<Record<string, unknown>>; readonly markdown: string }
  | { readonly position: number }
);

/** What matching knows about a skill that comes from its own text, and not from the catalog. */
type TextFacts = Pick<MatchableSkill, 'keywords' | 'gates' | 'applicability'>;

function unlessEmpty(list: readonly string[]): readonly string[] | undefined {
  return list.length > 0 ? list : undefined;
}

function textFactsOf({ info }: IndexedSkill, content: SkillContent, earlier: MatchIndex | undefined): TextFacts {
  if ('position' in content) return earlier?.skills[content.position] as MatchableSkill;
  const applicability = readApplicability(content.frontmatter);
  const isRestricted = applicability && applicability.tasks.length + applicability.languages.length > 0;
  return {
    keywords: unlessEmpty(withAbbreviations(info.triggers.keywords, `${info.description} ${content.markdown}`)),
    gates: readGates(content.frontmatter),
    applicability: isRestricted ? applicability : undefined,
  };
}

function toMatchable(skill: IndexedSkill, scope: Scope, { keywords, gates, applicability }: TextFacts): MatchableSkill {
  const { name, category, info, tier } = skill;
  return {
    name,
    category,
    description: info.description,
    path: `${skill.folders[0]}/${SKILL_FILE}`,
    scope,
    tier,
    tokens: info.tokens,
    keywords,
    globs: unlessEmpty(skill.globs),
    broadGlobs: unlessEmpty(skill.broadGlobs),
    exclude: unlessEmpty(info.triggers.exclude),
    within: skill.scope,
    foundations: unlessEmpty(skill.foundations),
    gates,
    applicability,
  };
}

/** Manual-only skills are left out, so that neither `match`, the hook nor the MCP server suggests them. */
export function createMatchIndex(
  root: string,
  { forModel: catalog }: Catalog,
  contentOf: (name: string, position: number) => SkillContent,
  earlier?: MatchIndex,
): MatchIndex {
  const skills: MatchableSkill[] = [];
  // The documents are made one by one, so that only one skill's text is in memory at a time.
  function* documents(): Generator<Document | KnownDocument> {
    for (const skill of catalog.skills) {
      const { name, category, info } = skill;
      const content = contentOf(name, skills.length);
      const facts = textFactsOf(skill, content, earlier);
      skills.push(toMatchable(skill, content.scope, facts));
      const [{ description, triggers }, { keywords = [] }] = [info, facts];
      yield 'position' in content
        ? { category, position: content.position }
        : { name, category, description, keywords, globs: triggers.files, body: content.markdown };
    }
  }
  const searchIndex = buildSearchIndex(documents(), earlier?.searchIndex);
  return { root, skills, routes: routesOf(catalog.categories), searchIndex };
}
