import { deadLinks } from '../src/authoring/check-files.js';
import { changeWorkspace } from '../src/authoring/generated.js';
import type { Workspace } from '../src/authoring/workspace.js';
import { Disk } from '../src/base/disk.js';
import { EXIT_CODES } from '../src/base/errors.js';
import { withBlock } from '../src/indexes/managed-block.js';
import type { FileChange } from '../src/model/transaction.js';
import { configSchema } from '../src/project/config/schema.js';
import { BLOCKS, jsonSchema } from './lib/doc-blocks.js';
import { CHECK, script, told } from './lib/script.js';

const SCHEMA = 'skillsrc.schema.json';

function pages(disk: Disk): string[] {
  return ['', 'docs/'].flatMap((folder) =>
    disk.list(folder, { kinds: ['file'], name: /\.md$/ }).map(({ name }) => folder + name),
  );
}

/** A page opts in to a block by holding its markers, such as <!-- CATEGORIES_START -->. */
function regenerate(workspace: Workspace): FileChange[] {
  const { disk } = workspace;
  const wanted = pages(disk).map((path) => {
    const bytes = Object.entries(BLOCKS).reduce((page, [word, lines]) => {
      const markers = { start: `<!-- ${word}_START -->`, end: `<!-- ${word}_END -->` };
      return page.includes(`\n${markers.start}`) ? withBlock(page, lines(workspace).join('\n'), markers, path) : page;
    }, disk.read(path) as Buffer);
    return { path, bytes };
  });
  if (disk.read(SCHEMA)) wanted.push({ path: SCHEMA, bytes: Buffer.from(jsonSchema()) });
  return wanted.filter(({ path, bytes }) => !disk.read(path)?.equals(bytes));
}

/** Config keys and error codes that the reference pages do not mention. */
function undocumented(disk: Disk): string[] {
  const lists = { 'docs/configuration.md': Object.keys(configSchema.shape), 'docs/errors.md': Object.keys(EXIT_CODES) };
  return Object.entries(disk.read(SCHEMA) ? lists : {}).flatMap(([path, names]) =>
    names.filter((name) => !disk.read(path)?.includes(`\`${name}\``)).map((name) => `${path}: \`${name}\` is missing`),
  );
}

await script(
  'registry:docs',
  "Keep the docs' generated tables and the JSON Schema true to the code, and find dead links.",
  [CHECK],
  async (root, { check }) => {
    const fresh = told((await changeWorkspace(root, regenerate, check)).files, check);
    const disk = new Disk(root);
    const faults = [
      ...pages(disk)
        .flatMap((path) => deadLinks(disk, path))
        .map(({ file, line, message }) => `${file}:${line}: ${message}`),
      ...undocumented(disk),
    ];
    for (const fault of faults) console.log(fault);
    return fresh && faults.length === 0;
  },
);
