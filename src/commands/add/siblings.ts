import { basename, dirname, join, posix } from 'node:path';
import { groupBy, uniqueBy } from '../../base/collections.js';
import { FOLDERS } from '../../base/disk.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { SKILL_FILE } from '../../model/skill.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import { addTo, removeAt, setValue } from '../../project/config/edit.js';
import type { SourceRequest } from '../../project/config/types.js';
import { identityOf, lockedIdentity } from '../../project/lock/lock.js';
import type { SourceSkill } from '../../sources/contents.js';
import { isTakenByDefault, skillsCalled } from '../../sources/discovery/matching.js';
import { Siblings, skillsOfWholeSource } from '../../sources/siblings.js';
import { joinCommands } from '../../sync/report/dead-references.js';
import { exclusionOf } from '../../sync/select/needed-skills.js';
import { missingSkill } from '../../sync/select/references/calls.js';
import { originOf } from '../shared/source-argument.js';
import { openOrigin, type SourceLookup } from '../shared/source-lookup.js';
import { type Addition, includeInSource } from './addition.js';
import { type Draft, draftOf, includeInRegistry } from './draft.js';
import { findNeededSkills, type NeededSkill, suggestedSiblingsOf, type WholeSource } from './needed-skills.js';

// A sync installs only what a skill declares. What its text links to or calls is a guess, so `add` makes that guess
// once and writes it into the config, where the user can see it and take it back.

/** Where the siblings are looked for, and the chosen skills as they are known there. */
interface SiblingSearch extends WholeSource {
  readonly chosen: readonly SourceSkill[];
  /** The address of the folder above, if the source is one skill's own folder on this machine. */
  readonly parentFolder?: string;
}

async function searchInParentFolder({ snapshot }: Addition, lookup: SourceLookup): Promise<SiblingSearch | undefined> {
  const { disk } = lookup.loaded;
  const { location, label } = snapshot.address;
  const [parent, name] = [dirname(location), basename(location)];
  const written = label.replaceAll('\\', '/');
  const isSkill = (folder: string): boolean => disk.kind(join(parent, folder, SKILL_FILE)) === 'file';
  const hasSiblings = disk.list(parent, FOLDERS).some((entry) => entry.name !== name && isSkill(entry.name));
  if (!hasSiblings || posix.basename(written) !== name || written.includes('://')) return undefined;
  const parentFolder = posix.dirname(written);
  const around = await openOrigin(originOf({ from: parentFolder }, lookup), 'newest', lookup);
  const { skills } = around.contents;
  return { snapshot: around, skills, chosen: skills.filter(({ path }) => path === name), parentFolder };
}

async function siblingSearchFor(addition: Addition, lookup: SourceLookup): Promise<SiblingSearch | undefined> {
  const { snapshot, skills: chosen } = addition;
  const isOneFolder = snapshot.address.kind === 'folder' && !snapshot.revision.commit && chosen[0]?.path === '';
  try {
    if (isOneFolder && snapshot.contents.skills.length === 1) return await searchInParentFolder(addition, lookup);
    return { snapshot, chosen, skills: await skillsOfWholeSource(snapshot, lookup.access.blobs) };
  } catch (error) {
    // The user did not ask for what lies around the source, so it must not stop the addition if that is out of reach.
    const isOutOfReach = error instanceof SkillsError && ['source_refused', 'not_cached'].includes(error.code);
    if (isOutOfReach) return { snapshot, chosen, skills: snapshot.contents.skills };
    throw error;
  }
}

/** Points a new entry for one skill's folder at the parent folder or the whole source, and lists the skills to take. */
function widenEntry(text: string, request: SourceRequest, around: SiblingSearch, siblings: readonly string[]): string {
  const { path } = request;
  const names = [...around.chosen.map(({ name }) => name), ...siblings];
  const listed = (request.include ? setValue : addTo)(text, [...path, 'include'], names);
  if (around.parentFolder) return setValue(listed, [...path, 'from'], around.parentFolder);
  return removeAt(listed, [...path, 'path']);
}

/** Writes siblings into the config, in the entry that covers them if there is one. */
function includeSiblings(
  draft: Draft,
  around: SiblingSearch,
  siblings: readonly SourceSkill[],
  { loaded }: SourceLookup,
): string {
  const { text, config, request } = draft;
  if (!request) return includeInRegistry(draft, siblings);
  const covers = ({ kind, address, ref, base }: SourceRequest): boolean =>
    kind === 'source' &&
    address.id === around.snapshot.address.id &&
    ref === request.ref &&
    siblings.every(({ path }) => isWithin(base, path));
  const covering = [request, ...config.requests].find(covers);
  if (covering) return includeInSource(text, covering, siblings);

  const names = siblings.map(({ name }) => name);
  const isNewEntry = config.requests.length > loaded.config.requests.length && !request.plugins;
  if (isNewEntry) return widenEntry(text, request, around, names);
  // Changing an existing entry's folder would lose its locked commit, so the siblings get an entry of their own.
  const from = around.parentFolder ?? request.address.label;
  return addTo(text, ['sources'], [{ from, ...(request.ref && { ref: request.ref }), include: names }]);
}

