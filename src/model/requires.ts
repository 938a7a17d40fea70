import { isRecord, unique, valueAt } from '../base/collections.js';
import { fieldOf } from './front-matter/read.js';
import { stringList } from './triggers.js';

/** A skill of the same source that a skill's front matter says it needs. */
export interface Requirement {
  readonly name: string;
  /** Whether it comes from `metadata.requires`. Other keys also list packages and programs, so a name there may be no skill. */
  readonly isCertain: boolean;
}

const OTHER_KEYS = ['depends', 'dependencies', 'requires'];
/** A name, a path or `plugin:name`. A package with a version, such as `pandas>=2`, is none of these. */
const SKILL_NAME = /^[\p{L}\p{N}_./:-]+$/u;

/** A map is a gate, such as `{bins: [uv]}`, and holds skills only under a key of that name. */
function listedIn(value: unknown): string[] {
  return stringList(isRecord(value) ? valueAt(value, 'skills') : (value ?? undefined));
}

/** Splits an item at its spaces into skill names. With two or more unhyphenated words it is prose, and gives none. */
function splitIfNames(item: string): string[] {
  const words = item.split(' ');
  const plainWords = words.filter((word) => !word.includes('-'));
  return plainWords.length <= 1 && words.every((word) => SKILL_NAME.test(word)) ? words : [];
}

/** Reads the dependencies that a front matter declares. It gives `undefined` if there are none. */
export function readRequirements(data: Record<string, unknown>): Requirement[] | undefined {
  const certain = listedIn(valueAt(fieldOf(data, 'metadata'), 'requires')).flatMap((item) => item.split(' '));
  const possible = OTHER_KEYS.flatMap((key) => listedIn(fieldOf(data, key))).flatMap(splitIfNames);
  const names = unique([...certain, ...possible]);
  return names.length > 0 ? names.map((name) => ({ name, isCertain: certain.includes(name) })) : undefined;
}
