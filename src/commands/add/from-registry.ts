import { SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import { addTo, asMap, setValue } from '../../project/config/edit.js';
import { sourceRefusal } from '../../project/policy.js';
import { skillsCalled } from '../../sources/discovery/matching.js';
import { describeSnapshot } from '../../sources/snapshot.js';
import { newestReleases } from '../shared/newest-releases.js';
import { openOrigin, type SourceLookup } from '../shared/source-lookup.js';
import { type Addition, type AddOptions, requireSkills, widenRequest } from './addition.js';
import { findDisabledEntry, withEntryEnabled } from './disabled-entry.js';
import { addFromKnownSources } from './from-source.js';

/** Adds `category`, `category/skill` or `skill` of the registry or of a source. The result is `undefined` if the target is none of those. */
export async function addFromRegistry(
  target: string,
  lookup: SourceLookup,
  options: AddOptions,
): Promise<Addition | undefined> {
  const [, category, skill] = /^([a-z\d][\w-]*)(?:\/([\w*-]+))?$/i.exec(target) ?? [];
  if (!category) return undefined;
  const { config, configText, disk, team } = lookup.loaded;
  const disabledEntry = config.disabledCategories.includes(category) && findDisabledEntry(category, lookup.loaded);
  if (disabledEntry) {
    const loaded = withEntryEnabled(
      disabledEntry,
      (skill ?? '*') !== '*' || options.skills !== undefined,
      lookup.loaded,
    );
    return addFromRegistry(target, { ...lookup, loaded }, options);
  }
  const categories = config.requests.filter(({ kind }) => kind === 'category');
  const request =
    categories.find(({ name }) => name === category) ?? categories.find(({ name }) => name === ALL_CATEGORIES);
  // Where a policy forbids the registry, the name may still be that of a source, or of a skill in one.
  const refusal = sourceRefusal(config.registry.address, config.policy);
  if (refusal) {
    const fromSource = await addFromKnownSources(target, lookup, options);
    if (fromSource || skill || disk.kind(target) === 'folder') return fromSource;
    throw refusal;
  }
  const teamRequest = team?.config.requests.find(({ kind, name }) => kind === 'category' && name === category);
  const snapshot = await openOrigin(request ?? teamRequest ?? config.registry, 'locked', lookup);
  const offered = snapshot.contents.skills;
  const members = offered.filter((member) => member.category === category);

  const named = skill
    ? undefined
    : (offered.find(({ name }) => name === target) ?? offered.find(({ declaredName }) => declaredName === target));
  const isInRegistry = skill ? skillsCalled(skill, members).length > 0 : members.length > 0 || named !== undefined;
  const fromSource = isInRegistry ? undefined : await addFromKnownSources(target, lookup, options);
  if (fromSource) return fromSource;

  if (members.length === 0) {
    if (skill) return undefined;
    if (named) return addFromRegistry(`${named.category}/${named.name}`, lookup, options);
    if (disk.kind(target) === 'folder') return undefined;
    const known = offered.flatMap((member) => [member.category, member.name]);
    const hint = snapshot.contents.workflows.has(target)
      ? `"${target}" is a workflow. Write \`workflows: [${target}]\` into .skillsrc, and sync.`
      : `${didYouMean(target, known)}\`skills list --available\` shows them all.`;
    throw new SkillsError(
      'category_not_found',
      `no category or skill "${target}" in ${describeSnapshot(snapshot)}`,
      hint,
    );
  }

  const asked = skill && skill !== '*' ? [skill] : options.skills;
  const isDisabled = config.disabledCategories.includes(category);
  const ref = request ? undefined : teamRequest ? teamRequest.ref : (await newestReleases(snapshot, lookup))(category);
  const release = ref === undefined ? snapshot : await openOrigin({ ...config.registry, ref }, 'locked', lookup);
  const released = release.contents.skills.filter((member) => member.category === category);
  const skills = asked ? requireSkills(asked, released, release) : released;
  const names = asked && skills.map(({ name }) => name);
  const isByName = names !== undefined;
  if (request && !isDisabled) {
    const patterns = names ?? (request.name === ALL_CATEGORIES ? [`${category}/*`] : undefined);
    return { configText: widenRequest(configText, request, patterns, skills), snapshot, skills, isByName };
  }
  const text = asMap(configText, ['skills']);
  const entry = names || ref ? { ...(ref && { ref }), ...(names && { include: names }) } : null;
  const edited = isDisabled
    ? setValue(text, ['skills', category], entry ?? {})
    : addTo(text, ['skills'], { [category]: entry });
  return { configText: edited, snapshot: release, skills, isByName };
}
