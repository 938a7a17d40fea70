import { resolve } from 'node:path';
import { Command, type OptionValues } from 'commander';
import { openRegistry } from '../../src/authoring/authored-folder.js';
import { SkillsError } from '../../src/base/errors.js';
import { realPath } from '../../src/base/probe.js';
import { Output } from '../../src/cli/output.js';

export const CHECK_FLAG = ['--check', 'write nothing, and exit 1 if anything would change'] as const;

/** Runs a script on the registry at a path. `run` resolves to whether the script succeeded. */
export async function runScript(
  name: string,
  description: string,
  flags: readonly (readonly [string, string])[],
  run: (root: string, options: OptionValues) => Promise<boolean>,
): Promise<void> {
  const command = new Command(`npm run ${name} --`)
    .description(description)
    .argument('[registry]', 'the path of a registry', '.');
  for (const [flag, help] of flags) command.option(flag, help);
  command.parse();
  try {
    // npm runs scripts in the package's folder, and says where it was called from.
    const { disk } = await openRegistry(realPath(resolve(process.env.INIT_CWD ?? '.', command.args[0] ?? '.')));
    process.exitCode = (await run(disk.root, command.opts())) ? 0 : 1;
  } catch (error) {
    if (!(error instanceof SkillsError)) throw error;
    new Output({}).failure(error);
    process.exitCode = error.exitCode;
  }
}

/** Prints the changed files, and returns whether the script succeeded. Under --check, any change is a failure. */
export function reportChanges(files: readonly { path: string }[], check: boolean | undefined): boolean {
  for (const { path } of files) console.log(`${check ? 'Out of date' : 'Wrote'}: ${path}`);
  return !check || files.length === 0;
}
