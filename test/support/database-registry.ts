import { gitRegistry, skill, skills, triggers } from './world.js';

/** A registry with triggers, references, a gated skill and a workflow, for tests of the hook and the MCP server. */
export const databaseRegistry = () =>
  gitRegistry({
    'skills/db/migrations/SKILL.md': skill('migrations', {
      front: triggers({ files: ['db/*.sql'], keywords: ['schema migration'] }),
    }),
    'skills/db/migrations/references/locks.md': 'Take short locks.',
    'skills/db/references/map.md': 'The map.',
    'skills/db/gated/SKILL.md': skill('gated', { front: 'gates: {envs: [NOPE]}' }),
    '.agents/workflows/ship.md': '---\ndescription: Ship a release\n---\nTag it.\n',
    ...skills('docs/changelog'),
  });
