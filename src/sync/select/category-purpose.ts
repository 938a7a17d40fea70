import { groupBy, unique } from '../../base/collections.js';
import { oneLine, printable, shorten } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import type { CategoryRouting } from '../../model/routing.js';
import type { ProjectSurvey } from '../../project/detect/survey.js';
import { frameworkOf, workspacesUsing } from '../../project/detect/workspaces.js';
import type { ResolvedRequest } from '../resolve/resolve-requests.js';
import { categoryRuleOf, type RuleSubject } from './dependency-rules.js';

/** What the router needs to know of a category, beyond its registry's file routes. */
export type CategoryPurpose = Pick<CategoryRouting, 'about' | 'isAboutConfigured' | 'workspaces'>;

const MAX_ABOUT_LENGTH = 200;

export interface PurposeInput {
  readonly resolved: readonly ResolvedRequest[];
  /** Reads the project's manifests. It is absent if they are not to count. */
  readonly survey: (() => Promise<ProjectSurvey>) | undefined;
  /** Whether to take a category's description from its source. */
  readonly readsSources: boolean;
}

/** The description of the plugin that a skill's category is named after, or of its category in `metadata.json`. */
function aboutInSource(
  { artifact, category, snapshot, metadata }: RuleSubject,
  resolved: readonly ResolvedRequest[],
): string | undefined {
  const { plugins, uncatalogued } = snapshot.contents.marketplace;
  const opened = resolved.flatMap((source) => source.plugins.filter((item) => item.snapshot === snapshot));
  const plugin = [...opened.map((item) => item.plugin), ...plugins, ...uncatalogued].find(
    ({ name, description }) => name === category && description,
  );
  const manifest =
    artifact.plugin?.name === category && snapshot.contents.marketplace.manifests.get(artifact.plugin.root);
  const release = [...metadata.releases].find(([name]) => toValidName(name) === artifact.category)?.[1];
  return plugin?.description || (typeof manifest === 'object' && manifest.description) || release?.description;
}

/** Finds each category's purpose. The manifests are read only if a category belongs to a framework. */
export async function findCategoryPurposes(
  skills: readonly RuleSubject[],
  { resolved, survey, readsSources }: PurposeInput,
): Promise<Map<string, CategoryPurpose>> {
  const purposes = new Map<string, CategoryPurpose>();
  for (const [category, members] of groupBy(skills, (skill) => skill.category)) {
    const [first] = members;
    const configured = unique(members.flatMap(({ request }) => request.about || [])).join('; ');
    const about = configured || (readsSources ? aboutInSource(first, resolved) : undefined);
    const needsWorkspaces = members.some(({ files }) => !files);
    const framework = needsWorkspaces ? frameworkOf(category, categoryRuleOf(first)) : undefined;
    purposes.set(category, {
      about: about ? shorten(printable(oneLine(about)), MAX_ABOUT_LENGTH) : undefined,
      isAboutConfigured: configured ? true : undefined,
      workspaces: survey && framework && workspacesUsing(framework, await survey()),
    });
  }
  return purposes;
}
