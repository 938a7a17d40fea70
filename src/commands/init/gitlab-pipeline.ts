import { parseDocument } from 'yaml';
import { valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { type Notice, warning } from '../../base/errors.js';

export const GITLAB_JOBS = '.gitlab/skills.yml';
export const GITLAB_PIPELINE = '.gitlab-ci.yml';

/** GitLab has tags of its own, such as `!reference`, which the parser only warns of. */
function settingsOf(pipeline: Buffer): unknown {
  const document = parseDocument(decode(pipeline), { logLevel: 'silent', merge: true });
  return document.errors.length === 0 ? document.toJS({ maxAliasCount: -1 }) : undefined;
}

/** A stage that the project's pipeline has. `.post` exists in every pipeline, and is for one whose stages we cannot see. */
export function stageFor(pipeline: Buffer | undefined): string {
  if (!pipeline) return 'test';
  const settings = settingsOf(pipeline);
  const stages = valueAt(settings, 'stages');
  if (Array.isArray(stages)) {
    const names = stages.flat().filter((stage) => typeof stage === 'string' && stage !== '.pre');
    return names.includes('test') ? 'test' : (names[0] ?? '.post');
  }
  const includesOthers = [valueAt(settings, 'include') ?? []]
    .flat()
    .some((entry) => !JSON.stringify(entry).includes(GITLAB_JOBS));
  return settings === undefined || includesOthers ? '.post' : 'test';
}

/** What the user has to change in a pipeline that exists already. */
export function pipelineNotices(pipeline: Buffer): Notice[] {
  const notices: Notice[] = [];
  if (!pipeline.includes(GITLAB_JOBS)) {
    const hint = `add \`- local: ${GITLAB_JOBS}\` under its \`include:\`.`;
    notices.push(warning('ci_not_included', `${GITLAB_PIPELINE} does not include the jobs yet`, hint));
  }
  if (
    /merge_request_event|merge_requests/.test(decode(pipeline)) &&
    valueAt(settingsOf(pipeline), 'workflow', 'rules') === undefined
  ) {
    const message = `${GITLAB_PIPELINE} starts merge request pipelines from its jobs' own rules, and skills-check does not join those`;
    notices.push(warning('ci_incomplete', message, 'give skills-check the same `rules` as your tests.'));
  }
  return notices;
}
