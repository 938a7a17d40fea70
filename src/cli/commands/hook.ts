import { addAbortSignal } from 'node:stream';
import { findAgent } from '../../agents/table.js';
import { messageOf, warning } from '../../base/errors.js';
import { parseJson } from '../../base/text.js';
import type { CommandSpec } from '../command.js';

const PATIENCE_MS = 3000;

/** Stops at a whole JSON document, since an agent may keep the pipe open. */
async function readEvent(): Promise<unknown> {
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin.isTTY
    ? []
    : addAbortSignal(AbortSignal.timeout(PATIENCE_MS), process.stdin)) {
    chunks.push(chunk as Buffer);
    const event = /\}\s*$/.test((chunk as Buffer).subarray(-8).toString())
      ? parseJson(new TextDecoder().decode(Buffer.concat(chunks)))
      : undefined;
    if (event !== undefined) return event;
  }
  return undefined;
}

export const hook: CommandSpec = {
  usage: 'hook [agent]',
  summary: 'tell an agent which skills match a prompt or an edit',
  description:
    'Read an event of claude, codex, gemini or cursor from stdin, and name the matching skills, once per conversation each. `hooks: true` in .skillsrc registers it. It always exits 0; --verbose shows why it was silent.',
  passesFlags: true,
  examples: [[`echo '{"prompt": "fix my flaky test"}' | skills hook claude`, '']],
  async run({ args: [id = ''], flags, out }) {
    try {
      const hooks = findAgent(id)?.hooks;
      if (!hooks) throw new Error(`"${id}" is not claude, codex, gemini or cursor`);
      const [event, { answerHook }] = await Promise.all([readEvent(), import('../../routing/hook.js')]);
      const answer = await answerHook(hooks, event, flags.cwd);
      if (answer) out.raw(`${JSON.stringify(answer)}\n`);
    } catch (error) {
      // To an agent, any other exit code is a failed or a blocked step.
      if (flags.verbose || process.stdin.isTTY) out.notices([warning('hook_failed', messageOf(error))]);
    }
    return true;
  },
};
