import type { JsonObject } from '#client';

export type JsonPath = readonly (string | number)[];

export type Part =
  | { readonly kind: 'text'; readonly text: string; readonly path: JsonPath }
  | { readonly kind: 'data'; readonly label: string; readonly text: string };

export interface ReadableMessage {
  readonly role: string;
  readonly parts: readonly Part[];
}

/** A message of any format, as a person reads it. What is not known is shown as JSON, never left out. */
export function readMessage(message: JsonObject): ReadableMessage {
  const content = geminiContentIn(message);
  if (content) return content;
  const { role, type } = message;
  // An item of the Responses API, such as a call, has no role and is its own content.
  if (typeof role !== 'string') {
    return { role: String(type).endsWith('_output') ? 'tool' : 'assistant', parts: [dataPart(message)] };
  }
  const field = message.parts === undefined ? 'content' : 'parts';
  const calls = [message.tool_calls, message.function_call].flat().filter(isObject);
  const extras = ['reasoning_content', 'reasoning', 'refusal'].flatMap((name): Part[] => {
    const text = message[name];
    return typeof text === 'string' ? [{ kind: 'data', label: name.replace('_content', ''), text }] : [];
  });
  return { role, parts: [...extras, ...contentParts(message[field], field), ...calls.map(callPart)] };
}

/** Gemini's content, which may lack a role, and may be stored inside its candidate or its whole response. */
function geminiContentIn(message: JsonObject): ReadableMessage | undefined {
  const at: JsonPath = Array.isArray(message.candidates)
    ? ['candidates', 0, 'content']
    : message.parts
      ? []
      : ['content'];
  const content = at.reduce<unknown>((value, key) => (isObject(value) ? value[key] : undefined), message);
  if (!isObject(content) || !isObject(content.parts)) return undefined;
  const parts = [content.parts].flat().filter(isObject);
  if (parts.some(({ type }) => type != null)) return undefined;
  const pathOf = (index: number): JsonPath => [
    ...at,
    'parts',
    ...(Array.isArray(content.parts) ? [index] : []),
    'text',
  ];
  const role =
    typeof content.role === 'string' && content.role !== '' ? content.role : at.length > 0 ? 'model' : 'user';
  return { role, parts: parts.flatMap((part, index) => geminiPart(part, pathOf(index))) };
}

/** Gemini's parts have no type, so each is labelled by the field that holds its body. */
function geminiPart({ text, thought, ...fields }: JsonObject, path: JsonPath): Part[] {
  if (typeof text === 'string' && text !== '')
    return [thought === true ? { kind: 'data', label: 'thought', text } : { kind: 'text', text, path }];
  return Object.entries(fields).flatMap(([type, body]) =>
    isObject(body) ? dataPart({ ...body, type, input: body.args ?? body.response ?? body.code }) : [],
  );
}

export function textsOf(message: JsonObject): string[] {
  return readMessage(message).parts.map(({ text }) => text);
}

function contentParts(content: unknown, field: string): Part[] {
  if (typeof content === 'string') return [{ kind: 'text', text: content, path: [field] }];
  if (!Array.isArray(content)) return [];
  return content.flatMap((part: unknown, index): Part[] => {
    if (!isObject(part) || part.type === 'step-start') return [];
    const isText = typeof part.text === 'string' && part.type !== 'reasoning';
    return [
      isText ? { kind: 'text', text: part.text as string, path: [field, index, 'text'] } : dataPart(part),
    ];
  });
}

function callPart(call: JsonObject): Part {
  return dataPart({ ...[call.function, call.custom, call].find(isObject), type: 'call' });
}

function dataPart({ type, ...fields }: JsonObject): Part {
  const name = fields.name ?? fields.toolName;
  const label = [type, name].filter((word) => typeof word === 'string').join(' · ');
  const isBoth = fields.input !== undefined && fields.output !== undefined;
  const { text, thinking, arguments: given, input, output, content, summary } = fields;
  const body = isBoth
    ? { input, output }
    : (text ?? thinking ?? given ?? input ?? output ?? content ?? summary);
  return { kind: 'data', label, text: typeof body === 'string' ? body : jsonOf(body ?? fields) };
}

/** Base64 and signatures are noise to a reader, so a long unbroken string is cut. */
export function jsonOf(value: unknown): string {
  const shorten = (_name: string, member: unknown): unknown =>
    typeof member === 'string' &&
    member.length > 400 &&
    /^(data:[^,]*,)?[\w+/=-]*$/.test(member.slice(0, 400))
      ? `${member.slice(0, 48)}… (${member.length} characters)`
      : member;
  return JSON.stringify(value, shorten, 2);
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null;
}
