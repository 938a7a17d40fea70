import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import type { Layout } from '../../agents/layout.js';
import { realProjectPath } from '../../agents/layout.js';
import { AGENTS, type Agent, type Hooks, type McpFile } from '../../agents/table.js';
import { groupBy, uniqueBy, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode, encodeLike } from '../../base/encoding.js';
import { type Notice, warning } from '../../base/errors.js';
import { insertJson, isJsonObject, jsonAt, removeJson } from '../../base/json-edit.js';
import { COMMENT_MARKERS, withBlock, withoutBlock } from '../../indexes/managed-block.js';
import type { FileChange } from '../../model/transaction.js';
import { OWN_COMMAND, PACKAGE, packageUse } from '../../project/package-use.js';

// Our hook and MCP entries in the agents' own settings files.

interface Entry {
  /** The keys that lead to it. For a hook, they lead to the list that holds it. */
  readonly path: readonly string[];
  readonly isItem: boolean;
  /** Its two forms: on the PATH, and through the project's own copy. */
  readonly forms: readonly [object, object];
}

interface Registration {
  /** How the lock and the state remember it. */
  readonly key: string;
  readonly file: string;
  readonly entries: readonly Entry[];
  /** What a new file must hold besides. */
  readonly preamble?: object;
}

const OUR_HOOK = /(skillsrc|skills\.cjs\\?"?) hook \w/;

function hookRegistration(id: string, { file, prompt, edit, timeout, root, flat }: Hooks): Registration {
  const own = root ? `node "\${${root}:-.}/${OWN_COMMAND}"` : `node ${OWN_COMMAND}`;
  const entry = (event: string, matcher?: string): Entry => {
    const form = (program: string): object => {
      // Where the package is not installed, the agent must still go on.
      const command = `${program} hook ${id} || exit 0`;
      return {
        ...(matcher && { matcher }),
        ...(flat ? { command, timeout } : { hooks: [{ type: 'command', command, timeout }] }),
      };
    };
    return { path: ['hooks', event], isItem: true, forms: [form(PACKAGE), form(own)] };
  };
  return {
    key: `hooks ${file}`,
    file,
    entries: [...(prompt ? [entry(prompt)] : []), entry(edit.event, edit.tools)],
    preamble: flat ? { version: 1 } : undefined,
  };
}

function mcpRegistration({ file, key, type }: McpFile): Registration {
  const form = (command: string, ...args: string[]): object =>
    type === 'local' ? { type, command: [command, ...args] } : { ...(type && { type }), command, args };
  return {
    key: `mcp ${file}`,
    file,
    entries: [{ path: [key, PACKAGE], isItem: false, forms: [form(PACKAGE, 'mcp'), form('node', OWN_COMMAND, 'mcp')] }],
  };
}

function registrationsOf(agents: readonly Agent[], { hooks, mcp }: { hooks: boolean; mcp: boolean }): Registration[] {
  const all = agents.flatMap((agent) => [
    ...(hooks && agent.hooks ? [hookRegistration(agent.id, agent.hooks)] : []),
    ...(mcp ? (agent.mcp ?? []).map(mcpRegistration) : []),
  ]);
  return uniqueBy(all, ({ key }) => key);
}

/** What the config asks to have registered. */
export function wantedRegistrations(
  layout: Layout,
  config: { hooks: boolean; mcp: boolean },
): { keys: string[]; notices: Notice[] } {
  const notices: Notice[] = [];
  const keys = layout.global ? [] : registrationsOf(layout.agents, config).map(({ key }) => key);
  for (const kind of ['hooks', 'mcp'] as const) {
    if (!config[kind] || keys.some((key) => key.startsWith(kind))) continue;
    const able = AGENTS.filter((agent) => agent[kind]).map((agent) => agent.id);
    notices.push(
      warning('nothing_registered', `\`${kind}\` has no effect: it is for projects that use ${able.join(', ')}`),
    );
  }
  return { keys, notices };
}

class Unusable extends Error {}

/** An entry that the user has changed is theirs, and is neither replaced nor removed. */
function editJson(
  text: string | undefined,
  { path, isItem, forms }: Entry,
  wanted: object | undefined,
  preamble: object | undefined,
): string | undefined {
  const there = text === undefined ? undefined : jsonAt(text, path);
  const index = isItem && Array.isArray(there) ? there.findIndex((item) => OUR_HOOK.test(JSON.stringify(item))) : -1;
  const current = isItem ? (there as unknown[] | undefined)?.[index] : there;
  if (
    current !== undefined &&
    (isDeepStrictEqual(current, wanted) || !forms.some((form) => isDeepStrictEqual(current, form)))
  )
    return text;
  const without =
    text === undefined || current === undefined ? text : removeJson(text, isItem ? [...path, index] : path);
  const bare = `${JSON.stringify(preamble, null, 2)}\n`;
  if (!wanted) return without === bare ? undefined : without;
  const nested = path.reduceRight((value: unknown, key) => ({ [key]: value }), isItem ? [wanted] : wanted);
  if (without === undefined && !preamble) return `${JSON.stringify(nested, null, 2)}\n`;
  const result = insertJson(without ?? bare, isItem ? [...path, 0] : path, wanted);
  if (result === undefined) throw new Unusable(`"${path[0]}" has an unexpected shape`);
  return result;
}

function editToml(
  file: string,
  bytes: Buffer | undefined,
  { path }: Entry,
  wanted: object | undefined,
): Buffer | undefined {
  const without = bytes && withoutBlock(bytes, COMMENT_MARKERS, file);
  if (!wanted) return without;
  const lines = Object.entries(wanted).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const result = withBlock(bytes, [`[${path.join('.')}]`, ...lines].join('\n'), COMMENT_MARKERS, file);
  try {
    if (without && valueAt(parseToml(decode(without)), ...path)) return without;
    parseToml(decode(result));
    return result;
  } catch {
    throw new Unusable('it is not valid TOML, or would not be with our table');
  }
}

function editFile(
  file: string,
  bytes: Buffer | undefined,
  group: readonly Registration[],
  wantedForm: (registration: Registration, entry: Entry) => object | undefined,
): Buffer | undefined {
  const edits = group.flatMap((registration) =>
    registration.entries.map((entry) => ({
      entry,
      wanted: wantedForm(registration, entry),
      preamble: registration.preamble,
    })),
  );
  if (file.endsWith('.toml'))
    return edits.reduce((content, { entry, wanted }) => editToml(file, content, entry, wanted), bytes);
  const before = (bytes && decode(bytes).trim() && decode(bytes)) || undefined;
  if (before !== undefined && !isJsonObject(before)) throw new Unusable('it is not a JSON object');
  const after = edits.reduce((text, { entry, wanted, preamble }) => editJson(text, entry, wanted, preamble), before);
  return after === before ? bytes : after === undefined ? undefined : encodeLike(bytes, after, file);
}

export interface SettingsPlan {
  readonly changes: readonly FileChange[];
  /** The former registrations that cannot be removed yet. They stay on record, so that a later run removes them. */
  readonly unremoved: readonly string[];
  readonly notices: readonly Notice[];
}

/** Adds the entries with the `wanted` keys, and removes those with the `former` keys that are no longer wanted. */
export function planSettings(disk: Disk, wanted: readonly string[], former: readonly string[]): SettingsPlan {
  const notices: Notice[] = [];
  const unremoved: string[] = [];
  const relevant = registrationsOf(AGENTS, { hooks: true, mcp: true }).filter(
    ({ key }) => wanted.includes(key) || former.includes(key),
  );
  const form = relevant.length > 0 && packageUse(disk) === 'depends' ? 1 : 0;
  const fileOf = ({ file }: Registration): string =>
    realProjectPath(disk, file === 'opencode.json' && disk.kind(`${file}c`) !== 'missing' ? `${file}c` : file, false);
  const changes = [...groupBy(relevant, fileOf)].flatMap(([path, group]) => {
    const before = disk.read(path);
    try {
      const after = editFile(path, before, group, ({ key }, entry) =>
        wanted.includes(key) ? entry.forms[form] : undefined,
      );
      return after === before || (after && before?.equals(after)) ? [] : { path, bytes: after ?? null };
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      notices.push({
        level: 'error',
        code: 'settings_unusable',
        path,
        message: `${path} is left as it is: ${error.message}`,
        hint: 'mend it, then sync again.',
      });
      unremoved.push(...group.map(({ key }) => key).filter((key) => !wanted.includes(key)));
      return [];
    }
  });
  return { changes, unremoved, notices };
}
