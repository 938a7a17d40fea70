import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REPO } from '../support/shared.js';
import { project, start } from '../support/world.js';
import { managerEnvironment, TARBALL } from './tools.js';

const PIPELINE = `include:
  - local: .gitlab/skills.yml
stages: [compile, verify]
default:
  after_script: [echo cleaning up]
unit:
  stage: verify
  script: [exit 1]
`;

async function withJobs(service, files = {}) {
  const p = project(
    { agents: ['claude'], skills: ['common'] },
    { ...files, 'skillsrc.tgz': readFileSync(TARBALL) },
  ).commit();
  await p.ok('sync');
  expect(await p.report('init', '--ci', service, '--package', 'skillsrc.tgz', '--strict')).toMatchObject({
    code: 0,
    notices: [],
  });
  return p.commit();
}

test('gitlab-ci-local runs the check beside the tests, in a project with branch pipelines and custom stages', async () => {
  const p = await withJobs('gitlab', { '.gitlab-ci.yml': PIPELINE, '.gitignore': '.gitlab-ci-local\n' });
  const env = { ...managerEnvironment(p.home.root), HOME: p.home.root };
  const gitlab = (...args) => start('gitlab-ci-local', ['--force-shell-executor', ...args], { cwd: p.root, env });
  const jobsOn = async (source) => {
    const { code, stdout, text } = await gitlab('--list-json', '--variable', `CI_PIPELINE_SOURCE=${source}`);
    expect(code, text).toBe(0);
    return JSON.parse(stdout.slice(stdout.search(/^\[/m))).filter(({ when }) => when !== 'never');
  };
  expect((await jobsOn('push')).map(({ name, stage }) => `${stage} ${name}`)).toEqual([
    'compile skills-check',
    'verify unit',
  ]);
  expect((await jobsOn('schedule')).map(({ name }) => name)).toContain('skills-update');
  // GitLab starts a merge request pipeline only for a job with rules, so none of those that run there may have any.
  expect((await jobsOn('merge_request_event')).filter(({ rules }) => rules?.length > 0)).toEqual([]);

  const { code, text } = await gitlab('skills-check');
  expect([code, text]).toEqual([0, expect.stringContaining('Up to date')]);
  expect(text).not.toContain('cleaning up');
  p.append('.claude/skills/common-git/SKILL.md', 'Push to main.\n');
  expect(await gitlab('skills-check')).toMatchObject({ code: 1, text: expect.stringContaining('kept your edit') });
});

test("actionlint, with ShellCheck, accepts the GitHub jobs and this project's own workflows", async () => {
  const p = await withJobs('github');
  for (const cwd of [p.root, REPO])
    expect(await start('actionlint', [], { cwd, env: managerEnvironment(p.home.root) })).toMatchObject({
      code: 0,
      text: '',
    });
});
