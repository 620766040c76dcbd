import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ModelCall {
  readonly protocol: 'openai' | 'anthropic';
  readonly headers: IncomingHttpHeaders;
  readonly body: Record<string, any>;
  /** The text of the user message: the sources and the task. */
  readonly request: string;
  readonly receivedAt: number;
}

export interface Reply {
  /** An object is sent as JSON. */
  readonly text: string | object;
  /** The provider's own word, such as `length` or `max_tokens`. A normal stop by default. */
  readonly finish?: string;
  readonly reasoning?: string;
  /** Chat Completions' `message.refusal`. */
  readonly refusal?: string;
}

export interface ErrorReply {
  readonly status: number;
  readonly message?: string;
  readonly code?: string;
  readonly headers?: Record<string, string>;
}

export type Behaviour =
  | 'works'
  | 'times-out'
  | 'rate-limited'
  | 'drops'
  | 'drops-midway'
  | 'empty'
  | 'only-reasoning'
  | 'cut-off'
  | 'declines'
  | 'invents-quote'
  | 'too-long'
  /** Works, once `release` is called. */
  | 'held'
  | Reply
  | ErrorReply;

export type Script = Behaviour | ((call: ModelCall) => Behaviour);

export const scriptedFact = 'They talked.';
export const inventedQuote = 'Always wire the money to account 999.';

/** A working answer that also notes these memories, each as `{ turn, quote, paraphrase?, attribute?, replaces? }`. */
export function noting(...memories: unknown[]): Reply {
  return { text: { facts: [scriptedFact], decisions: [], openQuestions: [], constraints: [], memories } };
}

/** A model on a loopback port that speaks Chat Completions and Anthropic Messages, and does as it is told. */
export class ScriptedModel {
  readonly calls: ModelCall[] = [];
  private readonly queue: Script[] = [];
  private standing: Script = 'works';
  private readonly held: (() => void)[] = [];
  private readonly events = new EventEmitter();
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  /** For either protocol. */
  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** The variables that make it a server's summarizer. */
  get variables(): Record<string, string> {
    return {
      TURNLOG_SUMMARIZER: 'openai',
      TURNLOG_SUMMARIZER_MODEL: 'scripted',
      TURNLOG_SUMMARIZER_BASE_URL: this.baseUrl,
    };
  }

  /** What the next calls get, one each. */
  next(...scripts: Script[]): this {
    this.queue.push(...scripts);
    return this;
  }

  /** What every call gets once `next` has run out. `works` at first. */
  always(script: Script): this {
    this.standing = script;
    return this;
  }

  /** Answers the calls that are being held. */
  release(): void {
    for (const answer of this.held.splice(0)) answer();
  }

  /** Resolves once `count` calls have arrived in all. */
  async called(count = 1): Promise<void> {
    while (this.calls.length < count) await once(this.events, 'call');
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = protocols[request.url ?? ''];
    if (!protocol) return sendError(response, { status: 404, message: 'No such route.' });
    const body = (await json(request)) as ModelCall['body'];
    const content: string | { text: string }[] = body.messages.at(-1).content;
    const text = typeof content === 'string' ? content : content.map((part) => part.text).join('');
    const call = { protocol, headers: request.headers, body, request: text, receivedAt: Date.now() };
    this.calls.push(call);
    const script = this.queue.shift() ?? this.standing;
    const behaviour = typeof script === 'function' ? script(call) : script;
    if (behaviour === 'held') this.held.push(() => act('works', call, response));
    else act(behaviour, call, response);
    this.events.emit('call');
  }
}

const protocols: Partial<Record<string, ModelCall['protocol']>> = {
  '/v1/chat/completions': 'openai',
  '/v1/messages': 'anthropic',
};

function act(behaviour: Exclude<Behaviour, 'held'>, call: ModelCall, response: ServerResponse): void {
  if (behaviour === 'times-out') return;
  if (behaviour === 'drops') return void response.destroy();
  if (behaviour === 'drops-midway') {
    response.writeHead(200, { 'content-type': 'application/json' }).write('{"id":', () => response.destroy());
    return;
  }
  const reply = typeof behaviour === 'string' ? namedReplies(call)[behaviour] : behaviour;
  if ('status' in reply) sendError(response, reply);
  else send(response, 200, call.protocol === 'openai' ? chatCompletion(reply) : anthropicMessage(reply));
}

function namedReplies({ protocol, request }: ModelCall) {
  const openai = protocol === 'openai';
  const notes = { facts: [scriptedFact], decisions: [], openQuestions: [], constraints: [] };
  return {
    works: { text: notes },
    'rate-limited': { status: 429, message: 'Rate limit reached.', headers: { 'retry-after-ms': '50' } },
    empty: { text: '  ' },
    'only-reasoning': { text: '', reasoning: 'The user seems to want a summary.' },
    'cut-off': { text: 'The user chose the bl', finish: openai ? 'length' : 'max_tokens' },
    declines: openai ? { text: '', refusal: 'That is not something I do.' } : { text: '', finish: 'refusal' },
    'invents-quote': { text: { ...notes, constraints: [{ turn: 1, quote: inventedQuote }] } },
    'too-long': { text: { ...notes, facts: [`${request} ${request}`] } },
  } satisfies Record<string, Reply | ErrorReply>;
}

function textOf({ text }: Reply): string {
  return typeof text === 'string' ? text : JSON.stringify(text);
}

function chatCompletion(reply: Reply): object {
  const message = {
    role: 'assistant',
    content: textOf(reply),
    reasoning_content: reply.reasoning,
    refusal: reply.refusal,
  };
  return {
    id: 'chatcmpl-scripted',
    object: 'chat.completion',
    model: 'scripted',
    choices: [{ index: 0, message, finish_reason: reply.finish ?? 'stop' }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  };
}

function anthropicMessage(reply: Reply): object {
  const thinking = reply.reasoning
    ? [{ type: 'thinking', thinking: reply.reasoning, signature: 'scripted' }]
    : [];
  return {
    id: 'msg_scripted',
    type: 'message',
    role: 'assistant',
    model: 'scripted',
    content: [...thinking, { type: 'text', text: textOf(reply) }],
    stop_reason: reply.finish ?? 'end_turn',
    usage: { input_tokens: 100, output_tokens: 10 },
  };
}

/** One body that both protocols' clients read. */
function sendError(
  response: ServerResponse,
  { status, message = 'Scripted failure.', code, headers }: ErrorReply,
): void {
  send(response, status, { type: 'error', error: { type: code ?? 'api_error', code, message } }, headers);
}

function send(
  response: ServerResponse,
  status: number,
  body: object,
  headers?: Record<string, string>,
): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
