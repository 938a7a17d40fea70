import { AGENTS, type Agent, type Bridge } from '../../../agents/table.js';
import { unique } from '../../../base/collections.js';
import { type Notice, warning } from '../../../base/errors.js';
import { isWithin, parentOf, pathProblem } from '../../../base/paths.js';
import { isHidingFile } from '../../../installed/hiding-file.js';
import { pathsKeptByRule, trackedFiles } from '../../../project/checkout.js';
import type { LoadedProject } from '../../../project/load.js';
import type { Lock } from '../../../project/lock/lock.js';
import type { PlannedFile } from '../../plan/planned-file.js';
import { bridgeBlock, planBlocks } from '../blocks.js';
import type { Generated } from '../generate.js';
import { readExcludeBlock } from './exclude.js';
import { formerHiddenFolders, planHiding } from './hiding.js';
import { pathsWithSpareCopy, planSpareCopies } from './spare-copies.js';
import { planSwitches, type Switches } from './switches.js';

/** What a personal layer is going to hold. */
export interface PersonalInstallation extends Omit<Switches, 'isTracked'> {
  readonly lock: Pick<Lock, 'files' | 'bases'>;
  readonly files: readonly PlannedFile[];
  readonly hasConfig: boolean;
}

type Input = LoadedProject & { readonly team: LoadedProject };

function personalBridgeOf({ bridge }: Agent): Bridge[] {
  return bridge ? [{ ...bridge, path: bridge.personalPath ?? bridge.path }] : [];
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
    ...formerHiddenFolders(input),
    ...pathsWithSpareCopy(input),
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
    (key) => !/^(switch|hidden) /.test(key) && !pathProblem(key) && !isTeams(key),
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
  const fileChanges = installation.files.flatMap(({ change }) => change ?? []);
  const deleted = new Set([...fileChanges, ...changes].filter(({ bytes }) => !bytes).map(({ path }) => path));
  const stays = (path: string): boolean => {
    const files = path.endsWith('/') ? disk.filesBelow(path.slice(0, -1)) : disk.kind(path) === 'missing' ? [] : [path];
    return (
      !isTeams(path) &&
      files.some((file) => !deleted.has(file) && !isHidingFile(file, disk)) &&
      !files.some((file) => team.lock.files.has(file))
    );
  };
  const { lock } = installation;
  const hiding = planHiding(
    new Set([...lock.files.keys(), ...lock.bases.keys()]),
    (folder) => stays(`${folder}/`),
    input,
  );
  const spares = planSpareCopies(installation.files, isTracked, input);
  const ignored = unique([
    ...(installation.hasConfig ? [project.config] : []),
    ...hiding.toExclude,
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
    ...Array.from(
      await pathsKeptByRule(
        project.root,
        ignored.filter((path) => !disk.obstacle(parentOf(path))),
      ),
      (path) =>
        warning(
          'personal_incomplete',
          `a \`!\` rule of the project keeps Git from ignoring ${path}`,
          'take care not to commit it.',
        ),
    ),
    ...[...switches, spares].flatMap((plan) => plan.notices),
  ];
  return {
    firstChanges: [...exclude.changeTo(ignored), ...hiding.written],
    changes: [...changes, ...hiding.deleted, ...spares.changes],
    hashes: new Map([
      ...blocks.hashes,
      ...[...switches, hiding].flatMap(({ keys }) => keys).map((key) => [key, ''] as const),
    ]),
    notices,
    router: undefined,
    registered: [],
  };
}
