// Bundles src/ into dist/. Each `await import()` in the source becomes a chunk that loads only when it is needed.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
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

/** The libraries that the bundled files belong to, each with its folder. */
function librariesOf(bundledFiles) {
  const folders = bundledFiles.flatMap(
    (path) => path.replaceAll('\\', '/').match(/node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    return { folder, name, version, license };
  });
}

function writeLicenses(libraries) {
  const licenses = libraries.map(({ folder, name, version, license }) => {
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8').trim() : license}\n`;
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenses.join('\n----\n\n'));
}

/** A user's `npm audit` cannot see into the bundle, so its libraries are listed in CycloneDX, which scanners read. */
function writeBillOfMaterials(libraries) {
  const components = libraries.map(({ name, version, license }) => ({
    type: 'library',
    name,
    version,
    purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
    licenses: license && [{ expression: license }],
  }));
  const metadata = { component: { type: 'application', name: manifest.name, version: manifest.version } };
  const bill = { bomFormat: 'CycloneDX', specVersion: '1.5', version: 1, metadata, components };
  writeFileSync('dist/bundled-libraries.cdx.json', `${JSON.stringify(bill, null, 2)}\n`);
}

/** pnpm offers to link whatever a package has in `skills/` into agents' folders, where it would clash with a sync. */
function copyRegistry() {
  for (const folder of ['skills', '.agents/workflows'])
    cpSync(folder, `dist/registry/${folder}`, { recursive: true, filter: (path) => basename(path) !== 'evals' });
}

for (const folder of ['dist', WORK_FOLDER]) rmSync(folder, { recursive: true, force: true });
const { inputs, outputs } = await bundle();
await convertToCommonJs(Object.keys(outputs).filter((path) => path.endsWith('.cjs')));
copyRegistry();
const libraries = librariesOf(Object.keys(inputs));
writeLicenses(libraries);
writeBillOfMaterials(libraries);
if (process.argv.includes('--types')) await writeTypes();
