import { groupBy } from '../../base/collections.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import { addTo, asMap } from '../../project/config/edit.js';
import type { Config, SourceRequest } from '../../project/config/types.js';
import type { SourceSkill } from '../../sources/contents.js';
import { keyOfOrigin } from '../../sync/resolve/locked-requests.js';
import { rereadConfig } from '../shared/editable-config.js';
import type { SourceLookup } from '../shared/source-lookup.js';
import { type Addition, includedWith } from './addition.js';

// This file reads back the config that an addition has edited, and names further skills of the registry in it.

/** The config with an addition, and the entry of `sources` that the addition is for. A registry has none. */
export interface Draft {
  readonly text: string;
  readonly config: Config;
  readonly request: SourceRequest | undefined;
}

export function draftOf(text: string, { snapshot }: Addition, { loaded }: SourceLookup): Draft {
  const config = rereadConfig(loaded, text);
  const request = config.requests.find((other) => other.kind === 'source' && keyOfOrigin(other) === snapshot.key);
  return { text, config, request };
}

export function includeInRegistry({ text: original, config }: Draft, skills: readonly SourceSkill[]): string {
  const requests = config.requests.filter(({ kind }) => kind === 'category');
  const requestFor = ({ category }: SourceSkill): SourceRequest | string =>
    requests.find(({ name }) => name === category) ?? requests.find(({ name }) => name === ALL_CATEGORIES) ?? category;
  let text = asMap(original, ['skills']);
  for (const [request, members] of groupBy(skills, requestFor)) {
    const names = members.map(({ name }) => name);
    if (typeof request === 'string') text = addTo(text, ['skills', request, 'include'], names);
    else text = addTo(text, ['skills', request.name, 'include'], includedWith(request, names));
  }
  return text;
}
