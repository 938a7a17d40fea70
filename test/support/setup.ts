import fc from 'fast-check';
import { afterAll } from 'vitest';
import { cleanUp, scratch } from './scratch.js';
import { runsSlowTests } from './slow.js';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225), numRuns: runsSlowTests ? 200 : 60 });

// Code that is tested in this process must not see the real home folder either.
process.env.REAL_HOME ??= process.env.HOME;
process.env.HOME = process.env.USERPROFILE = scratch();
for (const name of ['XDG_CACHE_HOME', 'XDG_STATE_HOME', 'XDG_CONFIG_HOME']) process.env[name] = scratch();

afterAll(cleanUp);
