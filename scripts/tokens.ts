import { Tiktoken } from 'js-tiktoken/lite';
import ranks from 'js-tiktoken/ranks/o200k_base';
import { changeAuthoredFolder } from '../src/authoring/apply.js';
import { openAuthoredFolder, parsedSkills } from '../src/authoring/authored-folder.js';
import { metricsChange } from '../src/authoring/edit-metadata.js';
import { groupBy, sum } from '../src/base/collections.js';
import { columns } from '../src/cli/columns.js';
import { Output } from '../src/cli/output.js';
import { CHECK_FLAG, reportChanges, runScript } from './lib/script.js';

await runScript(
  'registry:tokens',
  'Write token_metrics into metadata.json, and compare the estimate with the o200k tokenizer.',
  [CHECK_FLAG],
  async (root, { check }) => {
    const tokenizer = new Tiktoken(ranks);
    const skills = parsedSkills((await openAuthoredFolder(root)).skills).map(({ category, parsed }) => ({
      category,
      estimate: parsed.info.tokens,
      measured: tokenizer.encode(parsed.text, [], []).length,
    }));
    const rows = [...groupBy(skills, (skill) => skill.category), ['all', skills] as const].map(([name, group]) => {
      const estimate = sum(group, (skill) => skill.estimate);
      const measured = sum(group, (skill) => skill.measured);
      return [
        name,
        group.length,
        Math.round(estimate / group.length),
        estimate,
        measured,
        `${(100 * (estimate / measured - 1)).toFixed(1)}%`,
      ].map(String);
    });
    new Output({}).lines(columns(['Category', 'Skills', 'Average', 'Estimate', 'o200k', 'Off by'], rows));
    return reportChanges(
      (await changeAuthoredFolder(root, (authoredFolder) => metricsChange(authoredFolder), check)).files,
      check,
    );
  },
);
