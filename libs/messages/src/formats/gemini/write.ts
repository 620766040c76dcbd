import type { Content as GeminiContent, Part as GeminiPart } from '@google/genai';
import { ownIdOf, textOf } from '../../content/entry.js';
import type { Call, Entry, Part, Result } from '../../content/entry.js';
import { objectOf, parseJson } from '../../content/json.js';
import { asSent } from '../codec/codec.js';
import { writeMedia } from './media.js';

function writeCall(call: Call): GeminiPart {
  const { source, name, thoughtSignature } = call;
  const args = objectOf(parseJson(call.arguments));
  const functionCall = { ...objectOf(source?.functionCall), id: ownIdOf(call), name, args };
  return { ...source, functionCall, thoughtSignature };
}

function writeResult(result: Result): GeminiPart {
  const { source, name = 'unknown', content, isError } = result;
  const identity = { id: ownIdOf(result), name };
  if (source) return { ...source, functionResponse: { ...objectOf(source.functionResponse), ...identity } };
  const response = { [isError ? 'error' : 'output']: textOf(content, '\n') };
  const parts = content.flatMap((part) => (part.kind === 'text' ? [] : (writePart(part) ?? [])));
  return { functionResponse: { ...identity, response, parts: parts.length === 0 ? undefined : parts } };
}

function writePart(part: Part): GeminiPart | undefined {
  if (part.kind === 'call') return writeCall(part);
  if (part.kind === 'result') return writeResult(part);
  if (part.source) return asSent(part.source);
  const { thoughtSignature } = part;
  if (part.kind === 'text') return { text: part.text, thoughtSignature };
  if (part.kind === 'reasoning') return { text: part.text, thought: true, thoughtSignature };
  return part.kind === 'attachment' ? { ...writeMedia(part), thoughtSignature } : undefined;
}

const roles = { system: 'system', user: 'user', tool: 'user', assistant: 'model' } as const;

export function write({ role, parts }: Entry): GeminiContent[] {
  return [{ role: roles[role], parts: parts.flatMap((part) => writePart(part) ?? []) }];
}

/** The `systemInstruction`: one content with the text of all instructions. */
export function writeSystem(instructions: readonly Entry[]): string | undefined {
  const texts = instructions.flatMap(({ parts }) => parts.filter((part) => part.kind === 'text'));
  const content: GeminiContent = { parts: texts.map(({ text }) => ({ text })) };
  return texts.length === 0 ? undefined : JSON.stringify(content);
}
