// The tests start the command well over a thousand times. Node 22 keeps its compiled code between runs, and this file
// starts the command with the same gain on Node 20. The tests of the packed tarball run the command without it.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { basename, dirname, join } = require('node:path');
const { Script } = require('node:vm');

const DIST = join(__dirname, '../../dist');
const loadUncached = Module._extensions['.js'];

const scriptsToSave = new Map();

process.once('exit', () => {
  for (const [path, script] of scriptsToSave) {
    writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    renameSync(`${path}.${process.pid}`, path);
  }
});

Module._extensions['.js'] = (module, filename) => {
  if (dirname(filename) !== DIST) return loadUncached(module, filename);
  const cachePath = join(process.env.TEST_COMPILE_CACHE, basename(filename));
  const cachedData = existsSync(cachePath) ? readFileSync(cachePath) : undefined;
  const script = new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  // Functions are compiled when they are first called, so one run in twenty saves the code again, with those it called.
  if (!cachedData || process.pid % 20 === 0) scriptsToSave.set(cachePath, script);
  script.runInThisContext()(module.exports, (id) => module.require(id), module, filename, DIST);
};

require('../../bin/skills.cjs');
