// Bundles src/ into dist/. esbuild splits only ES modules, but Node starts CommonJS about 15 ms sooner,
// so the bundle is split as ES modules and each chunk is then converted.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { precompile } from './lib/precompile.mjs';
import { shaking } from './lib/shaking.mjs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const sourcemap = Boolean(process.env.BUILD_MAPS);
const chunks = 'node_modules/.cache/skillsrc';
const common = { platform: 'node', target: 'node20', outExtension: { '.js': '.cjs' }, logLevel: 'error' };

for (const folder of ['dist', chunks]) rmSync(folder, { recursive: true, force: true });

const { metafile } = await build({
  ...common,
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: chunks,
  bundle: true,
  splitting: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.dependencies ?? {}),
  // The package's ES build lets unused parts be dropped; under Node it would resolve to CommonJS.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  plugins: [shaking],
  metafile: true,
  sourcemap,
});

await build({
  ...common,
  entryPoints: Object.keys(metafile.outputs).filter((path) => path.endsWith('.cjs')),
  loader: { '.cjs': 'js' },
  outdir: 'dist',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  minifySyntax: !sourcemap,
  minifyWhitespace: !sourcemap,
  lineLimit: 500,
  // Converted exports are getters, which slow every call between chunks. No export is reassigned, so values will do.
  footer: {
    js: 'Object.assign(module, { exports: Object.defineProperty({ ...module.exports }, "__esModule", { value: true }) });',
  },
  sourcemap: sourcemap && 'external',
});

await build({
  ...common,
  entryPoints: ['src/cli/boot.ts'],
  outdir: 'dist',
  bundle: true,
  format: 'cjs',
  sourcemap: sourcemap && 'external',
});

precompile();

if (process.argv.includes('--types')) {
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const [types] = generateDtsBundle(
    [{ filePath: 'src/index.ts', output: { noBanner: true, exportReferencedTypes: false } }],
    { preferredConfigPath: 'tsconfig.json' },
  );
  writeFileSync('dist/index.d.cts', types);
}

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.replaceAll('\\', '/').match(/node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(bundled)].sort().flatMap((folder) => {
  const file = existsSync(folder) && readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return file ? `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8').trim()}\n` : [];
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n----\n\n'));
