import type { ArtifactKind } from '../model/artifact.js';
import { SKILL_FILE } from '../model/skill.js';
import type { SourceContents, SourceSkill } from './contents.js';

/** Something that a source offers and a sync can install. `agents/destinations.ts` says where each kind goes. */
export interface Artifact extends SourceSkill {
  readonly kind: ArtifactKind;
  /** Whether `path` is one file, which is installed as a `SKILL.md`, and not a folder. */
  readonly isSingleFile?: boolean;
}

const WORKFLOWS_CATEGORY = 'workflows';

export function skillArtifacts({ skills }: SourceContents): Artifact[] {
  return skills.map((skill) => ({ kind: 'skill', ...skill }));
}

export function workflowArtifacts({ workflows }: SourceContents): Artifact[] {
  return [...workflows].map(([name, { path, entry }]) => ({
    kind: 'workflow',
    isSingleFile: true,
    name,
    folder: name,
    category: WORKFLOWS_CATEGORY,
    path,
    files: new Map([[SKILL_FILE, entry]]),
  }));
}

/** Each category's shared references, by the category's name in the source. */
export function referenceArtifacts({ references }: SourceContents): Map<string, Artifact> {
  return new Map(
    [...references].map(([category, bundle]) => [
      category,
      { ...bundle, kind: 'references', name: category, folder: 'references', category },
    ]),
  );
}
