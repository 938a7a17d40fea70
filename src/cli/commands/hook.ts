import { addAbortSignal } from 'node:stream';
import { findAgent } from '../../agents/table.js';
import { messageOf, warning } from '../../base/errors.js';
import { parseJson } from '../../base/text.js';
import type { CommandSpec } from '../command.js';

const STDIN_TIMEOUT_MS = 3000;

/** Reads stdin only until it holds a whole JSON document, since an agent may keep the pipe open. */
async function readInput(): Promise<unknown> {
  if (process.stdin.isTTY) return undefined;
  const stdin: AsyncIterable<Buffer> = addAbortSignal(AbortSignal.timeout(STDIN_TIMEOUT_MS), process.stdin);
  const chunks: Buffer[] = [];
  for await (const chunk of stdin) {
    chunks.push(chunk);
    const mayBeComplete = /\}\s*$/.test(chunk.subarray(-8).toString());
    const event = mayBeComplete ? parseJson(new TextDecoder().decode(Buffer.concat(chunks))) : undefined;
    if (event !== undefined) return event;
  }
  return undefined;
}

/**
 * Installs the skills if the checkout lacks them. The code that syncs is imported only if something has changed since
 * the last sync, so that a conversation starts quickly.
 */
async function startConversation(cwd: string): Promise<string | undefined> {
  const [{ nearestProject }, { unchangedReport }] = await Promise.all([
    import('../../project/locate.js'),
    import('../../sync/stamp.js'),
  ]);
  const project = nearestProject({ cwd });
  if (!project || (await unchangedReport(project, {}))) return undefined;
  return (await import('../../commands/prepare-checkout.js')).prepareCheckout(project);
}

export const hook: CommandSpec = {
  usage: 'hook [agent]',
  summary: 'tell an agent which skills match a prompt or a file',
  description:
    'Agents run this command themselves once .skillsrc has `hooks: true`. It reads an event of claude, codex, copilot, gemini or cursor from stdin, and names the skills that are likely to help, each once in a conversation. At the start of a conversation, it installs the locked skills if they are missing or out of date. With `stats: true`, it counts the skills that the agent opens. It always exits 0, and --verbose shows any error.',
  allowsUnknownFlags: true,
  exitsImmediately: true,
  examples: [[`echo '{"prompt": "fix my flaky test"}' | skills hook claude`, '']],
  async run({ args: [agentId = ''], flags, out }) {
    try {
      const { id, hooks } = findAgent(agentId) ?? {};
      if (!id || !hooks) throw new Error(`"${agentId}" is not claude, codex, copilot, gemini or cursor`);
      const [input, { readEvent }, { answerHook, answerWith }, { workingFolder }] = await Promise.all([
        readInput(),
        import('../../routing/hook/event.js'),
        import('../../routing/hook/answer.js'),
        import('../../project/locate.js'),
      ]);
      if (input === undefined) throw new Error('the hook expects an event as JSON on stdin');
      const event = readEvent(input, hooks);
      const folder = workingFolder({ cwd: flags.cwd ?? event.cwd });
      const text = event.occasion.kind === 'start' ? await startConversation(folder) : undefined;
      const answer = text ? answerWith(text, hooks, hooks.start) : await answerHook(id, hooks, event, folder);
      if (answer) out.raw(`${JSON.stringify(answer)}\n`);
    } catch (error) {
      // The hook must exit 0 even now, because an agent takes any other exit code for a failed or blocked step.
      if (flags.verbose || process.stdin.isTTY) out.notices([warning('hook_failed', messageOf(error))]);
    }
    return true;
  },
};
