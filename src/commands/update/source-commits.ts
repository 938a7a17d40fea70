import { groupBy, unique } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import type { Config } from '../../project/config/types.js';
import { type Lock, parseSourceKey, presetKeyIn } from '../../project/lock/lock.js';
import { parseAddress, type SourceAddress } from '../../sources/address.js';
import { type Commit, commitsBetween } from '../../sources/git/history.js';
import type { NetworkOptions } from '../../sources/network.js';

/** How one source or preset has moved in an update. */
export interface SourceMove {
  readonly label: string;
  readonly from: string;
  readonly to: string;
  readonly compareUrl: string | undefined;
  /** The commits that touch what the project takes, newest first. They are absent if the history cannot be read. */
  readonly commits: readonly Commit[] | undefined;
}

interface Step {
  readonly id: string;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly path: string;
}

/** The page that compares two commits, on the hosts whose form of it is known. */
export function compareUrl({ id }: Pick<SourceAddress, 'id'>, from: string, to: string): string | undefined {
  const [, host = '', path] = /^(?:\w+:\/\/)?(?:[\w.-]+@)?([\w.-]+)(?::\d+)?[:/]([\w./-]+)$/.exec(id) ?? [];
  if (/(^|\.)github\./.test(host)) return `https://${host}/${path}/compare/${from}...${to}`;
  if (/(^|\.)gitlab\./.test(host)) return `https://${host}/${path}/-/compare/${from}...${to}`;
  return host === 'bitbucket.org' ? `https://${host}/${path}/branches/compare/${to}%0D${from}` : undefined;
}

function stepsBetween(before: Lock, after: Lock): Step[] {
  const commitOf = ({ sources }: Lock, key: string | undefined): string | undefined => sources.get(key ?? '')?.commit;
  const ofSkills = [...new Map([...before.skills, ...after.skills])].map(([name, { source, path, category }]) => {
    const { id } = parseSourceKey(source);
    // An added or removed skill is in only one lock. For the other lock, use the commit of a skill in its category.
    const keyIn = ({ skills }: Lock): string | undefined =>
      (
        skills.get(name) ??
        [...skills.values()].find((other) => other.category === category && parseSourceKey(other.source).id === id)
      )?.source;
    return { id, path, from: commitOf(before, keyIn(before)), to: commitOf(after, keyIn(after)) };
  });
  const ofPresets = [...after.presets].map(([key, { commit: to }]) => {
    const { id, base: path } = parseSourceKey(key);
    return { id, path, from: before.presets.get(presetKeyIn(before, key) ?? '')?.commit, to };
  });
  return [...ofPresets, ...ofSkills];
}

/** Reads the history of each source and preset that is at another commit after an update. */
export async function findSourceMoves(
  before: Lock,
  after: Lock,
  config: Config,
  network: NetworkOptions,
): Promise<SourceMove[]> {
  const steps = stepsBetween(before, after).filter(({ from, to }) => from && to && from !== to);
  const moves: SourceMove[] = [];
  for (const group of groupBy(steps, ({ id, from, to }) => `${id} ${from} ${to}`).values()) {
    const [{ id, from = '', to = '' }] = group;
    // The config does not name a plugin's own repository, but this very update has fetched it from that address.
    const address =
      [...config.presets, ...config.requests].find((origin) => origin.address.id === id)?.address ??
      (id.startsWith('https://') ? parseAddress(id, '', id) : undefined);
    const paths = unique(group.map(({ path }) => path));
    const commits = await (address && commitsBetween(address, { from, to, paths }, network))?.catch(
      (error: unknown) => {
        if (error instanceof SkillsError) return undefined;
        throw error;
      },
    );
    moves.push({ label: address?.label ?? id, from, to, compareUrl: compareUrl({ id }, from, to), commits });
  }
  return moves;
}
