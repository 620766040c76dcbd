import { type JsonObject, JsonText, writeJson } from '#contracts';
import { isObject, leavingCacheMarksFor, objectOf, objectsOf, parseJson, stringOf } from '#messages';
import { joinDeltas } from './join-deltas.js';
import type { OutgoingRequest, Provider, ReplyReader } from './provider.js';

const cutOffReasons = new Set<unknown>(['max_tokens', 'model_context_window_exceeded', 'refusal']);

const errorTypes: Partial<Record<number, string>> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
};

/** The block that a `content_block_start` began, then what each of its deltas adds. */
type BlockPieces = JsonObject[];

/** `estimated_tokens` only tells of progress. It is no field of a block, and a request with it is refused. */
function pieceOf({ type, estimated_tokens: _progress, ...fields }: JsonObject): JsonObject {
  return type === 'citations_delta' ? { citations: [fields.citation] } : fields;
}

/** Input that was cut off is not valid JSON, so such a call keeps the empty input that it began with. */
function blockOf(pieces: BlockPieces): JsonObject {
  const { partial_json: input, ...block } = joinDeltas(pieces);
  const json = stringOf(input) ?? '';
  return isObject(parseJson(json)) ? { ...block, input: new JsonText(json) } : block;
}

/** The model continues the prefill, so the two are stored as one message. */
function afterPrefill(prefill: string | undefined, blocks: JsonObject[]): JsonObject[] {
  if (prefill === undefined) return blocks;
  const { content } = objectOf(parseJson(prefill));
  const begun = typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);
  const [last, first] = [begun.at(-1), blocks[0]];
  if (last?.type !== 'text' || first?.type !== 'text') return [...begun, ...blocks];
  return [
    ...begun.slice(0, -1),
    { ...first, text: String(last.text) + String(first.text) },
    ...blocks.slice(1),
  ];
}

class MessageReader implements ReplyReader {
  progress: ReplyReader['progress'] = 'open';
  finish: ReplyReader['finish'] = 'complete';
  model: string | undefined;
  private readonly blocks = new Set<BlockPieces>();
  /** Some servers use an index again, so it names only the latest block that had it. */
  private readonly blockAt = new Map<unknown, BlockPieces>();

  constructor(private readonly prefill: string | undefined) {}

  get messages(): JsonObject[] {
    const blocks = Array.from(this.blocks, blockOf);
    const hasContent = blocks.some(({ type, text }) => type !== 'text' || text !== '');
    if (!hasContent && this.progress !== 'closed') return [];
    return [{ role: 'assistant', content: afterPrefill(this.prefill, blocks) }];
  }

  readEvent(data: string): void {
    const { type, index, message, content_block: begun, delta, incomplete } = objectOf(parseJson(data));
    switch (type) {
      case 'message_start':
        return this.readMessage(objectOf(message));
      case 'content_block_start':
        return void this.startBlock(index, objectOf(begun));
      case 'content_block_delta':
        return this.addDelta(index, objectOf(delta));
      case 'content_block_stop':
        // The provider leaves an incomplete block out of the reply, and refuses it in a request.
        if (incomplete === true) this.blocks.delete(this.blockAt.get(index) ?? []);
        return;
      case 'message_delta':
        return this.readStop(objectOf(delta));
      case 'message_stop':
        return void (this.progress = 'closed');
      case 'error':
        return void (this.progress = 'failed');
      default:
    }
  }

  readWhole(answer: JsonObject): void {
    this.readMessage(answer);
    this.readStop(answer);
    this.progress = Array.isArray(answer.content) ? 'closed' : 'failed';
  }

  private readMessage({ model, content }: JsonObject): void {
    this.model = stringOf(model);
    for (const [index, block] of objectsOf(content).entries()) this.startBlock(index, block);
  }

  private startBlock(index: unknown, block: JsonObject): BlockPieces {
    const pieces = [block];
    this.blocks.add(pieces);
    this.blockAt.set(index, pieces);
    return pieces;
  }

  private addDelta(index: unknown, delta: JsonObject): void {
    // Text and thinking need nothing from a start event, so they are kept even where a server sends none.
    const [, type] = /^(text|thinking)_delta$/.exec(String(delta.type)) ?? [];
    const pieces = this.blockAt.get(index) ?? (type ? this.startBlock(index, { type }) : undefined);
    pieces?.push(pieceOf(delta));
  }

  private readStop({ stop_reason: reason }: JsonObject): void {
    if (reason) this.progress = 'finished';
    if (cutOffReasons.has(reason)) this.finish = 'stopped';
  }
}

/** The API allows only a few `cache_control` marks in a request. Those outside the messages are kept first. */
function withinCacheMarkLimit(request: OutgoingRequest): OutgoingRequest {
  const { fields, messages, sentFields } = request;
  if (!messages.some((json) => json.includes('cache_control'))) return request;
  const blocks = [fields.system, fields.tools].flatMap((value) => parseJson(writeJson(value)));
  const { cache_control } = sentFields;
  return { ...request, messages: leavingCacheMarksFor([...blocks, { cache_control }], messages) };
}

/** Adds the `thinking` settings and the betas that the prompt needs, unless the app has turned thinking off. */
function withThinkingOptions(request: OutgoingRequest, needed: JsonObject): OutgoingRequest {
  const { fields, headers, sentFields } = request;
  const thinking: JsonObject = { type: 'adaptive', ...objectOf(sentFields.thinking) };
  if (!needed.thinking || thinking.type === 'disabled') return request;
  return {
    ...request,
    fields: { ...fields, thinking: { ...objectOf(needed.thinking), ...thinking } },
    headers: {
      ...headers,
      'anthropic-beta': [headers['anthropic-beta'] ?? [], needed.betas].flat().join(','),
    },
  };
}

export const anthropic: Provider = {
  format: 'anthropic',
  operation: 'proxyAnthropic',
  upstream: {
    name: 'anthropic',
    routeHint: 'messages, under /proxy/anthropic',
    variable: 'TURNLOG_PROXY_ANTHROPIC_URL',
    // The official SDK's base URL has no `/v1`, and the AI SDK's has.
    basePathOf: (base) => `${base.replace(/\/v1$/, '')}/v1`,
    passedThrough: ['GET models', 'GET models/{model}', 'POST messages/count_tokens', 'POST files'],
  },
  path: 'messages',
  messagesField: 'messages',
  systemField: 'system',
  promptFields: ['output_config', 'output_format'],
  outputCapFields: ['max_completion_tokens', 'max_tokens'],
  allowsPrefill: true,
  keepsSystemMessages: true,
  adjustRequest: (request, options) =>
    withThinkingOptions(withinCacheMarkLimit(request), objectOf(options.anthropic)),
  readerFor: (_fields, prefill) => new MessageReader(prefill),
  errorBody: ({ status, code, detail, path, requiredTokens }) => ({
    type: 'error',
    error: {
      type: errorTypes[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error'),
      message: detail,
      code,
      path,
      requiredTokens,
    },
  }),
  errorEvent: (data) => ({ name: 'error', data }),
};
