import { convertToOpenAITool, isLangChainTool } from '@langchain/core/utils/function_calling';
import { type JSONSchema, toJsonSchema } from '@langchain/core/utils/json_schema';
import { replySchemaAsTool, withoutCredentials } from '../tool-definitions.js';

/** All that a model call defines beside its messages, for counting. */
export function toolsOf({
  tools,
  responseFormat,
}: {
  tools: readonly object[];
  responseFormat?: unknown;
}): object[] {
  const definitions = tools.map((tool) =>
    isLangChainTool(tool) ? convertToOpenAITool(tool) : withoutCredentials(tool),
  );
  return [...definitions, ...[responseFormat ?? []].flat().map(replyDefinitionOf)];
}

/** A `responseFormat` is a schema, or a strategy that holds a tool or a schema. */
function replyDefinitionOf(format: { tool?: object; schema?: object }): object {
  return format.tool ?? replySchemaAsTool(format.schema ?? toJsonSchema(format as JSONSchema));
}
