import type { JudgedSkill } from './discovery/published.js';
import type { Marketplace } from './plugins/marketplace.js';
import type { Tree, TreeEntry } from './tree.js';

/** A folder of a source that is installed as a whole. */
export interface Bundle {
  readonly path: string;
  readonly files: Tree;
}

export interface SourceSkill extends Bundle, JudgedSkill {
  /** The name of the skill's folder in the source. */
  readonly folder: string;
  readonly category: string;
  /** The name is valid, and no other skill of the source has it. */
  readonly name: string;
  /** The `name` in its front matter, if that has been read. */
  readonly declaredName?: string;
  /** Whether the lock keeps it installed, even if its author does not publish it. */
  readonly isRetained?: boolean;
  /** The category that the lock keeps it in once it is withdrawn, since a folder such as `deprecated/` names no subject. */
  readonly keptCategory?: string;
}

/** What a source offers. */
export interface SourceContents {
  /** The skills, including those that the author does not publish. */
  readonly skills: readonly SourceSkill[];
  /** Each category's shared `references/`. */
  readonly references: ReadonlyMap<string, Bundle>;
  readonly workflows: ReadonlyMap<string, { readonly path: string; readonly entry: TreeEntry }>;
  readonly metadata: { readonly path: string; readonly entry: TreeEntry } | undefined;
  /** The folder that the `<SKILLS>` placeholder in a link stands for. */
  readonly skillsFolder: string;
  readonly marketplace: Marketplace;
}
