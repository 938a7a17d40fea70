import fc from 'fast-check';

// A sequence is a list of rounds. In each round a few things happen, and then the user runs a command.
// Edits and the source's changes favour one skill and a few lines, or they would rarely meet in a merge or a conflict.

const AGENTS = [['claude'], ['cursor'], ['claude', 'cursor'], ['cursor', 'codex'], ['claude', 'gemini', 'cline']];

const step = (name, fields = {}) => fc.record({ do: fc.constant(name), ...fields }, { noNullPrototype: true });
const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

const skillId = weighted([3, fc.constant('a/one')], [1, fc.constantFrom('a/two', 'b/three', 'b/four')]);
const fileIndex = fc.nat(20);
const linesFromEnd = fc.constantFrom(1, 3, 5, 7);

const editedId = weighted([3, skillId], [1, fc.constant('own/mine')]);
const edit = step('edit', { id: editedId, file: fileIndex, line: linesFromEnd });
const addFile = step('addFile', { file: fileIndex, name: fc.constantFrom('notes.md', 'extra.md') });
const addOwnSkill = step('addOwnSkill', {
  folder: fc.constantFrom('.claude', '.cursor', '.agents'),
  name: fc.constantFrom('mine', 'four', 'two', 'a'),
});

const deleteOwnSkill = step('deleteOwnSkill', { file: fileIndex });

const pinnedName = fc.constantFrom('one', 'one', 'a', 'three');
const pinning = weighted(
  [2, step('pin', { name: pinnedName })],
  [2, step('unpin', { name: pinnedName })],
  [1, step('updateSkill', { name: pinnedName })],
);

const switchedName = fc.constantFrom('one', 'stay', 'mine', 'private');
const personal = fc.oneof(
  step('addPersonalSource'),
  step('removePersonalSource'),
  step('disable', { name: switchedName }),
  step('enable', { name: switchedName }),
  step('choosePersonalAgents', { agents: fc.constantFrom([], ['kiro'], ['claude', 'codex']) }),
  step('addIgnoredSkill'),
  step('editPersonalSkill', { file: fileIndex, line: linesFromEnd }),
);

const changeLine = step('changeSourceLine', { id: skillId, line: linesFromEnd });
const publish = weighted(
  [4, changeLine],
  [1, step('toggleSourceSkill', { id: skillId })],
  [1, step('toggleSourceFile', { id: skillId })],
);

const setting = (key, ...values) => fc.constantFrom(...values.map((value) => ({ [key]: value })));
const configure = step('configure', {
  changes: fc.array(
    fc.oneof(
      setting('agents', ...AGENTS),
      setting('skills', '*', ['a'], { a: { exclude: ['one'] }, b: null }),
      setting('prune', true, false),
      setting('gitignore', true, false),
      setting('custom_overrides', [], ['one'], ['two/SKILL.md']),
      setting('context', null, { budget: 0 }, { budget: 30 }),
    ),
    { minLength: 1, maxLength: 3 },
  ),
});

const sync = step('sync');
const update = step('sync', { options: fc.constant({ update: true }) });

const pull = step('pull', {
  teammate: weighted(
    [3, fc.tuple(publish, update)],
    [1, fc.tuple(sync, edit)],
    [1, fc.tuple(addOwnSkill, sync)],
    [1, fc.tuple(configure, sync)],
    [1, fc.tuple(edit, sync)],
    [1, fc.tuple(pinning)],
  ),
  myChanges: fc.constantFrom('commit', 'stash', 'leave'),
});

const undo = fc.oneof(step('discardChanges'), step('stash'), step('revert', { commitsBack: fc.constantFrom(0, 0, 1) }));

const git = weighted(
  [4, pull],
  [4, undo],
  [2, step('commit')],
  [2, step('popStash')],
  [2, step('switchBranch', { commitFirst: fc.boolean() })],
  [1, step('switchWorktree')],
  [1, step('saveCiCache')],
  [2, step('restoreCiCache')],
);

const singleStep = weighted(
  [9, git],
  [3, edit],
  [3, publish],
  [2, configure],
  [1, addFile],
  [2, addOwnSkill],
  [1, deleteOwnSkill],
  [2, pinning],
  [4, personal],
);

const editAndChangeOneSkill = fc
  .tuple(edit, changeLine)
  .map(([myEdit, sourceChange]) => [{ ...myEdit, id: sourceChange.id }, sourceChange]);

const holdBack = fc.tuple(pinnedName, changeLine, fc.boolean()).map(([name, change, isReleased]) => [
  { do: 'pin', name },
  change,
  ...(isReleased
    ? [
        { do: 'sync', options: { update: true } },
        { do: 'unpin', name },
      ]
    : []),
]);

/** One step, or a few that only matter together and that chance alone would seldom line up. */
const episode = weighted(
  [10, fc.tuple(singleStep)],
  [4, editAndChangeOneSkill],
  [1, holdBack],
  [1, fc.tuple(publish, update, undo)],
  [1, fc.tuple(edit, edit)],
  [1, fc.tuple(edit, sync, edit)],
);

const round = fc.record(
  {
    steps: fc.array(episode, { minLength: 2, maxLength: 6, size: 'max' }).map((episodes) => episodes.flat()),
    command: weighted([5, fc.constant('update')], [2, fc.constant('sync')], [1, fc.constant('sync --keep')]),
  },
  { noNullPrototype: true },
);

export const rounds = fc.array(round, { minLength: 1, maxLength: 3, size: 'max' });

/** Every run plays this sequence first, since a few random ones may happen to hold no merge, pull or personal step. */
export const EVERYDAY_ROUNDS = [
  {
    steps: [
      { do: 'addPersonalSource' },
      { do: 'edit', id: 'a/one', file: 0, line: 1 },
      { do: 'changeSourceLine', id: 'a/one', line: 5 },
    ],
    command: 'update',
  },
  {
    steps: [
      { do: 'commit' },
      {
        do: 'pull',
        teammate: [
          { do: 'changeSourceLine', id: 'a/two', line: 1 },
          { do: 'sync', options: { update: true } },
        ],
        myChanges: 'commit',
      },
    ],
    command: 'sync',
  },
];
