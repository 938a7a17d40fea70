import { workingFolder } from '../../project/locate.js';
import type { CommandSpec } from '../command.js';

export const mcp: CommandSpec = {
  usage: 'mcp',
  summary: 'serve the skills to an agent over MCP, on stdio',
  description:
    'Serve the skills and workflows over MCP on stdio, read-only. `mcp: {enabled: true}` in .skillsrc registers it with your agents.',
  examples: [['skills mcp --cwd /path/to/project', "in a client's own config"]],
  async run({ flags }) {
    const { serve } = await import('../../mcp/server.js');
    await serve({ cwd: workingFolder(flags) });
    return true;
  },
};
