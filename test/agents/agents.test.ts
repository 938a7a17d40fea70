import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { promptFile } from '../../src/agents/prompt-files.js';
import { AGENTS } from '../../src/agents/table.js';
import { Folder } from '../support/scratch.js';
import { BIN, hasShared, sharedRegistry } from '../support/shared.js';
import { frontMatterOf } from '../support/spec.js';
import {
  environment,
  gitRegistry,
  isWindows,
  project,
  projectOn,
  skill,
  skills,
  start,
  synced,
  until,
} from '../support/world.js';

const parsed = (p, path) => (path.endsWith('.toml') ? parseToml(p.read(path)) : frontMatterOf(p.read(path)));

test('every agent of the table gets the skill in a folder that it reads, and removing agents removes their files', async () => {
  const registry = gitRegistry({
    ...skills('common/review', 'specialists/scout'),
    '.agents/workflows/plan.md': 'Plan it.',
  });
  const custom = { id: 'mine', skills: 'tools/ai/skills', bridge: 'tools/ai/RULES.md' };
  const p = await synced(registry, { agents: [...AGENTS.map((agent) => agent.id), custom], workflows: true });
  expect(AGENTS.length).toBeGreaterThan(40);
  for (const agent of AGENTS) {
    const folders = new Set([agent.folder, ...(agent.readsShared ? ['.agents/skills'] : [])]);
    expect(
      [...folders].filter((folder) => p.has(`${folder}/review/SKILL.md`)),
      agent.id,
    ).toHaveLength(1);
  }
  expect([p.installed(custom.skills), p.read(custom.bridge)]).toEqual([
    ['plan', 'review', 'scout'],
    expect.stringContaining('AGENTS.md'),
  ]);

  const config = { registry: registry.url, agents: ['kiro'], skills: '*', workflows: true };
  await p.configure(config).ok('sync');
  expect(p.tree({ without: /^\.skillsrc/ })).toEqual((await synced(registry, config)).tree({ without: /^\.skillsrc/ }));
});

