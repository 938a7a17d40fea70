import type { CommandSpec } from '../command.js';

async function askForApproval(handlerPath: string): Promise<boolean> {
  const { confirm } = await import('../questions.js');
  return confirm(`${handlerPath} came from a source, and would run with all your rights. Approve it?`, false);
}

export const run: CommandSpec<{ approve?: boolean }> = {
  usage: 'run <skill> [args...]',
  summary: "run the code in a skill's index.ts or index.js",
  description:
    "Run a skill's handler, an index.ts or index.js that exports handle(args). A handler that came from a source runs only after you have approved its exact content. Put -- before arguments that are also flags of skillsrc.",
  flags: [['--approve', "approve the handler's present content on this machine"]],
  allowsUnknownFlags: true,
  examples: [
    ['skills run changelog v1.2.0', ''],
    ['skills run changelog --approve', 'after you have read its code'],
  ],
  async run({ args: [name = '', ...args], flags, out }) {
    const { runHandler } = await import('../../commands/run.js');
    // The first "--" only ends our own flags. A later one is an argument of the handler.
    const separator = args.indexOf('--');
    const result = await runHandler(flags, {
      command: name,
      args: args.filter((_, index) => index !== separator),
      approve: flags.approve,
      askForApproval: out.interactive ? askForApproval : undefined,
    });
    out.result({ result: result ?? null }, () => {
      if (result === undefined) return [];
      return [typeof result === 'string' ? result : JSON.stringify(result, null, 2)];
    });
    return true;
  },
};
