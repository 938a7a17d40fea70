import { Memo } from '../../base/cache/memo.js';
import { sortBy, uniqueBy } from '../../base/collections.js';
import { oneLine } from '../../base/text.js';
import type { ParsedSkill } from '../../model/skill.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import type { Origin, SourceRequest } from '../../project/config/types.js';
import { identityOf } from '../../project/lock/lock.js';
import { sourceRefusal } from '../../project/policy.js';
import type { SourceSkill } from '../../sources/contents.js';
import { UNPUBLISHED_REASONS } from '../../sources/discovery/unpublished.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import { keyOfOrigin, lockedRequests } from '../../sync/resolve/locked-requests.js';
import { withPins } from '../../sync/resolve/pins.js';
import { type ResolvedRequest, resolveRequests } from '../../sync/resolve/resolve-requests.js';
import { lockedRevisions, type Resolved, resolveOne } from '../../sync/resolve/resolve-sources.js';
import { selectArtifacts } from '../../sync/select/select.js';
import { nearestSourceLookup } from '../shared/source-lookup.js';

/** A skill that a source offers. */
export interface AvailableSkill {
  readonly name: string;
  readonly category: string;
  readonly source: string;
  /** Its folder in the source. */
  readonly sourcePath: string;
  /** Its `SKILL.md`, if that can be read. */
  readonly parsed: ParsedSkill | undefined;
  readonly selected: boolean;
  /** Why it is not selected. */
  readonly reason: string | undefined;
  /** Whether the config names its category or its source. */
  readonly isInConfig: boolean;
}

/** A plugin that a source's catalogue lists. */
export interface AvailablePlugin {
  readonly name: string;
  readonly description: string;
  readonly source: string;
  /** The name that follows the `@` in `plugin@marketplace`. */
  readonly marketplace: string;
  readonly selected: boolean;
}

interface Offered {
  readonly snapshot: Snapshot;
  readonly skill: SourceSkill;
  readonly request?: SourceRequest;
}

function offeredBy({ snapshot, request }: { snapshot: Snapshot; request?: SourceRequest }): Offered[] {
  return snapshot.contents.skills.map((skill) => ({ snapshot, skill, request }));
}

function hasItsCategory({ request, snapshot }: Resolved<SourceRequest>): boolean {
  if (request.kind !== 'category' || request.name === ALL_CATEGORIES) return true;
  return snapshot.contents.skills.some((skill) => skill.category === request.name);
}

/** A category in the config is offered at its own ref, and the registry's other categories at `registry`. */
function everythingOffered(resolved: readonly Resolved<SourceRequest>[], registry: Snapshot | undefined): Offered[] {
  const ofKind = (kind: SourceRequest['kind']): Offered[] =>
    resolved.filter(({ request }) => request.kind === kind).flatMap(offeredBy);
  const configured = ofKind('category').filter(({ skill, request }) => skill.category === request?.name);
  const configuredCategories = new Set(configured.map(({ skill }) => skill.category));
  const others = (registry ? offeredBy({ snapshot: registry }) : []).filter(
    ({ skill }) => !configuredCategories.has(skill.category),
  );
  return [...configured, ...others, ...ofKind('source')];
}

function pluginsOf({ request, snapshot, plugins: selected }: ResolvedRequest): AvailablePlugin[] {
  const { address, contents } = snapshot;
  const { names, plugins } = contents.marketplace;
  const marketplace = names.find((name) => /^[\w.-]+$/.test(name)) ?? address.name;
  return (request.kind === 'source' ? plugins : []).map((plugin) => ({
    name: plugin.name,
    description: oneLine(plugin.description),
    source: address.label,
    marketplace,
    selected: selected.some((other) => other.plugin === plugin),
  }));
}

/** Everything that the registry and the sources offer. It works even where the config misspells a category. */
export async function listAvailable(
  options: RunOptions,
): Promise<{ skills: AvailableSkill[]; plugins: AvailablePlugin[] }> {
  const { loaded, access } = await nearestSourceLookup(options);
  const { config, lock, project } = loaded;
  const requests = withPins(lockedRequests(config, lock), config);
  // Offline, the registry's default branch may not be cached, so a category's ref stands in for it.
  const registry = (options.offline && requests.find(({ kind }) => kind === 'category')) || config.registry;
  const isSameOrigin = (request: Origin): boolean => keyOfOrigin(request) === keyOfOrigin(registry);
  const { resolved } = await resolveRequests(requests, lockedRevisions(lock), loaded, access);
  const registrySnapshot =
    resolved.find(({ request }) => isSameOrigin(request))?.snapshot ??
    (sourceRefusal(registry.address, config.policy)
      ? undefined
      : await resolveOne(registry, lockedRevisions(lock)(registry), loaded, access));
  const selection = await selectArtifacts(
    { resolved: resolved.filter(hasItsCategory) },
    loaded,
    access,
    new Memo(project.root, 'inspections'),
  );

  const selected = selection.skills.filter(({ artifact }) => !artifact.isSingleFile);
  const selectedNames = new Map(selected.map(({ identity, name }) => [identity, name]));
  const identityOfOffered = ({ snapshot, skill }: Offered): string => identityOf(snapshot.address.id, skill.path);
  const offered = uniqueBy(
    [
      ...selected.map(({ snapshot, artifact, request }): Offered => ({ snapshot, skill: artifact, request })),
      ...everythingOffered(resolved, registrySnapshot),
    ],
    identityOfOffered,
  );
  const parsedSkills = await readSkillFiles(
    offered.map(({ skill }) => skill),
    access.blobs,
  );

  const skills = offered.map((item): AvailableSkill => {
    const { snapshot, skill, request } = item;
    const identity = identityOfOffered(item);
    const selectedName = selectedNames.get(identity);
    const givenReason =
      selection.reasons.get(identity) ?? (skill.unpublished && UNPUBLISHED_REASONS[skill.unpublished]);
    const defaultReason = request
      ? `not under \`include\`${request.plugins ? ' or `plugins`' : ''}`
      : 'its category is not in .skillsrc';
    return {
      name: selectedName ?? skill.name,
      category: request?.category ?? skill.category,
      source: snapshot.address.label,
      sourcePath: skill.path,
      parsed: parsedSkills.get(skill),
      selected: selectedName !== undefined,
      reason: selectedName === undefined ? (givenReason ?? defaultReason) : undefined,
      isInConfig: request !== undefined || selection.reasons.has(identity),
    };
  });
  return { skills: sortBy(skills, (skill) => `${skill.category} ${skill.name}`), plugins: resolved.flatMap(pluginsOf) };
}
