import { addAbortSignal } from 'node:stream';
import { findAgent } from '../../agents/table.js';
import { messageOf, warning } from '../../base/errors.js';
import { parseJson } from '../../base/text.js';
import type { CommandSpec } from '../command.js';

const STDIN_TIMEOUT_MS = 3000;

/** Reads stdin only until it holds a whole JSON document, since an agent may keep the pipe open. */
async function readEvent(): Promise<unknown> {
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

/** Installs the skills if the checkout lacks them. Where the last sync still holds, that is known without the pipeline. */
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
  summary: 'tell an agent which skills match a prompt or an edit',
  description:
    'Read an event of claude, codex, gemini or cursor from stdin, and name the matching skills, once per conversation each. At the start of a conversation, install the locked skills if they are missing or stale. `hooks: true` in .skillsrc registers it. It always exits 0; --verbose shows why it was silent.',
  allowsUnknownFlags: true,
  examples: [[`echo '{"prompt": "fix my flaky test"}' | skills hook claude`, '']],
  async run({ args: [agentId = ''], flags, out }) {
    try {
      const hooks = findAgent(agentId)?.hooks;
      if (!hooks) throw new Error(`"${agentId}" is not claude, codex, gemini or cursor`);
      const [event, { answerHook, answerWith, folderOfEvent, isStartEvent }] = await Promise.all([
        readEvent(),
        import('../../routing/hook.js'),
      ]);
      const text = isStartEvent(hooks, event) ? await startConversation(folderOfEvent(event, flags.cwd)) : undefined;
      const answer = text ? answerWith(text, hooks, hooks.start) : await answerHook(hooks, event, flags.cwd);
      if (answer) out.raw(`${JSON.stringify(answer)}\n`);
    } catch (error) {
      // The hook must exit 0 even now, because an agent takes any other exit code for a failed or blocked step.
      if (flags.verbose || process.stdin.isTTY) out.notices([warning('hook_failed', messageOf(error))]);
    }
    return true;
  },
};
