import { AGENTS, type Agent, type Bridge } from '../../../agents/table.js';
import { unique } from '../../../base/collections.js';
import { type Notice, warning } from '../../../base/errors.js';
import { isWithin, pathProblem } from '../../../base/paths.js';
import { ownersIn, skillFolderOf } from '../../../installed/owners.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { FileChange } from '../../../model/transaction.js';
import { trackedFiles } from '../../../project/checkout.js';
import type { LoadedProject } from '../../../project/load.js';
import type { Lock } from '../../../project/lock/lock.js';
import { bridgeBlock, planBlocks } from '../blocks.js';
import type { Generated } from '../generate.js';
import { readExcludeBlock } from './exclude.js';
import { planSwitches, type Switches } from './switches.js';

/** What a personal layer is going to hold. */
export interface PersonalInstallation extends Omit<Switches, 'isTracked'> {
  readonly lock: Pick<Lock, 'files' | 'bases'>;
  /** The changes to its installed files. */
  readonly changes: readonly FileChange[];
  readonly hasConfig: boolean;
}

type Input = LoadedProject & { readonly team: LoadedProject };

function personalBridgeOf({ bridge }: Agent): Bridge[] {
  return bridge ? [{ ...bridge, path: bridge.personalPath ?? bridge.path }] : [];
}

/** A personal skill is ignored as a folder, which covers whatever the user or an agent adds to it. */
function installedPathsToIgnore({ lock }: PersonalInstallation, input: Input): string[] {
  const ownerOf = ownersIn(input);
  const paths = new Set([...lock.files.keys(), ...lock.bases.keys()]);
  const isSharedWithTeam = (name: string): boolean => input.team.lock.categories.has(name);
  return Array.from(paths, (path) => {
    const owner = ownerOf(path);
    const isWholeFolder = owner && paths.has(`${skillFolderOf(owner)}/${SKILL_FILE}`) && !isSharedWithTeam(owner.name);
    return isWholeFolder ? `${skillFolderOf(owner)}/` : path;
  });
}

/** Plans the bridges of a person's further agents, their switches, and the rules that hide all of it from Git. */
export async function generatePersonalFiles(installation: PersonalInstallation, input: Input): Promise<Generated> {
  const { project, disk, layout, state, team } = input;
  const exclude = await readExcludeBlock(disk);
  const further = layout.agents.filter((agent) => !team.layout.agents.includes(agent));
  const bridges = team.lock.skills.size > 0 ? further.flatMap(personalBridgeOf) : [];
  const settingsFiles = AGENTS.flatMap(({ personalSwitch }) =>
    personalSwitch?.isUserWide === false ? personalSwitch.file : [],
  );
  const watched = [
    team.project.config,
    project.config,
    ...settingsFiles,
    ...bridges.map(({ path }) => path),
    ...exclude.paths,
  ];
  const tracked = [
    ...((await trackedFiles(
      project.root,
      watched.map((path) => path.replace(/\/$/, '')),
    )) ?? []),
  ];
  const isTracked = (path: string): boolean => tracked.some((file) => isWithin(path.replace(/\/$/, ''), file));

  const teamBridges = team.layout.agents.flatMap(({ bridge }) => bridge?.path ?? []);
  const isTeams = (path: string): boolean => isTracked(path) || teamBridges.includes(path);
  const formerBridges = [...state.generated.keys()].filter(
    (key) => !key.startsWith('switch ') && !pathProblem(key) && !isTeams(key),
  );
  const formerBlocks = formerBridges.map(
    (path) => AGENTS.flatMap(personalBridgeOf).find((bridge) => bridge.path === path) ?? { path },
  );
  const blocks = planBlocks(
    [
      ...bridges.filter(({ path }) => !isTeams(path)).map((bridge) => bridgeBlock(bridge, true)),
      ...formerBlocks.map((bridge) => bridgeBlock(bridge, false)),
    ],
    state.generated,
    disk,
  );
  const switches = AGENTS.map((agent) => planSwitches(agent, { ...installation, isTracked }, input));
  const changes = [...blocks.changes, ...switches.flatMap((plan) => plan.changes)];

  // A file that was there already is left as visible to Git as it was. What the user has put into a folder stays hidden.
  const created = changes.filter(({ path, bytes }) => bytes && !path.startsWith('..') && disk.kind(path) === 'missing');
  const deleted = new Set([...installation.changes, ...changes].filter(({ bytes }) => !bytes).map(({ path }) => path));
  const stays = (path: string): boolean => {
    const files = path.endsWith('/') ? disk.filesBelow(path.slice(0, -1)) : disk.kind(path) === 'missing' ? [] : [path];
    return (
      !isTeams(path) && files.some((file) => !deleted.has(file)) && !files.some((file) => team.lock.files.has(file))
    );
  };
  const ignored = unique([
    ...(installation.hasConfig ? [project.config] : []),
    ...installedPathsToIgnore(installation, input),
    ...created.map(({ path }) => path),
    ...exclude.paths.filter(stays),
  ]);

  const notices: Notice[] = [
    ...bridges
      .filter(({ path }) => isTracked(path))
      .map(({ path }) =>
        warning(
          'personal_incomplete',
          `Git tracks ${path}, so it is not pointed at the router for you`,
          'add the agent to .skillsrc instead.',
        ),
      ),
    ...(isTracked(project.config)
      ? [
          warning(
            'personal_incomplete',
            `Git tracks ${project.config}, so it is not only yours`,
            `run \`git rm --cached ${project.config}\`.`,
          ),
        ]
      : []),
    ...switches.flatMap((plan) => plan.notices),
  ];
  return {
    firstChanges: exclude.changeTo(ignored),
    changes,
    hashes: new Map([...blocks.hashes, ...switches.flatMap(({ keys }) => keys).map((key) => [key, ''] as const)]),
    notices,
    router: undefined,
    registered: [],
  };
}
