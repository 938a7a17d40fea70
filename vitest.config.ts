import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'agents' ? 'test/agents/real-agents.check.ts' : 'test/**/*.test.ts'],
    env: mode === 'no-cache' ? { SKILLS_NO_CACHE: '1' } : {},
    setupFiles: ['test/support/setup.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    isolate: false,
    maxWorkers: '100%',
  },
}));
