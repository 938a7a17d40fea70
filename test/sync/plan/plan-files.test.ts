import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classifyFile } from '../../../src/installed/ownership.js';
import { planFiles } from '../../../src/sync/plan/plan-files.js';

const SKILL = 'a/SKILL.md';
const NOTES = 'a/notes.md';
const MOVED = 'b/SKILL.md';

/** Plans from three maps of paths to hashes. The hashes `link` and `folder` stand for those kinds of entry. */
function plan({ wanted = {}, written = {}, actual = {}, moves = {}, duplicates = {}, ...flags }) {
  const entryAt = (path) => {
    const hash = actual[path] ?? 'missing';
    return ['missing', 'link', 'folder'].includes(hash) ? hash : { hash, executable: false };
  };
  const classifyMoved = (from) =>
    classifyFile(entryAt(from), from in written ? { base: written[from] } : undefined, flags.overridden ?? false);
  const facts = {
    wanted: new Map(
      Object.entries(wanted).map(([path, hash]) => [path, { hash, executable: flags.executable ?? false }]),
    ),
    recordedPaths: Object.keys(written),
    moves: new Map(Object.entries(moves)),
    duplicates: new Map(Object.entries(duplicates)),
    classify: classifyMoved,
    classifyMoved,
    filesBelow: (folder) => Object.keys(actual).filter((path) => path.startsWith(`${folder}/`)),
  };
  return planFiles(facts, {
    isRetained: () => flags.retained ?? false,
    isForced: () => flags.forced ?? false,
    isKept: () => flags.kept ?? false,
    hasWrongRunBit: (_, has, wants) => has !== wants,
    skillFileOf: (path) => `${path[0]}/SKILL.md`,
  });
}

describe('one file', () => {
  const _ = undefined;
  test.each([
    // wanted, last written, on disk, flags, action
    ['v1', _, _, {}, { kind: 'write' }],
    ['v1', 'v1', _, {}, { kind: 'write' }],
    ['v1', 'v1', 'v1', {}, { kind: 'none' }],
    ['v1', _, 'v1', {}, { kind: 'none' }],
    ['v1', 'v1', 'v1', { executable: true }, { kind: 'write' }],
    ['v2', 'v1', 'v1', {}, { kind: 'write' }],
    ['v2', 'v1', 'v2', {}, { kind: 'none' }],
    ['v1', 'v1', 'mine', {}, { kind: 'keep', because: 'edited', base: 'v1' }],
    ['v2', 'v1', 'mine', {}, { kind: 'merge', base: 'v1' }],
    ['v2', '', 'mine', {}, { kind: 'merge', base: '' }],
    ['v2', 'v1', 'mine', { kept: true }, { kind: 'keep', because: 'edited', base: 'v2' }],
    ['v2', 'v1', 'mine', { forced: true }, { kind: 'write', backup: true }],
    ['v2', 'v1', 'v1', { overridden: true }, { kind: 'keep', because: 'overridden', base: 'v1' }],
    ['v2', 'v1', 'mine', { overridden: true, forced: true }, { kind: 'keep', because: 'overridden', base: 'v1' }],
    ['v2', 'v1', _, { overridden: true }, { kind: 'write' }],
    ['v1', 'v1', 'link', { forced: true }, { kind: 'keep', because: 'not-ours', base: 'v1' }],
    [_, 'v1', 'v1', {}, { kind: 'delete' }],
    [_, 'v1', _, {}, { kind: 'forget' }],
    [_, 'v1', 'link', {}, { kind: 'forget' }],
    [_, 'v1', 'mine', {}, { kind: 'keep', because: 'orphaned', base: 'v1' }],
    [_, 'v1', 'mine', { kept: true }, { kind: 'forget' }],
    [_, 'v1', 'mine', { forced: true }, { kind: 'delete', backup: true }],
    [_, '', 'mine', { forced: true }, { kind: 'delete', backup: true }],
    [_, 'v1', 'v1', { retained: true }, { kind: 'keep', because: 'retained', base: 'v1' }],
    [_, 'v1', 'v1', { overridden: true }, { kind: 'keep', because: 'overridden', base: 'v1' }],
  ])('wanted %s, written %s, on disk %s, with %j gives %j', (wanted, written, actual, flags, action) => {
    const at = (hash) => (hash === undefined ? {} : { [SKILL]: hash });
    expect(plan({ wanted: at(wanted), written: at(written), actual: at(actual), ...flags })).toEqual([
      { path: SKILL, ...action },
    ]);
  });
});

