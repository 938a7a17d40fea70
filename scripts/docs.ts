import { changeAuthoredFolder } from '../src/authoring/apply.js';
import type { AuthoredFolder } from '../src/authoring/authored-folder.js';
import { checkLinks } from '../src/authoring/checks/links.js';
import { Disk } from '../src/base/disk.js';
import { EXIT_CODES } from '../src/base/errors.js';
import { withBlock } from '../src/indexes/managed-block.js';
import type { FileChange } from '../src/model/transaction.js';
import { configSchema } from '../src/project/config/schema.js';
import { BLOCKS, jsonSchema } from './lib/doc-blocks.js';
import { CHECK_FLAG, reportChanges, runScript } from './lib/script.js';

const SCHEMA_FILE = 'skillsrc.schema.json';

function markdownPages(disk: Disk): string[] {
  return ['', 'docs/', 'docs/guides/', 'docs/reference/'].flatMap((folder) =>
    disk.list(folder, { kinds: ['file'], name: /\.md$/ }).map(({ name }) => folder + name),
  );
}

/** A page opts in to a block by holding its markers, such as <!-- CATEGORIES_START -->. */
function regenerate(authoredFolder: AuthoredFolder): FileChange[] {
  const { disk } = authoredFolder;
  const wanted = markdownPages(disk).map((path) => {
    const bytes = Object.entries(BLOCKS).reduce((page, [markerName, render]) => {
      const markers = { start: `<!-- ${markerName}_START -->`, end: `<!-- ${markerName}_END -->` };
      return page.includes(`\n${markers.start}`)
        ? withBlock(page, render(authoredFolder).join('\n'), markers, path)
        : page;
    }, disk.read(path) as Buffer);
    return { path, bytes };
  });
  if (disk.read(SCHEMA_FILE)) wanted.push({ path: SCHEMA_FILE, bytes: Buffer.from(jsonSchema()) });
  return wanted.filter(({ path, bytes }) => !disk.read(path)?.equals(bytes));
}

/** Finds the config keys and error codes that the reference pages do not mention. */
function undocumented(disk: Disk): string[] {
  const namesByPage = {
    'docs/reference/configuration.md': Object.keys(configSchema.shape),
    'docs/reference/errors.md': Object.keys(EXIT_CODES),
  };
  return Object.entries(disk.read(SCHEMA_FILE) ? namesByPage : {}).flatMap(([path, names]) =>
    names.filter((name) => !disk.read(path)?.includes(`\`${name}\``)).map((name) => `${path}: \`${name}\` is missing`),
  );
}

await runScript(
  'registry:docs',
  "Keep the docs' generated tables and the JSON Schema true to the code, and find dead links.",
  [CHECK_FLAG],
  async (root, { check }) => {
    const isUpToDate = reportChanges((await changeAuthoredFolder(root, regenerate, check)).files, check);
    const disk = new Disk(root);
    const faults = [
      ...markdownPages(disk)
        .flatMap((path) => checkLinks(disk, { path }))
        .map(({ file, line, message }) => `${file}:${line}: ${message}`),
      ...undocumented(disk),
    ];
    for (const fault of faults) console.log(fault);
    return isUpToDate && faults.length === 0;
  },
);
