import type { Entry } from '../../content/entry.js';
import { objectOf, objectsOf, without, type JsonObject } from '../../content/json.js';
import { type Setup, type ToolChange, unlessEmpty } from '../../content/setup.js';

function readToolChange(block: JsonObject): ToolChange {
  const tool = objectOf(block.tool);
  const { name, server_name: server, mcp_server_name: definedServer } = objectOf(tool.definition ?? tool);
  return {
    tool: JSON.stringify([server ?? definedServer, name]),
    defines: tool.definition != null,
    source: without(block, ['cache_control']),
  };
}

export function readDirectives(message: JsonObject): Pick<Entry, 'isTurnScoped' | 'setup'> | undefined {
  if (message.role !== 'system') return undefined;
  const toolChanges = objectsOf(message.content)
    .filter(({ type }) => type === 'tool_addition' || type === 'tool_removal')
    .map(readToolChange);
  return {
    isTurnScoped: message.clear_at === 'next_user_message',
    setup: unlessEmpty({ toolChanges, effort: objectOf(message.output_config).effort }),
  };
}

export function writeSetup({ toolChanges, effort }: Setup): JsonObject {
  const content = toolChanges.map(({ source }) => source);
  return { role: 'system', content, output_config: effort == null ? undefined : { effort } };
}
