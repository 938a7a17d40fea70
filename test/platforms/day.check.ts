import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HOOKS } from '../../src/agents/hooks.js';
import { tarGz } from '../support/archives.js';
import { UNUSUAL_SERVERS } from '../support/git-servers.js';
import { editEvent, hookCommandOf } from '../support/registered.js';
import { gitBackend, serve } from '../support/servers.js';
import { BIN, REPO } from '../support/shared.js';
import { gitRegistry, LOCAL, project, projectOn, skill, skills, start, triggers, until } from '../support/world.js';
import { inShell, linux, on, windowsPath, wine } from './machines.js';
import { condaFolder, inPackage, TOOLS_PATH } from './tools.js';

const AGENTS = Object.keys(HOOKS);
const EDITED = '.agents/skills/migrations/SKILL.md';
const oldGit = linux(condaFolder('old-git'));

function version(rule) {
  const text = skill('migrations', { front: triggers({ files: ['db/*.sql'] }) });
  return {
    'skills/migrations/SKILL.md': text.replace('First rule', rule),
    'skills/migrations/notes/größe und maß.md': 'Notes.\r\n',
  };
}

function gitSource() {
  const repo = gitRegistry({});
  return { url: repo.url, publish: (files) => repo.commit(files) };
}

/** No Git for Windows is at hand, so that machine takes its source from an archive on loopback. */
async function archiveSource() {
  let archive;
  const server = await serve((_, response) => response.end(archive));
  const publish = (files) => {
    archive = tarGz(Object.fromEntries(Object.entries(files).map(([path, text]) => [`kit/${path}`, text])));
  };
  return { url: `${server.url}/kit.tar.gz`, publish };
}

function installPackage(p) {
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(`${REPO}/${part}`, p.path('node_modules/skillsrc', part), { recursive: true });
}

/** Runs a user's day, and gives the project's files after each step. Run bits do not exist on Windows. */
async function day(machine, source) {
  const files = {
    'package.json': '{"dependencies": {"react": "19"}, "devDependencies": {"skillsrc": "*", "prettier": "3"}}',
    'db/1.sql': '',
    '.gitignore': 'node_modules\n',
  };
  const p = on(machine, project(undefined, files).commit());
  installPackage(p);
  const snapshot = () =>
    Object.fromEntries(
      p
        .files()
        .filter((path) => !LOCAL.test(path) && !path.startsWith('node_modules'))
        .map((path) => [path, p.read(path)]),
    );
  const states = [];
  const step = async (...args) => {
    await p.ok(...args);
    states.push(snapshot());
  };

  source.publish(version('First rule'));
  await step('init', '--agents', AGENTS.join());
  await step('add', source.url);
  p.append('.skillsrc', 'hooks: true\nmcp: true\n');
  await step('sync');
  expect(p.installed()).toContain('react-hooks');

  p.append(EDITED, '\nOur rule.\n');
  await step('sync');
  source.publish(version('New rule'));
  await step('update');
  for (const path of [EDITED, '.claude/skills/migrations/SKILL.md'])
    expect(p.read(path)).toMatch(/New rule.*Our rule/s);
  await step('sync', '--check');
  expect((await p.run('sync', '--check', '--strict')).code).toBe(1);

  const file = machine === wine ? windowsPath(p.path('db/1.sql')) : p.path('db/1.sql');
  for (const agent of AGENTS) {
    const answer = await inShell(machine, p, hookCommandOf(p, agent), { cwd: p.path('db'), input: editEvent(file) });
    expect(answer, agent).toMatchObject({ code: 0, stdout: expect.stringContaining('migrations') });
  }
  expect((await p.report('doctor')).findings).toEqual([]);

  await step('uninstall', '--force');
  expect(Object.keys(states.at(-1))).toEqual(['.gitignore', '.skillsrc', 'db/1.sql', 'package.json']);
  return states;
}

test.each([
  ['Node 22', linux(inPackage('node-22/bin')), 'process.version', /^v22\./],
  ['Node 24', linux(inPackage('node-24/bin')), 'process.version', /^v24\./],
  ['Git 2.30', oldGit, 'String(child_process.execSync("git --version"))', / 2\.30\./],
])("a user's day with %s", async (_, machine, question, answer) => {
  expect((await machine(project(), ['-p', question])).stdout).toMatch(answer);
  await day(machine, gitSource());
});

describe('Git 2.30', () => {
  // Over dumb HTTP, Git 2.30 cuts a SHA-256 id short and reports a missing object, so that pairing needs a newer Git.
  const servers = Object.keys(UNUSUAL_SERVERS).filter((name) => name !== 'a dumb HTTP server with SHA-256');

  test.each(servers)('reads %s', async (name) => {
    const { repo, url } = await UNUSUAL_SERVERS[name]();
    repo.commit(skills('common/alpha'));
    const p = on(oldGit, projectOn(url));
    await p.ok('sync');
    repo.commit(skills('common/beta'));
    await p.ok('update');
    expect(p.installed()).toEqual(['alpha', 'beta']);
  });

  test('signs in to a server that leaves out blobs', async () => {
    const server = await serve(gitBackend(gitRegistry(skills('common/alpha')), { password: 'secret' }));
    const env = {
      PATH: `${condaFolder('old-git')}:${process.env.PATH}`,
      SKILLS_TOKEN: 'secret',
      SKILLS_TOKEN_HOST: server.url,
    };
    expect(await Object.assign(projectOn(`${server.url}/acme/skills`), { env }).report('sync')).toMatchObject({
      code: 0,
      skills: 1,
    });
  });
});

