import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Agent, PersonalSwitch } from '../../../agents/table.js';
import { movedUserPath } from '../../../agents/user-wide.js';
import { unique } from '../../../base/collections.js';
import { decodeForParsing, encodeLike } from '../../../base/encoding.js';
import { messageOf, type Notice, warning } from '../../../base/errors.js';
import { insertJson, isJsonObject, jsonAt, removeJson, replaceJson } from '../../../base/json-edit.js';
import { isWithin, leavesRoot } from '../../../base/paths.js';
import { lineEndOf } from '../../../base/text.js';
import { homeFolder } from '../../../base/user-folders.js';
import type { Catalog } from '../../../indexes/catalog.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { FileChange } from '../../../model/transaction.js';
import type { LoadedProject } from '../../../project/load.js';

// This module switches skills off in the agents' own personal settings.

/** Switches one skill off or on in the text of a settings file. An empty text stands for no file. */
type Switcher = (text: string, skill: string, isOff: boolean) => string;

function switchInMap(text: string, name: string, isOff: boolean): string {
  const path = ['skillOverrides', name];
  if (text.trim() === '') return isOff ? `${JSON.stringify({ skillOverrides: { [name]: 'off' } }, null, 2)}\n` : text;
  if (!isJsonObject(text)) throw new Error('it has a syntax error');
  const current = jsonAt(text, path);
  if (!isOff) return current === 'off' ? (removeJson(text, path) ?? '') : text;
  const edited = current === undefined ? insertJson(text, path, 'off') : replaceJson(text, path, 'off');
  if (edited === undefined) throw new Error('its "skillOverrides" is not an object');
  return edited;
}

function switchInList(text: string, name: string, isOff: boolean): string {
  if (text.trim() === '') return isOff ? `${JSON.stringify({ disabledSkills: [name] }, null, 2)}\n` : text;
  if (!isJsonObject(text)) throw new Error('it has a syntax error');
  const names = jsonAt(text, ['disabledSkills']) ?? [];
  if (!Array.isArray(names)) throw new Error('its "disabledSkills" is not a list');
  if (names.includes(name) === isOff) return text;
  return (
    (isOff
      ? insertJson(text, ['disabledSkills', 0], name)
      : removeJson(text, ['disabledSkills', names.indexOf(name)])) ?? ''
  );
}

/** Codex rewrites its config and adds tables to its end, so our entry is known by its text, and not by markers. */
function switchByPath(text: string, path: string, isOff: boolean): string {
  const eol = lineEndOf(text);
  const entry = ['[[skills.config]]', `path = ${JSON.stringify(path)}`, 'enabled = false', ''].join(eol);
  if (!isOff)
    return text.replace(eol + eol + entry, () => eol).replace(text.startsWith(entry + eol) ? entry + eol : entry, '');
  if (text.includes(entry)) return text;
  const edited = text + (text === '' ? '' : text.endsWith('\n') ? eol : eol + eol) + entry;
  parseToml(edited);
  return edited;
}

const SWITCHERS: Readonly<Record<PersonalSwitch['key'], Switcher>> = {
  skillOverrides: switchInMap,
  disabledSkills: switchInList,
  'skills.config': switchByPath,
};

export interface Switches {
  /** The skills that are off. */
  readonly disabled: ReadonlySet<string>;
  /** The skills that are to be switched on, even if no record says that a sync switched them off. */
  readonly enabling: readonly string[];
  readonly catalog: Catalog;
  isTracked(path: string): boolean;
}

export interface SwitchesPlan {
  readonly changes: readonly FileChange[];
  /** The keys under which the local state remembers the switches. */
  readonly keys: readonly string[];
  readonly notices: readonly Notice[];
}

type Input = Pick<LoadedProject, 'disk' | 'layout' | 'state'>;

function settingsFileOf(agent: Agent, { file, isUserWide }: PersonalSwitch, { disk }: Input): string {
  if (!isUserWide) return disk.realPath(file);
  return disk.realPath(movedUserPath(agent, file, disk) ?? join(homeFolder(`the settings of ${agent.id}`), file));
}

/** What an agent's settings call these skills: their names, or the paths of the copies that it reads. */
function entriesFor(names: Iterable<string>, agent: Agent, catalog: Catalog, { disk, layout }: Input): string[] {
  const root = layout.roots.find(({ agents }) => agents.includes(agent))?.path;
  if (agent.personalSwitch?.key !== 'skills.config') return [...names];
  const wanted = new Set(names);
  const folders = catalog.skills.filter(({ name }) => wanted.has(name)).flatMap((skill) => skill.folders);
  return folders
    .filter((folder) => root && isWithin(root, folder))
    .map((folder) => disk.absolute(`${folder}/${SKILL_FILE}`));
}

export function planSwitches(
  agent: Agent,
  { disabled, enabling, catalog, isTracked }: Switches,
  input: Input,
): SwitchesPlan {
  const { disk, layout, state } = input;
  const prefix = `switch ${agent.id} `;
  const former = [...state.generated.keys()].flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  const off = layout.agents.includes(agent) ? entriesFor(disabled, agent, catalog, input) : [];
  const on = unique([...former, ...entriesFor(enabling, agent, catalog, input)]).filter(
    (entry) => !off.includes(entry),
  );
  const setting = agent.personalSwitch;
  if (!setting || off.length + on.length === 0) return { changes: [], keys: [], notices: [] };

  let path = setting.file;
  try {
    path = settingsFileOf(agent, setting, input);
    if (isTracked(path)) throw new Error('Git tracks it');
    if (!setting.isUserWide && leavesRoot(path)) throw new Error('it leads out of the project');
    const bytes = disk.read(path);
    const before = bytes ? decodeForParsing(bytes, path, 'file_unreadable') : '';
    const after = [...on, ...off].reduce(
      (text, entry) => SWITCHERS[setting.key](text, entry, off.includes(entry)),
      before,
    );
    const replacesChoice =
      setting.key === 'skillOverrides' &&
      off.some((name) => (jsonAt(before, ['skillOverrides', name]) ?? 'off') !== 'off');
    const change = { path, bytes: after === '' ? null : encodeLike(bytes, after, path), backup: replacesChoice };
    return { changes: after === before ? [] : [change], keys: off.map((entry) => prefix + entry), notices: [] };
  } catch (error) {
    const message = `not told which skills are off, since ${path} cannot be edited: ${messageOf(error).split('\n')[0]}`;
    const remedy = isTracked(path) ? `run \`git rm --cached ${path}\`` : 'correct the file';
    const notice = { ...warning('not_told', message, `${remedy}, then sync again.`), name: agent.id };
    return { changes: [], keys: former.map((entry) => prefix + entry), notices: [notice] };
  }
}
