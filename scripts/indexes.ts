import { changeAuthoredFolder } from '../src/authoring/apply.js';
import { allGeneratedChanges } from '../src/authoring/generated.js';
import { CHECK_FLAG, reportChanges, runScript } from './lib/script.js';

await runScript(
  'registry:indexes',
  'Regenerate the indexes, the token metrics and any flat index.',
  [CHECK_FLAG],
  async (root, { check }) => reportChanges((await changeAuthoredFolder(root, allGeneratedChanges, check)).files, check),
);
