import { gitRegistry, skill, triggers } from './world.js';

const UNTIDY = '* one\n+ two\n\n|a|b|\n|-|-|\n|a long cell|__x__|\n```js\nlet a  =  1\n```\n';

/** A registry in which every file is one that formatters rewrite and linters report. */
export const untidyRegistry = () =>
  gitRegistry({
    'skills/db/migrations/SKILL.md': skill('migrations', { front: triggers({ files: ['db/*.sql'] }), body: UNTIDY }),
    'skills/db/migrations/scripts/run.js': 'var a  =  1',
    'skills/db/deferred/SKILL.md': skill('deferred', { body: UNTIDY }),
    '.agents/workflows/ship.md': `---\ndescription: 'Ship a release'\n---\n${UNTIDY}`,
  });

/** A config that makes a sync write every kind of file. */
export const EVERY_KIND = {
  agents: ['claude', 'cursor', 'copilot', 'codex', 'gemini', 'opencode', 'roo'],
  workflows: true,
  hooks: true,
  mcp: true,
  context: { deferred: ['deferred'] },
};
