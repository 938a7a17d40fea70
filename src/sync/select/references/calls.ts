import { isWithin, joinPath, nameOf } from '../../../base/paths.js';
import { shellWord } from '../../../base/text.js';
import type { DeadReference } from '../../../model/references/dead.js';
import type { Reference } from '../../../model/references/reference.js';
import { SKILL_FILE } from '../../../model/skill.js';
import { findNeededCalls } from '../../../model/skill-calls.js';
import type { SourceSkill } from '../../../sources/contents.js';
import type { Snapshot } from '../../../sources/snapshot.js';
import type { BlobLoader, TreeEntry } from '../../../sources/tree.js';
import { BUILT_IN_COMMANDS } from '../naming.js';
import type { InstalledIndex, Installing } from './installed.js';
import { pluginKeyOf } from './renamed-parts.js';
import { pluginOf, type SourceFiles } from './source-files.js';

export type Missing = Pick<DeadReference, 'reason' | 'command' | 'fix'>;

/** Whether a namespace names a skill's plugin. A catalogue may rename a plugin, so its folder's name counts too. */
function isInNamespace(namespace: string, skill: SourceSkill, snapshot: Snapshot): boolean {
  const { name, root } = pluginOf(skill, snapshot);
  return namespace === name || namespace === (nameOf(root) || snapshot.address.name);
}

function addCommand({ address }: Snapshot, option: string): string {
  return `skills add ${shellWord(address.label)} ${option}`;
}

/** Describes a skill of the source that is not installed. */
export function missingSkill({ name, category }: SourceSkill, snapshot: Snapshot, isRegistry: boolean): Missing {
  const command = isRegistry ? `skills add ${category}/${name}` : addCommand(snapshot, `--skill ${name}`);
  return { reason: 'is not installed', command };
}

export interface Caller {
  readonly item: Installing;
  readonly source: SourceFiles;
  readonly installed: InstalledIndex;
  /** Whether its source is the project's registry, whose skills are added by their category. */
  readonly isRegistry: boolean;
}

type InstalledCaller = Pick<Caller, 'item' | 'installed'>;

/** `/name` is also how a path is written, so only the sentence around it tells whether it is a call. */
export function mayBeNoCall({ form, standing }: Reference): boolean {
  return form === 'call' && standing === 'word';
}

/** Reads the sentences around a name that `mayBeNoCall`. The file must have been loaded. */
export function isCalledInText(
  reference: Reference,
  file: { readonly entry: TreeEntry; readonly innerPath?: string },
  blobs: BlobLoader,
): boolean {
  const siblings = { names: new Set([reference.path]), plugins: new Set<string>() };
  const calls = findNeededCalls(blobs.get(file.entry).toString(), file.innerPath === SKILL_FILE, siblings);
  return calls.some(({ kind }) => kind === 'call');
}

/** Splits `plugin:folder:name` into the plugin and the rest. */
function partsOfCall({ path }: Reference): { namespace: string | undefined; nameParts: string[] } {
  const [first, ...rest] = path.split(':');
  return rest.length > 0 ? { namespace: first, nameParts: rest } : { namespace: undefined, nameParts: [path] };
}

/** Whether a call such as `/help` means the agent's built-in command. A plugin would call its own as `/plugin:help`. */
function callsAgentsOwnCommand({ written, path }: Reference, { installed }: InstalledCaller): boolean {
  return written.startsWith('/') && BUILT_IN_COMMANDS.has(path) && !installed.isNameInUse(path);
}

function installedCallee(
  name: string,
  namespace: string | undefined,
  reference: Reference,
  caller: InstalledCaller,
): Installing | undefined {
  const { item, installed } = caller;
  const isOfSameSource = ({ snapshot }: Installing): boolean => snapshot.address.id === item.snapshot.address.id;
  const isOfSamePlugin = (other: Installing): boolean => pluginKeyOf(other) === pluginKeyOf(item);
  const isMeant = (other: Installing): boolean =>
    namespace === undefined ? isOfSameSource(other) : isInNamespace(namespace, other.artifact, other.snapshot);
  const wantsSubagent = reference.standing === 'code';
  const candidates = installed
    .knownAs(name)
    .filter(
      (other) => isMeant(other) && (namespace !== undefined || (other.artifact.kind === 'subagent') === wantsSubagent),
    );
  return candidates.find(isOfSamePlugin) ?? candidates.find(isOfSameSource) ?? candidates[0];
}

