import type { Notice } from '../../base/errors.js';
import type { Catalog } from '../../indexes/catalog.js';
import type { Finding } from '../../model/audit.js';
import type { ReferenceReport } from '../../model/references/dead.js';
import type { SyncReport } from '../../model/report.js';
import type { Transaction } from '../../model/transaction.js';
import type { PolicyRule } from '../../project/config/types.js';
import type { Project } from '../../project/locate.js';
import type { Lock } from '../../project/lock/lock.js';
import type { Compromise } from '../render/restrictions/compromises.js';
import type { PlannedFile } from './planned-file.js';

export interface PlannedFinding extends Finding {
  /** The path in the source of a workflow or a sub-agent, whose `file` is the `SKILL.md` that it may be installed as. */
  readonly sourceFile?: string;
}

/** The three versions of a file that `skills diff` compares. */
export interface FileVersions {
  readonly base?: Uint8Array;
  readonly mine?: Uint8Array;
  readonly theirs?: Uint8Array;
  /** The file of the source that `theirs` is rendered from. */
  readonly source?: {
    readonly label: string;
    readonly path: string;
    readonly bytes: Uint8Array;
    readonly executable: boolean;
  };
}

/** What is worth saying about the selected artifacts, and stays true from one sync to the next. */
export interface Remarks extends Pick<SyncReport, 'leftOut'> {
  /** The audit's findings, by the artifact's folder name below a skills folder. */
  readonly findings: ReadonlyMap<string, readonly PlannedFinding[]>;
  /** For each skill whose front matter is repaired, a description of its flaws. */
  readonly repairs: ReadonlyMap<string, string>;
  /** What the agents do not get as the authors wrote it. */
  readonly compromises: readonly Compromise[];
  /** What is known about each artifact's references, by its name. */
  readonly references: ReadonlyMap<string, ReferenceReport>;
}

/**
 * Everything that a sync would do, as plain data that survives `structuredClone`.
 * `sync` applies it, and `status`, `diff`, `outdated`, `--check` and `--dry-run` only print it.
 */
export interface SyncPlan extends Remarks, Pick<SyncReport, 'sources' | 'unpublished' | 'plugins' | 'router'> {
  readonly project: Project;
  readonly lockBefore: Lock;
  readonly lockAfter: Lock;
  /** Whether the lock on disk has to be written. */
  readonly changesLock: boolean;
  /** The folder that deferred skills are installed into. */
  readonly deferredFolder: string;
  readonly files: readonly PlannedFile[];
  /** The skills as they will be on disk. */
  readonly catalog: Catalog;
  /** For each skill that was asked for and is not installed, by its identity, the reason. */
  readonly reasons: ReadonlyMap<string, string>;
  /** For each skill that is installed only as a dependency, the skills that need it. */
  readonly neededBy: ReadonlyMap<string, readonly string[]>;
  /** The remarks that the last sync in this checkout did not have. */
  readonly news: Remarks;
  /** Whether the report is to name the references that are dead in their source too. */
  readonly warnsOfBrokenSources: boolean;
  /** The skills that a policy requires. */
  readonly required: readonly PolicyRule[];
  readonly isMigration: boolean;
  /** The versions of every file that differs from its source. They are read only on request. */
  readonly versions?: ReadonlyMap<string, FileVersions>;
  readonly transaction: Transaction;
  readonly notices: readonly Notice[];
}
