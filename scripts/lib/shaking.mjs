// Helps esbuild drop the parts of two libraries that a sync would otherwise load and never use.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';

export const shaking = {
  name: 'shaking',
  setup({ onResolve, onLoad }) {
    // The MCP library uses nearly all of zod. With a copy of its own, ours keeps only what it uses.
    const ownCopy = (file) => ({ path: relative('.', file), namespace: 'zod-mini', sideEffects: false });
    onResolve({ filter: /^zod\/mini$/ }, () => ownCopy('node_modules/zod/mini/index.js'));
    onResolve({ filter: /^\./, namespace: 'zod-mini' }, ({ path, importer }) =>
      ownCopy(resolve(dirname(importer), path)),
    );
    onLoad({ filter: /./, namespace: 'zod-mini' }, ({ path }) => ({ contents: readFileSync(path) }));

    // jsonc-parser does not declare that its files have no side effects.
    onResolve({ filter: /^\.\/impl\/(format|edit)$/ }, ({ path, resolveDir }) =>
      resolveDir.includes('jsonc-parser') ? { path: resolve(resolveDir, `${path}.js`), sideEffects: false } : undefined,
    );
  },
};
