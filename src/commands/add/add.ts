import { unique } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import type { SyncReport } from '../../model/report.js';
import { requireAgent } from '../../project/config/config.js';
import { addTo } from '../../project/config/edit.js';
import type { LoadedProject } from '../../project/load.js';
import { findProject, hasConfig, nearestOrNewProject, type Project } from '../../project/locate.js';
import { identityOf, lockedIdentity } from '../../project/lock/lock.js';
import type { SyncPlan } from '../../sync/plan/sync-plan.js';
import { type EditableConfig, openConfigForEditing } from '../shared/editable-config.js';
import { findMarketplace, parsePluginArgument } from '../shared/marketplace-argument.js';
import { type SourceLookup, sourceLookupFor } from '../shared/source-lookup.js';
import { type Addition, type AddOptions, includeInSource } from './addition.js';
import { draftOf, includeInRegistry } from './draft.js';
import { addFromRegistry } from './from-registry.js';
import { addSource, addToSource } from './from-source.js';
import { withSiblings } from './siblings.js';

/** Refuses the whole change if a plugin that was asked for is refused, or if none of them brings anything. */
function requirePluginsInstalled(names: readonly string[], plan: SyncPlan): void {
  const unchanged = `${plan.project.config} is left as it was`;
  const problem = plan.notices.find(({ code, name = '' }) => code === 'plugin_refused' && names.includes(name));
  if (problem)
    throw new SkillsError('plugin_refused', `${problem.name}: ${problem.message}. ${unchanged}`, problem.hint);

  // A plugin may be nothing but a list of the plugins that it needs.
  const withDependencies = (plan.plugins ?? []).filter(({ name, neededBy }) => names.includes(name) || neededBy);
  if (
    withDependencies.some(({ skills, commands, subagents }) => skills.length + commands.length + subagents.length > 0)
  )
    return;
  const cause = plan.notices.find(({ level, code }) => level === 'error' || code === 'plugin_empty');
  const reason = cause ? `: ${[cause.name, cause.message].filter(Boolean).join(': ')}` : '';
  const hint = cause?.hint ?? "install it with your agent's own plugin command, which also runs its hooks and servers.";
  throw new SkillsError('nothing_added', `nothing would be installed, so ${unchanged}${reason}`, hint);
}

/** Refuses the whole change if not one of the skills that were asked for would be installed. */
function requireSomethingInstalled(
  { snapshot, skills, plugins }: Addition,
  plan: SyncPlan,
  { team }: LoadedProject,
): void {
  if (plugins && skills.length === 0) {
    requirePluginsInstalled(plugins, plan);
    return;
  }
  const identities = new Set(skills.map(({ path }) => identityOf(snapshot.address.id, path)));
  const namesWithFiles = new Set(plan.files.filter(({ isWanted }) => isWanted).map(({ owner }) => owner?.name));
  const isInstalled = [...plan.lockAfter.skills].some(
    ([name, skill]) => identities.has(lockedIdentity(skill)) && namesWithFiles.has(name),
  );
  const teamIdentities = new Set(Array.from(team?.lock.skills.values() ?? [], lockedIdentity));
  if (team && [...identities].every((identity) => teamIdentities.has(identity))) {
    const hint = '`skills enable` switches on a skill that you have switched off.';
    throw new SkillsError('nothing_added', `${team.project.config} installs that for everyone already`, hint);
  }
  if (isInstalled) return;

  const problem = plan.notices.find(
    ({ level, code, name }) =>
      (level === 'error' || code === 'folder_taken') && skills.some((skill) => skill.name === name),
  );
  const leftOutBecause = [...identities].map((identity) => plan.reasons.get(identity)).find(Boolean);
  const reason = problem ? `${problem.name}: ${problem.message}` : leftOutBecause;
  const hint =
    problem?.code === 'name_clash'
      ? 'add the source to .skillsrc by hand, with `rename: {old: new}`.'
      : (problem?.hint ?? 'name a skill to take it anyway, or set `detect: false` in .skillsrc.');
  const message = `nothing would be installed, so ${plan.project.config} is left as it was${reason ? `: ${reason}` : ''}`;
  throw new SkillsError('nothing_added', message, hint);
}

