import type { Entry } from '../../content/entry.js';
import { objectOf, objectsOf, type JsonObject } from '../../content/json.js';
import { type Setup, type ToolChange, unlessEmpty } from '../../content/setup.js';

function readToolChange(source: JsonObject): ToolChange {
  return {
    tool: String(source.toolName ?? objectOf(source.tool).name),
    defines: source.tool != null,
    source,
  };
}

/** The options that `@ai-sdk/anthropic` turns into the fields of Anthropic's system messages. */
export function readDirectives(message: JsonObject): Pick<Entry, 'isTurnScoped' | 'setup'> | undefined {
  if (message.role !== 'system') return undefined;
  const { clearAt, toolChanges, effort } = objectOf(objectOf(message.providerOptions).anthropic);
  return {
    isTurnScoped: clearAt === 'next_user_message',
    setup: unlessEmpty({ toolChanges: objectsOf(toolChanges).map(readToolChange), effort }),
  };
}

export function writeSetup({ toolChanges, effort }: Setup): JsonObject {
  const changes = toolChanges.length === 0 ? undefined : toolChanges.map(({ source }) => source);
  return { role: 'system', content: '', providerOptions: { anthropic: { toolChanges: changes, effort } } };
}
