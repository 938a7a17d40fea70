// Bundles src/ into dist/. Each `await import()` in the source becomes a chunk that loads only when it is needed.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const WORK_FOLDER = 'node_modules/.cache/skillsrc';
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const withSourceMaps = Boolean(process.env.BUILD_MAPS);
const commonOptions = { platform: 'node', target: 'node20', outExtension: { '.js': '.cjs' }, logLevel: 'error' };

/** Bundles into chunks, which are ES modules because esbuild splits no other format. */
async function bundle() {
  const { metafile } = await build({
    ...commonOptions,
    entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
    outdir: WORK_FOLDER,
    bundle: true,
    splitting: true,
    format: 'esm',
    mainFields: ['module', 'main'],
    external: Object.keys(manifest.dependencies ?? {}),
    // Under Node, yaml resolves to a CommonJS build, from which esbuild cannot drop the unused parts.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    metafile: true,
    sourcemap: withSourceMaps,
  });
  return metafile;
}

/** Converts the chunks to CommonJS, since `require('skillsrc')` cannot load an ES module on early versions of Node 20. */
async function convertToCommonJs(chunks) {
  await build({
    ...commonOptions,
    entryPoints: chunks,
    loader: { '.cjs': 'js' },
    outdir: 'dist',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    minifySyntax: !withSourceMaps,
    minifyWhitespace: !withSourceMaps,
    lineLimit: 500,
    sourcemap: withSourceMaps && 'external',
  });
}

async function writeTypes() {
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const [types] = generateDtsBundle(
    [{ filePath: 'src/index.ts', output: { noBanner: true, exportReferencedTypes: false } }],
    { preferredConfigPath: 'tsconfig.json' },
  );
  writeFileSync('dist/index.d.cts', types);
}

/** Writes the licence of every library that one of the bundled files belongs to. */
function writeLicenses(bundledFiles) {
  const packageFolders = bundledFiles.flatMap(
    (path) => path.replaceAll('\\', '/').match(/node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const licenses = [...new Set(packageFolders)].sort().flatMap((folder) => {
    const file = existsSync(folder) && readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const packageName = folder.split('node_modules/').at(-1);
    return file ? `${packageName}\n\n${readFileSync(`${folder}/${file}`, 'utf8').trim()}\n` : [];
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenses.join('\n----\n\n'));
}

for (const folder of ['dist', WORK_FOLDER]) rmSync(folder, { recursive: true, force: true });
const { inputs, outputs } = await bundle();
await convertToCommonJs(Object.keys(outputs).filter((path) => path.endsWith('.cjs')));
writeLicenses(Object.keys(inputs));
if (process.argv.includes('--types')) await writeTypes();
