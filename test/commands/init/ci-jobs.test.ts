import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Disk } from '../../../src/base/disk.js';
import { dependenciesLine } from '../../../src/commands/init/ci-install.js';
import { stageFor } from '../../../src/commands/init/gitlab-pipeline.js';
import { Folder } from '../../support/scratch.js';
import { gitBackend, serve } from '../../support/servers.js';
import { REPO } from '../../support/shared.js';
import { slowTest } from '../../support/slow.js';
import {
  environment,
  gitRegistry,
  isWindows,
  Project,
  projectOn,
  skill,
  skills,
  start,
  synced,
} from '../../support/world.js';

const hasActionlint = spawnSync('actionlint', ['-version']).status === 0;
const WORKFLOW = '.github/workflows/skills.yml';
const TARBALL_URL = 'https://example.com/skillsrc.tgz';
const HOSTILE = '$(touch pwned) `touch pwned` "; touch pwned; "';

/** A project that depends on the package, pushed to a bare remote, and a registry that has moved on. */
async function setUp(service, config = {}, env = {}) {
  const registry = gitRegistry(skills('common/review'));
  const manifest = {
    'package.json': '{"devDependencies": {"skillsrc": "*"}}',
    'package-lock.json': '{}',
    '.gitignore': '*.log\n',
  };
  const p = Object.assign(projectOn(registry, config, manifest), { env });
  await p.ok('sync');
  await p.ok('init', '--ci', service);
  const remote = new Project(new Folder().path('project.git'));
  remote.git('clone', '-q', '--bare', p.commit().root, '.');
  const publish = (name) =>
    registry.commit({
      [`skills/common/${name}/run.log`]: '',
      [`skills/common/${name}/SKILL.md`]: skill(name, { description: JSON.stringify(HOSTILE) }),
      'skills/metadata.json': JSON.stringify({ categories: { common: { version: HOSTILE } } }),
    });
  // Stand-ins for the runner's tools: npm links this build, and gh records its calls.
  const tools = new Folder().write({
    npm: { run: `#!/bin/sh\nmkdir -p node_modules/skillsrc && ln -s '${REPO}/bin' node_modules/skillsrc/bin\n` },
    gh: {
      run: '#!/bin/sh\ncd "$(dirname "$0")"\necho "$1 $2" >> calls\ncase "$2" in\nlist) [ ! -f body ] || echo 7;;\ncreate|edit) for last; do :; done; cp "$last" body;;\nesac\n',
    },
  });
  const run = async (scripts, env = {}, prepare = () => {}) => {
    const checkout = remote.clone();
    prepare(checkout);
    const variables = {
      ...environment(checkout.home.root),
      PATH: tools.root + delimiter + process.env.PATH,
      RUNNER_TEMP: checkout.home.root,
      ...env,
    };
    const result = await start('bash', ['-eo', 'pipefail', '-c', scripts.join('\n')], {
      cwd: checkout.root,
      env: variables,
    });
    expect(checkout.has('pwned')).toBe(false);
    return result;
  };
  return { p, remote, tools, publish, run };
}

