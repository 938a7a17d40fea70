import { SkillsError } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import { configFolderOf, readSettings } from '../../project/config/config.js';
import { readConfigFile } from '../../project/config/file.js';
import type { Config } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import { hasConfig, type Project } from '../../project/locate.js';
import { loadPersonalLayer, personalConfig, withTeamLock } from '../../project/personal.js';
import { mergedConfigText, ownTextAfter } from '../../project/presets/editable.js';
import { sourceAccess } from '../../sources/snapshot.js';
import type { PlanOptions, RunOptions } from '../../sync/options.js';
import type { SyncPlan } from '../../sync/plan/sync-plan.js';
import { loadWithPresets } from '../../sync/resolve/presets.js';
import { runPersonalSync, runSync, type SyncResult } from '../../sync/sync.js';

export interface EditOptions extends RunOptions {
  /** Edit the personal config, and not the project's. */
  readonly local?: boolean;
}

/** A config as one text to edit, whether it is a plain file, a file with presets, or the personal file. */
export interface EditableConfig {
  /** Each request's `path` points into `loaded.configText`, which is the merged text if there are presets. */
  readonly loaded: LoadedProject;
  /** Saves an edited `configText` together with the files that it calls for. `approve` may refuse the plan by throwing. */
  saveAndSync(text: string, options: PlanOptions, approve?: (plan: SyncPlan) => void): Promise<SyncResult>;
}

const PERSONAL_HEADER =
  '# Your own additions to .skillsrc, and the skills that you have switched off. Git never sees this file.\n';

/** Reads an edited `configText` of an editable config. */
export function rereadConfig({ project, config, team }: LoadedProject, text: string): Config {
  if (team) return personalConfig(text, team);
  return { ...config, ...readSettings(readConfigFile(text, nameOf(project.config)), configFolderOf(project)) };
}

export function requireUnchanged({ project, configText }: LoadedProject, current: string): void {
  if (current !== configText)
    throw new SkillsError('busy', `${project.config} changed in the meantime`, 'run the command again.');
}

function editablePersonalConfig(team: LoadedProject): EditableConfig {
  if (team.project.global)
    throw new SkillsError(
      'usage',
      'the user-wide setup is yours alone, so it has no personal layer',
      'leave out --global or --local.',
    );
  const layer = loadPersonalLayer(team);
  return {
    loaded: withTeamLock(layer),
    saveAndSync(text, options, approve) {
      const editPersonal = (current: string): string => {
        requireUnchanged(layer, current);
        return current === '' && text !== '' ? PERSONAL_HEADER + text : text;
      };
      return runPersonalSync(team, { ...options, editPersonal }, approve);
    },
  };
}

/** `newText` stands in for a config that does not exist yet. */
export async function openConfigForEditing(
  project: Project,
  options: EditOptions,
  newText?: string,
): Promise<EditableConfig> {
  const { loaded } = await loadWithPresets(project, sourceAccess(options), { configText: newText });
  if (options.local) return editablePersonalConfig(loaded);
  const hasPresets = loaded.config.presets.length > 0;
  const configText = hasPresets ? mergedConfigText(loaded) : loaded.configText;
  return {
    loaded: hasPresets ? { ...loaded, configText, config: rereadConfig(loaded, configText) } : loaded,
    saveAndSync(text, runOptions, approve) {
      const editConfig = (current: () => string): string => {
        if (hasConfig(project)) requireUnchanged(loaded, current());
        return hasPresets ? ownTextAfter(text, loaded) : text;
      };
      return runSync(project, { ...runOptions, editConfig }, approve);
    },
  };
}
