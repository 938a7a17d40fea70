import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { editEvent, hookCommandOf, MCP_HANDSHAKE } from '../support/registered.js';
import { project, start } from '../support/world.js';
import { managerEnvironment, NPM_PACKAGES, TARBALL } from './tools.js';

const MANAGERS = {
  npm: { run: 'npx --no skills' },
  pnpm: {
    run: 'pnpm exec skills',
    manifest: { packageManager: `pnpm@${NPM_PACKAGES.pnpm}` },
    files: { 'pnpm-workspace.yaml': 'packages: [apps/*]\n' },
  },
  yarn: {
    run: 'yarn run skills',
    manifest: { packageManager: `yarn@${NPM_PACKAGES['@yarnpkg/cli-dist']}` },
    files: { 'yarn.lock': '' },
    sign: '.pnp.cjs',
  },
  'yarn without packageManager': { run: 'yarn run skills', files: { 'yarn.lock': '' }, sign: '.pnp.cjs' },
  bun: { run: 'bun run skills' },
};

// Each place names the folder of the project, and that of the package.json which lists skillsrc.
const PLACES = [
  ['at the root', '.', '.'],
  ['in a workspace member', 'apps/web', 'apps/web'],
  ['in a member, as a dependency of the root', 'apps/web', '.'],
];

describe.each(Object.keys(MANAGERS))('the tarball under %s', (setup) => {
  const { run, manifest, files, sign = 'node_modules' } = MANAGERS[setup];
  const [name] = setup.split(' ');

  test.each(PLACES)('works %s', async (_, folder, dependent) => {
    const dependency = (place, path) =>
      place === dependent && { devDependencies: { skillsrc: `file:${path}/skillsrc.tgz` } };
    const top = project(undefined, {
      'package.json': JSON.stringify({
        name: 'top',
        private: true,
        workspaces: ['apps/*'],
        ...manifest,
        ...dependency('.', '.'),
      }),
      'apps/web/package.json': JSON.stringify({ name: 'web', ...dependency('apps/web', '../..') }),
      'apps/web/src/app.ts': '',
      [`${folder}/tsconfig.json`]: '{}',
      '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
      'skillsrc.tgz': readFileSync(TARBALL),
      ...files,
    }).commit();
    const env = managerEnvironment(top.home.root);
    const shell = async (line, cwd, options = {}) => {
      const result = await start('bash', ['-ec', line], { cwd, env, ...options });
      expect(result.code, `${line}\n${result.text}`).toBe(0);
      return result.stdout;
    };
    const p = project(undefined, {}, top.path(folder));
    const skills = (line) => shell(`${run} ${line} --cwd '${p.root}'`, top.path(dependent));
    expect(await shell(`${name} install`, top.root)).not.toMatch(/awaiting approval/);
    expect([top.has(sign), top.has('node_modules')]).toEqual([true, name !== 'yarn']);

    await skills('init --agents claude,codex --ci github');
    p.append('.skillsrc', 'hooks: true\nmcp: true\nstats: true\n');
    await skills('sync');
    expect(await skills('doctor')).toContain('No problems');

    const subfolder = top.path('apps/web/src');
    for (const agent of ['claude', 'codex'])
      expect(await shell(hookCommandOf(p, agent), subfolder, { input: editEvent(`${subfolder}/app.ts`) })).toContain(
        'typescript-language',
      );
    const { command, args } = p.json('.mcp.json').mcpServers.skillsrc;
    const server = start(command, args, { cwd: subfolder, env, input: null });
    server.child.stdin.write(MCP_HANDSHAKE);
    await expect.poll(server.soFar, { timeout: 30_000 }).toContain('typescript-language');
    server.child.stdin.end();
    await server;

    // The hook starts a sync of its own, and counts with a library that is not bundled.
    const skillFile = '.claude/skills/typescript-language/SKILL.md';
    p.write({ [skillFile]: null });
    await shell(hookCommandOf(p, 'claude'), subfolder, { input: '{"hook_event_name": "SessionStart"}' });
    const reading = { hook_event_name: 'PostToolUse', tool_name: 'Read', tool_input: { file_path: p.path(skillFile) } };
    await shell(hookCommandOf(p, 'claude'), subfolder, { input: JSON.stringify(reading) });
    expect([p.has(skillFile), await skills('stats')]).toEqual([true, expect.stringMatching(/typescript-language +1/)]);

    const { defaults, jobs } = parse(top.read('.github/workflows/skills.yml'));
    const checkout = top.commit().clone();
    expect(await shell('actionlint', checkout.root)).toBe('');
    const script = jobs.check.steps.flatMap((step) => step.run ?? []).join('');
    expect(
      await shell(script, checkout.path(defaults.run['working-directory']), { env: { ...env, CI: 'true' } }),
    ).toContain('Up to date');
  });
});
