// Runs the tests, and holds the line coverage of src/ to its minimum. Nearly all tests drive the built command, so this
// merges V8's counts from every process that they start, and maps them back through the bundle's source maps.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { mergeScriptCovs } from '@bcoe/v8-coverage';
import { convert } from 'ast-v8-to-istanbul';
import { parseAstAsync } from 'vitest/node';

const MIN_PERCENT = 90;

/** Runs the tests so that every process writes V8's counts into the folder, and returns the exit code. */
function runTests(countsFolder) {
  const env = { ...process.env, BUILD_MAPS: '1', COUNTS_FOLDER: countsFolder };
  const args = ['test', '--silent', '--', ...process.argv.slice(2)];
  return spawnSync('npm', args, { stdio: 'inherit', env, shell: process.platform === 'win32' }).status;
}

/** Maps the URL of each chunk to the sum of its counts. A chunk that was never loaded has none. */
function mergeCounts(countsFolder) {
  const chunks = readdirSync('dist').filter((name) => existsSync(`dist/${name}.map`));
  const countsByUrl = new Map(chunks.map((name) => [pathToFileURL(resolve('dist', name)).href, undefined]));
  for (const name of readdirSync(countsFolder)) {
    const text = readFileSync(join(countsFolder, name), 'utf8');
    // A process that a test killed may have left half a file.
    if (!text.endsWith('}')) continue;
    for (const script of JSON.parse(text).result.filter(({ url }) => countsByUrl.has(url))) {
      countsByUrl.set(script.url, mergeScriptCovs([countsByUrl.get(script.url), script].filter(Boolean)));
    }
  }
  return countsByUrl;
}

/** Maps each "file:line" of src/ on which a statement starts to whether that line ran. */
async function linesOfSource(countsByUrl) {
  const lines = new Map();
  for (const [url, counts] of countsByUrl) {
    const code = readFileSync(fileURLToPath(url), 'utf8');
    const sourceMap = JSON.parse(readFileSync(`${fileURLToPath(url)}.map`, 'utf8'));
    if (!sourceMap.sources.some((source) => source.startsWith('../src/'))) continue;
    const coverage = counts ?? { url, functions: [] };
    const files = await convert({ code, sourceMap, ast: parseAstAsync(code), coverage });
    for (const { path, statementMap, s: runCounts } of Object.values(files)) {
      const file = relative('.', path).replaceAll('\\', '/');
      if (!file.startsWith('src/')) continue;
      for (const [id, { start }] of Object.entries(statementMap)) {
        const line = `${file}:${start.line}`;
        lines.set(line, lines.get(line) || runCounts[id] > 0);
      }
    }
  }
  return lines;
}

const countsFolder = mkdtempSync(join(tmpdir(), 'skillsrc-coverage-'));
const testStatus = runTests(countsFolder);
const lines = await linesOfSource(mergeCounts(countsFolder));
rmSync(countsFolder, { recursive: true });

const missed = [...lines].filter(([, ran]) => !ran).map(([line]) => line);
const percent = 100 * (1 - missed.length / lines.size);
if (process.env.SHOW_MISSED) console.log(missed.sort().join('\n'));
console.log(`Line coverage of src/: ${percent.toFixed(1)}% of ${lines.size} lines (minimum: over ${MIN_PERCENT}%).`);
process.exitCode = testStatus || (percent > MIN_PERCENT ? 0 : 1);
