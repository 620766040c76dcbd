import { isObject, objectOf, objectsOf, parseJson, stringOf } from '../content/json.js';
import type { Encoding } from './encoding.js';
import { isWithin, performJob } from './token-counts.js';

const listTokens = 12;
const toolTokens = 7;
const memberTokens = 3;

function schemaTokens(schema: unknown, encoding: Pick<Encoding, 'count'>): number {
  if (!isObject(schema)) return 0;
  const values: unknown[] = Array.isArray(schema.enum) ? schema.enum : [];
  const properties = Object.entries(objectOf(schema.properties));
  let tokens = (properties.length > 0 ? memberTokens : 0) + schemaTokens(schema.items, encoding);
  for (const value of values)
    tokens += memberTokens + encoding.count(stringOf(value) ?? JSON.stringify(value));
  for (const [name, property] of properties) {
    const { type, description } = objectOf(property);
    const line = `${name}:${stringOf(type) ?? ''}:${stringOf(description) ?? ''}`;
    tokens += memberTokens + encoding.count(line) + schemaTokens(property, encoding);
  }
  return tokens;
}

/**
 * The tokens of a list of tool definitions, or of a map of them by name. OpenAI's formula is known only
 * for simple schemas and other providers read the JSON, so the larger of the two counts.
 */
export function definitionTokens(tools: unknown, encoding: Pick<Encoding, 'count'>): number {
  const listed = objectsOf(isObject(tools) ? Object.values(tools) : tools);
  // One of Gemini's tools declares many functions.
  const definitions = listed.flatMap((tool) =>
    objectsOf(tool.functionDeclarations ?? tool.function_declarations ?? [tool]),
  );
  if (definitions.length === 0) return 0;
  const byFormula = definitions.reduce((sum, tool) => {
    const { name, description, parameters, input_schema, inputSchema, parametersJsonSchema } = objectOf(
      tool.function ?? tool,
    );
    const heading = encoding.count(`${stringOf(name) ?? ''}:${stringOf(description) ?? ''}`);
    const schema = parameters ?? input_schema ?? inputSchema ?? parametersJsonSchema;
    return sum + toolTokens + heading + schemaTokens(schema, encoding);
  }, listTokens);
  return Math.max(byFormula, listTokens + encoding.count(JSON.stringify(tools)));
}

/** `definitionTokens` for a JSON text, as one job. NaN where the text is neither a list nor a map. */
export function countDefinitions(json: string, encoding: Encoding): number {
  return performJob({ kind: 'tools', encoding: encoding.name, text: json }, (maxBytes) => {
    if (!isWithin(json, maxBytes)) return undefined;
    const tools = parseJson(json);
    return typeof tools === 'object' ? definitionTokens(tools, encoding) : NaN;
  });
}
