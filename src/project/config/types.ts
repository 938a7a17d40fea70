import type { Agent } from '../../agents/table.js';
import type { Notice } from '../../base/errors.js';
import type { FileScope } from '../../model/file-scope.js';
import type { SourceAddress } from '../../sources/address.js';
import type { KeyPath } from './file.js';

/** A name or a glob from the config, with its `file:line:column` for messages. */
export interface Pattern {
  readonly text: string;
  readonly where: string;
}

/** A source at a ref. */
export interface Origin {
  readonly address: SourceAddress;
  readonly ref: string | undefined;
  /** The folder of the source to look in. */
  readonly base: string;
  /** The keys that lead to the ref in the config. */
  readonly refPath: KeyPath;
  /** The ref's `file:line:column`, for messages. */
  readonly refWhere: string;
  /** The name of a category or a plugin whose commit is locked separately from all else at this ref. */
  readonly lockedSeparately?: string;
  /** Whether a catalogue names it, and not the config. */
  readonly isPlugin?: boolean;
  /** Whether `pins` gives the ref. */
  readonly isPinned?: boolean;
}

/** A preset that a config inherits from. Its `base` is the path of its file. */
export interface Preset extends Origin {
  /** Its key in the lock's `presets`. */
  readonly key: string;
  /** The same without its ref, so that a new release of it changes no skill's entry in the lock. */
  readonly identity: string;
  /** The name that messages use for it. */
  readonly label: string;
  /** Its address as it is written, without a ref or a path. */
  readonly from: string;
}

/** A name under `pins`, with the tag or the commit that holds it. */
export interface PinnedName extends Pick<Origin, 'refPath' | 'refWhere'> {
  readonly name: string;
  readonly ref: string;
  /** The preset that has the pin, unless the project does. */
  readonly preset?: Preset;
}

/** What the config asks for from one place: a category of the registry, the registry's workflows, or a source. */
export interface SourceRequest extends Origin {
  readonly kind: 'category' | 'source' | 'workflows';
  /** The category's name, `*` for all other categories, or the source's label. */
  readonly name: string;
  /** The keys that lead to the request in the config. */
  readonly path: KeyPath;
  readonly where: string;
  /** The plugins of a source. */
  readonly plugins?: readonly Pattern[];
  /** `undefined` means every published skill, unless there are `plugins`. */
  readonly include: readonly Pattern[] | undefined;
  readonly exclude: readonly Pattern[];
  /** The paths that its skills are limited to. */
  readonly files?: FileScope;
  /** A few words for the router. */
  readonly about?: string;
  /** The one category that all skills of a source are put in. */
  readonly category?: string;
  readonly rename: ReadonlyMap<string, string>;
  /** If the ref is written inside the address, as in `owner/repo#v1`, this is what else the address says. */
  readonly addressWithoutRef?: { readonly from: string; readonly path: string | undefined };
  /** The preset that asks for it first, if any does. */
  readonly preset?: Preset;
  /** Whether the personal config asks for it. */
  readonly isPersonal?: boolean;
}

/** What one file says, or several files that are merged into one. */
export interface Settings {
  readonly registry: Origin;
  /** `undefined` means that the agents are to be detected. */
  readonly agents: readonly Agent[] | undefined;
  /** The categories come first, then the sources, each in the order written, and then the workflows. */
  readonly requests: readonly SourceRequest[];
  /** The categories with `enabled: false`. */
  readonly disabledCategories: readonly string[];
  /** The paths under `custom_overrides`. */
  readonly overrides: readonly string[];
  readonly pins: readonly PinnedName[];
  readonly mirror: boolean;
  readonly prune: boolean;
  readonly detect: boolean;
  readonly gitignore: boolean;
  readonly formatterIgnores: boolean;
  readonly context: {
    readonly budget: number | undefined;
    readonly always: readonly Pattern[];
    readonly deferred: readonly Pattern[];
  };
  readonly hooks: boolean;
  readonly mcp: boolean;
  readonly stats: boolean;
  readonly allowHidden: readonly string[];
  readonly warnings: readonly Notice[];
}

/** A project's settings, together with what it inherits. */
export interface Config extends Settings {
  /** Every preset that it extends, directly or not, with those that others extend first. */
  readonly presets: readonly Preset[];
  readonly policy: Policy;
}

/** A rule of a policy. */
export interface PolicyRule extends Pattern {
  /** The label of the preset that has it, unless the project itself does. */
  readonly preset: string | undefined;
}

/** One file's `allow`. */
export interface AllowList extends Omit<PolicyRule, 'text'> {
  readonly globs: readonly string[];
  /** The ids of the sources that need no glob: the preset's own repository, and the built-in registry if it uses that. */
  readonly ownSources: readonly string[];
}

/** The rules of all files. They only add up, so a project cannot loosen what it inherits. */
export interface Policy {
  readonly allow: readonly AllowList[];
  readonly deny: readonly PolicyRule[];
  readonly require: readonly PolicyRule[];
}
