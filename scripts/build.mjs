// Bundles src/ into dist/. Each `await import()` in the source becomes a chunk that loads only when it is needed.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { build } from 'rolldown';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** Bundles the two entry points, and gives the paths of the files that went into them. */
async function bundle() {
  const { output } = await build({
    input: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
    platform: 'node',
    external: Object.keys(manifest.dependencies ?? {}),
    resolve: {
      mainFields: ['module', 'main'],
      // Under Node, yaml resolves to a CommonJS build, from which the unused parts cannot be dropped.
      alias: { yaml: resolve('node_modules/yaml/browser/index.js') },
    },
    transform: { target: 'node20' },
    output: {
      dir: 'dist',
      // `require('skillsrc')` cannot load an ES module on early versions of Node 20.
      format: 'cjs',
      dynamicImportInCjs: false,
      strict: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      comments: false,
      sourcemap: Boolean(process.env.BUILD_MAPS) && 'hidden',
    },
  });
  return output.flatMap(({ moduleIds = [] }) => moduleIds.map((id) => relative('.', id)));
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

// The second folder holds the code that Node has compiled from the last build.
for (const folder of ['dist', 'node_modules/.cache/skillsrc']) rmSync(folder, { recursive: true, force: true });
const libraries = librariesOf(await bundle());
copyRegistry();
writeLicenses(libraries);
writeBillOfMaterials(libraries);
if (process.argv.includes('--types')) await writeTypes();
