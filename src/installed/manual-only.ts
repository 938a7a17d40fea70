import { hasManualOnlyPolicy, POLICY_FILE } from '../model/restrictions/manual-only.js';
import type { Lock } from '../project/lock/lock.js';

/**
 * Whether a copy of a skill has Codex's file with the policy that makes it manual-only. `folder` is the copy's path as
 * a lock would give it. A synced skill has that file only if its lock says so, which spares a look into each folder.
 */
export function copyHasManualOnlyPolicy(
  folder: string,
  lockOfSyncedSkill: Lock | undefined,
  read: (path: string) => Buffer | undefined,
): boolean {
  const path = `${folder}/${POLICY_FILE}`;
  if (lockOfSyncedSkill && !lockOfSyncedSkill.files.has(path)) return false;
  return hasManualOnlyPolicy(read(path));
}