describe('workflows and sub-agents', () => {
  test.skipIf(!hasShared).each([
    ['claude', '.claude/commands', '.claude/agents'],
    ['cursor', '.cursor/skills', '.cursor/agents'],
    ['copilot', '.github/prompts', '.github/agents'],
    ['codex', '.agents/skills', '.codex/agents'],
    ['gemini', '.gemini/commands', '.gemini/agents'],
    ['opencode', '.opencode/commands', '.opencode/agents'],
    ['cline', '.agents/skills', '.agents/skills'],
    ['antigravity', '.agents/workflows', '.agents/skills'],
    ['windsurf', '.windsurf/workflows', '.windsurf/skills'],
    ['trae', '.trae/skills', '.trae/skills'],
    ['roo', '.roo/commands', '.roo/skills'],
    ['kiro', '.kiro/skills', '.kiro/skills'],
  ])(
    '%s gets all 26 workflows and 16 specialists of the standard registry, and each file parses',
    async (agent, workflows, specialists) => {
      const p = await synced(sharedRegistry(), { agents: [agent], skills: ['specialists'], workflows: true });
      const within = (folder, isSpecialist) =>
        p.files(folder).filter((path) => !/_INDEX|\.json/.test(path) && path.includes('specialist-') === isSpecialist);
      expect([within(workflows, false).length, within(specialists, true).length]).toEqual([26, 16]);
      for (const path of [...within(workflows, false), ...within(specialists, true)])
        expect(parsed(p, path).description, path).toMatch(/\w/);
      expect(p.files().filter((path) => path.includes('specialist-'))).toHaveLength(16);
    },
  );

  test('they have their own refs, follow links, give way to skills, and are protected and pruned', async () => {
    const registry = gitRegistry(
      {
        ...skills('common/review'),
        '.agent/workflows/review.md':
          '---\ndescription: Use when: reviewing\nallowed-tools: Bash\n---\nOld. `<SKILLS>/common/review/SKILL.md` [ship](ship.md) $ARGUMENTS !{rm}\n',
        '.agent/workflows/ship.md': 'Ship it.\n',
        'skills/specialists/scout/SKILL.md': skill('scout', { body: 'Old. [map](references/map.md)\n' }),
        'skills/specialists/scout/references/map.md': 'Map.',
      },
      'v1',
    );
    registry.commit({ '.agent/workflows/review.md': 'New.', ...skills('specialists/scout') });
    const p = await synced(registry, {
      agents: ['claude', 'gemini'],
      workflows: true,
      workflows_ref: 'v1',
      specialists_ref: 'v1',
    });
    expect(p.read('.claude/commands/review-workflow.md')).toBe(
      '---\ndescription: "Use when: reviewing"\n---\n\nOld. `.claude/skills/review/SKILL.md` [ship](ship.md) $ARGUMENTS !{rm}\n',
    );
    expect(parsed(p, '.gemini/commands/review-workflow.toml').prompt).toContain('[ship](ship.toml) {{args}} ! {rm}');
    expect(p.read('.claude/agents/scout.md')).toContain(
      'Old. [map](../../.agents/skill-library/scout/references/map.md)',
    );

    p.append('.claude/commands/ship.md', 'Mine.');
    await p.ok('remove', 'review-workflow');
    expect([p.read('.skillsrc'), p.files('.gemini/commands')]).toEqual([
      expect.stringContaining('"workflows": [ship]'),
      ['.gemini/commands/ship.toml'],
    ]);
    await p.configure({ registry: registry.url, agents: ['claude', 'gemini'], skills: ['common'] }).ok('sync');
    expect(p.files().filter((path) => /commands|agents\//.test(path))).toEqual(['.claude/commands/ship.md']);
  });

  test("a command of the user's is never replaced, and a misspelt workflow is named", async () => {
    const p = projectOn(
      gitRegistry({ ...skills('a/one'), '.agents/workflows/ship.md': 'Ship it.' }),
      { workflows: ['ship', 'shipp'] },
      { '.claude/commands/ship.md': 'Mine.' },
    );
    expect(await p.run('sync', '--force')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/did you mean "ship"[\s\S]*not installed at .claude\/commands\/ship.md/),
    });
    await p.ok('uninstall', '--force');
    expect(p.read('.claude/commands/ship.md')).toBe('Mine.');
  });

  test('any text stays text in TOML and in front matter', () => {
    const text = fc
      .array(fc.constantFrom('"', '"""', "'''", '\\', '\n', '\0', '\x7f', '---', ': ', '#', 'a', 'é', '\nevil = 1\n'))
      .map((parts) => `x${parts.join('')}x`);
    fc.assert(
      fc.property(text, text, (description, body) => {
        expect({
          ...parseToml(promptFile({ tomlKey: 'prompt', named: true }, { name: 'n', description, body })),
        }).toEqual({ name: 'n', description, prompt: `${body}\n` });
        expect(frontMatterOf(promptFile({}, { name: 'n', description, body }))).toEqual({ description });
      }),
    );
  });
});

