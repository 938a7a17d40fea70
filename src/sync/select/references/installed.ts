import { groupBy, lazy, memoized } from '../../../base/collections.js';
import { ancestorsOf, isWithin, pathBelow } from '../../../base/paths.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { Artifact } from '../../../sources/artifacts.js';
import type { Snapshot } from '../../../sources/snapshot.js';
import type { Inspection } from '../inspect.js';

/** An artifact that is being installed under a name. */
export interface Installing {
  readonly name: string;
  readonly artifact: Artifact;
  readonly snapshot: Snapshot;
  readonly inspection: Inspection;
  /** The plugin that brings it, if the config asks for that as a whole. */
  readonly plugin?: string;
}

/** The names by which an artifact's own source knows it. */
function sourceNamesOf({ artifact, inspection }: Installing): string[] {
  return [artifact.name, artifact.folder, inspection.info?.declaredName ?? []].flat();
}

/** What is being installed, for looking up the targets of references. */
export interface InstalledIndex {
  /** Whether a file or a folder of a source is installed as a part of some artifact. */
  holds(sourceId: string, path: string): boolean;
  /** The skills, workflows and sub-agents that their sources know by this name. */
  knownAs(name: string): readonly Installing[];
  isNameInUse(name: string): boolean;
}

export function installedIndexOf(all: readonly Installing[]): InstalledIndex {
  const artifactsOf = memoized((sourceId: string) => {
    const ofSource = all.filter(({ snapshot }) => snapshot.address.id === sourceId);
    return new Map(ofSource.map(({ artifact }) => [artifact.path, artifact]));
  });
  const callable = lazy(() => all.filter(({ artifact }) => artifact.kind !== 'references'));
  const bySourceName = lazy(() =>
    groupBy(
      callable().flatMap((item) => sourceNamesOf(item).map((name) => ({ name, item }))),
      ({ name }) => name,
    ),
  );
  const installedNames = lazy(() => new Set(callable().map(({ name }) => name)));
  return {
    holds: (sourceId, path) =>
      [path, ...ancestorsOf(path), ''].some((above) => {
        const files = artifactsOf(sourceId).get(above)?.files;
        if (!files || above === path) return files !== undefined;
        const inner = pathBelow(above, path);
        const isSkillFile = inner.toLowerCase() === SKILL_FILE.toLowerCase();
        return isSkillFile || files.has(inner) || [...files.keys()].some((file) => isWithin(inner, file));
      }),
    knownAs: (name) =>
      bySourceName()
        .get(name)
        ?.map(({ item }) => item) ?? [],
    isNameInUse: (name) => installedNames().has(name),
  };
}
