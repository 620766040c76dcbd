import type { Command } from 'commander';
import { type AgentToolName, agentToolNames, AgentTools } from '#client';
import { clientCommand, type ClientOptions, connect, positiveNumber } from './terminal/command.js';

interface McpOptions extends ClientOptions {
  readonly conversation?: string;
  readonly user?: string;
  readonly tools?: AgentToolName[];
  readonly maxResultChars?: number;
  readonly noteTokens?: number;
}

export function addMcpCommand(program: Command): void {
  clientCommand(program, 'mcp', {
    summary: 'Serve the agent tools over MCP, on standard input and output',
    details:
      'It calls a running server. Without --conversation or --user, the model can name any conversation ' +
      `of the key's tenant, and cannot change a user's memories. The tools are ${agentToolNames.join(', ')}.`,
    examples: ['mcp --conversation chat-42', 'mcp --user alice --tools memory_search,memory_read'],
  })
    .option('--conversation <id>', 'reach only this conversation')
    .option('--user <id>', "reach only this user's conversations")
    .option('--tools <names>', 'offer only these, with commas between', (names) => names.split(','))
    .option('--max-result-chars <n>', 'the most characters in one result (default: 8000)', positiveNumber)
    .option('--note-tokens <n>', "the most tokens for the model's pins (default: 500)", positiveNumber)
    .action(async (options: McpOptions) => {
      const { conversation: conversationId, user: userId, tools, maxResultChars, noteTokens } = options;
      const settings = { conversationId, userId, wholeTenant: true, tools, maxResultChars, noteTokens };
      const agentTools = new AgentTools(connect(options), settings);
      const [{ McpServer }, { StdioServerTransport }] = await Promise.all([
        import('@modelcontextprotocol/sdk/server/mcp.js'),
        import('@modelcontextprotocol/sdk/server/stdio.js'),
      ]);
      const server = new McpServer({ name: 'turnlog', version: program.version() ?? '' });
      agentTools.addTo(server);
      // The process lives until its input ends and the last call has been answered.
      await server.connect(new StdioServerTransport());
    });
}
