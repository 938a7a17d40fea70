import { unique } from '../../base/collections.js';
import { ALL, type SourceRequest } from '../../project/config/config.js';
import { sourceOfKey } from '../../project/lock/lock.js';
import type { Request } from '../select/select.js';
import type { Session } from '../session.js';
import { keyOfOrigin } from './resolve.js';

/** Categories at one ref share a commit, but for those that were or are being updated on their own. */
export function choicesApart({ config, lock }: Session, updated: readonly string[]): SourceRequest[] {
  const lockedApart = [...lock.sources.keys()].flatMap((key) => sourceOfKey(key).apart ?? []);
  const declared = config.requests.filter((choice) => choice.kind !== 'source').map((choice) => choice.name);
  const all = config.requests.find((choice) => choice.name === ALL);
  const split = all
    ? unique([...lockedApart, ...updated]).filter((name) => !declared.includes(name) && !config.disabled.includes(name))
    : [];
  const choices = [...split.map((name) => ({ ...(all as SourceRequest), name, implied: true })), ...config.requests];
  const sharers = (choice: SourceRequest): number =>
    choices.filter((other) => keyOfOrigin(other) === keyOfOrigin(choice)).length;
  return choices.flatMap((choice) => {
    const apart = { ...choice, pinnedSeparately: choice.name };
    const isApart =
      choice.kind !== 'source' &&
      (lock.sources.has(keyOfOrigin(apart)) || (updated.includes(choice.name) && sharers(choice) > 1));
    return isApart ? apart : 'implied' in choice ? [] : choice;
  });
}

/** What `sync` asks for: every locked commit stays. */
export function lockedRequest(session: Session): Request {
  return { choices: choicesApart(session, []), moves: () => false };
}
