import { groupBy } from '../../base/collections.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { isWithin, nameOf, parentOf } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { groupCopies } from '../../installed/copies.js';
import { hasHidingFile } from '../../installed/hiding-file.js';
import { scanReadable } from '../../installed/scan.js';
import { SKILL_FILE } from '../../model/skill.js';
import { loadNearestOrEmpty } from '../../project/load.js';
import type { ProjectOptions } from '../../project/locate.js';
import { readPersonalLock } from '../../project/personal.js';
import { suggestPackages } from '../shared/package-suggestions.js';
import { withInstalledName } from '../shared/with-installed-name.js';
import type { Diagnosis, DiagnosisCode } from './diagnosis.js';
import { checkFileGlobs } from './file-globs.js';
import { checkGit } from './git.js';
import { checkManualOnly } from './manual-only.js';
import { checkReferences } from './references.js';
import { checkRegisteredCommands } from './registered-commands.js';
import { checkRouter } from './router.js';
import { checkCopy, checkFileNames } from './skill-files.js';
import {
  checkIgnored,
  checkIgnoredParts,
  checkListing,
  checkLockedSkills,
  checkSwitches,
  checkVisibility,
} from './visibility.js';

export interface DoctorReport {
  readonly findings: readonly Diagnosis[];
  /** Lesser problems, such as a dead reference or a skill that is switched off. They do not make the command fail. */
  readonly warnings: readonly Diagnosis[];
  /** The number of skills that were checked. */
  readonly skills: number;
  /** The skills that agents do not list on purpose. */
  readonly deferred: readonly string[];
  /** The skills that only the user may start. */
  readonly manualOnly: readonly string[];
  /** The dependencies whose skills could be added. They are no problems. */
  readonly suggestions: readonly Notice[];
}

/** A sync and the agents may well work in spite of these. */
const SETUP_WARNINGS: readonly DiagnosisCode[] = ['git_missing', 'git_untrusted', 'command_not_tried'];

async function diagnoseInstalled(options: ProjectOptions, onlySkill: string | undefined): Promise<DoctorReport> {
  const loaded = loadNearestOrEmpty(options);
  const { catalog, copies, failures } = scanReadable(loaded, loaded.lock);
  const groups = groupCopies(copies);
  const nameOfCopy = new Map(groups.flatMap((group) => group.copies.map((copy) => [copy, group.name])));
  const isReadable = (folder: string): boolean => ![...failures.keys()].some((failed) => isWithin(failed, folder));
  // The personal layer's copies are hidden from Git on purpose, and only some of them are for the team's agents.
  const personalLock = readPersonalLock(loaded.project, loaded.disk);
  const teamCopies = copies.filter(
    ({ folder }) => !personalLock?.files.has(`${folder}/${SKILL_FILE}`) && !hasHidingFile(folder, loaded.disk),
  );
  const isMirroredForUser = (folder: string): boolean =>
    personalLock?.originals.get(nameOf(folder)) === folder && !loaded.lock.originals.has(nameOf(folder));
  const listedCopies = teamCopies.filter(
    ({ skillsFolder, folder }) =>
      parentOf(folder) === skillsFolder && skillsFolder !== loaded.layout.deferredFolder && !isMirroredForUser(folder),
  );
  const ofSetup =
    onlySkill === undefined ? (await Promise.all([checkGit(loaded), checkRegisteredCommands(loaded)])).flat() : [];
  const findings = [
    ...ofSetup.filter(({ code }) => !SETUP_WARNINGS.includes(code)),
    ...Array.from(
      failures,
      ([path, message]): Diagnosis => ({
        code: 'unreadable',
        skill: nameOf(path),
        path,
        message,
        fix: 'check its permissions',
      }),
    ),
    ...copies.flatMap((copy) => checkCopy(copy, nameOfCopy.get(copy) as string, loaded)),
    ...[...groupBy(listedCopies, ({ folder }) => nameOf(folder))].flatMap(([name, group]) =>
      checkVisibility(name, group, loaded),
    ),
    ...checkLockedSkills(loaded, isReadable),
    ...checkManualOnly(catalog, copies, loaded),
    ...checkFileNames(loaded, isReadable),
    ...checkRouter(loaded),
    ...(await checkIgnored(teamCopies, loaded)),
    ...(await checkIgnoredParts(loaded)),
    ...checkListing(catalog, loaded),
  ];

  const names = [...nameOfCopy.values(), ...loaded.lock.skills.keys(), ...findings.flatMap(({ skill }) => skill ?? [])];
  if (onlySkill !== undefined && !names.includes(onlySkill)) {
    const hint = `${didYouMean(onlySkill, names)}\`skills list --available\` says why a skill is not installed.`;
    throw new SkillsError('skill_not_found', `no agent's folder holds a skill called "${onlySkill}"`, hint);
  }
  const isWanted = (name: string): boolean => onlySkill === undefined || name === onlySkill;
  const checked = catalog.skills.filter(({ name }) => isWanted(name));
  return {
    findings: findings.filter(({ skill }) => skill === undefined || isWanted(skill)),
    warnings: [
      ...ofSetup.filter(({ code }) => SETUP_WARNINGS.includes(code)),
      ...checkSwitches(loaded).filter(({ skill }) => skill === onlySkill),
      ...(onlySkill === undefined ? checkFileGlobs(loaded) : []),
      ...(await checkReferences(nameOfCopy, isWanted, loaded)),
    ],
    // A workflow or a sub-agent that is asked for by name is in no catalog, but its files have been checked.
    skills: onlySkill !== undefined && loaded.lock.skills.has(onlySkill) ? 1 : checked.length,
    deferred: checked.filter(({ tier }) => tier === 'deferred').map(({ name }) => name),
    manualOnly: checked.filter(({ manualOnly }) => manualOnly).map(({ name }) => name),
    suggestions: onlySkill === undefined ? await suggestPackages(loaded) : [],
  };
}

/** Finds the reasons why an agent may not see a skill. It uses no network. `onlySkill` limits it to one skill. */
export function diagnose(options: ProjectOptions, onlySkill: string | undefined): Promise<DoctorReport> {
  if (onlySkill === undefined) return diagnoseInstalled(options, undefined);
  return withInstalledName(onlySkill, options, (name) => diagnoseInstalled(options, name));
}
