import { randomUUID } from 'node:crypto';
import OpenAI from 'openai';
import type { TestServer } from '../support/server.js';
import { providerKey } from './fixtures.js';

export const sealed = { store: false, include: ['reasoning.encrypted_content'] };
export const result = (call_id: string, output = 'Rain.') => ({
  type: 'function_call_output',
  call_id,
  output,
});
export const referenceTo = ({ id }: { id: string }) => ({ type: 'item_reference', id });

/** An item in a few words. */
export function itemGist({ type = 'message', content, summary, call_id: id, output }: any): string {
  if (type === 'message')
    return typeof content === 'string' ? content : content.map(({ text }: any) => text).join('');
  if (type === 'reasoning') return `(${summary[0]?.text})`;
  if (id) return type.endsWith('_output') ? `${id}=${typeof output === 'string' ? output : '…'}` : `${id}()`;
  return `<${type}>`;
}

/** An app that calls the Responses API with the official client, with only its base URL and default headers set. */
export class ResponsesApp {
  readonly conversationId: string;
  readonly options: { apiKey: string; baseURL: string; headers: Record<string, string> };
  readonly openai: OpenAI;

  constructor(
    private readonly server: Pick<TestServer, 'url' | 'client'>,
    own: Record<string, string> = {},
  ) {
    const headers = { 'Turnlog-Conversation': randomUUID(), ...own };
    this.conversationId = headers['Turnlog-Conversation'];
    this.options = { apiKey: providerKey, baseURL: `${server.url}/proxy/openai/v1`, headers };
    this.openai = new OpenAI({ ...this.options, defaultHeaders: headers, maxRetries: 0 });
  }

  get chat() {
    return this.server.client.conversation(this.conversationId);
  }

  /** Answers the response. A stream is put together by the SDK. */
  ask(input: unknown, fields: any = {}, options?: object): Promise<any> {
    const request = { model: 'gpt-5.5', max_output_tokens: 100, input, ...fields };
    const { responses } = this.openai;
    return fields.stream
      ? responses.stream(request, options).finalResponse()
      : responses.create(request, options);
  }

  /** Goes on from an earlier response. */
  after({ id }: { id: string }, input: unknown, fields: object = {}) {
    return this.ask(input, { previous_response_id: id, ...fields });
  }

  /** Each stored turn as the gists of its items, with the mark of one that is not whole. */
  async stored() {
    const { turns } = await this.chat.listTurns({ limit: 1000 });
    return turns.map(({ messages }) =>
      messages.map(({ message, finish }) => itemGist(message) + (finish ? ` [${finish}]` : '')),
    );
  }
}
