import { parse as parseToml } from 'smol-toml';
import type { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { nameOf } from '../base/paths.js';
import { didYouMean } from '../base/suggest.js';
import { isEdited } from '../installed/copies.js';
import { ownersIn } from '../installed/owners.js';
import { hasManualOnlyKey } from '../model/restrictions/manual-only.js';
import { parseSkill, SKILL_FILE } from '../model/skill.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { readDisabled, withPersonalLock } from '../project/personal.js';

export interface Workflow {
  readonly name: string;
  readonly description: string;
  readonly text: string;
  readonly manualOnly: boolean;
}

function isToml(path: string): boolean {
  return path.endsWith('.toml');
}

/** Returns `undefined` for a copy that cannot be read or parsed, so that another copy can be used. */
function parseCopy(disk: Disk, name: string, path: string): Workflow | undefined {
  try {
    const bytes = disk.read(path);
    if (!bytes) return undefined;
    if (isToml(path)) {
      const fields = parseToml(decode(bytes));
      const { description = '', prompt = '' } = fields;
      return { name, description: String(description), text: String(prompt), manualOnly: hasManualOnlyKey(fields) };
    }
    const { info, body } = parseSkill(bytes);
    return { name, description: info.description, text: body, manualOnly: info.manualOnly ?? false };
  } catch {
    return undefined;
  }
}

/**
 * Reads each installed workflow from one of its copies. An edited copy is preferred, and after that one in Markdown.
 */
export function readWorkflows(options: ProjectOptions): Workflow[] {
  const loaded = withPersonalLock(loadNearestOrEmpty(options));
  const disabled = readDisabled(loaded);
  const { disk, lock } = loaded;
  const ownerOf = ownersIn(loaded);
  const names = [...lock.skills].filter(([name, skill]) => skill.workflow && !disabled.has(name)).map(([name]) => name);
  return names.flatMap((name) => {
    const copies = [...lock.files.keys()].flatMap((path) => {
      const owner = ownerOf(path);
      if (owner?.name !== name || (owner.singleFileOf === 'skill' && nameOf(path) !== SKILL_FILE)) return [];
      const file = disk.fileWithoutLinks(path);
      return typeof file === 'string' ? [] : { path, edited: isEdited(lock, path, file.hash) };
    });
    copies.sort((a, b) => Number(b.edited) - Number(a.edited) || Number(isToml(a.path)) - Number(isToml(b.path)));
    return copies.flatMap(({ path }) => parseCopy(disk, name, path) ?? []).slice(0, 1);
  });
}

export function readWorkflow(options: ProjectOptions, name: string): Workflow {
  const workflows = readWorkflows(options);
  const found = workflows.find((workflow) => workflow.name === name);
  if (found) return found;
  const names = workflows.filter(({ manualOnly }) => !manualOnly).map((workflow) => workflow.name);
  const hint = `${didYouMean(name, names)}list_workflows names them all.`;
  throw new SkillsError('skill_not_found', `no workflow is called "${name}"`, hint);
}
