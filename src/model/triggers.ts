import { isRecord, unique, valueAt } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { globProblem } from '../base/glob-syntax.js';
import { oneLine, shorten } from '../base/text.js';
import { fieldOf } from './front-matter.js';
import { splitList } from './lenient-yaml.js';

export interface Triggers {
  readonly files: readonly string[];
  readonly keywords: readonly string[];
  readonly exclude: readonly string[];
  /** Skills that this one builds on. */
  readonly composite: readonly string[];
}

const FILE_ENDING =
  /\.(json5?|jsonc|ya?ml|toml|xml|md|mdx|txt|lock|mod|sum|gradle|kts?|plist|pro|properties|ini|cfg|conf|env|html?|s?css|[cm]?[jt]sx?|vue|py|go|rs|rb|php|java|swift|dart|sql|prisma|sh|tf|neon|arb)$/;

/** A list, or one string with commas, as a list of strings. */
export function stringList(value: unknown): string[] {
  if (value === undefined) return [];
  if (typeof value === 'string') return splitList(oneLine(value));
  const items: unknown[] = Array.isArray(value) ? value : [value];
  return items
    .map((item) => (item === undefined || typeof item === 'object' ? '' : oneLine(String(item))))
    .filter(Boolean);
}

/** Tells `tsconfig.json` and `src/**` from `Next.js`, `async/await` and `COUNT(*)`. */
function looksLikeGlob(text: string): boolean {
  if (/\s/.test(text) || /^([A-Z][a-z]+\.js|(node|next|vue|nuxt|three)\.js)$/.test(text)) return false;
  if (text.includes('*')) return /[./]/.test(text) || /^[\w-]+file\*$/.test(text);
  return FILE_ENDING.test(text) || /^\.[a-z-]+(rc|ignore|config)$|^[A-Z][a-z]+file$|\w\/$/.test(text);
}

/** Separates a description from its `(triggers: a, b)` suffix. */
export function splitDescription(description: string): { prose: string; suffix: string } {
  const start = description.toLowerCase().lastIndexOf('(triggers:');
  if (start === -1 || !/\)\.?$/.test(description)) return { prose: description, suffix: '' };
  return { prose: description.slice(0, start).trim() || description, suffix: description.slice(start) };
}

export function readTriggers(data: Record<string, unknown>, description: string): Triggers {
  const declared = [valueAt(fieldOf(data, 'metadata'), 'triggers'), fieldOf(data, 'triggers')];
  const named = (key: string): string[] => declared.flatMap((triggers) => stringList(valueAt(triggers, key)));
  const mixed = [
    ...declared.flatMap((triggers) => (isRecord(triggers) ? [] : stringList(triggers))),
    ...splitList(splitDescription(description).suffix.replace(/^\(triggers:|\)\.?$/gi, '')),
  ];
  const isFoundation = (text: string): boolean => /^\+[\w-]+\/[\w-]+$/.test(text);
  const globs = [...named('files'), ...mixed.filter((text) => looksLikeGlob(text) || isFoundation(text))];
  const triggers = {
    files: unique(globs.filter((glob) => !glob.startsWith('!') && !isFoundation(glob))),
    keywords: unique([...named('keywords'), ...mixed.filter((text) => !looksLikeGlob(text) && !isFoundation(text))]),
    exclude: unique(
      [...named('exclude'), ...globs.filter((glob) => /^!./.test(glob))].map((glob) => glob.replace(/^!/, '')),
    ),
    composite: unique([...named('composite'), ...globs.filter(isFoundation)].map((id) => id.replace(/^\+/, ''))),
  };
  for (const glob of [...triggers.files, ...triggers.exclude]) {
    const problem = globProblem(glob);
    if (problem) throw new SkillsError('unsafe_glob', `the glob "${shorten(glob, 60)}" ${problem}`);
  }
  return triggers;
}