async function additionFor(target: string, lookup: SourceLookup, options: AddOptions): Promise<Addition> {
  const named = parsePluginArgument(target);
  if (named) {
    const choice = { ...options, plugins: [named.plugin, ...(options.plugins ?? [])] };
    const marketplace = await findMarketplace(named.marketplace, lookup);
    return typeof marketplace === 'string'
      ? addSource(marketplace, lookup, choice)
      : addToSource(marketplace.request, marketplace.snapshot, choice, lookup);
  }
  const fromRegistry = options.plugins ? undefined : await addFromRegistry(target, lookup, options);
  return fromRegistry ?? addSource(target, lookup, options);
}

/**
 * An entry that takes a whole category or source still obeys the dependency rules, and only a name under `include` beats
 * them. So this function plans a dry run, and adds to `include` each chosen skill that a rule would leave out.
 */
async function withLeftOutSkillsNamed(
  addition: Addition,
  config: EditableConfig,
  lookup: SourceLookup,
  options: AddOptions,
): Promise<Addition> {
  if (!addition.isByName) return addition;
  const draft = draftOf(addition.configText, addition, lookup);
  const hasNewEntry = draft.config.requests.length > config.loaded.config.requests.length;
  if (hasNewEntry) return addition;
  const { report } = await config.saveAndSync(draft.text, { ...options, dryRun: true });
  const skills = addition.skills.filter((skill) => report.leftOut.some(({ name }) => name === skill.name));
  if (skills.length === 0) return addition;
  const { text, request } = draft;
  return {
    ...addition,
    configText: request ? includeInSource(text, request, skills) : includeInRegistry(draft, skills),
  };
}

/** The first config that `add` writes. A user-wide one gets no `mirror`, which would copy all the user's own skills. */
function newConfigFor({ global }: Project, agents: readonly string[] | undefined): string {
  return `${agents ? addTo('', [], { agents }) : ''}${global ? '' : 'mirror: true\n'}skills:\n`;
}

/** The ids to add to the config's `agents`, so that these agents are chosen together with those that are already. */
function agentsToWrite(names: readonly string[], { layout, config, team }: LoadedProject): string[] {
  const chosen = layout.agents.map(({ id }) => id);
  const wanted = names.map((name) => (chosen.includes(name) ? name : requireAgent(name, '--agents').id));
  const missing = unique(wanted).filter((id) => !chosen.includes(id));
  // A config without `agents` has the detected ones, which a list of only the new ones would remove.
  return missing.length > 0 && !config.agents && !team ? [...chosen, ...missing] : missing;
}

/** Adds a source, plugins, or skills of the registry, to the config and syncs. The config changes only along with the files. */
export async function add(target: string, options: AddOptions): Promise<SyncReport> {
  const { local, agents } = options;
  const project = local ? findProject(options) : nearestOrNewProject(options);
  const isNew = !hasConfig(project);
  const config = await openConfigForEditing(project, options, isNew ? newConfigFor(project, agents) : undefined);
  const newAgents = agentsToWrite(agents ?? [], config.loaded);
  const lookup = sourceLookupFor(config.loaded, options);
  const chosen = await withLeftOutSkillsNamed(await additionFor(target, lookup, options), config, lookup, options);
  const addition = await withSiblings(chosen, options.deps ?? true, lookup);

  const text = isNew ? addition.configText.replace(/^skills:\n(?=sources)/m, '') : addition.configText;
  const { report } = await config.saveAndSync(
    newAgents.length > 0 ? addTo(text, ['agents'], newAgents) : text,
    { ...options, warnsOfBrokenSources: true },
    (plan) => requireSomethingInstalled(addition, plan, config.loaded),
  );
  return { ...report, notices: [...addition.notices, ...report.notices] };
}
