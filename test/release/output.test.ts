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
        expect.soft(output, `skills ${command}`).toMatchObject({ code, json });
      }
    });
  });
});
