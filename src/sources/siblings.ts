import { groupBy, lazy, unique } from '../base/collections.js';
import { isGlob } from '../base/glob-syntax.js';
import { ancestorsOf, isWithin, nameOf, parentOf } from '../base/paths.js';
import type { Requirement } from '../model/requires.js';
import { SKILL_FILE } from '../model/skill.js';
import { matchesSkill } from '../model/skill-pattern.js';
import type { SourceSkill } from './contents.js';
import { readContents } from './discovery/read-contents.js';
import type { Snapshot } from './snapshot.js';
import type { BlobLoader } from './tree.js';

/** The names by which an author may refer to a skill, in lower case. */
function namesOf({ name, folder, declaredName }: SourceSkill): string[] {
  return unique([name, folder, declaredName ?? name].map((text) => text.toLowerCase()));
}

/** Rises with each thing that two skills share: being published or not, their plugin, and each folder above them. */
function closeness(from: SourceSkill, other: SourceSkill): number[] {
  return [
    Number(other.unpublished === undefined || other.unpublished === from.unpublished),
    Number(other.plugin?.name === from.plugin?.name),
    ancestorsOf(from.path).filter((folder) => isWithin(folder, other.path)).length,
  ];
}

function nearestSkill(from: SourceSkill, skills: readonly SourceSkill[]): SourceSkill | undefined {
  const byCloseness = (a: SourceSkill, b: SourceSkill): number => {
    const scoresOfA = closeness(from, a);
    const differences = closeness(from, b).map((score, index) => score - (scoresOfA[index] ?? 0));
    return differences.find((difference) => difference !== 0) ?? 0;
  };
  return skills.toSorted(byCloseness)[0];
}

/** Finds the skill that another skill of the same source means by a name. */
export class Siblings {
  private readonly byName = lazy(() =>
    groupBy(
      this.skills.flatMap((skill) => namesOf(skill).map((name) => ({ name, skill }))),
      ({ name }) => name,
    ),
  );

  constructor(readonly skills: readonly SourceSkill[]) {}

  names(): Set<string> {
    return new Set(this.byName().keys());
  }

  /** Of several skills with this name, it gives that of the plugin, if one is named, and otherwise the closest. */
  called(name: string, from: SourceSkill, plugin?: string): SourceSkill | undefined {
    const namesakes = (this.byName().get(name.toLowerCase()) ?? []).map(({ skill }) => skill);
    const inPlugin = namesakes.filter((skill) => plugin && [skill.plugin?.name, skill.category].includes(plugin));
    return nearestSkill(from, inPlugin.length > 0 ? inPlugin : namesakes);
  }

  /** A declared name may also be written as `/name`, `plugin:name` or `category/name`, or as a nested skill's path. */
  required({ name: written, isCertain }: Requirement, from: SourceSkill): SourceSkill | undefined {
    const text = written.toLowerCase().replace(/^(\.{0,2}\/)+|\/(skill\.md)?$/g, '');
    const [, plugin, name = text] = /^([\w-]+):(.+)$/.exec(text) ?? [];
    const exact = this.called(name, from, plugin);
    const isForeign = plugin !== undefined && !isCertain && ![exact?.plugin?.name, exact?.category].includes(plugin);
    if (isForeign) return undefined;
    if (exact || isGlob(name) || !(isCertain || name.includes('/'))) return exact;

    const [outerName = '', ...innerPath] = name.split('/');
    const outer = this.called(outerName, from);
    if (outer?.files.has([...innerPath, SKILL_FILE].join('/'))) return outer;
    const matching = this.skills.filter((skill) => matchesSkill(name, skill));
    return nearestSkill(from, matching);
  }
}

/**
 * All skills of a snapshot's source, with their declared names. The snapshot itself lacks those outside its `path`, and
 * it may have spared reading the names in a registry.
 */
export async function skillsOfWholeSource(snapshot: Snapshot, blobs: BlobLoader): Promise<readonly SourceSkill[]> {
  const { tree, address, contents } = snapshot;
  const request = { address, base: '', aliases: new Set<string>(), retained: new Map() };
  const known = new Map(contents.skills.map((skill) => [skill.path, skill]));
  const found = (await readContents(tree, request, blobs)).skills.map((skill) => ({
    ...(known.get(skill.path) ?? skill),
    declaredName: skill.declaredName,
  }));
  const foundPaths = new Set(found.map(({ path }) => path));
  return [...found, ...contents.skills.filter(({ path }) => !foundPaths.has(path))];
}

/** The names of all folders that hold a skill, which the listing alone tells. */
export function skillFolderNames({ tree }: Snapshot): Set<string> {
  return new Set([...tree.keys()].filter((path) => nameOf(path) === SKILL_FILE).map((path) => nameOf(parentOf(path))));
}