describe('several files', () => {
  const both = { [SKILL]: 'v1', [NOTES]: 'n1' };
  test.each([
    [
      'an edited SKILL.md keeps the rest of its removed skill',
      { written: both, actual: { ...both, [SKILL]: 'mine' } },
      [`keep ${SKILL} orphaned`, `keep ${NOTES} retained`],
    ],
    [
      "--keep makes the whole of a removed skill the user's",
      { written: both, actual: { ...both, [SKILL]: 'mine' }, kept: true },
      [`forget ${SKILL}`, `forget ${NOTES}`],
    ],
    [
      'another edited file stays alone',
      { written: both, actual: { ...both, [NOTES]: 'mine' } },
      [`delete ${SKILL}`, `keep ${NOTES} orphaned`],
    ],
    [
      'a file that the user and the source both add to a skill is a conflict',
      { wanted: both, written: { [SKILL]: 'v1' }, actual: { ...both, [NOTES]: 'mine' } },
      [`none ${SKILL}`, `merge ${NOTES}`],
    ],
    [
      'a skill without any record is taken up with its edit',
      { wanted: both, actual: { ...both, [NOTES]: 'mine' } },
      [`none ${SKILL}`, `keep ${NOTES} edited`],
    ],
    [
      "a file of the user's outside a skill of ours is left, even by --force",
      { wanted: { [NOTES]: 'n1' }, actual: { [NOTES]: 'mine' }, forced: true },
      [`keep ${NOTES} not-ours`],
    ],
    [
      'an edit is merged on its way to a new folder, and its copies go',
      {
        wanted: { [MOVED]: 'v2' },
        written: { [SKILL]: 'v1', 'c/SKILL.md': 'v1' },
        actual: { [SKILL]: 'mine', 'c/SKILL.md': 'mine' },
        moves: { [MOVED]: SKILL },
        duplicates: { 'c/SKILL.md': MOVED },
      },
      [`merge ${MOVED} ${SKILL}`, `delete c/SKILL.md ${MOVED}`, `delete ${SKILL} ${MOVED}`],
    ],
    [
      'an added file moves with its skill',
      { actual: { [NOTES]: 'mine' }, moves: { 'b/notes.md': NOTES } },
      [`keep b/notes.md retained ${NOTES}`, `delete ${NOTES} b/notes.md`],
    ],
    [
      'a folder of ours gives way to a file',
      { wanted: { 'a/x': 'v2' }, written: { 'a/x/y': 'v1' }, actual: { 'a/x': 'folder', 'a/x/y': 'v1' } },
      ['write a/x', 'delete a/x/y'],
    ],
    [
      'a folder that holds an edit does not',
      { wanted: { 'a/x': 'v2' }, written: { 'a/x/y': 'v1' }, actual: { 'a/x': 'folder', 'a/x/y': 'mine' } },
      ['keep a/x not-ours', 'keep a/x/y orphaned'],
    ],
    [
      'a file changes its letter case on a disk that ignores case',
      { wanted: { 'a/X': 'v2' }, written: { 'a/x': 'v1' }, actual: { 'a/X': 'v1', 'a/x': 'v1' } },
      ['write a/X', 'delete a/x'],
    ],
  ])('%s', (_, facts, expected) => {
    const describeAction = ({ kind, path, because, from, movedTo }) =>
      [kind, path, because, from, movedTo].filter(Boolean).join(' ');
    expect(plan(facts).map(describeAction)).toEqual(expected);
  });
});

test("every known path gets one action, and the user's bytes go only with --force and a backup", () => {
  const hashes = fc.dictionary(fc.constantFrom(SKILL, NOTES, MOVED), fc.constantFrom('1', '2', '3'));
  const facts = fc.record({
    wanted: hashes,
    written: hashes,
    actual: hashes,
    overridden: fc.boolean(),
    forced: fc.boolean(),
  });
  fc.assert(
    fc.property(facts, ({ wanted, written, actual, overridden, forced }) => {
      const actions = plan({ wanted, written, actual, overridden, forced });
      expect(actions.map(({ path }) => path).sort()).toEqual(Object.keys({ ...wanted, ...written }).sort());
      for (const { kind, path, backup } of actions) {
        if (['write', 'delete'].includes(kind) && actual[path])
          expect(!overridden && (actual[path] === written[path] || (forced && backup))).toBe(true);
      }
    }),
    { numRuns: 2000 },
  );
});
