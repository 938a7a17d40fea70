import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { writeAtomic } from '../base/files.js';
import { hasher } from '../base/hash.js';
import { cacheFolder } from '../base/user-folders.js';

// Starts the command with V8's compiled code, which the build or an earlier run left. Compiling takes about a third of
// a short run, and Node 20 has no cache for it. V8 trusts cached code blindly, so each file carries a hash of itself
// and its source.

const HASH_BYTES = 32;
const ENGINE = `${process.versions.v8}-${process.arch}`;
const saved = cacheFolder('code', ENGINE);
const built = join(__dirname, 'code', ENGINE);
const modules = new Map<string, { exports: unknown }>();
const unsaved: { readonly name: string; readonly source: Buffer; readonly script: Script }[] = [];

function seal(source: Buffer, code: Buffer): Buffer {
  return hasher().update(source).update(code).digest();
}

function cachedCode(folder: string, name: string, source: Buffer): Buffer | undefined {
  const path = join(folder, `${name}.v8`);
  if (!existsSync(path)) return undefined;
  try {
    const stored = readFileSync(path);
    const code = stored.subarray(HASH_BYTES);
    return seal(source, code).equals(stored.subarray(0, HASH_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** At the end of the run, when the functions that it used have been compiled too. */
function save(): void {
  try {
    for (const { name, source, script } of unsaved) {
      const code = script.createCachedData();
      writeAtomic(join(saved, `${name}.v8`), Buffer.concat([seal(source, code), code]));
    }
  } catch {
    // The next run compiles again.
  }
}

const nodeRequire = createRequire(__filename);

function load(filename: string): unknown {
  const known = modules.get(filename);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(filename, module);
  const [name, source] = [basename(filename), readFileSync(filename)];
  const cachedData = cachedCode(saved, name, source) ?? cachedCode(built, name, source);
  const script = new Script(`(function (exports, require, module, __filename, __dirname) {${source}\n})`, {
    // Compiled code keeps this string, and for a slice the whole of it, which would tell where the package was built.
    filename: Buffer.from(name).toString(),
    cachedData,
  });
  if (!cachedData || script.cachedDataRejected) unsaved.push({ name, source, script });
  const requireChunk = (id: string): unknown =>
    id.startsWith('./') ? load(join(dirname(filename), id)) : nodeRequire(id);
  script.runInThisContext()(module.exports, requireChunk, module, filename, dirname(filename));
  return module.exports;
}

// A machine's first run saves nothing, since in CI it is also the last.
if (existsSync(cacheFolder())) process.on('exit', save);
// Coverage tools need Node's own loader.
(process.env.NODE_V8_COVERAGE ? nodeRequire : load)(join(__dirname, 'cli.cjs'));
