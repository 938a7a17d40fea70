import { SkillsError } from '../../base/errors.js';
import { joinPath } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { countOf } from '../../base/text.js';
import { type ParsedSkill, SKILL_FILE } from '../../model/skill.js';
import { type Artifact, skillArtifacts, workflowArtifacts } from '../../sources/artifacts.js';
import { isTakenByDefault, skillsCalled } from '../../sources/discovery/matching.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { describeSnapshot } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import { listAvailable } from '../list/available.js';
import { layersOfNearestProject, readSourceVersions } from '../shared/installed-name.js';
import { type NamedSource, openNamedSource, readPlugins, requirePlugins } from '../shared/offer.js';

/** A skill, a workflow or a sub-agent as its source has it. */
export interface OfferedText {
  readonly name: string;
  readonly source: string;
  /** The path of its file in the source. */
  readonly path: string;
  readonly description: string;
  readonly tokens: number;
  readonly frontmatter: Record<string, unknown>;
  readonly markdown: string;
}

export function textOf(
  name: string,
  source: string,
  path: string,
  { info, frontMatter, body }: ParsedSkill,
): OfferedText {
  const { description, tokens } = info;
  return { name, source, path, description, tokens, frontmatter: frontMatter.data, markdown: body };
}

/** The parts of the plugins that the argument names, or else everything that lies in the source itself. */
async function artifactsOf({ snapshot, lookup, plugins: names }: NamedSource): Promise<Artifact[]> {
  const { contents } = snapshot;
  const plugins = names
    ? requirePlugins(names, snapshot)
    : contents.marketplace.plugins.filter(({ location }) => location.kind === 'folder');
  const results = await readPlugins(plugins, snapshot, lookup);
  const refusal = results.find((result) => typeof result === 'string');
  if (names && refusal)
    throw new SkillsError(
      'plugin_refused',
      `the plugin is refused: ${refusal}`,
      "ask the source's maintainers to correct it.",
    );
  const parts = results.flatMap((result) => (typeof result === 'string' ? [] : result.artifacts));
  return names
    ? parts
    : [
        ...skillArtifacts(contents),
        ...workflowArtifacts(contents),
        ...parts.filter(({ isSingleFile }) => isSingleFile),
      ];
}

/** Reads one skill of a source. Without a `name`, the address itself must lead to one skill. */
export async function showFromSource(
  target: string,
  name: string | undefined,
  options: RunOptions,
): Promise<OfferedText> {
  const source = await openNamedSource(target, options);
  const artifacts = await artifactsOf(source);
  const wanted = name ?? source.skill;
  const matches = wanted ? skillsCalled(wanted, artifacts) : artifacts.filter(isTakenByDefault);
  const [artifact] = matches;
  const where = describeSnapshot(source.snapshot);
  const listHint = `\`skills add ${source.target} --list\` shows what it offers.`;
  if (!artifact) {
    const hint =
      didYouMean(
        wanted ?? '',
        artifacts.map((other) => other.name),
      ) + listHint;
    throw new SkillsError('skill_not_found', `no skill ${wanted ? `"${wanted}" ` : ''}in ${where}`, hint);
  }
  if (!wanted && matches.length > 1) {
    const hint = `name one, as in \`skills show ${artifact.name} --from ${source.target}\`. ${listHint}`;
    throw new SkillsError('usage', `${where} has ${countOf(matches.length, 'skill')}`, hint);
  }
  const path = artifact.isSingleFile ? artifact.path : joinPath(artifact.path, SKILL_FILE);
  const parsed = (await readSkillFiles([artifact], source.lookup.access.blobs)).get(artifact);
  if (!parsed)
    throw new SkillsError(
      'schema',
      `${path} in ${where} cannot be read`,
      "ask the source's maintainers to correct it.",
    );
  return textOf(artifact.name, where, path, parsed);
}

/** Reads an installed workflow or sub-agent from its source, because each agent's copy has a different format. */
export async function showInstalledPart(name: string, options: RunOptions): Promise<OfferedText | undefined> {
  const layer = layersOfNearestProject(options).find(({ lock }) => lock.skills.get(name)?.folders.length === 0);
  const versions = layer ? await readSourceVersions(layer) : [];
  const part = versions.find(({ installedName }) => installedName === name);
  return part && textOf(name, describeSnapshot(part.snapshot), part.artifact.path, part.parsed);
}

/** Reads the skill that `add` would install for this argument: a `category/skill` that `search` prints, or an address. */
export async function showByAddress(target: string, options: RunOptions): Promise<OfferedText> {
  const mayBeListed = /^[\w-]+\/[\w-]+$/.test(target);
  const listed = mayBeListed ? (await listAvailable(options)).skills : [];
  const skill = listed.find(({ category, name }) => `${category}/${name}` === target);
  if (!skill?.parsed) return showFromSource(target, undefined, options);
  return textOf(skill.name, skill.source, joinPath(skill.sourcePath, SKILL_FILE), skill.parsed);
}
