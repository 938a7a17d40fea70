import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { shortHash } from '../../src/base/hash.js';
import { withMutex } from '../../src/base/mutex.js';
import { Folder, onCleanUp } from '../support/scratch.js';
import { gitRegistry, projectOn, skills, synced, until } from '../support/world.js';

const PROJECT_MUTEX = '.skillsrc.local/busy';

/** Starts a process that has nothing to do with skillsrc, and gives its id. */
async function unrelatedProcess() {
  const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120_000)'], { stdio: 'ignore' });
  onCleanUp(() => child.kill());
  await once(child, 'spawn');
  return child.pid;
}

function claimName(...parts) {
  return [shortHash(hostname()), ...parts].join('-');
}

test("a claim in version 0.1.0's form is taken over when a newer process has its id", async () => {
  const startTime = Date.now() - 2000;
  const p = projectOn(gitRegistry(skills('common/review')));
  p.write({ [`${PROJECT_MUTEX}/${claimName(await unrelatedProcess(), startTime, 0)}`]: '' });
  await p.ok('sync');
  expect([p.installed(), p.has(PROJECT_MUTEX)]).toEqual([['review'], false]);
});

test.runIf(process.platform === 'linux')('a claim is taken over whenever its start ticks differ', async () => {
  const folder = new Folder().write({ [`busy/${claimName(await unrelatedProcess(), Date.now(), 0, 1)}`]: '' });
  const waits = [];
  const claims = await withMutex(
    folder.path('busy'),
    async () => folder.files(),
    (wait) => waits.push(wait),
  );
  expect([claims, waits]).toEqual([[expect.stringContaining(`-${process.pid}-`)], []]);
});

test("a live claim in version 0.1.0's form is waited for", async () => {
  const pid = await unrelatedProcess();
  const folder = new Folder().write({ [`busy/${claimName(pid, Date.now(), 0)}`]: '' });
  const events = [];
  const onWait = ({ holder }) => {
    events.push(holder);
    process.kill(pid);
  };
  await withMutex(folder.path('busy'), async () => events.push('work'), onWait);
  expect(events).toEqual([`process ${pid}`, 'work']);
});

test('contenders take turns', async () => {
  const folder = new Folder().path('busy');
  let inside = 0;
  const work = async () => {
    inside++;
    await sleep(5);
    return inside--;
  };
  expect(await Promise.all([1, 2, 3, 4, 5].map(() => withMutex(folder, work)))).toEqual([1, 1, 1, 1, 1]);
});

const projectMutex = (p) => p.path(PROJECT_MUTEX);
const gitCacheMutex = (p) => p.home.path(`${p.home.entries('.cache/skillsrc/git')[0].slice(0, -1)}.busy`);

test.each([
  ['sync', 'the project', projectMutex],
  ['uninstall', 'the project', projectMutex],
  ['update', 'the Git cache', gitCacheMutex],
])('%s names on stderr the process that holds %s, and its JSON stays whole', async (command, _, mutexOf) => {
  const p = await synced(gitRegistry(skills('common/review')));
  let run;
  await withMutex(mutexOf(p), async () => {
    run = p.start([command, '--json']);
    await until(() => run.soFar() !== '', 'the announcement');
  });
  const { code, stdout, stderr } = await run;
  expect([code, JSON.parse(stdout), stderr]).toEqual([
    0,
    expect.any(Object),
    `Waiting for process ${process.pid}, which holds ${mutexOf(p)}\n`,
  ]);
});
