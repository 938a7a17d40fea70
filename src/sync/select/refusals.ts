import { type Notice, warning } from '../../base/errors.js';
import { joinPath } from '../../base/paths.js';
import { type Lock, type LockedSkill, parseSourceKey } from '../../project/lock/lock.js';
import type { Artifact } from '../../sources/artifacts.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { ResolvedRequest } from '../resolve/resolve-requests.js';
import type { Inspection } from './inspect.js';

interface Inspected {
  /** The name that the artifact has, or would have, in the project. */
  readonly name: string;
  readonly artifact: Artifact;
  readonly snapshot: Snapshot;
  readonly inspection: Inspection;
}

/** Decides whether an inspected artifact may be installed. `refusal` is the reason why not. */
export function judgeInspection(
  { name, artifact, snapshot, inspection }: Inspected,
  allowHidden: readonly string[],
): { refusal?: string; notices: Notice[] } {
  const { failure, warnings, findings } = inspection;
  const notices: Notice[] = warnings.map((text) => ({ ...warning('file_skipped', text), name }));
  if (failure) {
    const message = `not installed: ${artifact.path || '.'} in ${snapshot.address.label}: ${failure.message}`;
    const hint = "ask the source's maintainers to correct it, or add it to `exclude`.";
    return {
      refusal: failure.message,
      notices: [...notices, { level: 'error', code: failure.code, name, message, hint }],
    };
  }
  const hidden = allowHidden.includes(name) ? undefined : findings.find(({ rule }) => rule === 'hidden-text');
  if (!hidden) return { notices };
  const file = artifact.isSingleFile ? artifact.path : joinPath(artifact.path, hidden.file);
  const message = `not installed: ${file}:${hidden.line} holds ${hidden.message}`;
  const hint = `if you trust it, add ${name} to \`allow_hidden\` in .skillsrc.`;
  return {
    refusal: 'it holds hidden text',
    notices: [...notices, { level: 'error', code: 'hidden_text', name, message, hint }],
  };
}

/**
 * The installed artifacts whose plugin or folder cannot be read now, or which have left one of the `incomplete` sources
 * while the config still names them. They stay as they are.
 */
export function strandedNames(
  resolved: readonly ResolvedRequest[],
  incomplete: readonly Snapshot[],
  lock: Lock,
): string[] {
  const hasLeft = ({ source, path, plugin, workflow }: LockedSkill): boolean =>
    !plugin &&
    !workflow &&
    incomplete.some(
      ({ address, contents }) =>
        address.id === parseSourceKey(source).id && !contents.skills.some((skill) => skill.path === path),
    );
  const refusedPlugins = new Set<string | undefined>(resolved.flatMap((source) => source.refusedPlugins));
  const goneSources = new Set(resolved.flatMap(({ snapshot }) => (snapshot.isFolderGone ? snapshot.key : [])));
  const stranded = [...lock.skills].filter(
    ([, skill]) => refusedPlugins.has(skill.plugin) || goneSources.has(skill.source) || hasLeft(skill),
  );
  return stranded.map(([name]) => name);
}