/** Finds the command that `/folder:name` means, which lies in a folder of the caller's plugin or of another in its source. */
function nestedCommand(parts: readonly string[], { item, installed }: InstalledCaller): Installing | undefined {
  const candidates = installed
    .knownAs(parts.join('-'))
    .filter(({ snapshot }) => snapshot.address.id === item.snapshot.address.id)
    .filter(({ artifact }) => artifact.kind === 'workflow' && artifact.path.endsWith(`/${parts.join('/')}.md`));
  return candidates.find((other) => pluginKeyOf(other) === pluginKeyOf(item)) ?? candidates[0];
}

/** Finds the skill, workflow or sub-agent that a call means, among those that are being installed. */
export function calleeOf(reference: Reference, caller: InstalledCaller): Installing | undefined {
  if (callsAgentsOwnCommand(reference, caller)) return undefined;
  const { namespace, nameParts } = partsOfCall(reference);
  return (
    installedCallee(nameParts.join('-'), namespace, reference, caller) ??
    (namespace === undefined ? undefined : nestedCommand([namespace, ...nameParts], caller))
  );
}

/** Gives the installed name of the renamed part that a bare name means, or says why the name is left as it is. */
export function resolveBareName(
  { path, standing }: Reference,
  { item, installed }: Caller,
): string | Missing | undefined {
  const siblings = installed.knownAs(path).filter((other) => pluginKeyOf(other) === pluginKeyOf(item));
  const part = siblings.findLast(
    ({ name, artifact }) => artifact.isSingleFile && artifact.name === path && name !== path,
  );
  if (standing !== 'word') return part?.name;
  const isForeign = installed.isNameInUse(path) && !siblings.some(({ name }) => name === path);
  if (!part || part === item || !isForeign) return undefined;
  return {
    reason: `now names something outside its plugin, because the plugin's own ${path} is installed as ${part.name}`,
    fix: `where the text means ${part.name}, write that into the installed file`,
  };
}

/** Gives the installed name that a call stands for, or says which part of the caller's source is missing. */
export function resolveCall(reference: Reference, caller: Caller): string | Missing | undefined {
  const { item, source, installed, isRegistry } = caller;
  if (callsAgentsOwnCommand(reference, caller)) return undefined;
  const callee = calleeOf(reference, caller);
  if (callee) return callee.name === reference.path ? undefined : callee.name;
  const { namespace, nameParts } = partsOfCall(reference);
  const name = nameParts.join('-');
  // Another source may provide a skill of that name.
  if (namespace === undefined && installed.isNameInUse(name)) return undefined;

  const plugin = pluginOf(item.artifact, item.snapshot);
  const skills = source
    .skillsNamed(name)
    .filter((skill) => namespace === undefined || isInNamespace(namespace, skill, item.snapshot));
  const skill = skills.find(({ path }) => isWithin(plugin.root, path)) ?? skills[0];
  if (skill && reference.standing !== 'code') return missingSkill(skill, item.snapshot, isRegistry);
  const isInPlugin = (file: string): boolean => item.snapshot.tree.has(joinPath(plugin.root, file));
  // If the plugin is installed as a whole, then its missing part has been removed on its own.
  const notInstalled = (part: string): Missing => ({
    reason: 'is not installed',
    command: item.plugin
      ? `skills add ${part}`
      : item.artifact.plugin && addCommand(item.snapshot, `--plugin ${plugin.name}`),
  });
  if (namespace !== undefined && !isInNamespace(namespace, item.artifact, item.snapshot))
    return isInPlugin(`commands/${namespace}/${nameParts.join('/')}.md`)
      ? notInstalled(`${namespace}-${name}`)
      : undefined;
  const path = nameParts.join('/');
  const commands = namespace !== undefined || reference.written.startsWith('/') ? [`commands/${path}.md`] : [];
  const mayBeSubagent = namespace !== undefined || reference.standing === 'code';
  const parts = [...commands, ...(mayBeSubagent ? [`agents/${path}.md`, `agents/${path}.agent.md`] : [])];
  if (parts.some(isInPlugin)) return notInstalled(name);
  if (namespace === undefined || !isInPlugin(`workflows/${path}.js`)) return undefined;
  return {
    reason: `is its plugin's script workflows/${path}.js, and only Claude Code's own plugins can start one by name`,
    fix: 'if you need it, install the plugin with Claude Code itself',
  };
}
