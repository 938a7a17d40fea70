import { groupBy, unique } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { firstFew } from '../../base/text.js';
import type { Change } from '../../model/report.js';
import type { SyncPlan } from '../plan/sync-plan.js';
import type { Compromise } from '../render/restrictions/compromises.js';

function namesIn(compromises: readonly Compromise[]): string {
  return firstFew(unique(compromises.map(({ name }) => name)).sort());
}

/** Lists each restriction or key with the artifacts that have it, as in "hooks (deploy, ship); memory (scout)". */
function itemize(compromises: readonly Compromise[]): string {
  const groups = groupBy(compromises, ({ what }) => what);
  return Array.from(groups, ([what, group]) => `${what} (${namesIn(group)})`).join('; ');
}

/** Describes each agent's compromises. Agents with the same description share it. */
function byAgents(
  compromises: readonly Compromise[],
  describe: (ofOneAgent: readonly Compromise[]) => string,
): { agents: string; text: string }[] {
  const ofEachAgent = groupBy(compromises, ({ agent }) => agent);
  const described = Array.from(ofEachAgent, ([agent, group]) => ({ agent, text: describe(group) }));
  const byText = groupBy(described, ({ text }) => text);
  return Array.from(byText, ([text, group]) => ({ text, agents: group.map(({ agent }) => agent).join(', ') }));
}

function describeMissingTools(compromises: readonly Compromise[]): string {
  return `${firstFew(unique(compromises.map(({ what }) => what)))} (${namesIn(compromises)})`;
}

function describeNewNames(compromises: readonly Compromise[]): string {
  return compromises.map(({ name, what }) => `/${name} is /${what}`).join(', ');
}

/**
 * Sums up what agents do not get as the authors wrote it. The user cannot mend any of it, so it is told only by the
 * run that installs or changes the artifact, or adds the agent.
 */
export function compromiseNotices({ news, lockBefore }: SyncPlan, changes: readonly Change[]): Notice[] {
  const arriving = new Set(changes.filter(({ action }) => action !== 'removed').map(({ name }) => name));
  const isNews = ({ name, agent }: Compromise): boolean =>
    arriving.has(name) || (agent !== undefined && !lockBefore.agents.includes(agent));
  const byKind = groupBy(news.compromises.filter(isNews), ({ kind }) => kind);

  const notices = byAgents(byKind.get('lost-restriction') ?? [], itemize).map(({ agents, text }) =>
    warning('restriction_lost', `${agents} cannot keep these restrictions: ${text}`),
  );
  const droppedKeys = byKind.get('dropped-key');
  if (droppedKeys)
    notices.push(warning('keys_dropped', `dropped keys that would give an agent more rights: ${itemize(droppedKeys)}`));
  const unreadable = byKind.get('unreadable-policy');
  if (unreadable) {
    const message = `these files cannot be read as settings, so they now hold only the manual-only policy, and the rest as comments: ${itemize(unreadable)}`;
    notices.push(warning('policy_unreadable', message));
  }
  for (const { agents, text } of byAgents(byKind.get('missing-tool') ?? [], describeMissingTools)) {
    const message = `Left out tools that have no counterpart in ${agents}: ${text}.`;
    notices.push({ level: 'info', code: 'tools_left_out', message });
  }
  for (const { agents, text } of byAgents(byKind.get('renamed-command') ?? [], describeNewNames)) {
    const message = `In ${agents}, ${text}, because a built-in command has the name.`;
    notices.push({ level: 'info', code: 'command_renamed', message });
  }
  return notices;
}
