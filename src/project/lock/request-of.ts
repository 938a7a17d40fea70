import { ALL_CATEGORIES } from '../config/config.js';
import type { SourceRequest } from '../config/types.js';
import { type Lock, parseSourceKey } from './lock.js';

/** The request that brings a locked skill or category, even if its source no longer has it. */
export function requestOfLocked<T extends SourceRequest>(
  name: string,
  requests: readonly T[],
  lock: Lock,
): T | undefined {
  const skill = lock.skills.get(name) ?? [...lock.skills.values()].find(({ category }) => category === name);
  if (!skill) return undefined;
  const { id, base, ref } = parseSourceKey(skill.source);
  const ofSource = requests.filter((request) => request.address.id === id && request.base === base);
  const sources = ofSource.filter(({ kind }) => kind === 'source');
  return (
    ofSource.find((request) => request.kind !== 'source' && request.name === skill.category) ??
    ofSource.find((request) => request.name === ALL_CATEGORIES) ??
    sources.find((request) => request.ref === ref) ??
    sources[0] ??
    ofSource[0] ??
    requests.find(({ plugins }) => plugins?.some(({ text }) => text === skill.plugin))
  );
}

/** The names under which a pin holds a locked skill, the narrowest first. A pin outlasts a `rename`. */
export function pinnableNamesOf(name: string, requests: readonly SourceRequest[], lock: Lock): string[] {
  const request = requestOfLocked(name, requests, lock);
  const oldName = [...(request?.rename ?? [])].find(([, newName]) => newName === name)?.[0];
  return [name, oldName, lock.skills.get(name)?.category, request?.name].filter((other) => other !== undefined);
}
