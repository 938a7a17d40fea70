import type { Layout } from '../../agents/layout.js';
import { type Notice, warning } from '../../base/errors.js';
import type { Catalog } from '../../indexes/catalog.js';
import { LISTING_FIX, listingProblem } from '../../indexes/listing.js';
import type { Config } from '../../project/config/types.js';
import type { Lock } from '../../project/lock/lock.js';
import type { Selection } from '../select/select.js';

/** A source without commits, such as a folder, cannot be held at its locked content, so the lock follows it. */
export function followedSourceNotices({ snapshots }: Selection, lock: Lock): Notice[] {
  return snapshots.flatMap(({ key, revision, address }): Notice[] => {
    const locked = lock.sources.get(key);
    if (revision.commit || !locked || (locked.digest === revision.digest && locked.package === revision.package))
      return [];
    const isUpgraded = address.package && locked.package && revision.package && locked.package !== revision.package;
    const message = isUpgraded
      ? `${address.label} went from ${locked.package} to ${revision.package}, and the lock follows it.`
      : `The content of ${address.label} has changed, and the lock follows it.`;
    return [{ level: 'info', code: 'source_followed', message }];
  });
}

export function listingNotices(catalog: Catalog, config: Config, layout: Layout): Notice[] {
  if (config.context.budget !== undefined || layout.global) return [];
  const roots = layout.roots.map((root) => root.path);
  const problem = listingProblem(catalog, roots);
  return problem ? [warning('listing_too_large', problem, LISTING_FIX)] : [];
}
