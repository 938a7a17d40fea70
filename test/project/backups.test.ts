import { afterEach, expect, test, vi } from 'vitest';
import { listBackups, makeBackup } from '../../src/project/backups.js';
import { projectInWorkingFolder } from '../../src/project/locate.js';
import { Folder, scratch } from '../support/scratch.js';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test('backups that are made in the same instant all get an id of their own', () => {
  vi.stubEnv('XDG_STATE_HOME', scratch());
  vi.useFakeTimers({ toFake: ['Date'] });
  const project = projectInWorkingFolder({ cwd: new Folder().write({ 'notes.md': 'Mine.' }).root });
  const ids = Array.from({ length: 20 }, () => makeBackup(project, ['notes.md'], '--force').id);
  expect(
    listBackups()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids.sort());
});
