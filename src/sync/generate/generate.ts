import { estimateTokens } from '../../base/text.js';
import type { Catalog } from '../../indexes/catalog.js';
import { COMMENT_MARKERS, MARKDOWN_MARKERS } from '../../indexes/managed-block.js';
import { buildRouter } from '../../indexes/router.js';
import type { Lock } from '../../project/lock/lock.js';
import type { Session } from '../session.js';
import { type Block, planBlocks, routerBlocks } from './blocks.js';
import { type Generated, indexFiles, planIndexes } from './indexes.js';
import { planSettings } from './settings.js';

export interface RouterSize {
  readonly lines: number;
  readonly tokens: number;
}

/** File by file, so that an override, or a file that the user adds to a skill, stays tracked. */
function ignoreList(lock: Lock, indexes: Iterable<string>, isOverridden: (path: string) => boolean): string {
  const paths = [...lock.files.keys(), ...indexes].filter((path) => !lock.files.has(path) || !isOverridden(path));
  return paths
    .sort()
    .map((path) => `/${path.replace(/[\\*?[\]]/g, '\\$&')}`)
    .join('\n');
}

/** Everything that is made from the catalog. Without one, everything generated is removed. */
export function generate(
  catalog: Catalog | undefined,
  lock: Lock,
  isOverridden: (path: string) => boolean,
  session: Session,
): Generated & { router: RouterSize | undefined } {
  const { layout, config, disk } = session;
  const router = catalog && !layout.global ? buildRouter(catalog.categories, layout.primary) : undefined;
  const wanted =
    catalog?.skills.length && !layout.global ? indexFiles(catalog, layout, lock, router?.overflow) : new Map();
  const indexes = planIndexes(wanted, lock.files, new Set(catalog?.skills.flatMap((skill) => skill.folders)), session);

  const ignoring = catalog && config.gitignore && !layout.global;
  const ignored = ignoring ? ignoreList(lock, indexes.hashes.keys(), isOverridden) : undefined;
  const ignoredBefore = !layout.global && disk.read('.gitignore')?.includes(COMMENT_MARKERS.start);
  const ignore: Block[] =
    ignoring || ignoredBefore ? [{ path: '.gitignore', markers: COMMENT_MARKERS, body: ignored || undefined }] : [];
  const blocks = planBlocks([...routerBlocks(router?.text, session), ...ignore], session);

  const settings = planSettings(disk, lock.registered, [...session.lock.registered, ...session.state.generated.keys()]);
  session.notices.push(...settings.notices);

  const block = router && [MARKDOWN_MARKERS.start, router.text, MARKDOWN_MARKERS.end].join('\n');
  return {
    changes: [...indexes.changes, ...blocks.changes, ...settings.changes],
    hashes: new Map([...indexes.hashes, ...blocks.hashes, ...lock.registered.map((key) => [key, ''] as const)]),
    router: block ? { lines: block.split('\n').length, tokens: estimateTokens(block) } : undefined,
  };
}
