import { isRecord, valueAt } from '../base/collections.js';
import { type Notice, resultOrError, SkillsError } from '../base/errors.js';
import { isWithin, joinPath } from '../base/paths.js';
import { parseLenientJson } from '../model/metadata.js';
import type { ProjectOptions } from '../project/locate.js';
import { createMatchIndex } from '../routing/build-match-index.js';
import { matchSkills } from '../routing/match.js';
import { findTarget } from './target.js';
import { openWorkspace, parsedSkills, type Workspace } from './workspace.js';

export const EVALS_FILE = 'evals/evals.json';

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
  readonly wronglyTriggered: readonly Outcome[];
  readonly withoutEvals: readonly string[];
  readonly notices: readonly Notice[];
}

/** Lists the prompts under a key, which may be at the top of the file or one level down. */
function promptsUnder(document: unknown, key: 'should_trigger' | 'should_not_trigger'): string[] {
  const sections = [document, ...(isRecord(document) ? Object.values(document) : [])];
  const items: unknown[] = sections
    .map((section) => valueAt(section, key))
    .filter(Array.isArray)
    .flat();
  return items
    .map((item) => valueAt(item, 'prompt') ?? valueAt(item, 'query') ?? item)
    .filter((prompt) => typeof prompt === 'string');
}

function readEvals({ disk }: Workspace, path: string, notices: Notice[]): unknown {
  const bytes = disk.read(path);
  const document = bytes && resultOrError(() => parseLenientJson(bytes));
  if (document instanceof SkillsError)
    notices.push({ level: 'error', code: document.code, path, message: `${path}: ${document.message}` });
  return document;
}

/** Runs each skill's own requests through `match`, against the whole registry. */
export async function evaluate(path: string | undefined, options: ProjectOptions): Promise<Evaluation> {
  const { root, within, skip } = findTarget(path, options);
  const workspace = await openWorkspace(root, skip);
  const skills = new Map(parsedSkills(workspace.skills).map((skill) => [skill.name, skill]));
  // The front matter is left out, so that a skill's gates cannot make the result depend on this machine.
  const index = createMatchIndex(root, workspace.catalog, (name) => ({
    scope: 'repo',
    frontmatter: {},
    markdown: skills.get(name)?.parsed.body ?? '',
  }));
  const notices: Notice[] = [];
  const results = [...skills.values()]
    .filter((skill) => isWithin(within, skill.path))
    .map(({ name, path }) => {
      const document = readEvals(workspace, joinPath(path, EVALS_FILE), notices);
      const run = (prompt: string): Outcome => ({
        skill: name,
        prompt,
        got: matchSkills(index, { prompt, limit: 3 }).map((match) => match.name),
      });
      return {
        name,
        should: promptsUnder(document, 'should_trigger').map(run),
        shouldNot: promptsUnder(document, 'should_not_trigger').map(run),
      };
    });
  const should = results.flatMap((skill) => skill.should);
  const shouldNot = results.flatMap((skill) => skill.shouldNot);
  if (should.length + shouldNot.length + notices.length === 0) {
    throw new SkillsError(
      'usage',
      `no skill in ${path ?? root} has requests to evaluate`,
      `put "should_trigger" and "should_not_trigger" lists in a skill's ${EVALS_FILE}.`,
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
    wronglyTriggered,
    withoutEvals: results.filter((skill) => skill.should.length + skill.shouldNot.length === 0).map(({ name }) => name),
    notices,
  };
}
