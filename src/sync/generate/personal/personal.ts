import { AGENTS } from '../../../agents/table.js';
import { unique } from '../../../base/collections.js';
import { type Notice, warning } from '../../../base/errors.js';
import { isWithin, leavesRoot, parentOf } from '../../../base/paths.js';
import { isHidingFile } from '../../../installed/hiding-file.js';
import { pathsKeptByRule, trackedFiles } from '../../../project/git-queries.js';
import type { LoadedProject } from '../../../project/load.js';
import type { Lock } from '../../../project/lock/lock.js';
import type { PlannedFile } from '../../plan/planned-file.js';
import type { Generated } from '../generate.js';
import { personalBridges, planPersonalBridges } from './bridges.js';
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

/** Warns of personal files that we cannot hide from Git, because it tracks them or a `!` rule includes them. */
async function visibleFileNotices(
  ignored: readonly string[],
  isTracked: (path: string) => boolean,
  { project, disk }: Input,
): Promise<Notice[]> {
  const kept = await pathsKeptByRule(
    project.root,
    ignored.filter((path) => !disk.obstacle(parentOf(path))),
  );
  const notices = Array.from(kept, (path) =>
    warning(
      'personal_incomplete',
      `a \`!\` rule of the project keeps Git from ignoring ${path}`,
      'take care not to commit it.',
    ),
  );
  if (!isTracked(project.config)) return notices;
  const message = `Git tracks ${project.config}, so it is not only yours`;
  return [warning('personal_incomplete', message, `run \`git rm --cached ${project.config}\`.`), ...notices];
}

/** Plans the bridges of a person's further agents, their switches, and the rules that hide all of it from Git. */
export async function generatePersonalFiles(installation: PersonalInstallation, input: Input): Promise<Generated> {
  const { project, disk, team } = input;
  const exclude = await readExcludeBlock(disk);
  const settingsFiles = AGENTS.flatMap(({ personalSwitch }) =>
    personalSwitch?.isUserWide === false ? personalSwitch.file : [],
  );
  const watched = [
    team.project.config,
    project.config,
    ...settingsFiles,
    ...personalBridges(input).map(({ path }) => path),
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
  const blocks = planPersonalBridges({ isTracked, isTeams }, input);
  const switches = AGENTS.map((agent) => planSwitches(agent, { ...installation, isTracked }, input));
  const changes = [...blocks.changes, ...switches.flatMap((plan) => plan.changes)];

  // A file that was there already is left as visible to Git as it was. What the user has put into a folder stays hidden.
  const created = changes.filter(({ path, bytes }) => bytes && !leavesRoot(path) && disk.kind(path) === 'missing');
  const fileChanges = installation.files.flatMap(({ change }) => change ?? []);
  const deleted = new Set([...fileChanges, ...changes].filter(({ bytes }) => !bytes).map(({ path }) => path));
  const mustRemainHidden = (path: string): boolean => {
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
    (folder) => mustRemainHidden(`${folder}/`),
    input,
  );
  const spares = planSpareCopies(installation.files, isTracked, input);
  const ignored = unique([
    ...(installation.hasConfig ? [project.config] : []),
    ...hiding.toExclude,
    ...created.map(({ path }) => path),
    ...exclude.paths.filter(mustRemainHidden),
  ]);

  const notices = [
    ...(await visibleFileNotices(ignored, isTracked, input)),
    ...[blocks, ...switches, spares].flatMap((plan) => plan.notices),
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
