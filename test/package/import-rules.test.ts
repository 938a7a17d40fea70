import { expect, test } from 'vitest';
import { crowdedFolders, importFaults } from '../../scripts/lib/import-rules.js';

test.each([
  ['src/sync/plan/a.ts', "import { b } from '../../base/b.js';", undefined],
  ['src/sync/plan/a.ts', "import type { B } from '../render/b.js';", undefined],
  ['src/sync/sync.ts', "import { b } from './render/b.js';", undefined],
  ['src/sync/plan/a.ts', "import { b } from '../render/b.js';", 'earlier stage'],
  ['src/sync/plan/a.ts', "const b = await import('../render/b.js');", 'earlier stage'],
  ['src/sync/plan/a.ts', "import type { B } from '../apply/b.js';", 'later stage'],
  ['src/sync/plan/a.ts', "import type { B } from '../sync.js';", 'runs the stages'],
  ['src/sync/other/a.ts', '', 'in no stage'],
  ['src/project/a.ts', "export type { B } from '../sync/b.js';", 'higher layer'],
  ['src/base/a.ts', 'console.log(1);', 'only a front end'],
])('%s with %s', (path, text, fault) => {
  expect(importFaults(new Map([[path, text]]))).toEqual(fault ? [expect.stringContaining(fault)] : []);
});

test('a circle of type imports is a fault', () => {
  const sources = new Map([
    ['src/base/a.ts', "import type { B } from './b.js';"],
    ['src/base/b.ts', "import type { A } from './a.js';"],
  ]);
  expect(importFaults(sources)).toEqual([expect.stringContaining('src/base/a.ts -> src/base/b.ts -> src/base/a.ts')]);
});

test.each([
  ['src/base', 20, 0],
  ['src/base', 21, 1],
  ['src/cli/commands', 21, 0],
])('%s with %i files gives %i faults', (folder, files, faults) => {
  expect(crowdedFolders(Array.from({ length: files }, (_, index) => `${folder}/${index}.ts`))).toHaveLength(faults);
});
