// Left to itself, esbuild makes a chunk for each set of commands that share some code, and a sync then opens over
// seventy files. This plugin makes whoever imports a part of a stage import all of it, so each stage is one chunk.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';

/** In the order of loading. A stage is these files with all that they import, less the earlier stages. */
const STAGES = [
  ['sync/quick', 'project/locate', 'agents/table', 'base/collections', 'base/suggest', 'base/glob-syntax'],
  ['base/glob'],
  ['model/skill', 'base/disk', 'indexes/skill-index'],
  ['sync/sync', 'sync/update'],
  ['sync/plan', 'sync/describe', 'sync/remember', 'registry/discover'],
].map((names) => names.map((name) => resolve(`src/${name}.ts`)));

const sourceOf = (folder, specifier) => resolve(folder, specifier.replace(/\.js$/, '.ts'));
const importOf = (path) => `import ${JSON.stringify(path)};\n`;

function importsIn(path) {
  const found = readFileSync(path, 'utf8').matchAll(/^(?:import|export) (?!type )[^;]*? from '(\.[^']*\.js)'/gm);
  return [...found].map(([, specifier]) => sourceOf(dirname(path), specifier));
}

export const stages = {
  name: 'stages',
  setup({ onResolve, onLoad }) {
    const stageOf = new Map();
    const claim = (path, stage) => {
      if (stageOf.has(path)) return;
      stageOf.set(path, stage);
      for (const imported of importsIn(path)) claim(imported, stage);
    };
    for (const [stage, roots] of STAGES.entries()) for (const root of roots) claim(root, stage);
    const whole = (stage) => STAGES[stage].map(importOf).join('');

    onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) => {
      const used = new Set(importsIn(path).map((imported) => stageOf.get(imported)));
      const others = [...used].filter((stage) => stage !== undefined && stage !== stageOf.get(path));
      return { contents: readFileSync(path, 'utf8') + others.map(whole).join(''), loader: 'ts' };
    });
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir, kind }) => {
      const source = sourceOf(resolveDir, path);
      return kind === 'dynamic-import' && stageOf.has(source)
        ? { path: relative('.', source), namespace: 'stage' }
        : undefined;
    });
    onLoad({ filter: /./, namespace: 'stage' }, ({ path }) => ({
      contents: `export * from ${JSON.stringify(resolve(path))};\n${whole(stageOf.get(resolve(path)))}`,
      resolveDir: '.',
    }));
  },
};
