import { describe, expect, test } from 'vitest';
import { slowTest } from '../support/slow.js';
import { buildRegistry, FROZEN, unpackFixture } from './fixtures.js';

// Release 0.1.0 ran `sync` once in this project. Its sources hold one case of each thing that we now install
// differently, and of each kind of skill that we now leave out or name differently.
const FIXTURE = FROZEN.json('0.1.0/awkward-sources.json');

const open = () => unpackFixture(FIXTURE).useRegistry(buildRegistry([FIXTURE.source]));
const INSTALLED = /^\.(claude|agents|codex)\/.*(?<!_INDEX\.md|skill-index\.json)$|\.lock$/;
const installedIn = (machine) =>
  Object.fromEntries(
    machine
      .files()
      .filter((path) => INSTALLED.test(path))
      .map((path) => [path, machine.read(path)]),
  );
const placesIn = (machine) =>
  Object.fromEntries(
    Object.entries(machine.json('.skillsrc.lock').skills).map(([name, { path, category }]) => [
      name,
      `${category} ${path}`,
    ]),
  );

describe("the first release's lock", () => {
  slowTest(
    'is installed byte for byte by --locked, which names each file that the upgrade changes and the cause',
    async () => {
      const machine = open();
      const before = installedIn(machine);
      machine.write({ '.claude': null, '.agents': null, '.codex': null, '.skillsrc.local': null });

      const report = await machine.report('sync', '--locked');

      expect([report.code, installedIn(machine)]).toEqual([0, before]);
      const warnings = report.notices
        .filter(({ code }) => code === 'lock_predates_upgrade')
        .map(({ message }) => message);
      expect(warnings).toEqual(
        expect.arrayContaining([
          expect.stringMatching(/\.claude\/agents\/reader\.md.*: it now keeps the author's limits/),
          expect.stringMatching(/checks\/SKILL\.md.*: its references now lead/),
          expect.stringMatching(/hinted\/SKILL\.md.*: faults in its source/),
          expect.stringMatching(/needed\/SKILL\.md.*: another skill declares/),
        ]),
      );
      // The run that held the corrections back must not make the next one believe that there is nothing to do.
      expect((await machine.report('sync', '--check')).code).toBe(1);
      expect(
        (
          await machine
            .configure(`${machine.read('.skillsrc')}    # changed\n`.replace('hinted, ', ''))
            .report('sync', '--locked')
        ).error.code,
      ).toBe('lock_outdated');
    },
  );

  test('is installed offline from a cache that holds only what the release read', async () => {
    const source = buildRegistry([FIXTURE.source]);
    source.git('config', 'uploadpack.allowFilter', 'true');
    source.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
    const machine = unpackFixture(FIXTURE).useRegistry(source);
    const before = installedIn(machine);
    // Listing the source caches each SKILL.md, and not the file that one of them refers to.
    await machine.ok('add', 'acme/skills', '--list');
    machine.write({ '.claude': null, '.agents': null, '.codex': null, '.skillsrc.local': null });

    const report = await machine.report('sync', '--locked', '--offline');

    expect([report.code, installedIn(machine)]).toEqual([0, before]);
    expect(report.notices.map(({ hint }) => hint)).toContain('run once without --offline.');
  });

  test('keeps every skill under its name and in its category through a sync, which merges a correction with an edit', async () => {
    const machine = open();
    const before = placesIn(machine);
    const edited = '.claude/skills/skills-checks/SKILL.md';
    machine.replace(edited, 'Fourth rule.', 'Fourth rule, edited.');
    machine.write({ '.skillsrc.local': null });

    await machine.ok('sync');

    expect(placesIn(machine)).toEqual({ ...before, needed: 'skills skills/needed' });
    expect(machine.read(edited)).toMatch(/^(?![\s\S]*\.\.\/\.\.\/shared)[\s\S]*Fourth rule, edited/);
    expect(machine.read('.claude/agents/reader.md')).toContain('tools:');
    expect((await machine.report('sync', '--locked')).notices.map(({ code }) => code)).toEqual([
      'copies_differ',
      'edited',
    ]);
  });
});
