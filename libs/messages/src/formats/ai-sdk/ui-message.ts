import { z } from 'zod';
import { objectOf, objectsOf, stringOf, type JsonObject } from '../../content/json.js';
import { byType, picked } from '../codec/schema.js';

/** The format that takes UI messages. */
export const uiFormat = 'ai-sdk';

export function isToolPart({ type }: JsonObject): boolean {
  return type === 'dynamic-tool' || (stringOf(type)?.startsWith('tool-') ?? false);
}

const toolPart = z.object({ toolCallId: z.string(), state: z.string() });
const otherPart = byType({
  text: z.object({ text: z.string() }),
  reasoning: z.object({ text: z.string() }),
  file: z.object({ url: z.string(), mediaType: z.string() }),
});

export const uiMessageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant']),
  parts: z.array(picked((part) => (isToolPart(objectOf(part)) ? toolPart : otherPart))),
});

export function isUiMessage(message: JsonObject): boolean {
  return message.parts != null;
}

function modelPart(part: JsonObject, role: unknown): JsonObject[] {
  const { type, text, mediaType, filename, url, providerMetadata: providerOptions } = part;
  if (type === 'text' || (type === 'reasoning' && role === 'assistant'))
    return [{ type, text, providerOptions }];
  return type === 'file' ? [{ type, mediaType, filename, data: url, providerOptions }] : [];
}

function outputOf(part: JsonObject): JsonObject | undefined {
  switch (part.state) {
    case 'output-available':
      if (typeof part.output === 'string') return { type: 'text', value: part.output };
      return { type: 'json', value: part.output ?? null };
    case 'output-error':
      return { type: 'error-text', value: stringOf(part.errorText) ?? '' };
    case 'output-denied':
      return { type: 'execution-denied', reason: stringOf(objectOf(part.approval).reason) };
    default:
      return undefined;
  }
}

interface Step {
  readonly reply: JsonObject[];
  readonly answers: JsonObject[];
}

function addToolPart(part: JsonObject, { reply, answers }: Step): void {
  const { toolCallId, providerExecuted, callProviderMetadata: providerOptions } = part;
  const toolName =
    part.type === 'dynamic-tool' ? (stringOf(part.toolName) ?? '') : String(part.type).slice(5);
  const input = part.input ?? part.rawInput ?? {};
  reply.push({ type: 'tool-call', toolCallId, toolName, input, providerExecuted, providerOptions });

  const { id: approvalId, approved, reason, signature, inputSchemaInput } = objectOf(part.approval);
  if (typeof approvalId === 'string') {
    reply.push({ type: 'tool-approval-request', approvalId, toolCallId, signature, inputSchemaInput });
    if (approved != null) {
      answers.push({ type: 'tool-approval-response', approvalId, approved, reason, providerExecuted });
    }
  }

  const output = outputOf(part);
  if (!output) return;
  const result = { type: 'tool-result', toolCallId, toolName, output };
  if (providerExecuted !== true) answers.push({ ...result, providerOptions });
  else reply.push({ ...result, providerOptions: part.resultProviderMetadata ?? providerOptions });
}

/** The ModelMessages that a UIMessage stands for: for a reply, an assistant and a tool message per step. */
export function modelMessagesOf({ role, parts }: JsonObject): JsonObject[] {
  if (role !== 'assistant')
    return [{ role, content: objectsOf(parts).flatMap((part) => modelPart(part, role)) }];
  const steps: Step[] = [{ reply: [], answers: [] }];
  for (const part of objectsOf(parts)) {
    const step = steps.at(-1)!;
    if (part.type === 'step-start') steps.push({ reply: [], answers: [] });
    else if (!isToolPart(part)) step.reply.push(...modelPart(part, role));
    else if (part.state !== 'input-streaming') addToolPart(part, step);
  }
  const messages = steps
    .flatMap(({ reply, answers }) => [
      { role, content: reply },
      { role: 'tool', content: answers },
    ])
    .filter(({ content }) => content.length > 0);
  return messages.length > 0 ? messages : [{ role, content: [] }];
}
