import { randomUUID } from 'node:crypto';
import Anthropic from '@anthropic-ai/sdk';
import { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import OpenAI from 'openai';
import { ChatCompletionStream } from 'openai/lib/ChatCompletionStream';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { TestServer } from '../support/server.js';
import { Upstream } from './upstream.js';
import type { Format } from './wire.js';

export const formats = ['openai', 'anthropic'] as const;
export const providerKey = 'sk-provider-7c1f0e55';
export const routes = {
  openai: '/proxy/openai/v1/chat/completions',
  anthropic: '/proxy/anthropic/v1/messages',
};

export const user = (content: unknown) => ({ role: 'user', content });
export const assistant = (content: unknown) => ({ role: 'assistant', content });
export const call = (id: string, city = 'Oslo') => ({ id, name: 'weather', input: { city } });

const parameters = { type: 'object', properties: { city: { type: 'string' } } };
const weather = { name: 'weather', description: 'The weather in a city.' };
export const tools = {
  openai: [{ type: 'function', function: { ...weather, parameters } }],
  anthropic: [{ ...weather, input_schema: parameters }],
};

/** A message in a few words: its text, calls and results. */
export function gistOf({ content, tool_calls: calls, tool_call_id: answered, refusal }: any): string {
  if (answered) return `${answered}=${content}`;
  const blocks = typeof content === 'string' ? [{ text: content }] : (content ?? []);
  const said = [...blocks, ...(calls ?? [])].map((block) =>
    block.tool_use_id ? `${block.tool_use_id}=${block.content}` : block.id ? `${block.id}()` : block.text,
  );
  return [...said, refusal].filter(Boolean).join(' ');
}

/** A chat app on an official client, with only its base URL and default headers set. */
export class App {
  readonly conversationId = randomUUID();
  readonly openai: OpenAI;
  readonly anthropic: Anthropic;

  constructor(
    private readonly server: Pick<TestServer, 'url' | 'client'>,
    readonly format: Format,
    headers: Record<string, string> = {},
  ) {
    const defaultHeaders = { 'Turnlog-Conversation': this.conversationId, ...headers };
    const options = { apiKey: providerKey, defaultHeaders, maxRetries: 0 };
    this.openai = new OpenAI({ ...options, baseURL: `${server.url}/proxy/openai/v1` });
    this.anthropic = new Anthropic({ ...options, baseURL: `${server.url}/proxy/anthropic` });
  }

  get chat() {
    return this.server.client.conversation(this.conversationId);
  }

  /** The SDK's own call. */
  create(messages: object[], { system, ...fields }: any = {}, options?: object): any {
    const request = { model: 'scripted', max_tokens: 100, messages, ...fields };
    if (this.format === 'anthropic') return this.anthropic.messages.create({ ...request, system }, options);
    if (system) request.messages = [{ role: 'system', content: system }, ...messages];
    return this.openai.chat.completions.create(request, options);
  }

  /** Answers the reply as an app would keep it. A stream is put together by the SDK. */
  async ask(messages: object[], fields: any = {}, options?: object): Promise<any> {
    const answer = await this.create(messages, fields, options);
    if (this.format === 'openai') {
      return fields.stream
        ? ChatCompletionStream.fromReadableStream(answer.toReadableStream()).finalMessage()
        : answer.choices[0].message;
    }
    const message = fields.stream
      ? await MessageStream.fromReadableStream(answer.toReadableStream()).finalMessage()
      : answer;
    return assistant(message.content);
  }

  results(outputs: Record<string, string>) {
    const entries = Object.entries(outputs);
    return this.format === 'openai'
      ? entries.map(([id, content]) => ({ role: 'tool', tool_call_id: id, content }))
      : [user(entries.map(([id, content]) => ({ type: 'tool_result', tool_use_id: id, content })))];
  }

  /** Each stored turn as the gists of its messages, with the mark of one that is not whole. */
  async stored() {
    const { turns } = await this.chat.listTurns();
    return turns.map(({ messages }) =>
      messages.map(({ message, finish }) => gistOf(message) + (finish ? ` [${finish}]` : '')),
    );
  }
}

/** One server and one upstream for a file. No test may have a prompt refused. */
export function proxySuite() {
  const suite = {} as { server: TestServer; upstream: Upstream };
  beforeAll(async () => {
    suite.upstream = await Upstream.start();
    suite.server = await TestServer.start({ env: suite.upstream.env });
  });
  afterEach(() => {
    const { refusals } = suite.upstream;
    suite.upstream.reset();
    expect(refusals).toEqual([]);
  });
  afterAll(async () => {
    await suite.upstream.close();
    await suite.server.close();
  });
  return Object.assign(suite, {
    app: (format: Format, headers?: Record<string, string>) => new App(suite.server, format, headers),
    /** The gists of the last prompt. */
    prompt: (): string[] => suite.upstream.last.body.messages.map(gistOf),
  });
}
