import { textPart } from '../../content/entry.js';
import type { Call, Content, Entry, Part, Result, Role } from '../../content/entry.js';
import { extraFields, isObject, objectOf, objectsOf, stringOf, type JsonObject } from '../../content/json.js';
import { readMedia } from './media.js';
import { contentIn, partsIn, respelled } from './spelling.js';

function sourced(
  source: JsonObject,
  ...known: string[]
): Pick<Part, 'source' | 'extra' | 'thoughtSignature'> {
  const thoughtSignature = stringOf(source.thoughtSignature) || undefined;
  return { source, extra: extraFields(source, ['thought', ...known]), thoughtSignature };
}

/** Either of a call and its response may have an id that the other lacks, so they pair by name. */
function identityOf({ id, name }: JsonObject): Pick<Call, 'id' | 'name' | 'pairsBy'> {
  return { id: stringOf(id) || String(name), name: String(name), pairsBy: String(name) };
}

function readContent(source: JsonObject): Content {
  if (source.inlineData ?? source.fileData)
    return { ...readMedia(source), ...sourced(source, 'inlineData', 'fileData') };
  const data = extraFields(source, ['text', 'thought', 'thoughtSignature', 'partMetadata']);
  if (data && source.text === undefined) return { kind: 'opaque', source };
  return { kind: 'text', text: stringOf(source.text) ?? '', ...sourced(source, 'text') };
}

/** Google's convention is to put what a function returned under `output`, and its failure under `error`. */
function readOutcome(response: JsonObject): { text: string; isError: boolean } {
  const keys = Object.keys(response);
  const isWrapped = keys.length === 1 && (keys[0] === 'output' || keys[0] === 'error');
  const value = isWrapped ? response[keys[0]!] : response;
  return { text: stringOf(value) ?? JSON.stringify(value), isError: Boolean(response.error) };
}

function readResult(source: JsonObject): Result {
  const body = objectOf(source.functionResponse);
  const { text, isError } = readOutcome(objectOf(body.response));
  const content = [...(text === '' ? [] : [textPart(text)]), ...objectsOf(body.parts).map(readContent)];
  return { kind: 'result', ...identityOf(body), content, isError, ...sourced(source, 'functionResponse') };
}

function readPart(source: JsonObject, role: Role): Part {
  if (source.functionResponse) return readResult(source);
  if (isObject(source.functionCall)) {
    const call = {
      ...identityOf(source.functionCall),
      arguments: JSON.stringify(source.functionCall.args ?? {}),
    };
    return { kind: 'call', ...call, ...sourced(source, 'functionCall') };
  }
  const content = readContent(source);
  if (source.thought !== true || role !== 'assistant' || content.kind === 'opaque') return content;
  return {
    kind: 'reasoning',
    vendor: 'google',
    text: stringOf(source.text) ?? '',
    ...sourced(source, 'text'),
  };
}

/** The part as the API takes it, or the part itself where nothing is wrong with it. */
function corrected(part: JsonObject): JsonObject {
  const body = part.functionResponse;
  if (isObject(body) && !isObject(body.response)) {
    const response = body.response === undefined ? {} : { output: body.response };
    return { ...part, functionResponse: { ...body, response } };
  }
  // A stream can end with a signature alone, but each part of a request must hold some data.
  const hasData = extraFields(part, ['thought', 'thoughtSignature', 'partMetadata']) !== undefined;
  return hasData ? part : { text: '', ...part };
}

export function read(message: JsonObject): Entry[] {
  const content = contentIn(message);
  const stored = partsIn(content);
  const sources = stored.map((part) => corrected(objectOf(respelled(part))));
  const speaker = content.role === 'model' ? 'assistant' : content.role === 'system' ? 'system' : 'user';
  const parts = sources.map((source) => readPart(source, speaker));
  const role = parts.some((part) => part.kind === 'result') ? 'tool' : speaker;
  const faulty =
    Object.keys(message).length !== 2 ||
    !Array.isArray(message.parts) ||
    (speaker === 'user' && message.role !== 'user') ||
    sources.some((source, index) => source !== stored[index]);
  return [{ role, parts, verbatim: !faulty, faulty }];
}
