// Checks the structure of the code: the order of imports, the size of folders, and that nothing is unused.
import { readdirSync, readFileSync } from 'node:fs';
import { crowdedFolders, importFaults, type SourceFiles } from './lib/import-rules.js';

const PUBLIC_INTERFACE = 'src/index.ts';

function codeFilesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`)
    .filter((path) => /\.[cm]?[jt]s$/.test(path));
}

function unusedExports(sources: SourceFiles, allCode: SourceFiles): string[] {
  const words = [...allCode].map(([path, text]) => ({ path, names: new Set(text.match(/\w+/g)) }));
  return [...sources]
    .filter(([path]) => path !== PUBLIC_INTERFACE)
    .flatMap(([path, text]) =>
      [...text.matchAll(/^export (?:async )?(?:function|const|class) (\w+)/gm)]
        .filter(([, name = '']) => !words.some((other) => other.path !== path && other.names.has(name)))
        .map(([, name]) => `${path} exports ${name}, which nothing else uses`),
    );
}

function unusedDependencies(allCode: SourceFiles): string[] {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, Record<string, string>>;
  const code = [...allCode.values()].join('\n');
  const isUsed = (name: string): boolean =>
    new RegExp(`'${name}['/:]`).test(code) ||
    Object.values(manifest.scripts ?? {}).some((script) => script.includes(name.replace(/.*\//, '')));
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
    .filter((name) => !isUsed(name.replace(/^@types\//, '')))
    .map((name) => `${name} is not used`);
}

const allCode = new Map(
  ['src', 'scripts', 'test'].flatMap(codeFilesIn).map((path) => [path, readFileSync(path, 'utf8')]),
);
const sources = new Map([...allCode].filter(([path]) => path.startsWith('src/')));
const faults = [
  ...importFaults(sources),
  ...crowdedFolders(allCode.keys()),
  ...unusedExports(sources, allCode),
  ...unusedDependencies(allCode),
];

console.log(
  faults.join('\n') || `${sources.size} source files: imports follow the layers and stages, and nothing is unused.`,
);
process.exitCode = faults.length > 0 ? 1 : 0;
