import { HOOKS } from '../../src/agents/hooks.js';

/** The command that a project's settings give an agent for the start of a conversation. */
export function hookCommandOf(p, agent) {
  const [item] = p.json(HOOKS[agent].file).hooks[HOOKS[agent].start];
  return (item.hooks?.[0] ?? item).command;
}

/** An event for the edit of a file, which every agent's hook understands. */
export const editEvent = (path) => JSON.stringify({ tool_input: { file_path: path } });

export const MCP_HANDSHAKE = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/call', params: { name: 'list_categories', arguments: {} } },
]
  .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  .join('');
