import { describe, expect, test } from 'vitest';
import { slowSuite } from '../support/slow.js';
import { isWindows } from '../support/world.js';
import { frozenRelease, RELEASES, recordOutput, unpackFixture } from './fixtures.js';

// Scripts read these documents, so every field of a release must keep its value. More fields may be added.

/** `init` sets a new project up with `mirror` and a `.gitattributes`, and its report says so. The rest must be as it was. */
function withoutNewSetup({ code, json }, command) {
  if (!command.startsWith('init') || !json.config) return { code, json };
  const config = json.config.replace(/^#.*\nmirror: true\n\n/m, '');
  return { code, json: { ...json, config, files: json.files.filter(({ path }) => path !== '.gitattributes') } };
}

const GENERATED = /(^|\/)(AGENTS\.md|_INDEX\.md|settings\.json|hooks\.json)$/;
const COSTS = ['listing', 'router', 'indexes', 'total'];

/**
 * The router, the indexes and the hook's events may improve. So their sizes, and the writing of them, are not compared.
 * `context` also had the costs of Codex's listing and of a lookup wrong.
 */
function withoutImprovements({ code, json }, command) {
  const isAboutUpgrade = (item) =>
    ['lock_predates_upgrade', 'drift'].includes(item?.code) || (item?.action === 'write' && GENERATED.test(item.path));
  const comparable = (key, value) => {
    if (Array.isArray(value)) return value.filter((item) => !isAboutUpgrade(item));
    if (key === 'router' && value?.lines) return { lines: typeof value.lines, tokens: typeof value.tokens };
    return command.startsWith('context') && COSTS.includes(key) ? typeof value : value;
  };
  return { code, json: JSON.parse(JSON.stringify(json), comparable) };
}

slowSuite.each(RELEASES)('the JSON and exit codes of release %s', (release) => {
  const { read, registries } = frozenRelease(release);

  describe.each(['in Git', 'outside Git'])('%s', (place) => {
    test.each(read('outputs'))('stay the same for $name', async ({ fixture: name, files, runs }) => {
      const fixture = read(name);
      const machine = unpackFixture(fixture).useRegistry(registries.later).write(files);
      if (place === 'in Git') machine.commit();

      for (const { command, code, json } of runs) {
        // The released audit names an executable file, and Windows has no run bit.
        if (isWindows && command === 'audit') continue;
        const output = withoutNewSetup(await recordOutput(machine, fixture, command), command);
        expect
          .soft(withoutImprovements(output, command), `skills ${command}`)
          .toMatchObject(withoutImprovements(withoutNewSetup({ code, json }, command), command));
      }
    });
  });
});
