import { sum, unique } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { countOf, firstFew, listOf } from '../../base/text.js';
import type { SourceRequest } from '../../project/config/types.js';
import type { SourceAccess } from '../../sources/snapshot.js';
import { openPlugins } from './open-plugins.js';
import type { Resolved, ResolveInput } from './resolve-sources.js';

/** When a whole source is first installed without `plugins`, this says what its plugins hold besides their skills. */
export async function unusedPluginNotices(
  { request, snapshot }: Resolved<SourceRequest>,
  input: ResolveInput,
  access: SourceAccess,
): Promise<Notice[]> {
  const { plugins } = snapshot.contents.marketplace;
  const takesAllSkills = request.kind === 'source' && !request.plugins && !request.include;
  if (!takesAllSkills || plugins.length === 0 || input.lock.sources.has(snapshot.key)) return [];

  const listed = plugins
    .filter(({ location }) => location.kind === 'folder')
    .map((plugin) => ({ plugin, marketplace: snapshot, isUpdated: false }));
  const local = (await openPlugins(listed, input, access)).filter((result) => typeof result !== 'string');
  const countOfKind = (kind: string): number =>
    unique(
      local.flatMap(({ artifacts }) => artifacts.filter((artifact) => artifact.kind === kind).map(({ path }) => path)),
    ).length;
  const [commands, subagents] = [countOfKind('workflow'), countOfKind('subagent')];
  const remote = sum(plugins, ({ location }) => Number(location.kind === 'remote'));
  const installable = [
    commands > 0 && countOf(commands, 'command'),
    subagents > 0 && countOf(subagents, 'sub-agent'),
    remote > 0 && `${countOf(remote, 'plugin')} in other repositories`,
  ].filter((part) => part !== false);
  const neverInstalled = unique(
    local.flatMap(({ notInstalled }) => notInstalled.map((part) => part.replace(/ \(.*/, ''))),
  );

  const { label } = snapshot.address;
  const name = plugins.length === 1 ? plugins[0]?.name : '<name>';
  const sentences = [
    installable.length > 0 &&
      `${label} also has ${listOf(installable)}. \`skills add ${label} --plugin ${name}\` installs a whole plugin.`,
    neverInstalled.length > 0 && `The ${listOf(neverInstalled)} of ${label} are not installed.`,
  ];
  const missing = unique(local.flatMap((plugin) => plugin.missing));
  return [
    ...(missing.length > 0
      ? [warning('plugin_incomplete', `the manifests of ${label} list ${firstFew(missing)}, which it lacks`)]
      : []),
    ...sentences
      .filter((message) => message !== false)
      .map((message): Notice => ({ level: 'info', code: 'plugins_available', message })),
  ];
}