/** Whether a skill is installed already, or will be without being named. */
function coverageOf(
  { config }: Draft,
  around: SiblingSearch,
  { loaded }: SourceLookup,
): (skill: SourceSkill) => boolean {
  const sourceId = around.snapshot.address.id;
  const locked = new Set([...loaded.lock.skills.values()].map(lockedIdentity));
  const requests = config.requests.filter(({ kind, address }) => kind !== 'workflows' && address.id === sourceId);
  const takes = ({ kind, name, base, include, plugins }: SourceRequest, skill: SourceSkill): boolean => {
    if (!isWithin(base, skill.path)) return false;
    if (kind === 'category' && name !== skill.category && name !== ALL_CATEGORIES) return false;
    if (plugins?.some(({ text }) => text === skill.plugin?.name)) return true;
    if (include) return include.some(({ text }) => skillsCalled(text, around.skills).includes(skill));
    return kind === 'source' && !plugins && isTakenByDefault(skill);
  };
  return (skill) => locked.has(identityOf(sourceId, skill.path)) || requests.some((request) => takes(request, skill));
}

/** Gives a clause such as "grilling, which grill-me calls" for each skill and each way in which it needs others. */
function describeNeeds(needs: readonly NeededSkill[]): string[] {
  return [...groupBy(needs, ({ by, verb }) => `${by.name} ${verb}`)].map(
    ([reason, group]) => `${group.map(({ skill }) => skill.name).join(', ')}, which ${reason}`,
  );
}

/** Names the siblings that the chosen skills recommend and that will not be installed, with the command that adds them. */
function suggestionNotices(
  around: SiblingSearch,
  isSettled: (skill: SourceSkill) => boolean,
  { request }: Draft,
  { access }: SourceLookup,
): Notice[] {
  const siblings = new Siblings(around.skills);
  const suggestions = around.chosen
    .flatMap((by) => suggestedSiblingsOf(by, siblings, access.blobs).map((skill) => ({ skill, by })))
    .filter(({ skill }) => !isSettled(skill));
  const distinct = uniqueBy(suggestions, ({ skill }) => skill.path);
  return [...groupBy(distinct, ({ by }) => by.name)].map(([name, group]): Notice => {
    const commands = group.flatMap(({ skill }) => missingSkill(skill, around.snapshot, !request).command ?? []);
    const quoted = joinCommands(commands).map((command) => `\`${command}\``);
    const names = group.map(({ skill }) => skill.name).join(', ');
    const message = `${name} also mentions ${names}. To add ${group.length === 1 ? 'it' : 'them'}, run ${quoted.join(' and ')}.`;
    return { level: 'info', code: 'dependency_suggested', message };
  });
}

/**
 * Adds the siblings that the chosen skills link to or call. It applies where skills were chosen by name or by their
 * folder, and not where a whole source or category is taken. With `isWanted` false, the siblings are only named.
 */
export async function withSiblings(
  addition: Addition,
  isWanted: boolean,
  lookup: SourceLookup,
): Promise<Addition & { notices: Notice[] }> {
  const draft = draftOf(addition.configText, addition, lookup);
  const isOneSkill = addition.skills.length === 1 && addition.skills[0]?.path === draft.request?.base;
  const around = addition.isByName || isOneSkill ? await siblingSearchFor(addition, lookup) : undefined;
  if (!around) return { ...addition, notices: [] };

  const isCovered = coverageOf(draft, around, lookup);
  const exclusion = (skill: SourceSkill): string | undefined =>
    exclusionOf(skill, around.snapshot.address.id, draft.config);
  const isEnd = (skill: SourceSkill): boolean => isCovered(skill) || exclusion(skill) !== undefined;
  const all = await findNeededSkills(around.chosen, around, isEnd, lookup.access.blobs);
  // Every sync installs what is declared, unless that lies outside the source.
  const undeclared = all.filter(({ verb }) => verb !== 'requires' || around.parentFolder);
  const notices = undeclared.flatMap(({ skill, by, verb }): Notice[] => {
    const message = `${verb} ${skill.name}, which is excluded by ${exclusion(skill)}`;
    return exclusion(skill)
      ? [{ ...warning('dependency_excluded', message, `\`skills add ${skill.name}\` brings it back.`), name: by.name }]
      : [];
  });
  const needs = undeclared.filter(({ skill }) => !isEnd(skill));
  const known = new Set([...around.chosen, ...all.map(({ skill }) => skill)].map(({ path }) => path));
  notices.push(...suggestionNotices(around, (skill) => known.has(skill.path) || isEnd(skill), draft, lookup));
  if (needs.length === 0) return { ...addition, notices };

  if (!isWanted) {
    const message = `--no-deps left out ${describeNeeds(needs).join('; ')}`;
    return {
      ...addition,
      notices: [
        ...notices,
        warning('dependency_skipped', message, 'to get those too, repeat the command without --no-deps.'),
      ],
    };
  }
  const siblings = needs.map(({ skill }) => skill);
  const configText = includeSiblings(draft, around, siblings, lookup);
  for (const clause of describeNeeds(needs))
    notices.push({ level: 'info', code: 'dependency_added', message: `Also added ${clause}.` });
  const hasMoved = draftOf(configText, addition, lookup).request === undefined && around.parentFolder !== undefined;
  const chosen = hasMoved ? { snapshot: around.snapshot, skills: around.chosen } : {};
  return { ...addition, ...chosen, configText, notices };
}
