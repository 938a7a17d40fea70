import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasShared } from './shared.js';

export function setup() {
  if (!hasShared) console.log('Note: ../shared is absent, so the tests on public registries are skipped.');
  const compileCache = mkdtempSync(join(tmpdir(), 'skillsrc-compiled-'));
  process.env.TEST_COMPILE_CACHE = compileCache;
  return () => rmSync(compileCache, { recursive: true, force: true });
}
