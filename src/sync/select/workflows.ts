import type { Notice } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { isGlob } from '../../base/glob-syntax.js';
import { didYouMean } from '../../base/suggest.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { SourceRequest } from '../../project/config/config.js';
import { identityOf } from '../../project/lock/lock.js';
import { describeSnapshot, type Snapshot } from '../resolve/resolve.js';
import type { Pick, Selection } from './candidates.js';

/** From here on a workflow is a skill of one file, so it is checked, locked, protected and pruned by the same code. */
export function selectWorkflows(choice: SourceRequest, snapshot: Snapshot): Selection {
  const offered = [...snapshot.contents.workflows].map(([name, { path, entry }]): Pick => {
    const skill = {
      name,
      folder: name,
      category: choice.name,
      path,
      files: new Map([[SKILL_FILE, entry]]),
      workflow: true,
    };
    const identity = identityOf(snapshot.origin.address.id, path);
    return { identity, skill, snapshot, choice, category: choice.name, named: false };
  });
  const matches = (text: string, { skill }: Pick): boolean =>
    matchesGlob(text.toLowerCase().replace(/\.md$/, ''), skill.name);
  const notices = (choice.include ?? [])
    .filter(({ text }) => !offered.some((pick) => matches(text, pick)))
    .map(
      ({ text, where }): Notice => ({
        level: isGlob(text) ? 'warning' : 'error',
        code: 'skill_not_found',
        message: `${where}: no workflow "${text}" in ${describeSnapshot(snapshot)}`,
        hint: didYouMean(text, snapshot.contents.workflows.keys()).trim() || undefined,
      }),
    );
  return {
    picks: offered.filter((pick) => choice.include?.some(({ text }) => matches(text, pick)) ?? true),
    excluded: [],
    notices,
  };
}
