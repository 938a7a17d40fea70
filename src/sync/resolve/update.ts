import type { Config, Preset, SourceRequest } from '../../project/config/types.js';
import type { Lock } from '../../project/lock/lock.js';
import { lockedRequests } from './locked-requests.js';

/** The categories and sources that an update names. An empty list means all of them. */
export type UpdateTargets = readonly string[];

export function isUpdated(request: SourceRequest, targets: UpdateTargets): boolean {
  const group = request.kind === 'source' ? request.category : 'registry';
  const names = [
    request.name,
    request.address.label,
    request.address.name,
    group,
    ...(request.plugins ?? []).map(({ text }) => text),
  ];
  return targets.length === 0 || targets.some((target) => names.includes(target));
}

/** A plugin that the config does not name, such as a dependency, is updated with the marketplaces. */
export function withMarketplaces(targets: UpdateTargets, { requests }: Config, lock: Lock): UpdateTargets {
  const plugins = new Set([...lock.skills.values()].map(({ plugin }) => plugin));
  const marketplaces = requests.filter((request) => request.plugins).map(({ name }) => name);
  const isImplied = (target: string): boolean =>
    plugins.has(target) && !requests.some((request) => isUpdated(request, [target]));
  return targets.flatMap((target) => (isImplied(target) && marketplaces.length > 0 ? marketplaces : target));
}

export function isPresetUpdated({ label, address }: Preset, targets: UpdateTargets): boolean {
  return targets.length === 0 || [label, address.label, address.name].some((name) => targets.includes(name));
}

/** The requests of an update. Updating the whole registry brings its categories back to one commit for each ref. */
export function updateRequests(config: Config, lock: Lock, targets: UpdateTargets): readonly SourceRequest[] {
  const { requests, registry } = config;
  const coversRegistry = requests.every(
    (request) => request.address.id !== registry.address.id || isUpdated(request, targets),
  );
  if (coversRegistry) return requests;
  const isCategory = (target: string): boolean =>
    (lock.categories.has(target) || requests.some(({ name }) => name === target)) &&
    !requests.some((request) => request.kind === 'source' && isUpdated(request, [target]));
  return lockedRequests(config, lock, targets.filter(isCategory));
}
