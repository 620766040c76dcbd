import type { Fingerprint } from '../fingerprint.js';
import { requireJson } from '../storable.js';
import {
  isFile,
  modelFile,
  modelResultPart,
  type TargetModel,
  storedFile,
  storedResultFile,
} from './files.js';
import type { Message, Part } from './sdk-types.js';

// Turnlog keeps ModelMessages. A middleware sees the stricter messages that the SDK makes of them for a provider.

/** Only the provider that wrote these under `ai` 7 can read them. */
const partsNewIn7 = new Set(['custom', 'reasoning-file']);

/** A message of a model's prompt. */
export function storedMessage(message: Message): Message {
  if (typeof message.content === 'string') return message;
  // The SDK shows a model only the approvals of the provider's own tools, and leaves out the field that says so.
  const content = message.content.map((part) =>
    part.type === 'tool-approval-response' ? { ...part, providerExecuted: true } : storedPart(part),
  );
  return { ...message, content };
}

/** The results with which a run ended, which no model has seen. */
export function storedResults(message: Message): Message {
  return { ...message, content: partsOf(message).map(storedPart) };
}

function storedPart(part: Part): Part {
  switch (part.type) {
    // An input or an output in JSON reaches the provider as JSON too, so storing it loses nothing.
    case 'tool-call':
      return part;
    case 'tool-result':
      return mapResultParts(part, (inner) => requireJson(storedResultFile(inner)));
    default:
      return requireJson(isFile(part) ? storedFile(part) : part);
  }
}

export function modelMessages(messages: readonly Message[], target: TargetModel): Message[] {
  return messages.flatMap((message) => {
    if (message.role === 'system') return message;
    const content = partsOf(message).flatMap((part) => modelPart(part, target));
    return content.length === 0 ? [] : { ...message, content };
  });
}

function modelPart(part: Part, target: TargetModel): Part | [] {
  if (target.major === 6 && partsNewIn7.has(part.type)) return [];
  switch (part.type) {
    case 'tool-approval-request':
      return [];
    case 'tool-approval-response':
      return part.providerExecuted ? part : [];
    case 'tool-result':
      return mapResultParts(part, (inner) => modelResultPart(inner, target));
    default:
      return isFile(part) ? modelFile(part, target) : part;
  }
}

function mapResultParts(result: Part, convert: (part: Part) => Part): Part {
  const output = result.output as Part;
  if (output.type !== 'content') return result;
  return { ...result, output: { ...output, value: (output.value as Part[]).map(convert) } };
}

/** What the model wrote, as the SDK would send it back in the next step. */
export function replyParts(content: readonly Part[]): Part[] {
  return content.flatMap(({ providerMetadata: providerOptions, ...part }): Part | [] => {
    const { type, text, toolCallId, toolName, providerExecuted } = part;
    switch (type) {
      case 'source':
        return [];
      case 'text':
        return text === '' && !providerOptions ? [] : { type, text, providerOptions };
      case 'tool-call': {
        const input = inputOf(String(part.input));
        return { type, toolCallId, toolName, input, providerExecuted, providerOptions };
      }
      case 'tool-result':
        return part.preliminary
          ? []
          : { type, toolCallId, toolName, output: outputOf(part), providerOptions };
      case 'tool-approval-request':
        return part;
      default:
        return storedPart({ ...part, providerOptions });
    }
  });
}

export function fingerprintOf(message: Message): Fingerprint {
  const { role } = message;
  const fieldsOf = (type: string, field: string): unknown[] =>
    partsOf(message).flatMap((part) => (part.type === type ? [part[field]] : []));
  const [calls, results] = [fieldsOf('tool-call', 'toolCallId'), fieldsOf('tool-result', 'toolCallId')];
  const text = calls.length + results.length > 0 ? undefined : textOf(message);
  return {
    role,
    key: JSON.stringify(text === undefined ? [calls, results] : [text, fieldsOf('file', 'data')]),
    text,
    endsTurn: role === 'assistant' && calls.every((id) => results.includes(id)),
  };
}

export function textOf(message: Message): string {
  return partsOf(message)
    .flatMap((part) => (part.type === 'text' ? String(part.text) : []))
    .join('\n');
}

function partsOf({ content }: Message): readonly Part[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** Arguments that are not JSON are stored as text. The server makes them valid when it builds a prompt. */
export function inputOf(json: string): unknown {
  try {
    return JSON.parse(json.trim() || '{}');
  } catch {
    return json;
  }
}

function outputOf({ result: value, isError }: Part): Part {
  return { type: isError ? 'error-json' : typeof value === 'string' ? 'text' : 'json', value };
}