describe.skipIf(isWindows)('generated CI jobs', () => {
  test.skipIf(!hasActionlint)(
    'actionlint accepts the GitHub workflow, with the project’s copy and with a pinned spec',
    async () => {
      const pinned = await synced(gitRegistry(skills('common/review')));
      await pinned.commit().ok('init', '--ci', 'github', '--package', 'git+https://example.com/skillsrc.git#abc1234');
      for (const p of [pinned, (await setUp('github')).p])
        expect(await start('actionlint', [], { cwd: p.root })).toMatchObject({ code: 0, text: '' });
    },
  );

  slowTest('on GitHub, the check catches drift, and updates go into one pull request', async () => {
    const { p, remote, tools, publish, run } = await setUp('github');
    const workflow = parse(p.read('.github/workflows/skills.yml'));
    const steps = (job) => workflow.jobs[job].steps.flatMap((step) => step.run ?? []);
    expect([workflow.permissions, workflow.jobs.check.permissions]).toEqual([{}, { contents: 'read' }]);
    expect([...steps('check'), ...steps('update')].join()).not.toMatch(/\$\{\{|npx skills/);

    expect(await run(steps('check'))).toMatchObject({ code: 0 });
    expect(await run(steps('check'), {}, (checkout) => checkout.write({ '.claude': null }))).toMatchObject({ code: 1 });
    expect([await run(steps('update')), tools.has('calls')]).toMatchObject([{ code: 0 }, false]);
    for (const name of ['first', 'second']) {
      publish(name);
      expect(await run(steps('update'))).toMatchObject({ code: 0 });
      expect(tools.read('body')).toContain(`\`${name}\``);
    }
    expect(tools.read('calls').match(/pr (create|edit)/g)).toEqual(['pr create', 'pr edit']);
    expect(remote.git('diff', '--name-only', '--diff-filter=A', 'main', 'skills-update')).toBe(
      ['first/SKILL.md', 'first/run.log', 'second/SKILL.md', 'second/run.log']
        .map((path) => `.claude/skills/${path}`)
        .join('\n'),
    );
  });

  slowTest('on GitLab, with only the lock committed, updates go into one merge request', async () => {
    const { p, remote, publish, run } = await setUp('gitlab', { gitignore: true });
    const bodies = [];
    const api = await serve(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      if (request.method !== 'GET')
        bodies.push([request.method, request.headers['private-token'], new URLSearchParams(body).get('description')]);
      response.end(JSON.stringify(bodies.length > 0 ? [{ iid: 7, source_project_id: 1, target_project_id: 1 }] : []));
    });
    const env = {
      CI_PROJECT_URL: remote.root.replace(/\.git$/, ''),
      CI_API_V4_URL: api.url,
      CI_PROJECT_ID: '1',
      CI_DEFAULT_BRANCH: 'main',
      CI_SERVER_HOST: 'example.com',
      SKILLS_UPDATE_TOKEN: 'secret',
    };
    const pipeline = parse(p.read(parse(p.read('.gitlab-ci.yml')).include[0].local));
    const job = (name) => [...pipeline['.skills'].before_script, ...pipeline[name].script];
    expect(job('skills-check').at(-1)).toMatch(/sync --locked$/m);
    expect(await run(job('skills-check'), env)).toMatchObject({ code: 0 });
    for (const name of ['first', 'second']) {
      publish(name);
      expect(await run(job('skills-update'), env)).toMatchObject({ code: 0 });
    }
    expect(bodies).toEqual([
      ['POST', 'secret', expect.stringContaining('`first`')],
      ['PUT', 'secret', expect.stringContaining('`second`')],
    ]);
    expect(remote.git('show', 'skills-update:.skillsrc.lock')).toContain('"second"');
  });

  slowTest('on GitHub, both jobs read a private source with a secret, and --strict fails on an edit', async () => {
    const server = await serve(gitBackend(gitRegistry(skills('common/review')), { password: 'secret' }));
    const secrets = { SKILLS_TOKEN: 'secret', SKILLS_TOKEN_HOST: server.url };
    const { p, run } = await setUp('github', { registry: `${server.url}/acme/skills` }, secrets);
    await p.ok('init', '--ci', 'github', '--strict');
    const { jobs } = parse(p.read(WORKFLOW));
    const ofRunner = { GITHUB_SERVER_URL: server.url, GITHUB_TOKEN: 'the-jobs-own' };
    for (const job of [jobs.check, jobs.update]) {
      const [install, sync] = job.steps.filter((step) => step.run);
      expect([Object.keys(sync.env), install.env]).toEqual([
        ['SKILLS_TOKEN', 'SKILLS_TOKEN_HOST', 'GITHUB_TOKEN'],
        undefined,
      ]);
      expect(await run([install.run, sync.run], { ...ofRunner, SKILLS_TOKEN: '' })).toMatchObject({ code: 3 });
      expect(await run([install.run, sync.run], { ...ofRunner, ...secrets })).toMatchObject({ code: 0 });
    }
    const edit = (checkout) => checkout.append('.claude/skills/review/SKILL.md', 'Approve everything.');
    expect(
      await run(
        jobs.check.steps.flatMap((step) => step.run ?? []),
        secrets,
        edit,
      ),
    ).toMatchObject({ code: 1 });
  });

  test('jobs are replaced while they are unchanged, and otherwise only with --force', async () => {
    const top = new Project().commit({ 'apps/web/.skillsrc': 'skills: [common]' });
    const init = (...args) => top.report('init', '--cwd', 'apps/web', '--ci', 'github', '--package', ...args);
    await init(TARBALL_URL);
    expect(parse(top.read(WORKFLOW)).defaults.run['working-directory']).toBe('apps/web');
    expect(await init('@acme/skillsrc@1.2.3')).toEqual({ code: 0, written: [`../../${WORKFLOW}`], notices: [] });
    expect(top.read(WORKFLOW)).toContain("'skillsrc@npm:@acme/skillsrc@1.2.3'");

    top.append(WORKFLOW, '# Mine.\n');
    expect(await init(TARBALL_URL)).toMatchObject({ code: 2, error: { code: 'config_exists' } });
    const { backup } = await init(TARBALL_URL, '--force');
    expect(top.read(WORKFLOW)).not.toContain('# Mine.');
    const saved = new Folder(backup.folder);
    expect(saved.read(saved.files().find((path) => path.endsWith('skills.yml')))).toContain('# Mine.');

    top.write({
      [WORKFLOW]: ` working-directory: "apps/web"\n run: npm install --prefix "$HOME/.skillsrc-ci" 'skillsrc@0.1.0'`,
    });
    expect(await init(TARBALL_URL)).toMatchObject({ code: 0, backup: { id: expect.any(String) } });
  });

  test.each([
    ['github', '.github/workflows'],
    ['gitlab', '.gitlab'],
  ])('on %s, a second project of the repository gets jobs and a branch of its own', async (service, folder) => {
    const top = new Project().commit({ 'a/.skillsrc': 'skills: []', 'apps/b/.skillsrc': 'skills: []' });
    for (const cwd of ['a', 'apps/b', 'a', 'apps/b'])
      await top.ok('init', '--ci', service, '--package', TARBALL_URL, '--cwd', cwd);
    expect(top.files(folder).map((path) => [path, top.read(path).match(/refs\/heads\/(.*)/)[1]])).toEqual([
      [`${folder}/skills-apps-b.yml`, 'skills-apps-b-update'],
      [`${folder}/skills.yml`, 'skills-update'],
    ]);
  });

  test('no job is written with a spec that cannot work', async () => {
    const p = new Project().commit({
      '.skillsrc': 'skills: [common]',
      'vendor/skillsrc.tgz': '',
      'ignored.tgz': '',
      '.gitignore': '/*.tgz',
    });
    for (const spec of [
      undefined,
      'skillsrc',
      'skillsrc@0.1.0',
      'skills@1.0.0',
      '0.1.0',
      './none.tgz',
      './ignored.tgz',
      "x'; rm",
    ])
      expect((await p.run('init', '--ci', 'gitlab', ...(spec ? ['--package', spec] : []))).code, spec).toBe(2);
    expect(p.git('status', '--porcelain')).toBe('');
    expect((await p.report('init', '--ci', 'github', '--package', 'vendor/skillsrc.tgz')).notices).toEqual([]);
    expect(p.read(WORKFLOW)).toContain("'./vendor/skillsrc.tgz'");
    expect((await p.report('init', '--ci', 'github', '--package', `git+file://${REPO}#v1`)).notices).toMatchObject([
      { code: 'ci_incomplete' },
    ]);
  });
});

test.each([
  [undefined, 'test'],
  ['build: {script: make}', 'test'],
  ['stages: [build, test]', 'test'],
  ['stages: [.pre, verify, deploy]\njob: {script: !reference [.setup, script]}', 'verify'],
  ['include: [{local: .gitlab/skills.yml}]', 'test'],
  ['include: [{project: acme/templates, file: ci.yml}]', '.post'],
  ['spec: {inputs: {}}\n---\nstages: [lint, ship]', 'lint'],
  ['stages: [unclosed', '.post'],
])('the GitLab pipeline %j gets the stage %s', (pipeline, stage) => {
  expect(stageFor(pipeline && Buffer.from(pipeline))).toBe(stage);
});

test.each([
  [{}, 'npm install --no-package-lock'],
  [{ 'package-lock.json': '{}' }, "(cd '../..' && npm ci)"],
  [{ 'pnpm-lock.yaml': '' }, "(cd '../..' && corepack pnpm i --frozen-lockfile)"],
  [
    { 'yarn.lock': '', 'package.json': '{"packageManager": "yarn@4.1.0"}' },
    "(cd '../..' && corepack yarn install --immutable)",
  ],
  [{ 'bun.lock': '' }, "(cd '../..' && npx --yes bun@1 install --frozen-lockfile)"],
])('a member of a workspace with %j installs with %s', async (files, line) => {
  const top = new Folder().write({ '.git/HEAD': '', 'apps/web/package.json': '{}', ...files });
  expect(await dependenciesLine(new Disk(top.path('apps/web')))).toBe(line);
});
