import type { ModelRequest } from '@openai/agents';
import { replySchemaAsTool, withoutCredentials } from '../tool-definitions.js';

/** All that a request defines beside its items, for counting. Function tools and handoffs are as the API gets them. */
export function toolsOf({ tools, handoffs, outputType }: ModelRequest): object[] {
  return [
    ...tools.map(definitionOf),
    ...handoffs.map((handoff) => ({
      type: 'function',
      name: handoff.toolName,
      description: handoff.toolDescription,
      parameters: handoff.inputJsonSchema,
      strict: handoff.strictJsonSchema,
    })),
    ...(outputType === 'text' ? [] : [replySchemaAsTool(outputType.schema)]),
  ];
}

function definitionOf(tool: ModelRequest['tools'][number]): object {
  if (tool.type === 'hosted_tool') return withoutCredentials(tool);
  if (tool.type !== 'function') return { type: tool.type, name: tool.name };
  const { type, name, description, parameters, strict } = tool;
  return { type, name, description, parameters, strict };
}
