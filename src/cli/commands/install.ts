import { uniqueBy } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import type { CommandSpec } from '../command.js';
import { add } from './add.js';
import { sync } from './sync.js';

type Flag = NonNullable<CommandSpec['flags']>[number];

function longNameOf([flags]: Flag): string {
  return /--[\w-]+/.exec(flags)?.[0] ?? flags;
}

/** Finds a flag that was given, and that only the `other` command has. */
function misplacedFlag(given: readonly string[], command: CommandSpec, other: CommandSpec): string | undefined {
  const own = ['--yes', ...(command.flags ?? []).map(longNameOf)];
  return other.flags?.map(longNameOf).find((name) => given.includes(name) && !own.includes(name));
}

export const install: CommandSpec = {
  usage: 'install [source]',
  aliases: ['i'],
  summary: 'the same as `sync`, or as `add` if you name a source',
  flags: uniqueBy([...(sync.flags ?? []), ...(add.flags ?? [])], longNameOf),
  examples: [
    ['skills install', 'runs `skills sync`'],
    ['skills install acme/skills', 'runs `skills add acme/skills`'],
  ],
  async run(invocation) {
    const [command, other] = invocation.args.length > 0 ? [add, sync] : [sync, add];
    const flag = misplacedFlag(invocation.givenFlags, command, other);
    if (!flag) return command.run(invocation);
    throw command === add
      ? new SkillsError(
          'usage',
          `${flag} does not go with a source`,
          `add the source, then run \`skills sync ${flag}\`.`,
        )
      : new SkillsError('usage', `${flag} needs a source`, 'write the source before the flags.');
  },
};
