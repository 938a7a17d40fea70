import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UNUSUAL_SERVERS } from '../support/git-servers.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, project, projectOn, skill, skills } from '../support/world.js';

slowTest.each(Object.keys(UNUSUAL_SERVERS))('%s can be synced, pinned and updated', async (name) => {
  const { repo, url } = await UNUSUAL_SERVERS[name]();
  const first = repo.commit(skills('common/alpha'), 'v1').head;
  const p = projectOn(url);
  await p.ok('sync');
  p.append('.claude/skills/alpha/SKILL.md', '\nOur rule.\n');
  repo.commit({ 'skills/common/alpha/SKILL.md': skill('alpha').replace('First rule', 'New rule') });

  const teammate = p.commit().clone();
  await teammate.ok('sync', '--locked');
  await teammate.ok('update', '--report', 'report.md');
  expect(teammate.read('.claude/skills/alpha/SKILL.md')).toMatch(/New rule.*Our rule/s);
  expect(teammate.read('.skillsrc.lock')).toContain(`"${repo.head}"`);
  await teammate.ok('sync', '--offline');

  for (const ref of [first, first.slice(0, 9), 'v1']) {
    const pinned = project({ agents: ['claude'], sources: [{ from: url, ref }] });
    await pinned.ok('sync');
    expect(pinned.read('.claude/skills/alpha/SKILL.md')).toContain('First rule');
  }
  expect(await project({ sources: [{ from: url, ref: 'v2' }] }).report('sync')).toMatchObject({
    error: { code: 'ref_not_found' },
  });
});

describe.skipIf(isWindows)("this machine's Git", () => {
  /** Puts a script before the real Git on a project's PATH. */
  function wrapGit(p, script) {
    const real = execFileSync('sh', ['-c', 'command -v git']).toString().trim();
    p.home.write({ 'bin/git': { run: `#!/bin/sh\n${script}\nexec '${real}' "$@"\n` } });
    return Object.assign(p, { env: { PATH: p.home.path('bin') + delimiter + process.env.PATH } });
  }

  test('need not know GIT_CONFIG_COUNT', async () => {
    const p = wrapGit(projectOn(gitRegistry(skills('common/alpha'))), 'unset GIT_CONFIG_COUNT');
    expect(await p.report('sync')).toMatchObject({ code: 0, skills: 1 });
  });

  test('is named as the cause if it is too old', async () => {
    const script =
      'case $1 in --version) echo git version 2.25.1; exit;; fetch) echo "error: unknown option" >&2; exit 129;; esac';
    const p = wrapGit(projectOn(gitRegistry(skills('common/alpha'))), script);
    const tooOld = { code: 'git_too_old', message: expect.stringMatching(/2\.25\.1.*2\.30/) };
    expect(await p.report('sync')).toMatchObject({ code: 3, error: tooOld });
    expect((await p.report('doctor')).findings).toContainEqual(expect.objectContaining(tooOld));
  });

  test.skipIf(process.getuid?.() !== 0)(
    "refuses another user's repository, and the hint is the command that allows it",
    async () => {
      const registry = gitRegistry(skills('common/alpha'));
      const p = projectOn(registry).commit();
      execFileSync('chown', ['-R', '12345', registry.root, p.root]);
      const { error } = await p.report('sync');
      expect(error).toMatchObject({ code: 'source_forbidden', message: expect.stringContaining('dubious ownership') });
      p.git(
        ...error.hint
          .match(/`git (.*)`/)[1]
          .replaceAll("'", '')
          .split(' '),
      );
      await p.ok('sync');
      expect((await p.report('doctor')).warnings).toMatchObject([
        { code: 'git_untrusted', fix: expect.stringContaining(p.root) },
      ]);
    },
  );
});
