import { type Notice, warning } from '../../base/errors.js';
import type { ArtifactKind } from '../../model/artifact.js';
import type { PluginReport } from '../../model/report.js';
import { identityOf } from '../../project/lock/lock.js';
import type { ResolvedRequest } from '../resolve/resolve-requests.js';
import type { Candidate } from './candidates.js';

/** What each plugin brings. `selected` are the artifacts that are to be installed. */
export function summarizePlugins(
  resolved: readonly ResolvedRequest[],
  selected: readonly (Candidate & { readonly name: string })[],
): { plugins: PluginReport[]; notices: Notice[] } {
  const namesByIdentity = new Map(selected.map(({ identity, name }) => [identity, name]));
  const notices: Notice[] = [];
  const plugins = resolved.flatMap(({ request, plugins }) =>
    plugins.map(({ plugin: { name }, snapshot, artifacts, notInstalled, neededBy }): PluginReport => {
      const namesOf = (kind: ArtifactKind): string[] =>
        artifacts
          .filter((artifact) => artifact.kind === kind)
          .flatMap(({ path }) => namesByIdentity.get(identityOf(snapshot.address.id, path)) ?? []);
      if (artifacts.length === 0 && neededBy === undefined) {
        const only = notInstalled.length > 0 ? `, only ${notInstalled.join(' and ')}` : '';
        notices.push({ ...warning('plugin_empty', `the plugin has no skills, workflows or sub-agents${only}`), name });
      }
      const parts = { skills: namesOf('skill'), commands: namesOf('workflow'), subagents: namesOf('subagent') };
      return { name, source: request.address.label, neededBy, ...parts, notInstalled };
    }),
  );
  return { plugins, notices };
}
