import type { RenamedParts } from './renamed.js';

/** A reference in an installed file that leads nowhere. */
export interface DeadReference {
  /** The file that holds it, relative to its artifact's installed folder. */
  readonly file: string;
  readonly written: string;
  /** Why it leads nowhere, worded to follow "which". */
  readonly reason: string;
  /** The command that installs its target, if that is a skill, a workflow or a sub-agent. */
  readonly command?: string;
  /** What the user can do about it, if no command helps. */
  readonly fix?: string;
  /** Its target in the artifact's own folder, if the reference is pointed there although the file is missing. */
  readonly ownPath?: string;
}

/** What a sync knows about the references of one artifact. */
export interface ReferenceReport {
  readonly dead: readonly DeadReference[];
  /** The references, as the source writes them, that the sync points at installed files. */
  readonly repointed: readonly string[];
  /** The parts of its plugin whose bare names are references too. */
  readonly renamedParts?: RenamedParts;
}

export const BROKEN_SOURCE_FIX = "tell the source's maintainers, or edit the installed file";
export const NOT_COPIED_FIX = 'if the skill needs it, copy it into your project and edit the installed file';
