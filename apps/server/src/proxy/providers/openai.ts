import type { JsonObject } from '#contracts';
import { isObject, objectOf, objectsOf, parseJson, stringOf } from '#messages';
import type { Provider, ReplyReader } from './provider.js';

const cutOffReasons = new Set<unknown>(['length', 'content_filter']);
/** Strings that come in pieces. Servers repeat the others, such as `role` and `id`, in every chunk. */
const pieceFields = new Set([
  'content',
  'refusal',
  'reasoning',
  'reasoning_content',
  'arguments',
  'input',
  'transcript',
  'data',
]);

/** A copy, so that a field named `__proto__` stays a field. */
function joined(before: JsonObject, delta: JsonObject): JsonObject {
  const members = new Map(Object.entries(before));
  for (const [name, piece] of Object.entries(delta)) {
    const known = members.get(name);
    if (piece === null || (piece === '' && known !== undefined)) continue;
    if (typeof piece === 'string' && pieceFields.has(name))
      members.set(name, (stringOf(known) ?? '') + piece);
    else if (Array.isArray(piece)) members.set(name, Array.isArray(known) ? known.concat(piece) : piece);
    else members.set(name, isObject(piece) ? joined(objectOf(known), piece) : piece);
  }
  return Object.fromEntries(members);
}

/** A call that broke off early can lack what the format requires. */
function wholeCall(call: JsonObject): JsonObject {
  return call.type === 'custom'
    ? { id: '', ...call, custom: { name: '', input: '', ...objectOf(call.custom) } }
    : {
        id: '',
        type: 'function',
        ...call,
        function: { name: '', arguments: '', ...objectOf(call.function) },
      };
}

/** Of several choices it keeps the first. */
class ChatReader implements ReplyReader {
  progress: ReplyReader['progress'] = 'open';
  finish: ReplyReader['finish'] = 'complete';
  model: string | undefined;
  private said: JsonObject = {};
  private readonly calls: JsonObject[] = [];
  private readonly placeOfIndex = new Map<unknown, number>();
  private readonly finishedChoices = new Set<unknown>();

  constructor(private readonly choiceCount: number) {}

  get message(): JsonObject | undefined {
    // A strict server refuses these two in a request.
    const { annotations: _annotations, audio, role: _role, ...said } = this.said;
    const { id, transcript } = objectOf(audio);
    const message = {
      role: 'assistant',
      content: transcript ?? null,
      ...said,
      ...(id !== undefined && { audio: { id } }),
      ...(this.calls.length > 0 && { tool_calls: this.calls.map(wholeCall) }),
    };
    const hasSpoken = this.calls.length > 0 || Boolean(transcript) || Object.values(said).some(Boolean);
    return hasSpoken || this.progress === 'closed' ? message : undefined;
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
      const { tool_calls: calls, ...said } = objectOf(choice[field]);
      this.said = joined(this.said, said);
      for (const { index: at, ...call } of objectsOf(calls)) {
        if (field === 'message') this.calls.push(call);
        else this.joinCall(at, call);
      }
    }
  }

  /** Some servers give no `index`, or the same one to every call. Then a new id begins a new call. */
  private joinCall(index: unknown, piece: JsonObject): void {
    const known = this.placeOfIndex.get(index) ?? this.calls.length;
    const id = this.calls[known]?.id;
    const place = id && piece.id && id !== piece.id ? this.calls.length : known;
    this.placeOfIndex.set(index, place);
    this.calls[place] = joined(this.calls[place] ?? {}, piece);
  }
}

export const openai: Provider = {
  format: 'openai',
  operation: 'proxyOpenai',
  route: '/proxy/openai/v1/chat/completions',
  variable: 'TURNLOG_PROXY_OPENAI_URL',
  upstreamPath: (base) => `${base}/chat/completions`,
  promptFields: ['functions', 'response_format'],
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
  errorEvent: '',
};
