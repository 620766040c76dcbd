import { Fields, isEmpty, isObject } from './fields.js';
import type { Part, ToolPart } from './part.js';

type Tool = Pick<ToolPart, 'name' | 'callId'>;

/** Reads a list of texts and files in a result. */
type ReadContent = (content: unknown[]) => Part[];

/** A call. Tools that a provider hosts, and the tool parts of UI messages, hold their outcome too. */
export function callParts(fields: Fields, typeName?: string, type?: string): Part[] {
  fields.unwrap('function', 'custom');
  const tool = toolOf(fields, typeName);
  const input = fields.take(
    'arguments',
    'input',
    'args',
    'rawInput',
    'action',
    'operation',
    'queries',
    'code',
  );
  const output = fields.take('output', 'outputs', 'result', 'results');
  const error = fields.take('error', 'errorText');
  const state = fields.takeString('state', 'status');
  const caller = fields.takeObject('caller');

  const parts: Part[] = [{ ...toolPart('call', tool, input), type }];
  if (output !== undefined || state === 'output-available') parts.push(outcome(tool, output ?? null));
  if (error !== undefined || state === 'failed' || state === 'output-error')
    parts.push(toolPart('error', tool, error));
  else if (state === 'output-denied') parts.push(toolPart('denied', tool, undefined));
  else if (state !== undefined && state !== 'completed' && state !== 'output-available')
    parts.push({ kind: 'fields', value: { state } });
  if (caller && caller.type !== 'direct') parts.push({ kind: 'fields', value: { caller } });
  return [...parts, ...fields.rest()];
}

export function resultParts(fields: Fields, typeName: string | undefined, readContent: ReadContent): Part[] {
  const tool = toolOf(fields, typeName);
  const geminiOutcome = fields.takeString('outcome');
  const isFlagged = fields.take('isError') === true || (geminiOutcome ?? 'OUTCOME_OK') !== 'OUTCOME_OK';
  // Gemini's `response` is the tool's own data, however much it looks like the wrapper of another format.
  const response = fields.takeObject('response');
  const body = response ?? fields.take('output', 'content', 'response', 'result');
  const error = fields.take('error');
  const files = readContent(fields.takeList('parts'));
  const results = response
    ? [outcome(tool, response, isFlagged)]
    : bodyParts(tool, body, isFlagged, readContent);
  return [
    ...(body === undefined && error !== undefined ? [] : results),
    ...(error === undefined ? [] : [toolPart('error', tool, error)]),
    ...(isFlagged && geminiOutcome ? [{ kind: 'fields', value: { outcome: geminiOutcome } } as const] : []),
    ...files,
    ...fields.rest(),
  ];
}

function bodyParts(tool: Tool, body: unknown, isFlagged: boolean, readContent: ReadContent): Part[] {
  if (isContentList(body)) {
    const content = readContent(body).map((part) =>
      part.kind === 'text' ? outcome(tool, part.text, isFlagged) : part,
    );
    return content[0]?.kind === 'tool' ? content : [outcome(tool, undefined, isFlagged), ...content];
  }
  // The AI SDK wraps an output in an object whose type says how the call ended.
  const type = isObject(body) ? body.type : undefined;
  if (!isObject(body) || typeof type !== 'string') return [outcome(tool, body, isFlagged)];
  const wrapper = new Fields({ ...body, type: undefined });
  if (type === 'execution-denied')
    return [toolPart('denied', tool, wrapper.take('reason')), ...wrapper.rest()];
  if (!/^(content|(error-)?(text|json))$/.test(type) || !('value' in body))
    return [outcome(tool, body, isFlagged)];
  const value = wrapper.take('value') ?? null;
  const parts =
    type === 'content'
      ? bodyParts(tool, value, isFlagged, readContent)
      : [outcome(tool, value, isFlagged || type.startsWith('error'))];
  return [...parts, ...wrapper.rest()];
}

/** Whether it is a list of parts that are texts and files. Any other list is the tool's own data. */
function isContentList(value: unknown): value is unknown[] {
  const isContent = (item: unknown): boolean =>
    isObject(item) && /^(input_|output_)?(text|image|file|media|document)(-\w+)*$/.test(String(item.type));
  return Array.isArray(value) && value.some(isContent);
}

/** MCP, Gemini and Anthropic's own tools each report a failure inside the result. */
function outcome(tool: Tool, value: unknown, isFlagged = false): ToolPart {
  const { isError, error, type } = isObject(value) ? value : ({} as Record<string, unknown>);
  const hasError = Boolean(error) && !isEmpty(error);
  const hasFailed = isError === true || hasError || (typeof type === 'string' && type.endsWith('_error'));
  return toolPart(isFlagged || hasFailed ? 'error' : 'result', tool, value);
}

function toolOf(fields: Fields, typeName: string | undefined): Tool {
  fields.take('type');
  return {
    name: fields.takeString('name', 'toolName') ?? typeName,
    callId: fields.takeString('callId', 'toolCallId', 'toolUseId', 'id'),
  };
}

function toolPart(label: ToolPart['label'], tool: Tool, value: unknown): ToolPart {
  return { kind: 'tool', label, ...tool, value };
}
