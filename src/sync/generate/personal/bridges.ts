import { AGENTS, type Agent, type Bridge } from '../../../agents/table.js';
import { warning } from '../../../base/errors.js';
import { pathProblem } from '../../../base/paths.js';
import type { LoadedProject } from '../../../project/load.js';
import { bridgeBlock, planBlocks } from '../blocks.js';
import type { Generated } from '../generate.js';

type Input = LoadedProject & { readonly team: LoadedProject };

function personalBridgeOf({ bridge }: Agent): Bridge[] {
  return bridge ? [{ ...bridge, path: bridge.personalPath ?? bridge.path }] : [];
}

/** The files that point a person's further agents at the team's router. */
export function personalBridges({ layout, team }: Input): Bridge[] {
  const further = layout.agents.filter((agent) => !team.layout.agents.includes(agent));
  return team.lock.skills.size > 0 ? further.flatMap(personalBridgeOf) : [];
}

export function planPersonalBridges(
  { isTracked, isTeams }: Record<'isTracked' | 'isTeams', (path: string) => boolean>,
  input: Input,
): Pick<Generated, 'changes' | 'hashes' | 'notices'> {
  const { state, disk } = input;
  const bridges = personalBridges(input);
  // The local state remembers switches and hidden folders beside the bridges, under keys that are no paths.
  const former = [...state.generated.keys()]
    .filter((key) => !/^(switch|hidden) /.test(key) && !pathProblem(key) && !isTeams(key))
    .map((path) => AGENTS.flatMap(personalBridgeOf).find((bridge) => bridge.path === path) ?? { path });
  const blocks = [
    ...bridges.filter(({ path }) => !isTeams(path)).map((bridge) => bridgeBlock(bridge, true)),
    ...former.map((bridge) => bridgeBlock(bridge, false)),
  ];
  const notices = bridges
    .filter(({ path }) => isTracked(path))
    .map(({ path }) =>
      warning(
        'personal_incomplete',
        `Git tracks ${path}, so it is not pointed at the router for you`,
        'add the agent to .skillsrc instead.',
      ),
    );
  const { changes, hashes } = planBlocks(blocks, state.generated, disk);
  return { changes, hashes, notices };
}
