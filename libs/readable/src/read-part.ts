import type { JsonObject } from '#contracts';
import { camelCase, Fields, isObject } from './fields.js';
import { mediaParts } from './media.js';
import type { JsonPath, Part } from './part.js';
import { callParts, resultParts } from './tool-parts.js';

// Parts are told apart by the shape of their `type`, since providers keep adding tools that follow the same pattern.
const reasoningType = /^(reasoning([._].*)?|(redacted_)?thinking)$/;
const mediaType =
  /^((input_)?(image|file|audio)([_-](url|data|id|file-id))?|media|document|computer_screenshot)$/;
/** The group is the name of a hosted tool, as in `web_search_tool_result` or `shell_call_output`. */
const resultType =
  /^(?:tool[_-](?:result|error)|(?:function|custom_tool)_call_output|(.+?)(?:_tool_result|(?:_call)?_output))$/;
/** The group is the name of a hosted tool, as in `web_search_call`. */
const callType =
  /^(?:function|custom|(?:\w+_)?tool_use|tool-call|dynamic-tool|(?:function|custom_tool)_call|(.+)_call)$/;

/** One part of a message in any format, or one item of the Responses API. `path` leads to it in the message. */
export function readPart(part: unknown, path: JsonPath): Part[] {
  if (typeof part === 'string') return [{ kind: 'text', text: part, path }];
  if (!isObject(part)) return part == null ? [] : [{ kind: 'fields', value: part }];
  if (typeof part.type !== 'string') return untypedParts(part, path);
  const { type, ...others } = part;
  const fields = new Fields(others);

  if (type === 'step-start') return fields.rest();
  // A UI message names the tool in the type.
  if (type.startsWith('tool-') && fields.has('state')) return callParts(fields, type.slice('tool-'.length));
  if (reasoningType.test(type)) return reasoningParts(fields);
  if (mediaType.test(type)) return mediaParts(fields, type);
  if (type === 'refusal') return [...proseParts('refusal', fields.takeString('refusal')), ...fields.rest()];
  if (/^(\w+_)?text$/.test(type)) return textParts(fields, path);
  const [isResult, resultName] = resultType.exec(type) ?? [];
  if (isResult) return resultParts(fields, resultName, readContent);
  const [isCall, callName] = callType.exec(type) ?? [];
  if (isCall)
    return fields.has('name') || fields.has('toolName')
      ? callParts(fields, undefined, type)
      : callParts(fields, callName);
  return [{ kind: 'fields', label: type, value: others }];
}

export function proseParts(label: string, text: string | undefined): Part[] {
  return text ? [{ kind: 'prose', label, text }] : [];
}

export function citationParts(fields: Fields): Part[] {
  return [...fields.takeList('annotations'), ...fields.takeList('citations')].flatMap((citation): Part[] => {
    if (!isObject(citation)) return [{ kind: 'fields', label: 'citation', value: citation }];
    const cited = new Fields(citation);
    cited.unwrap('urlCitation');
    for (const name of ['type', 'startIndex', 'endIndex']) cited.take(name);
    return cited.rest('citation');
  });
}

/** The texts in a result or in reasoning cannot be edited, so their paths do not matter. */
function readContent(content: unknown[]): Part[] {
  return content.flatMap((part) => readPart(part, []));
}

function textParts(fields: Fields, path: JsonPath): Part[] {
  const text = fields.takeString('text');
  const said: Part[] = text === undefined ? [] : [{ kind: 'text', text, path: [...path, 'text'] }];
  return [...said, ...citationParts(fields), ...fields.rest()];
}

function reasoningParts(fields: Fields): Part[] {
  const own = [fields.takeString('thinking', 'text', 'summary') ?? []].flat();
  const parts = readContent([...own, ...fields.takeList('summary'), ...fields.takeList('content')]).flatMap(
    (part) => (part.kind === 'text' ? proseParts('reasoning', part.text) : part),
  );
  fields.take('encryptedContent', 'data');
  const shown = parts.length > 0 ? parts : proseParts('reasoning', '(not disclosed by the provider)');
  return [...shown, ...fields.rest()];
}

const geminiBodies = new Map<string, (fields: Fields) => Part[]>([
  ['functionCall', (fields) => callParts(fields)],
  ['toolCall', (fields) => callParts(fields, fields.takeString('toolType'))],
  ['executableCode', (fields) => callParts(fields, 'code_execution')],
  ['functionResponse', (fields) => resultParts(fields, undefined, readContent)],
  ['toolResponse', (fields) => resultParts(fields, fields.takeString('toolType'), readContent)],
  ['codeExecutionResult', (fields) => resultParts(fields, 'code_execution', readContent)],
  ['inlineData', (fields) => mediaParts(fields, 'file')],
  ['fileData', (fields) => mediaParts(fields, 'file')],
]);

/** Gemini's parts have no type. The field that holds the body tells what each is. */
function untypedParts(part: JsonObject, path: JsonPath): Part[] {
  const fields = new Fields(part);
  const isThought = fields.take('thought') === true;
  const text = fields.takeString('text');
  const said: Part[] =
    text && !isThought ? [{ kind: 'text', text, path: [...path, 'text'] }] : proseParts('reasoning', text);
  const bodies = Object.keys(part).flatMap((key) => {
    const read = geminiBodies.get(camelCase(key));
    const body = read && fields.takeObject(key);
    return body ? read(new Fields(body)) : [];
  });
  return [...said, ...bodies, ...fields.rest()];
}
