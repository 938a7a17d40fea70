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

export const hook: CommandSpec = {
  usage: 'hook [agent]',
  summary: 'tell an agent which skills match a prompt or an edit',
  description:
    'Read an event of claude, codex, gemini or cursor from stdin, and name the matching skills, once per conversation each. `hooks: true` in .skillsrc registers it. It always exits 0; --verbose shows why it was silent.',
  allowsUnknownFlags: true,
  examples: [[`echo '{"prompt": "fix my flaky test"}' | skills hook claude`, '']],
  async run({ args: [agentId = ''], flags, out }) {
    try {
      const hooks = findAgent(agentId)?.hooks;
      if (!hooks) throw new Error(`"${agentId}" is not claude, codex, gemini or cursor`);
      const [event, { answerHook }] = await Promise.all([readEvent(), import('../../routing/hook.js')]);
      const answer = await answerHook(hooks, event, flags.cwd);
      if (answer) out.raw(`${JSON.stringify(answer)}\n`);
    } catch (error) {
      // The hook must exit 0 even now, because an agent takes any other exit code for a failed or blocked step.
      if (flags.verbose || process.stdin.isTTY) out.notices([warning('hook_failed', messageOf(error))]);
    }
    return true;
  },
};
