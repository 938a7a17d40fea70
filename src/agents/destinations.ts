import type { ArtifactKind } from '../model/artifact.js';
import type { Agent, PromptFiles } from './table.js';

/** Where one kind of artifact goes. */
export interface Destination {
  /**
   * The column of the agent table that gives an agent's own format for this kind. An agent with such a format gets one
   * file in it. Any other agent gets a folder in its skills folder.
   */
  readonly agentFormat?: 'workflows' | 'subagents';
  /** The folder below `<skills folder>/<name>` that the files go into. */
  readonly subfolder?: string;
}

export const DESTINATIONS: Readonly<Record<ArtifactKind, Destination>> = {
  skill: {},
  workflow: { agentFormat: 'workflows' },
  subagent: { agentFormat: 'subagents' },
  references: { subfolder: 'references' },
};

/** What decides an artifact's form. */
export interface Placeable {
  readonly kind: ArtifactKind;
  /** Whether it is a plugin's workflow or sub-agent. */
  readonly isPluginFile?: boolean;
}

/**
 * The format in which an agent takes an artifact as a single file. User-wide, a registry's workflows and specialists are
 * skills. A plugin's files are not, because its workflows start its sub-agents by name.
 */
export function agentFormatFor(
  { kind, isPluginFile }: Placeable,
  agent: Agent,
  isUserWide: boolean,
): PromptFiles | undefined {
  const column = DESTINATIONS[kind].agentFormat;
  const format = column && agent[column];
  return !isUserWide || (isPluginFile && format?.userFolder) ? format : undefined;
}

/** The path of an artifact's folder below a skills folder. */
export function folderNameOf(kind: ArtifactKind, name: string): string {
  const { subfolder } = DESTINATIONS[kind];
  return subfolder ? `${name}/${subfolder}` : name;
}

/** Every format of an agent's own, with the kind that it holds. */
export function agentFormatsOf(agent: Agent): { kind: ArtifactKind; format: PromptFiles }[] {
  return (Object.keys(DESTINATIONS) as ArtifactKind[]).flatMap((kind) => {
    const column = DESTINATIONS[kind].agentFormat;
    const format = column && agent[column];
    return format ? { kind, format } : [];
  });
}
