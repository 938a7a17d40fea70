import { realProjectPath } from '../../agents/layout.js';
import { groupBy, unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { messageOf, type Notice, SkillsError, systemCode, warning } from '../../base/errors.js';
import type { FileChange } from '../../model/transaction.js';
import { type CommandForm, commandFormFor, PACKAGE_NAME } from '../../project/launcher.js';
import { requireRoomForFile } from './cannot-write.js';
import { type HookEvent, type Registration, registrationsOf, settingsFilesOf } from './registrations.js';
import { editJsonSettings } from './settings-json.js';
import { editTomlSettings } from './settings-toml.js';

// This file plans the changes to our hook and MCP entries in the agents' own settings files.

export interface SettingsPlan {
  readonly changes: readonly FileChange[];
  /** The former registrations that cannot be removed yet. They stay on record, so that a later run removes them. */
  readonly unremoved: readonly string[];
  readonly notices: readonly Notice[];
}

/**
 * What a run does with an entry that release 0.1.0 wrote, which has an older command and lacks some events.
 * - `upgrade`: it upgrades the entry.
 * - `upgrade-and-warn`: it upgrades the entry, and warns that the upgrade causes this change.
 * - `warn-only`: it gives that warning, and leaves the entry as it is.
 */
export type UpgradeMode = 'upgrade' | 'upgrade-and-warn' | 'warn-only';

export interface SettingsOptions {
  readonly upgradeMode?: UpgradeMode;
  /** Whether the hook is to count the skills that an agent opens. */
  readonly countsLoads?: boolean;
}

/** One registration, with the form that its command should have. Without a form, it is removed. */
interface Goal {
  readonly registration: Registration;
  readonly form: CommandForm | undefined;
}

type SettingsFilePlan = SettingsPlan & { readonly upgradesCommand: boolean };

function planFile(disk: Disk, path: string, goals: readonly Goal[]): SettingsFilePlan {
  const before = disk.read(path);
  const notices: Notice[] = [];
  let after = before;
  let backup = false;
  let upgradesCommand = false;
  for (const { registration, form } of goals) {
    const edit =
      registration.kind === 'mcp' && registration.file.endsWith('.toml')
        ? editTomlSettings(after, registration, form, path)
        : editJsonSettings(after, registration, form, path);
    after = edit.content;
    backup ||= edit.dropsUserText ?? false;
    upgradesCommand ||= edit.upgradesCommand ?? false;
    if (edit.stillRuns) {
      const entry = registration.kind === 'mcp' ? 'an MCP server' : 'a hook';
      const message = `kept ${entry} of yours in ${path}, which still runs ${PACKAGE_NAME}`;
      notices.push({ ...warning('entry_kept', message, 'remove it by hand if you no longer want it.'), path });
    }
  }
  if (after && !before) requireRoomForFile(path, disk);
  const isUnchanged = after && before ? after.equals(before) : after === before;
  return {
    changes: isUnchanged ? [] : [{ path, bytes: after ?? null, backup }],
    unremoved: [],
    notices,
    upgradesCommand,
  };
}

/** A file that cannot be edited is left as it is, and does not stop the rest of the run. */
function failedPlan(error: unknown, path: string, goals: readonly Goal[]): SettingsPlan {
  const isOurError = error instanceof SkillsError;
  if (!isOurError && systemCode(error) === undefined) throw error;
  const notice: Notice = {
    level: 'error',
    code: 'settings_unusable',
    path,
    message: isOurError ? error.message : `cannot edit ${path}: ${messageOf(error)}`,
    hint: isOurError ? error.hint : 'make it readable, then try again.',
  };
  const unremoved = goals.filter(({ form }) => !form).map(({ registration }) => registration.key);
  return { changes: [], unremoved, notices: [notice] };
}

/** The same goals, with only some of a hook's events. */
function withEvents(goals: readonly Goal[], isWanted: (event: HookEvent) => boolean): Goal[] {
  return goals.map(({ registration, form }) => ({
    form,
    registration:
      registration.kind === 'hooks' ? { ...registration, events: registration.events.filter(isWanted) } : registration,
  }));
}

/** Whether a file has all that release 0.1.0 registered, and lacks an event that every later release registers. */
function isFromFirstRelease(disk: Disk, path: string, goals: readonly Goal[]): boolean {
  const lacksNothing = (isWanted: (event: HookEvent) => boolean): boolean =>
    planFile(disk, path, withEvents(goals, isWanted)).changes.length === 0;
  return lacksNothing(({ isNew }) => !isNew) && !lacksNothing(({ isForStats }) => !isForStats);
}

function isUpgrade(plan: SettingsFilePlan, disk: Disk, path: string, goals: readonly Goal[]): boolean {
  return plan.changes.length > 0 && (plan.upgradesCommand || isFromFirstRelease(disk, path, goals));
}

function upgradeNotices(paths: readonly string[]): Notice[] {
  const message = `since the upgrade from skillsrc 0.1.0, skillsrc's entries work in more shells and folders, and the hook runs on more events, which changes ${paths.join(', ')}`;
  const notice = {
    ...warning('lock_predates_upgrade', message, 'run `skills sync` and commit the result.'),
    path: paths[0],
  };
  return paths.length > 0 ? [notice] : [];
}

/** Adds the entries with the `wanted` keys, and removes those with the `former` keys that are no longer wanted. */
export function planSettings(
  disk: Disk,
  wanted: readonly string[],
  former: readonly string[],
  { upgradeMode = 'upgrade', countsLoads }: SettingsOptions = {},
): SettingsPlan {
  const form: CommandForm = wanted.length > 0 ? commandFormFor(disk) : 'on-path';
  const goals = registrationsOf()
    .filter(({ key }) => wanted.includes(key) || former.includes(key))
    .map((registration) => (registration.kind === 'hooks' ? { ...registration, countsLoads } : registration))
    .map((registration): Goal => ({ registration, form: wanted.includes(registration.key) ? form : undefined }));

  const plans: SettingsPlan[] = [];
  const upgraded: string[] = [];
  const located = goals.flatMap((goal) => {
    try {
      return settingsFilesOf(disk, goal.registration.file).map((file) => ({
        ...goal,
        path: realProjectPath(disk, file, false),
      }));
    } catch (error) {
      plans.push(failedPlan(error, goal.registration.file, [goal]));
      return [];
    }
  });
  // Files that are links to one another are one file. An entry that one agent gives up and another wants must stay.
  for (const [path, goalsOfFile] of groupBy(located, (goal) => goal.path)) {
    const wantedPlaces = goalsOfFile.filter((goal) => goal.form).map(placeOf);
    const effectiveGoals = goalsOfFile.filter((goal) => goal.form || !wantedPlaces.includes(placeOf(goal)));
    try {
      const plan = planFile(disk, path, effectiveGoals);
      const isNamed = upgradeMode !== 'upgrade' && isUpgrade(plan, disk, path, effectiveGoals);
      if (isNamed) upgraded.push(path);
      plans.push(isNamed && upgradeMode === 'warn-only' ? { ...plan, changes: [] } : plan);
    } catch (error) {
      plans.push(failedPlan(error, path, goalsOfFile));
    }
  }
  return {
    changes: plans.flatMap((plan) => plan.changes),
    unremoved: unique(plans.flatMap((plan) => plan.unremoved)),
    notices: [...plans.flatMap((plan) => plan.notices), ...upgradeNotices(upgraded)],
  };
}

/** Names the place of an entry within its file. Each agent's hook is its own, since its command names the agent. */
function placeOf({ registration }: Goal): string {
  return registration.kind === 'mcp' ? registration.path.join('.') : registration.key;
}
