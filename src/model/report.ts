import type { Notice } from '../base/errors.js';
import type { ArtifactKind } from './artifact.js';

/** A skill, a category's shared references, a workflow or a sub-agent that a run adds, changes or removes. */
export interface Change {
  readonly action: 'added' | 'changed' | 'removed';
  readonly type: ArtifactKind;
  readonly name: string;
  readonly category?: string;
  /** The plugin that it is installed with. */
  readonly plugin?: string;
  readonly detail?: string;
  /** Whether it is in the personal layer. */
  readonly personal?: boolean;
  /** Whether an edit of the user's was merged, mirrored or replaced. */
  readonly touchesEdit?: boolean;
}

export interface SourceReport {
  readonly source: string;
  readonly ref?: string;
  readonly commit?: string;
  readonly digest?: string;
  /** It follows a branch, so `skills update` may move it. */
  readonly follows: boolean;
}

/** A plugin that is installed, with the installed names of its parts. */
export interface PluginReport {
  readonly name: string;
  /** The source whose catalogue lists it. */
  readonly source: string;
  /** The plugin that depends on it, unless the config names it. */
  readonly neededBy?: string;
  readonly skills: readonly string[];
  readonly commands: readonly string[];
  readonly subagents: readonly string[];
  /** Its hooks, servers and rules, which are never installed. */
  readonly notInstalled: readonly string[];
}

export interface LeftOutSkill {
  readonly name: string;
  readonly category: string;
  readonly reason: string;
  /** Whether the last sync in this checkout did not leave it out. */
  readonly isNew?: boolean;
}

/** What a sync did, or would do. */
export interface SyncReport {
  /** Everything that was asked for is in place. */
  readonly ok: boolean;
  readonly dryRun: boolean;
  readonly agents: readonly string[];
  /** Skills on disk, the user's own included. */
  readonly skills: number;
  readonly deferred: number;
  readonly changes: readonly Change[];
  /** Every project file that is written or deleted. */
  readonly files: readonly { readonly action: 'write' | 'delete'; readonly path: string }[];
  readonly notices: readonly Notice[];
  readonly sources: readonly SourceReport[];
  /** What the dependency rules left out. */
  readonly leftOut: readonly LeftOutSkill[];
  /** The skills that a source holds without publishing them, and that the config does not ask for. */
  readonly unpublished?: readonly { readonly name: string; readonly source: string; readonly reason: string }[];
  readonly plugins?: readonly PluginReport[];
  /** The skills that a policy requires, each with the rule that does. */
  readonly required?: readonly { readonly name: string; readonly rule: string }[];
  /** The size of the router, with estimated tokens. */
  readonly router?: { readonly lines: number; readonly tokens: number };
  readonly backup?: { readonly id: string; readonly folder: string };
}
