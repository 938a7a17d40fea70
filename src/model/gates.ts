import { isRecord, valueAt } from '../base/collections.js';
import { fieldOf } from './front-matter.js';
import { stringList } from './triggers.js';

/** What a machine must have for a skill to be of use. Each list of `anyBins` and `anyEnvs` needs one of its members. */
export interface Gates {
  readonly bins: readonly string[];
  readonly anyBins: readonly string[];
  readonly envs: readonly string[];
  readonly anyEnvs: readonly string[];
  readonly os: readonly string[];
  /** Dotted paths that must be set in the host's config. */
  readonly config: readonly string[];
}

export interface Applicability {
  /** Empty for any. */
  readonly tasks: readonly string[];
  readonly languages: readonly string[];
}

const VENDORS = ['clodds', 'openclaw', 'clawdbot'];

export function readGates(data: Record<string, unknown>): Gates | undefined {
  const own = fieldOf(data, 'gates');
  const vendors = VENDORS.map((vendor) => valueAt(fieldOf(data, 'metadata'), vendor));
  if (own === undefined && vendors.every((vendor) => vendor === undefined)) return undefined;
  const requires = [own, ...vendors.map((vendor) => valueAt(vendor, 'requires'))];
  const all = (places: unknown[], ...path: string[]): string[] =>
    places.flatMap((place) => stringList(valueAt(place, ...path)));
  const gates = {
    bins: all(requires, 'bins'),
    anyBins: all(requires, 'anyBins'),
    envs: [...all(requires, 'envs'), ...all(requires, 'env')],
    anyEnvs: all(requires, 'envs', 'anyOf'),
    os: all([own, ...vendors], 'os'),
    config: all(requires, 'config'),
  };
  return Object.values(gates).some((list) => list.length > 0) ? gates : undefined;
}

/** `undefined` if a list has the wrong shape. */
export function readApplicability(data: Record<string, unknown>): Applicability | undefined {
  const values = ['applies_to_tasks', 'applies_to_languages'].map(
    (key) => fieldOf(data, key) ?? valueAt(fieldOf(data, 'metadata'), key),
  );
  const [tasks = [], languages = []] = values
    .map((value) => stringList(value).map((name) => name.toLowerCase()))
    .map((names) => (names.includes('*') ? [] : names));
  return values.some(isRecord) ? undefined : { tasks, languages };
}
