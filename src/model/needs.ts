import { isRecord, valueAt } from '../base/collections.js';
import { stringList } from './triggers.js';

/** What a project must show for a skill or a category to be installed. */
export interface Needs {
  /** Ecosystem to package names or globs. One of them is enough. */
  readonly packages: Readonly<Record<string, readonly string[]>>;
  /** Folders beside a manifest. One of them is enough. */
  readonly folders: readonly string[];
  /** If given, the rule bites only where the project has one of these instead. */
  readonly rivals: readonly string[];
}

const ECOSYSTEMS = ['npm', 'pub', 'go', 'pypi', 'composer', 'maven', 'swift', 'cargo', 'gem'] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

/** Reads `{npm: [...], pub: [...], folders: [...], rivals: [...]}`. */
export function readNeeds(value: unknown): Needs | undefined {
  if (!isRecord(value)) return undefined;
  const stated = ECOSYSTEMS.filter((ecosystem) => ecosystem in value);
  if (stated.length === 0) return undefined;
  return {
    packages: Object.fromEntries(stated.map((ecosystem) => [ecosystem, stringList(value[ecosystem])])),
    folders: stringList(valueAt(value, 'folders')),
    rivals: stringList(valueAt(value, 'rivals')),
  };
}