describe('doctor', () => {
  const found = async (p, ...args) =>
    (await p.report('doctor', ...args)).findings.map(
      ({ code, skill, fix }) => fix && [code, skill].filter(Boolean).join(' '),
    );

  test('a fresh sync is healthy, and each cause in a skill is named with its fix', async () => {
    const p = await synced(gitRegistry(skills('common/review', 'common/gone')));
    expect((await p.ok('doctor')).stdout).toBe('No problems in 2 skills.\n');
    const own = {
      'a-bom/SKILL.md': `\ufeff${skill('a-bom')}`,
      'b-colon/SKILL.md': skill('b-colon', { description: 'Use when: x' }),
      'c-long/SKILL.md': skill('c-long', { description: 'word '.repeat(300) }),
      'd-name/SKILL.md': skill('other'),
      'e-link/SKILL.md': { link: '../../../elsewhere.md' },
      'f/nested/SKILL.md': skill('nested'),
      'g-open/SKILL.md': '---\n',
      'h-case/skill.md': skill('h-case'),
      gone: null,
    };
    p.write({
      'elsewhere.md': skill('e-link'),
      ...Object.fromEntries(Object.entries(own).map(([path, content]) => [`.claude/skills/${path}`, content])),
    });
    expect(await found(p)).toEqual([
      'encoding a-bom',
      'invalid_yaml b-colon',
      'long_description c-long',
      'name_mismatch d-name',
      'symlink e-link',
      'nested nested',
      'unreadable g-open',
      'missing gone',
      'file_name h-case',
    ]);
    expect(await p.run('doctor', 'a-bom')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/byte order mark, so Codex and Gemini skip it.*\n {2}fix: .*\n1 problem/),
    });
    expect((await p.run('doctor', 'nope')).code).toBe(2);
  });

  test('so is each cause in the project', async () => {
    const many = Array.from({ length: 200 }, (_, n) => `common/number-${n}`);
    const p = await synced(gitRegistry(skills(...many)), { agents: ['claude', 'cursor', 'codex'] });
    p.write({
      'AGENTS.md': `${'Words. '.repeat(5000)}\n${p.read('AGENTS.md')}`,
      'CLAUDE.md': 'Mine.',
      '.gitignore': '.claude\n*.lock\n',
      '.cursor/skills/mine/SKILL.md': skill('mine'),
      '.agents/skills/mine/SKILL.md': skill('mine'),
    });
    expect(await found(p.commit())).toEqual([
      'double_listing mine',
      'unseen mine',
      'router_too_late',
      'bridge_missing',
      'ignored',
      'listing_too_large',
    ]);
    expect(await found(project())).toEqual(['config_missing']);
  });
});

describe.skipIf(isWindows)('completion', () => {
  const has = (shell) => spawnSync(shell, ['-c', 'true']).status === 0;
  const cases = [
    ['skills sy', 'sync'],
    ['skills sync --loc', '--locked'],
    ['skills diff rev', 'review'],
    ['skills init --ci gith', 'github'],
  ];

  async function inShell(shell, args, input) {
    const p = await synced(gitRegistry(skills('common/review')));
    const bin = new Folder().write({ skills: { link: BIN } });
    return {
      p,
      env: { ...environment(p.home.root), PATH: bin.root + delimiter + process.env.PATH },
      run() {
        return start(shell, args, { cwd: p.root, env: this.env, input });
      },
    };
  }

  test('bash', async () => {
    const calls = cases.map(
      ([line]) => `COMP_WORDS=(${line}); COMP_CWORD=${line.split(' ').length - 1}; _skillsrc skills; echo $COMPREPLY`,
    );
    const shell = await inShell('bash', ['-c', `source <(skills completion bash); ${calls.join('; ')}`]);
    expect((await shell.run()).text).toBe(cases.map(([, word]) => `${word}\n`).join(''));
    expect((await shell.p.run('completion', 'csh')).code).toBe(2);
  });

  test.skipIf(!has('fish'))('fish', async () => {
    const shell = await inShell('fish', [
      '-c',
      `skills completion fish | source; ${cases.map(([line]) => `complete -C '${line}' | head -n 1 | cut -f 1`).join('; ')}`,
    ]);
    expect((await shell.run()).stdout).toBe(cases.map(([, word]) => `${word}\n`).join(''));
  });

  test.skipIf(!has('zsh'))('zsh', async () => {
    // zsh completes only in its line editor, so the script types into a second shell, which records each completed line.
    const setUp =
      'autoload compinit; compinit -u -D; source <(skills completion zsh); accept() { print -r -- $BUFFER >> typed; BUFFER=; }; zle -N accept; bindkey "^T" accept; : > typed';
    const script = `zmodload zsh/zpty; zpty z zsh -f -i; zpty -w z '${setUp}'; until [[ -f typed ]]; do zpty -r -t z > /dev/null; sleep 0.05; done; zpty -w -n z $'${cases.map(([line]) => `${line}\\t\\C-t`).join('')}'; while zpty -r z > /dev/null; do :; done`;
    const shell = await inShell('zsh', ['-c', script]);
    const running = shell.run();
    await until(() => shell.p.has('typed') && shell.p.read('typed').split('\n').length > cases.length).finally(() =>
      running.child.kill('SIGKILL'),
    );
    expect(
      shell.p
        .read('typed')
        .trim()
        .split(/ ?\n/)
        .map((line) => line.split(' ').at(-1)),
    ).toEqual(cases.map(([, word]) => word));
  });
});
