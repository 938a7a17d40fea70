import { unique } from '../base/collections.js';
import { type Notice, SkillsError, warning } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { listOf } from '../base/text.js';
import { scanReadable } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { addTo, removeAt } from '../project/config/edit.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { disabledIn } from '../project/personal.js';
import { refuseIfRequired } from '../project/policy.js';
import type { RunOptions } from '../sync/options.js';
import { openConfigForEditing } from './shared/editable-config.js';
import { installedNameOf } from './shared/installed-name.js';

/** The installed name of a skill, or the name itself if it is among the `others`. */
async function requireSkill(
  written: string,
  others: readonly string[],
  loaded: LoadedProject,
  options: RunOptions,
): Promise<string> {
  const { catalog } = scanReadable(loaded, loaded.lock);
  const inLock = [...loaded.lock.skills].filter(([, { folders }]) => folders.length > 0).map(([name]) => name);
  const known = [...catalog.skills.map(({ name }) => name), ...inLock, ...others];
  const inCategory = catalog.skills.find(({ category, name }) => `${category}/${name}` === written)?.name;
  const name = inCategory ?? (known.includes(written) ? written : await installedNameOf(written, options));
  if (known.includes(name)) return name;
  if (loaded.lock.skills.has(name)) {
    const message = `${name} is a workflow or a sub-agent, and only a skill can be switched off`;
    throw new SkillsError('usage', message, `\`skills remove ${name}\` removes it for everyone.`);
  }
  const hint = `${didYouMean(written, known)}\`skills list\` shows them all.`;
  throw new SkillsError('skill_not_found', `no installed skill is called "${written}"`, hint);
}

/** Says where the switch works, and which agents cannot be told. */
function reachNotices(names: readonly string[], { layout }: LoadedProject, report: SyncReport): Notice[] {
  const failed = report.notices.filter(({ code }) => code === 'not_told').map(({ name }) => name);
  const told = layout.agents
    .filter(({ id, personalSwitch }) => personalSwitch && !failed.includes(id))
    .map(({ id }) => id);
  const untold = layout.agents.filter(({ personalSwitch }) => !personalSwitch).map(({ id }) => id);
  const places = listOf([...told, 'the hook', '`skills match`', 'the MCP server']);
  const verb = report.dryRun ? 'Would switch' : 'Switched';
  const notices: Notice[] = [
    { level: 'info', code: 'switched', message: `${verb} off ${listOf(names)} for you, in ${places}.` },
  ];
  if (untold.length === 0) return notices;
  const message = `${listOf(untold)} will still list ${listOf(names)}, because there is no personal setting for one project in which to switch a skill off`;
  return [...notices, warning('not_told', message)];
}

/** Switches skills off for one person. */
export async function disable(project: Project, written: readonly string[], options: RunOptions): Promise<SyncReport> {
  const { loaded, saveAndSync } = await openConfigForEditing(project, { ...options, local: true });
  const names = unique(await Promise.all(written.map((name) => requireSkill(name, [], loaded, options))));
  for (const name of names) refuseIfRequired(name, loaded.config.policy, 'switched off');
  const already = disabledIn(loaded.configText, project).map(({ text }) => text);
  const added = names.filter((name) => !already.includes(name));
  const text = added.length > 0 ? addTo(loaded.configText, ['disabled'], added) : loaded.configText;
  const { report } = await saveAndSync(text, options);
  return { ...report, notices: [...report.notices, ...reachNotices(names, loaded, report)] };
}

/** Switches skills on again. A skill that is no longer installed can be taken off the list too. */
export async function enable(project: Project, written: readonly string[], options: RunOptions): Promise<SyncReport> {
  const { loaded, saveAndSync } = await openConfigForEditing(project, { ...options, local: true });
  const disabled = disabledIn(loaded.configText, project).map(({ text }) => text);
  const names = unique(await Promise.all(written.map((name) => requireSkill(name, disabled, loaded, options))));
  const indexes = disabled.flatMap((name, index) => (names.includes(name) ? index : []));
  const text =
    indexes.length > 0 && indexes.length === disabled.length
      ? removeAt(loaded.configText, ['disabled'])
      : indexes.reduceRight((edited, index) => removeAt(edited, ['disabled', index]), loaded.configText);
  const { report } = await saveAndSync(text, { ...options, enabling: names });
  const message = `${report.dryRun ? 'Would switch' : 'Switched'} on ${listOf(names)} for you.`;
  return { ...report, notices: [...report.notices, { level: 'info', code: 'switched', message }] };
}
