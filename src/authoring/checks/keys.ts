import { isRecord, valueAt } from '../../base/collections.js';
import { closest } from '../../base/suggest.js';
import { listOf } from '../../base/text.js';
import { fieldOf } from '../../model/front-matter/read.js';
import { GATE_KEYS, VENDORS } from '../../model/gates.js';
import { NEEDS_KEYS } from '../../model/needs.js';
import { TRIGGER_KEYS } from '../../model/triggers.js';
import { type AuthoredFolder, parsedSkills } from '../authored-folder.js';
import { findLine, type Problem } from '../problem.js';

/** The keys that skillsrc reads in a map. */
export interface KnownKeys {
  readonly keys: readonly string[];
  /** Whether other tools keep keys in this map too. Then an unknown key is reported only if it is close to one of `keys`. */
  readonly isShared?: boolean;
}

/** A map of the front matter. */
interface Section extends KnownKeys {
  readonly path: readonly string[];
  /** Whether skillsrc reads this section only as a map, so that a list or a word in its place has no effect. */
  readonly mustBeMap?: boolean;
  /** The keys that people put here by mistake, each with the place where skillsrc reads it. */
  readonly misplaced?: ReadonlyMap<string, string>;
}

const APPLIES_TO = ['applies_to_tasks', 'applies_to_languages'];

const SECTIONS: readonly Section[] = [
  {
    path: [],
    keys: ['description', 'metadata', 'triggers', 'gates', 'paths', ...APPLIES_TO],
    isShared: true,
    misplaced: new Map([['needs', 'under `metadata`']]),
  },
  {
    path: ['metadata'],
    keys: ['triggers', 'needs', 'requires', ...APPLIES_TO],
    isShared: true,
    misplaced: new Map([['gates', 'at the top of the front matter']]),
  },
  { path: ['triggers'], keys: TRIGGER_KEYS },
  { path: ['metadata', 'triggers'], keys: TRIGGER_KEYS },
  { path: ['metadata', 'needs'], keys: NEEDS_KEYS, mustBeMap: true },
  { path: ['gates'], keys: GATE_KEYS, mustBeMap: true },
  { path: ['gates', 'envs'], keys: ['anyOf'] },
  ...VENDORS.flatMap((vendor) => [
    { path: ['metadata', vendor], keys: ['requires'], isShared: true },
    { path: ['metadata', vendor, 'requires'], keys: GATE_KEYS, isShared: true },
  ]),
];

/** Says what to do about a key that is not among the known ones. */
export function adviceOnKey(key: string, known: readonly string[]): string {
  const intended = closest(key, known);
  return intended ? `did you mean "${intended}"?` : `the keys are ${listOf(known)}`;
}

/** Says what to do about a key of a section, if that key is a mistake. */
function adviceIfMistaken(key: string, map: Record<string, unknown>, section: Section): string | undefined {
  const { path, keys, isShared, misplaced } = section;
  // A key at the top is read in any letter case.
  if (keys.includes(path.length === 0 ? key.toLowerCase() : key)) return undefined;
  if (!isShared) return adviceOnKey(key, keys);
  if (misplaced?.has(key) && isRecord(map[key])) return `it is read ${misplaced.get(key)}`;
  const hasEmptyTriggers = 'triggers' in map && !map.triggers;
  if (hasEmptyTriggers && TRIGGER_KEYS.includes(key)) return 'indent it under `triggers`';
  const withSameInitial = keys.filter((known) => known[0] === key[0]?.toLowerCase() && !(known in map));
  return closest(key, withSameInitial) && adviceOnKey(key, withSameInitial);
}

/** Finds keys of triggers, gates and dependency rules that are misspelt or misplaced, and so have no effect. */
export function checkKeys({ skills }: AuthoredFolder): Problem[] {
  return parsedSkills(skills).flatMap(({ file, parsed: { text, frontMatter } }) =>
    SECTIONS.flatMap((section) => {
      const [topKey, ...innerKeys] = section.path;
      const map = topKey ? valueAt(fieldOf(frontMatter.data, topKey), ...innerKeys) : frontMatter.data;
      const name = section.path.join('.');
      const problemAt = (path: readonly string[], message: string, subject: string): Problem[] => {
        const line = findLine(text, ...path.map((key) => `${key}:`));
        return [{ level: 'warning', rule: 'unknown-key', file, line, message, subject }];
      };
      if (!isRecord(map)) {
        const message = `${name} has no effect, because it is not a map; its keys are ${listOf(section.keys)}`;
        return map && section.mustBeMap ? problemAt(section.path, message, name) : [];
      }
      return Object.keys(map).flatMap((key): Problem[] => {
        const advice = adviceIfMistaken(key, map, section);
        if (!advice) return [];
        const place = topKey ? ` in ${name}` : '';
        return problemAt([...section.path, key], `the key "${key}"${place} has no effect; ${advice}`, key);
      });
    }),
  );
}
