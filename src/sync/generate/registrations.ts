import { isDeepStrictEqual } from 'node:util';
import { HOOKS, type Hooks } from '../../agents/hooks.js';
import type { Layout } from '../../agents/layout.js';
import { AGENTS, type Agent, type McpFile } from '../../agents/table.js';
import { uniqueBy, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { type Notice, warning } from '../../base/errors.js';
import { ALL_CORRECTIONS, type Corrections } from '../../model/corrections.js';
import { PACKAGE_NAME } from '../../project/launcher.js';
import { hookCommands, KNOWN_FORMS, type KnownForm, SERVER_COMMANDS } from './command-lines.js';

// This file says what our hook and MCP entries hold, and how to recognise them. An entry is ours for as long as its
// command is one that we write, whatever else the user has added to it or changed in it.

export interface HookRegistration {
  readonly kind: 'hooks';
  /** The name under which the lock and the local state record it. */
  readonly key: string;
  readonly file: string;
  readonly events: readonly HookEvent[];
  readonly commands: Readonly<Record<KnownForm, string>>;
  readonly timeout: number;
  /** Whether the events for `stats` are wanted. */
  readonly countsLoads?: boolean;
  readonly flat: Hooks['flat'];
}

export interface HookEvent {
  readonly name: string;
  /** Whether release 0.1.0 did not register this event. */
  readonly isNew?: boolean;
  /** Whether the event serves only to count the skills that an agent opens, and so comes and goes with `stats`. */
  readonly isForStats?: boolean;
  /** The tools or the trigger for which the hook runs. */
  readonly matcher?: string;
}

export interface ServerRegistration {
  readonly kind: 'mcp';
  /** The name under which the lock and the local state record it. */
  readonly key: string;
  readonly file: string;
  /** The keys that lead to our entry. */
  readonly path: readonly [servers: string, name: string];
  readonly entries: Readonly<Record<KnownForm, ServerEntry>>;
}

export interface ServerEntry {
  readonly type?: string;
  readonly command: string | readonly string[];
  readonly args?: readonly string[];
}

export type Registration = HookRegistration | ServerRegistration;

/** The result of adding, updating or removing one registration in the content of a settings file. */
export interface SettingsEdit<Content> {
  /** `undefined` means that there is no file, or that nothing is left of it. */
  readonly content: Content | undefined;
  /** Keys or comments of the user's were removed together with our entry. */
  readonly dropsUserText?: boolean;
  /** A command that release 0.1.0 wrote was replaced by today's. */
  readonly upgradesCommand?: boolean;
  /** After a removal, an entry of the user's own still runs skillsrc. */
  readonly stillRuns?: boolean;
}

function hookRegistration(agentId: string, hooks: Hooks): HookRegistration {
  const { start, prompt, edit, reading, compaction } = hooks;
  return {
    kind: 'hooks',
    key: `hooks ${hooks.file}`,
    file: hooks.file,
    events: [
      { name: start, isNew: true },
      ...(prompt ? [{ name: prompt }] : []),
      { name: edit.event, matcher: edit.tools },
      { name: reading.event, matcher: reading.tools, isNew: true, isForStats: true },
      ...(compaction ? [{ name: compaction.event, matcher: compaction.trigger, isNew: true }] : []),
    ],
    commands: hookCommands(agentId, hooks),
    timeout: hooks.timeout,
    flat: hooks.flat,
  };
}

function serverRegistration({ file, key, type }: McpFile): ServerRegistration {
  const entryOf = ([command, ...args]: readonly [string, ...string[]]): ServerEntry =>
    type === 'local' ? { type, command: [command, ...args] } : { ...(type && { type }), command, args };
  const entries = Object.fromEntries(KNOWN_FORMS.map((form) => [form, entryOf(SERVER_COMMANDS[form])]));
  return {
    kind: 'mcp',
    key: `mcp ${file}`,
    file,
    path: [key, PACKAGE_NAME],
    entries: entries as ServerRegistration['entries'],
  };
}

/** Lists every registration that these agents can take. Agents that share a file share its registration. */
export function registrationsOf(agents: readonly Agent[] = AGENTS): Registration[] {
  const registrations = agents.flatMap((agent) => [
    ...(agent.hooks ? [hookRegistration(agent.id, agent.hooks)] : []),
    ...(agent.mcp ?? []).map(serverRegistration),
  ]);
  return uniqueBy(registrations, ({ key }) => key);
}

/** Finds the form of our command that a server entry runs. The user's own command gives `undefined`. */
export function commandFormOf(entry: unknown, { entries }: ServerRegistration): KnownForm | undefined {
  return KNOWN_FORMS.find(
    (form) =>
      isDeepStrictEqual(valueAt(entry, 'command'), entries[form].command) &&
      isDeepStrictEqual(valueAt(entry, 'args'), entries[form].args),
  );
}

/** Tells whether an entry runs `skills hook` or `skills mcp` in any spelling, such as through `npx` or with flags. */
export function runsSkillsrc(entry: unknown, subcommand: 'hook' | 'mcp'): boolean {
  const words = [valueAt(entry, 'command'), valueAt(entry, 'args')].flat().filter((word) => typeof word === 'string');
  const pattern = new RegExp(String.raw`(\b${PACKAGE_NAME}\b.*|\bskills(\.cjs|\.cmd)?["']?)\s${subcommand}(["'\s]|$)`);
  return pattern.test(words.join(' '));
}

/** Tells whether any server of a parsed settings file runs skillsrc, under whatever name. */
export function anyServerRunsSkillsrc(settings: unknown, { path: [servers] }: ServerRegistration): boolean {
  return Object.values(valueAt(settings, servers) ?? {}).some((entry) => runsSkillsrc(entry, 'mcp'));
}

/** Gives the keys of the registrations that the config asks for, such as `hooks .claude/settings.json`. */
export function wantedRegistrations(
  layout: Layout,
  config: { hooks: boolean; mcp: boolean },
  corrections: Corrections = ALL_CORRECTIONS,
): { keys: string[]; notices: Notice[] } {
  const isWanted = ({ kind, file }: Registration): boolean =>
    config[kind] && (corrections.has('hooks') || file !== HOOKS.copilot.file);
  const wanted = layout.global ? [] : registrationsOf(layout.agents).filter(isWanted);
  const notices = (['hooks', 'mcp'] as const)
    .filter((kind) => config[kind] && !wanted.some((registration) => registration.kind === kind))
    .map((kind) => {
      const agents = AGENTS.filter((agent) => agent[kind]).map((agent) => agent.id);
      return warning(
        'nothing_registered',
        `\`${kind}\` has no effect: it is for projects that use ${agents.join(', ')}`,
        'remove the key, or add one of those agents.',
      );
    });
  return { keys: wanted.map(({ key }) => key), notices };
}

/** Gives the settings file that a registration's key names, or `undefined` for a string that is no such key. */
export function registrationFile(key: string): string | undefined {
  return registrationsOf().find((registration) => registration.key === key)?.file;
}

/** OpenCode reads two files. Our entry is edited in whichever has it, and a new one goes into the `.jsonc` file. */
export function settingsFilesOf(disk: Disk, file: string): string[] {
  const withComments = `${file}c`;
  if (file !== 'opencode.json' || disk.kind(withComments) === 'missing') return [file];
  const withEntry = [file, withComments].filter((path) =>
    new RegExp(`"${PACKAGE_NAME}"\\s*:`).test(decode(disk.readOrEmpty(path))),
  );
  return withEntry.length > 0 ? withEntry : [withComments];
}
