import { unique } from '../../../base/collections.js';
import type { Markers } from '../../../indexes/managed-block.js';

/** A list in a tool's JSON config, in which we keep a run of entries. */
interface ExclusionList {
  /** The config files that we can edit. */
  readonly files: readonly string[];
  /** Whether the first of `files` may be created, because it adds to the tool's other settings. */
  readonly isOptional?: boolean;
  readonly key: string;
  /** Turns globs into the list's entries. Without this, each glob is an entry. */
  entriesFor?(globs: readonly string[], majorVersion: string | undefined): unknown[];
}

/** A formatter or a Markdown linter, which must leave installed and generated files as they are. */
export interface Formatter {
  readonly name: string;
  /** The npm packages whose presence shows that a project uses it. */
  readonly packages: readonly string[];
  /** Matches the names of its config files. */
  readonly configFiles: RegExp;
  /** The comments between which it leaves Markdown alone. Without them, it has to skip each file with a block of ours. */
  readonly guards?: Markers;
  /** It takes what to skip either from a file in the syntax of `.gitignore`, or from a list in its config. */
  readonly skips: { readonly ignoreFile: string } | ExclusionList;
}

const MARKDOWNLINT_GUARDS: Markers = { start: '<!-- markdownlint-disable -->', end: '<!-- markdownlint-restore -->' };

/** Biome merges an override with any other settings, which does not hold for its list of included files. */
function biomeOverride(globs: readonly string[], majorVersion: string | undefined): unknown[] {
  const off = { enabled: false };
  return majorVersion === '1'
    ? [{ include: globs, formatter: off, linter: off, organizeImports: off }]
    : [{ includes: globs, formatter: off, linter: off, assist: off }];
}

/** Guards nest in this order, with the first outermost. */
export const FORMATTERS: readonly Formatter[] = [
  {
    name: 'Prettier',
    // Oxfmt follows Prettier's ignore file and comments.
    packages: ['prettier', 'oxfmt'],
    configFiles: /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+|\.oxfmtrc\.\w+)$/,
    guards: { start: '<!-- prettier-ignore-start -->', end: '<!-- prettier-ignore-end -->' },
    skips: { ignoreFile: '.prettierignore' },
  },
  {
    name: 'dprint',
    packages: [],
    configFiles: /^\.?dprint\.jsonc?$/,
    guards: { start: '<!-- dprint-ignore-start -->', end: '<!-- dprint-ignore-end -->' },
    skips: { files: ['dprint.json', 'dprint.jsonc', '.dprint.json', '.dprint.jsonc'], key: 'excludes' },
  },
  {
    name: 'markdownlint',
    packages: ['markdownlint-cli'],
    configFiles: /^\.markdownlint(rc|\.\w+)$/,
    guards: MARKDOWNLINT_GUARDS,
    skips: { ignoreFile: '.markdownlintignore' },
  },
  {
    name: 'markdownlint-cli2',
    packages: ['markdownlint-cli2'],
    configFiles: /^\.markdownlint-cli2\.\w+$/,
    guards: MARKDOWNLINT_GUARDS,
    skips: { files: ['.markdownlint-cli2.jsonc'], isOptional: true, key: 'ignores' },
  },
  {
    name: 'Biome',
    packages: ['@biomejs/biome'],
    configFiles: /^biome\.jsonc?$/,
    skips: { files: ['biome.json', 'biome.jsonc'], key: 'overrides', entriesFor: biomeOverride },
  },
];

/** Puts a Markdown block's text between the comments that make these formatters skip it. */
export function guarded(text: string, formatters: readonly Formatter[]): string {
  const guards = unique(FORMATTERS.flatMap((formatter) => (formatters.includes(formatter) && formatter.guards) || []));
  return guards.reduceRight((inner, { start, end }) => `${start}\n${inner}\n${end}`, text);
}
