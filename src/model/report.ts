import type { Notice } from '../base/errors.js';
import type { ArtifactKind } from './artifact.js';

/** A skill, a category's shared references, a workflow or a sub-agent that a run adds, changes or removes. */
export interface Change {
  readonly action: 'added' | 'changed' | 'removed';
  readonly type: ArtifactKind;
  readonly name: string;
  readonly category?: string;
  readonly detail?: string;
  /** Whether an edit of the user's was merged or replaced. */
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
  readonly leftOut: readonly { readonly name: string; readonly category: string; readonly reason: string }[];
  /** The size of the router, with estimated tokens. */
  readonly router?: { readonly lines: number; readonly tokens: number };
  readonly backup?: { readonly id: string; readonly folder: string };
}