describe('Windows Node under Wine', () => {
  test("a user's day leaves the same lock and files as on Linux, after every step", async () => {
    expect((await wine(project(), ['-p', 'process.platform'])).stdout.trim()).toBe('win32');
    const source = await archiveSource();
    expect(await day(wine, source)).toEqual(await day(linux(), source));
  });

  test('paths may be typed with backslashes', async () => {
    const p = on(wine, project({ agents: ['codex'] }, { 'kit/migrations/SKILL.md': skill('migrations') }));
    await p.ok('add', '.\\kit');
    p.append(EDITED, 'Our rule.');
    await p.ok('sync', '--force');
    await p.ok('restore', 'latest', '.\\.agents\\skills\\migrations\\');
    await p.ok('remove', '.\\kit');
    expect([p.read(EDITED).includes('Our rule'), p.read('.skillsrc').includes('kit')]).toEqual([true, false]);
  });

  test('a sync waits for a program that holds a file', async () => {
    const kit = (rule) => ({ 'kit/migrations/SKILL.md': version(rule)['skills/migrations/SKILL.md'] });
    const p = on(wine, project({ agents: ['codex'], sources: ['./kit'] }, kit('First rule')));
    await p.ok('sync');
    // The holder lets go one second after the sync has begun to apply its plan.
    const holder = `fs.openSync('${EDITED}'); fs.writeFileSync('held', '');
      setInterval(() => fs.readdirSync('.skillsrc.local').some((name) => name.startsWith('staging')) && setTimeout(process.exit, 1000), 20);`;
    const holding = wine(p.write(kit('New rule')), ['-e', holder]);
    await until(() => p.has('held'));
    expect((await wine(p, ['-e', `fs.renameSync('held', '${EDITED}')`])).stderr).toMatch(/EPERM|EBUSY/);
    await p.ok('sync');
    await holding;
    expect(p.read(EDITED)).toContain('New rule');
  });
});

describe('hook commands from the PATH and from node_modules, with and without the program', () => {
  const SHELLS = {
    cmd: (p, line, input) => inShell(wine, p, line, { input }),
    // This setting makes PowerShell 7 hand arguments to a program as version 5.1 does.
    PowerShell: (p, line, input) =>
      start(
        'pwsh',
        ['-NoProfile', '-NonInteractive', '-Command', `$PSNativeCommandArgumentPassing = 'Legacy'; ${line}`],
        {
          cwd: p.root,
          input,
          env: {
            HOME: p.home.root,
            PATH: `${p.home.path('bin')}:${TOOLS_PATH}`,
            DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
          },
        },
      ),
  };
  const FORMS = [{}, { 'package.json': '{"devDependencies": {"skillsrc": "*"}}' }];
  FORMS.push({ ...FORMS[1], 'yarn.lock': '' });

  async function syncedWith(files) {
    const p = project(
      { agents: AGENTS, sources: ['./kit'], hooks: true },
      { ...files, 'kit/migrations/SKILL.md': version('Rule')['skills/migrations/SKILL.md'] },
    );
    await p.ok('sync');
    return p;
  }

  test.each(Object.keys(SHELLS))('succeed in %s', async (shell) => {
    for (const files of FORMS) {
      const p = await syncedWith(files);
      const answers = async () => {
        const results = [];
        for (const agent of ['claude', 'codex', 'cursor'])
          results.push(await SHELLS[shell](p, hookCommandOf(p, agent), editEvent('db/1.sql')));
        return results.map(({ code, stdout }) => [code, stdout.includes('migrations')]);
      };
      expect(await answers()).toEqual(Array(3).fill([0, false]));
      if (files['package.json']) installPackage(p);
      else
        p.home.write({
          'bin/skillsrc': shell === 'cmd' ? null : { link: BIN },
          'bin/skillsrc.cmd': `@node "${windowsPath(BIN)}" %*\r\n`,
        });
      expect(await answers()).toEqual(Array(3).fill([0, true]));
    }
  });

  test('use no syntax that came after Windows PowerShell 5.1', async () => {
    const usesNewSyntax = async (p, line) => {
      const script = `$tokens = $errors = $null
        $null = [System.Management.Automation.Language.Parser]::ParseInput([Console]::In.ReadToEnd(), [ref]$tokens, [ref]$errors)
        $errors.Count + @($tokens | Where-Object { $_.Kind -match '^(OrOr|AndAnd|Ampersand|Question)' }).Count -gt 0`;
      return (await SHELLS.PowerShell(p, script, line)).stdout.trim();
    };
    for (const files of FORMS) {
      const p = await syncedWith(files);
      expect(await usesNewSyntax(p, AGENTS.map((agent) => hookCommandOf(p, agent)).join('\n'))).toBe('False');
    }
    expect(await usesNewSyntax(project(), 'skillsrc hook claude || exit 0')).toBe('True');
  });
});
