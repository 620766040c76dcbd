import type { JsonObject } from '#contracts';
import { objectOf, objectsOf, parseJson, stringOf } from '#messages';
import { joinDeltas } from './join-deltas.js';
import type { Provider, ReplyReader } from './provider.js';
import { StreamedCalls } from './streamed-calls.js';

const cutOffReasons = new Set<unknown>(['length', 'content_filter']);

/** Servers differ in which unused fields they send as null, and may do so only in a stream. */
function withoutNulls(fields: unknown): JsonObject {
  return Object.fromEntries(Object.entries(objectOf(fields)).filter(([, value]) => value != null));
}

/** Fills in the fields that the format requires, which a call lacks if its stream was cut off. */
function completedCall({ index: _index, ...call }: JsonObject): JsonObject {
  const known = { id: '', ...withoutNulls(call) };
  if (call.type === 'custom')
    return { ...known, custom: { name: '', input: '', ...withoutNulls(call.custom) } };
  return {
    ...known,
    type: call.type || 'function',
    function: { name: '', arguments: '', ...withoutNulls(call.function) },
  };
}

/**
 * The reply in the shape that a later request accepts. That allows only an audio's id, so its transcript is the text.
 */
function storedReply(fields: JsonObject, calls: readonly JsonObject[]): JsonObject {
  const { role: _role, annotations, audio, ...rest } = withoutNulls(fields);
  const { id, transcript } = withoutNulls(audio);
  return {
    role: 'assistant',
    content: null,
    ...rest,
    ...(transcript !== undefined && !rest.content && { content: transcript }),
    // OpenAI sends an empty list with every reply, and a stricter server would refuse it in a later prompt.
    ...(objectsOf(annotations).length > 0 && { annotations }),
    ...(id !== undefined && { audio: { id } }),
    ...(calls.length > 0 && { tool_calls: calls.map(completedCall) }),
  };
}

/** If the request asks for several choices, only the first is kept. */
class ChatReader implements ReplyReader {
  progress: ReplyReader['progress'] = 'open';
  finish: ReplyReader['finish'] = 'complete';
  model: string | undefined;
  /** An answer that is not streamed counts as one delta. */
  private readonly deltas: JsonObject[] = [];
  private readonly streamedCalls = new StreamedCalls();
  private wholeCalls: JsonObject[] | undefined;
  private readonly finishedChoices = new Set<unknown>();

  constructor(private readonly choiceCount: number) {}

  get messages(): JsonObject[] {
    const message = storedReply(joinDeltas(this.deltas), this.wholeCalls ?? this.streamedCalls.joined);
    const hasContent = Object.entries(message).some(([name, value]) => name !== 'role' && Boolean(value));
    return hasContent || this.progress === 'closed' ? [message] : [];
  }

  readEvent(data: string): void {
    if (data.trim() === '[DONE]') return void (this.progress = 'closed');
    this.readChoices(objectOf(parseJson(data)), 'delta');
    if (this.progress === 'open' && this.finishedChoices.size >= this.choiceCount) this.progress = 'finished';
  }

  readWhole(answer: JsonObject): void {
    this.readChoices(answer, 'message');
    if (this.progress === 'open') this.progress = objectsOf(answer.choices).length > 0 ? 'closed' : 'failed';
  }

  private readChoices({ error, model, choices }: JsonObject, field: 'delta' | 'message'): void {
    if (error) this.progress = 'failed';
    this.model = stringOf(model) || this.model;
    for (const choice of objectsOf(choices)) {
      const index = choice.index ?? 0;
      if (choice.finish_reason) this.finishedChoices.add(index);
      if (index !== 0) continue;
      if (choice.finish_reason === 'error') this.progress = 'failed';
      if (cutOffReasons.has(choice.finish_reason)) this.finish = 'stopped';
      const { tool_calls: calls, ...rest } = objectOf(choice[field]);
      this.deltas.push(rest);
      if (field === 'message') this.wholeCalls = objectsOf(calls);
      else for (const piece of objectsOf(calls)) this.streamedCalls.add(piece);
    }
  }
}

export const openai: Provider = {
  format: 'openai',
  operation: 'proxyOpenai',
  upstream: {
    name: 'openai',
    routeHint: 'chat completions and responses, under the base URL /proxy/openai/v1',
    variable: 'TURNLOG_PROXY_OPENAI_URL',
    basePathOf: (base) => base,
    passedThrough: [
      'GET models',
      'GET models/{model}',
      'POST embeddings',
      'POST moderations',
      'POST images/generations',
      'POST audio/speech',
      'POST audio/transcriptions',
      'POST files',
      'POST conversations',
      'POST responses/input_tokens',
      'POST responses/compact',
      'GET responses/{id}',
      'DELETE responses/{id}',
    ],
  },
  path: 'chat/completions',
  messagesField: 'messages',
  promptFields: ['functions', 'response_format'],
  outputCapFields: ['max_completion_tokens', 'max_tokens'],
  allowsPrefill: false,
  readerFor: ({ n }) => new ChatReader(typeof n === 'number' && n > 1 ? n : 1),
  errorBody: ({ status, code, detail, path = null, requiredTokens }) => ({
    error: {
      message: detail,
      type: status >= 500 ? 'server_error' : status === 429 ? 'rate_limit_error' : 'invalid_request_error',
      param: path,
      code,
      requiredTokens,
    },
  }),
  errorEvent: (data) => ({ data }),
};
