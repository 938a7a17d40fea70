import { openAuthoredFolder } from '../src/authoring/authored-folder.js';
import { findCollisions } from '../src/authoring/checks/collisions.js';
import { readRegistryConfig } from '../src/authoring/registry-config.js';
import { countOf } from '../src/base/text.js';
import { parseWholeNumber } from '../src/cli/command.js';
import { Output } from '../src/cli/output.js';
import { runScript } from './lib/script.js';

const flags = [
  ['--most <count>', "how many skills of one category may share a trigger (default: the registry's limit)"],
  ['--check', 'exit 1 if there are any'],
] as const;

await runScript(
  'registry:collisions',
  'List the keywords and globs that too many skills share.',
  flags,
  async (root, { most, check }) => {
    const limit = parseWholeNumber(most, '--most') ?? readRegistryConfig(root).limits.shared_triggers;
    const collisions = findCollisions((await openAuthoredFolder(root)).catalog, limit);
    new Output({}).lines([
      ...collisions.map(
        ({ kind, trigger, skills }) => `${kind} "${trigger}": ${skills.map(({ name }) => name).join(', ')}`,
      ),
      `${countOf(collisions.length, 'collision')}.`,
    ]);
    return !check || collisions.length === 0;
  },
);
