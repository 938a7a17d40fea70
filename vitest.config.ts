import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    include: [['agents', 'platforms'].includes(mode) ? `test/${mode}/*.check.ts` : 'test/**/*.test.ts'],
    env: mode === 'no-cache' ? { SKILLS_NO_CACHE: '1' } : {},
    setupFiles: ['test/support/setup.ts'],
    globalSetup: ['test/support/global-setup.ts', ...(mode === 'platforms' ? ['test/platforms/install-tools.ts'] : [])],
    testTimeout: mode === 'platforms' ? 600_000 : 120_000,
    hookTimeout: 120_000,
    isolate: false,
    maxWorkers: '100%',
  },
}));
