import { parseAllDocuments } from 'yaml';
import { valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { type Notice, warning } from '../../base/errors.js';

export const GITLAB_PIPELINE = '.gitlab-ci.yml';

/** A header with `spec` may come before the settings. GitLab's own tags, such as `!reference`, are only warnings. */
function settingsOf(pipeline: Buffer): unknown {
  const document = parseAllDocuments(decode(pipeline), { logLevel: 'silent', merge: true }).at(-1);
  return document?.errors.length ? undefined : (document?.toJS({ maxAliasCount: -1 }) ?? {});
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
    .some((entry) => !JSON.stringify(entry).includes('.gitlab/skills'));
  return settings === undefined || includesOthers ? '.post' : 'test';
}

/** What the user has to change in a pipeline that exists already. */
export function pipelineNotices(pipeline: Buffer, jobsFile: string): Notice[] {
  const notices: Notice[] = [];
  if (!pipeline.includes(jobsFile)) {
    const hint = `add \`- local: ${jobsFile}\` under its \`include:\`.`;
    notices.push(warning('ci_not_included', `${GITLAB_PIPELINE} does not include the jobs yet`, hint));
  }
  if (
    /merge_request_event|merge_requests/.test(decode(pipeline)) &&
    valueAt(settingsOf(pipeline), 'workflow', 'rules') === undefined
  ) {
    const message = `${GITLAB_PIPELINE} starts merge request pipelines from its jobs' own rules, and the check does not join those`;
    notices.push(warning('ci_incomplete', message, 'in that file, give the check job the same `rules` as your tests.'));
  }
  return notices;
}
