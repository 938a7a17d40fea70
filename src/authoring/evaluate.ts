import { type Notice, resultOrError, SkillsError } from '../base/errors.js';
import { joinPath } from '../base/paths.js';
import { parseLenientJson } from '../model/metadata.js';
import type { ProjectOptions } from '../project/locate.js';
import { matchSkills } from '../routing/match.js';
import { type AuthoredFolder, openAuthoredFolder, parsedSkills } from './authored-folder.js';
import { EVALS_FILE, readExampleRequests } from './evals-file.js';
import { matchIndexOf } from './preview.js';
import { findTarget, isInTarget } from './target.js';

/** One example request of a skill. `got` names the three skills that match it best. */
export interface Outcome {
  readonly skill: string;
  readonly prompt: string;
  readonly got: readonly string[];
}

export interface Evaluation {
  readonly shouldTrigger: { readonly requests: number; readonly first: number; readonly topThree: number };
  readonly shouldNotTrigger: { readonly requests: number; readonly topThree: number };
  readonly missed: readonly Outcome[];
  /** The requests whose skill is among the best three, behind another. */
  readonly outranked: readonly Outcome[];
  readonly wronglyTriggered: readonly Outcome[];
  readonly withoutEvals: readonly string[];
  readonly notices: readonly Notice[];
}

function readEvals({ disk }: AuthoredFolder, path: string, notices: Notice[]): unknown {
  const bytes = disk.read(path);
  const document = bytes && resultOrError(() => parseLenientJson(bytes));
  if (document instanceof SkillsError)
    notices.push({
      level: 'error',
      code: document.code,
      path,
      message: `${path}: ${document.message}`,
      hint: 'correct the JSON in that file.',
    });
  return document;
}

/** Runs each skill's own requests through `match`, against the whole registry. */
export async function evaluate(path: string | undefined, options: ProjectOptions): Promise<Evaluation> {
  const target = findTarget(path, options);
  const { root, skip } = target;
  const authoredFolder = await openAuthoredFolder(root, skip);
  const index = matchIndexOf(authoredFolder, { ignoresGates: true });
  const notices: Notice[] = [];
  // No request is meant to find a manual-only skill.
  const results = parsedSkills(authoredFolder.skills)
    .filter((skill) => isInTarget(target, skill.path) && !skill.isManualOnly)
    .map(({ name, path }) => {
      const requests = readExampleRequests(readEvals(authoredFolder, joinPath(path, EVALS_FILE), notices));
      const run = (prompt: string): Outcome => ({
        skill: name,
        prompt,
        got: matchSkills(index, { prompt, limit: 3 }).map((match) => match.name),
      });
      return {
        name,
        should: requests.should.map(run),
        shouldNot: requests.shouldNot.map(run),
      };
    });
  const should = results.flatMap((skill) => skill.should);
  const shouldNot = results.flatMap((skill) => skill.shouldNot);
  if (should.length + shouldNot.length + notices.length === 0) {
    throw new SkillsError(
      'usage',
      `no skill in ${path ?? root} has requests to evaluate`,
      `put a "should_trigger" list, or "evals" with a "prompt" each, in a skill's ${EVALS_FILE}.`,
    );
  }
  const missed = should.filter(({ skill, got }) => !got.includes(skill));
  const wronglyTriggered = shouldNot.filter(({ skill, got }) => got.includes(skill));
  return {
    shouldTrigger: {
      requests: should.length,
      first: should.filter(({ skill, got }) => got[0] === skill).length,
      topThree: should.length - missed.length,
    },
    shouldNotTrigger: { requests: shouldNot.length, topThree: wronglyTriggered.length },
    missed,
    outranked: should.filter(({ skill, got }) => got.indexOf(skill) > 0),
    wronglyTriggered,
    withoutEvals: results.filter((skill) => skill.should.length + skill.shouldNot.length === 0).map(({ name }) => name),
    notices,
  };
}
