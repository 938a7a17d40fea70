import { expect, test } from 'vitest';
import { parseLock } from '../../../src/project/lock/parse.js';
import { slowTest } from '../../support/slow.js';
import { gitRegistry, project, skill, skills, synced } from '../../support/world.js';

const [A, B, C] = ['a', 'b', 'c'].map((letter) => letter.repeat(40));
const source = (name, commit) => `    "${name}": {\n      "commit": "${commit}",\n      "branch": true\n    },\n`;
const hunk = (ours, theirs, base = '') =>
  `<<<<<<< HEAD\n${ours}${base && `||||||| base\n${base}`}=======\n${theirs}>>>>>>> other\n`;
const lockWith = (sources, rest = '') =>
  `{\n  "version": 1,\n  "agents": ["claude"],\n  "sources": {\n${sources}  },\n  "categories": {},\n  "skills": {\n${rest}  },\n  "files": {}\n}\n`;

test.each([
  ['a conflict elsewhere', lockWith(source('x', A), hunk('', '')), { x: A }],
  ['two commits of one source', lockWith(hunk(source('x', A), source('x', B)) + source('y', C)), { y: C }],
  ['a source added on each side', lockWith(hunk(source('x', A), source('y', B), source('z', C))), { x: A, y: B }],
  [
    'one commit on both sides of a hunk',
    lockWith(hunk(source('x', A), source('x', A) + source('y', B))),
    { x: A, y: B },
  ],
  ['sides that are not sound as a whole', lockWith(source('x', A), hunk('    "a": {\n', '    ]\n')), { x: A }],
  ['a hunk that was half settled by hand', lockWith(source('x', A), '<<<<<<< HEAD\n'), { x: A }],
  [
    'CRLF line ends',
    lockWith(source('x', A) + hunk(source('y', A), source('y', B))).replaceAll('\n', '\r\n'),
    { x: A },
  ],
])('a lock with %s keeps the commits on which its sides agree', (_, text, expected) => {
  const { sources } = parseLock(Buffer.from(text), 'lock');
  expect(Object.fromEntries([...sources].map(([key, { commit }]) => [key, commit]))).toEqual(expected);
});

slowTest(
  'an edit under a lock whose sides disagree is a conflict in every clone, until the merge is aborted',
  async () => {
    const [installed, published] = ['.claude/skills/review/SKILL.md', 'skills/a/review/SKILL.md'];
    const registry = gitRegistry(skills('a/review'));
    const p = await synced(registry);
    p.replace(installed, 'First', 'My');
    p.commit().git('branch', 'other');
    for (const [branch, word] of [
      ['other', 'Newer'],
      ['main', 'Newest'],
    ]) {
      p.git('switch', branch);
      registry.commit({ [published]: skill('review').replace('Fourth', word) });
      await p.ok('update');
      p.commit();
    }
    expect(() => p.git('merge', 'other')).toThrow();
    p.git('checkout', '--theirs', installed);
    expect((await p.report('sync')).notices.map(({ code }) => code)).toEqual(['lock_conflict', 'conflict']);
    expect(p.json('.skillsrc.lock').bases).toEqual({ [installed]: { hash: '' } });
    p.git('reset', '--hard');
    await p.ok('sync');
  },
);

test('after a merge of two branches that each added a skill, no unreviewed commit is installed', async () => {
  const registry = gitRegistry(skills('a/alpha', 'a/beta', 'a/gamma'));
  const config = (...include) => ({ agents: ['claude'], sources: [{ from: registry.url, include }] });
  const p = project(config('alpha'));
  await p.ok('sync');
  p.commit().git('switch', '-c', 'other');
  await p.configure(config('alpha', 'beta')).ok('sync');
  p.commit().git('switch', 'main');
  await p.configure(config('alpha', 'gamma')).ok('sync');
  registry.commit({ 'skills/a/alpha/SKILL.md': skill('alpha', { body: 'Unreviewed.' }) });
  expect(() => p.commit().git('merge', 'other')).toThrow();
  expect(p.read('.skillsrc.lock')).toContain('<<<<<<<');

  await p.configure(config('alpha', 'beta', 'gamma')).ok('sync');
  expect([p.read('.claude/skills/alpha/SKILL.md'), p.installed()]).toEqual([
    skill('alpha'),
    ['alpha', 'beta', 'gamma'],
  ]);
});
