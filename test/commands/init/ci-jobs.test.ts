import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Folder } from '../../support/scratch.js';
import { serve } from '../../support/servers.js';
import { REPO } from '../../support/shared.js';
import { environment, gitRegistry, isWindows, Project, skill, skills, start, synced } from '../../support/world.js';

const hasActionlint = spawnSync('actionlint', ['-version']).status === 0;
const HOSTILE = '$(touch pwned) `touch pwned` "; touch pwned; "';

/** A project that depends on the package, pushed to a bare remote, and a registry that has moved on. */
async function setUp(service, config = {}) {
  const registry = gitRegistry(skills('common/review'));
  const manifest = { 'package.json': '{"devDependencies": {"skillsrc": "*"}}', 'package-lock.json': '{}' };
  const p = await synced(registry, config, manifest);
  await p.ok('init', '--ci', service);
  const remote = new Project(new Folder().path('project.git'));
  remote.git('clone', '-q', '--bare', p.commit().root, '.');
  const publish = (name) =>
    registry.commit({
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

  test('on GitHub, the check catches drift, and updates go into one pull request', async () => {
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
      '.claude/skills/first/SKILL.md\n.claude/skills/second/SKILL.md',
    );
  });

  test('on GitLab, with only the lock committed, updates go into one merge request', async () => {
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
    expect(job('skills-check').at(-1)).toMatch(/sync --locked$/);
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

  test('an existing workflow is never replaced, and a project in a subfolder gets its job at the top', async () => {
    const top = new Project().commit({ 'apps/web/.skillsrc': 'skills: [common]' });
    expect((await top.ok('init', '--ci', 'github', '--cwd', 'apps/web')).stderr).toContain('not published yet');
    expect(parse(top.read('.github/workflows/skills.yml')).defaults.run['working-directory']).toBe('apps/web');
    top.append('.github/workflows/skills.yml', '# Mine.\n');
    for (const args of [['github'], ['jenkins'], ['gitlab', '--package', "x'; rm"]])
      expect((await top.run('init', '--cwd', 'apps/web', '--ci', ...args)).code).toBe(2);
    expect(top.read('.github/workflows/skills.yml')).toContain('# Mine.');
  });
});
