import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Anthropic from '@anthropic-ai/sdk';
import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
import { GoogleGenAI, Language, Outcome, type Part } from '@google/genai';
import type { ModelMessage, UIMessage } from 'ai';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import type { Format } from '#client';
import { aiSdks } from '../adapters/ai-sdks.js';

// One turn in each format, as the provider's own SDK hands it to an app. Only the model's replies are scripted.

export interface SdkTurn {
  readonly format: Format;
  readonly messages: object[];
}

/** Two by two red pixels. */
const png =
  'iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEElEQVR4nGP4z8AARAwQCgAf7gP9i18U1AAAAABJRU5ErkJggg==';
const pngUrl = `data:image/png;base64,${png}`;
const escapedArguments = '{"port":"\\u5317\\u6d77","id":1234567890123456789}';

/** A provider on a loopback port that gives these answers in order. A list is sent as a stream of events. */
async function answering(...answers: object[]): Promise<string> {
  const server = createServer((request, response) => {
    const answer = answers.shift();
    const isStream = Array.isArray(answer);
    response.setHeader('content-type', isStream ? 'text/event-stream' : 'application/json');
    const events = isStream ? answer.map((event) => `data: ${JSON.stringify(event)}\n\n`) : [];
    request.resume().on('end', () => response.end(isStream ? events.join('') : JSON.stringify(answer)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function completion(message: Partial<OpenAI.ChatCompletionMessage>) {
  const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
  const whole = { role: 'assistant', content: null, refusal: null, ...message };
  return { id: 'chat_1', created: 1, model: 'm', choices: [{ index: 0, message: whole, finish_reason }] };
}

function callOf(id: string, name: string, json = '{}') {
  return { id, type: 'function' as const, function: { name, arguments: json } };
}

export async function chatCompletionsTurn(): Promise<SdkTurn> {
  const url_citation = {
    url: 'https://ferry.example/times',
    title: 'Timetable',
    start_index: 0,
    end_index: 4,
  };
  const baseURL = await answering(
    completion({ tool_calls: [callOf('call_1', 'find_ferry', escapedArguments)] }),
    completion({ content: 'At nine.', annotations: [{ type: 'url_citation', url_citation }] }),
    completion({ refusal: 'I cannot forge a ticket.' }),
    completion({
      audio: { id: 'audio_1', data: 'UklGRiQAAABXQVZF', expires_at: 5, transcript: 'Good trip.' },
    }),
  );
  const { completions } = new OpenAI({ baseURL, apiKey: 'none' }).chat;
  const content: OpenAI.ChatCompletionContentPart[] = [
    { type: 'text', text: 'When does it sail?' },
    { type: 'image_url', image_url: { url: pngUrl } },
    { type: 'image_url', image_url: { url: 'https://ferry.example/map.png' } },
    { type: 'file', file: { filename: 'ticket.pdf', file_data: 'data:application/pdf;base64,JVBERi0xLjQK' } },
  ];
  const find = () => ({ sails: ['09:00', '17:30'], note: 'Deck "B"\nNo dogs' });
  const runner = completions.runTools({
    model: 'm',
    messages: [{ role: 'user', name: 'Maya', content }],
    tools: [
      { type: 'function', function: { name: 'find_ferry', description: '', parameters: {}, function: find } },
    ],
  });
  await runner.done();
  const { messages } = runner;
  const next = async () => (await completions.parse({ model: 'm', messages })).choices[0]!.message;
  return { format: 'openai', messages: [...messages, await next(), await next()] };
}

export async function responsesTurn(): Promise<SdkTurn> {
  const mcp = { type: 'mcp_call', server_label: 'harbour', arguments: escapedArguments } as const;
  const status = 'completed';
  const output: OpenAI.Responses.ResponseOutputItem[] = [
    {
      type: 'reasoning',
      id: 'rs_1',
      summary: [{ type: 'summary_text', text: 'Ask the harbour.' }],
      encrypted_content: 'gAAAA',
    },
    { type: 'mcp_list_tools', id: 'ml_1', server_label: 'harbour', tools: [], error: 'Listing timed out.' },
    { ...mcp, id: 'mcp_1', name: 'berth', output: '{"berth":7}', error: null },
    { ...mcp, id: 'mcp_2', name: 'tide', output: null, error: 'The gauge is offline.', status: 'failed' },
    {
      type: 'mcp_approval_request',
      id: 'ap_1',
      server_label: 'harbour',
      name: 'book',
      arguments: escapedArguments,
    },
    {
      type: 'web_search_call',
      id: 'ws_1',
      status: 'failed',
      action: { type: 'search', query: 'ferry strike' },
    },
    {
      type: 'file_search_call',
      id: 'fs_1',
      status,
      queries: ['fares'],
      results: [{ filename: 'fares.md', text: 'Adults pay 12.' }],
    },
    {
      type: 'code_interpreter_call',
      id: 'ci_1',
      status,
      container_id: 'c',
      code: 'print(2 * 12)',
      outputs: [{ type: 'logs', logs: 'sum 24' }],
    },
    { type: 'image_generation_call', id: 'ig_1', status, result: png },
    {
      type: 'message',
      id: 'msg_1',
      role: 'assistant',
      status,
      content: [
        {
          type: 'output_text',
          text: 'Berth seven.',
          annotations: [{ type: 'file_citation', file_id: 'file_1', filename: 'berths.md', index: 0 }],
        },
        { type: 'refusal', refusal: 'I will not book it.' },
      ],
    },
    { type: 'function_call', call_id: 'call_1', name: 'photo', arguments: '{}' },
  ];
  const baseURL = await answering({ id: 'resp_1', object: 'response', status, output });
  const question = { role: 'user', content: 'Which berth?' } as const;
  const response = await new OpenAI({ baseURL, apiKey: 'none' }).responses.parse({
    model: 'm',
    input: [question],
  });
  const result: OpenAI.Responses.ResponseInputItem = {
    type: 'function_call_output',
    call_id: 'call_1',
    output: [
      { type: 'input_text', text: 'The quay.' },
      { type: 'input_image', image_url: pngUrl },
    ],
  };
  return { format: 'openai-responses', messages: [question, ...response.output, result] };
}

export async function anthropicTurn(): Promise<SdkTurn> {
  const reply = (stop_reason: string, content: Anthropic.Beta.BetaContentBlockParam[]) => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model: 'm',
    content,
    stop_reason,
    usage: { input_tokens: 1, output_tokens: 1 },
  });
  const page = { url: 'https://ferry.example/news', title: 'Ferry news' };
  const baseURL = await answering(
    reply('tool_use', [
      { type: 'thinking', thinking: 'Check the news.', signature: 'c2ln' },
      { type: 'redacted_thinking', data: 'c2VjcmV0' },
      { type: 'server_tool_use', id: 'srv_1', name: 'web_search', input: { query: 'ferry strike' } },
      {
        type: 'web_search_tool_result',
        tool_use_id: 'srv_1',
        content: [{ type: 'web_search_result', ...page, encrypted_content: 'Eq'.repeat(300) }],
      },
      { type: 'server_tool_use', id: 'srv_2', name: 'web_fetch', input: { url: page.url } },
      {
        type: 'web_fetch_tool_result',
        tool_use_id: 'srv_2',
        content: { type: 'web_fetch_tool_result_error', error_code: 'url_not_accessible' },
      },
      { type: 'mcp_tool_use', id: 'mcp_1', server_name: 'harbour', name: 'tide', input: {} },
      {
        type: 'mcp_tool_result',
        tool_use_id: 'mcp_1',
        is_error: true,
        content: [{ type: 'text', text: 'The gauge is offline.' }],
      },
      { type: 'tool_use', id: 'toolu_1', name: 'book', input: { seats: 2 } },
    ]),
    reply('max_tokens', [
      {
        type: 'text',
        text: 'A strike is on',
        citations: [
          {
            type: 'web_search_result_location',
            ...page,
            cited_text: 'No boats today.',
            encrypted_index: 'Eo8B',
          },
        ],
      },
    ]),
  );
  const content: Anthropic.Beta.BetaContentBlockParam[] = [
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: png } },
    {
      type: 'document',
      title: 'Terms',
      source: { type: 'text', media_type: 'text/plain', data: 'No refunds.' },
    },
    { type: 'text', text: 'Book two seats.', cache_control: { type: 'ephemeral' } },
  ];
  const run = () => Promise.reject(new Error('Sold out.'));
  const runner = new Anthropic({ baseURL, apiKey: 'none' }).beta.messages.toolRunner({
    model: 'm',
    max_tokens: 100,
    messages: [{ role: 'user', content }],
    tools: [betaTool({ name: 'book', description: '', inputSchema: { type: 'object' }, run })],
  });
  const last = await runner.runUntilDone();
  return { format: 'anthropic', messages: [...runner.params.messages.slice(0, 3), last] };
}

export async function geminiTurn(): Promise<SdkTurn> {
  const parts: Part[] = [
    { text: 'Add it up.', thought: true },
    { executableCode: { language: Language.PYTHON, code: 'print(fare * 2)' } },
    { codeExecutionResult: { outcome: Outcome.OUTCOME_FAILED, output: 'NameError: fare' } },
    { functionCall: { name: 'fare', args: { port: '北海' } }, thoughtSignature: 'c2ln' },
  ];
  const groundingMetadata = {
    groundingChunks: [{ web: { uri: 'https://ferry.example/fares', title: 'Fares' } }],
  };
  const baseUrl = await answering(
    { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] },
    {
      candidates: [
        {
          content: { role: 'model', parts: [{ text: 'About 24.' }] },
          finishReason: 'MAX_TOKENS',
          groundingMetadata,
        },
      ],
      usageMetadata: { totalTokenCount: 2 },
    },
  );
  const chat = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl } }).chats.create({ model: 'm' });
  const files = [
    { inlineData: { mimeType: 'image/png', data: png } },
    { fileData: { mimeType: 'video/mp4', fileUri: 'gs://ferry/deck.mp4' } },
  ];
  await chat.sendMessage({ message: [{ text: 'What do two pay?' }, ...files] });
  const functionResponse = { name: 'fare', response: { error: 'No such port.' } };
  const response = await chat.sendMessage({ message: [{ functionResponse }] });
  return { format: 'gemini', messages: [...chat.getHistory().slice(0, -1), response] };
}

/** A tool that throws, one that gives a picture, and one that the user refuses: as model messages and as UI messages. */
export async function aiSdkTurns(
  { major, ai, createProvider } = aiSdks[0]!,
): Promise<Record<'model' | 'ui', SdkTurn>> {
  const calls = [
    callOf('call_1', 'tide', '{"port":"\\u5317\\u6d77"}'),
    callOf('call_2', 'photo'),
    callOf('call_3', 'book'),
  ];
  const streamOf = (delta: object, finish_reason: string) => [{ choices: [{ delta, finish_reason }] }];
  const baseURL = await answering(
    streamOf(
      { reasoning_content: 'Three tools.', tool_calls: calls.map((call, index) => ({ index, ...call })) },
      'tool_calls',
    ),
    streamOf({ content: 'Nothing is booked.' }, 'stop'),
  );
  const picture: any =
    major === 6
      ? { type: 'image-data', data: png, mediaType: 'image/png' }
      : { type: 'file', data: { type: 'data', data: png }, mediaType: 'image/png' };
  const inputSchema = z.object({ port: z.string().optional() });
  const tools = {
    tide: ai.tool({
      inputSchema,
      execute: (): Promise<string> => Promise.reject(new Error('The gauge is offline.')),
    }),
    photo: ai.tool({
      inputSchema,
      execute: () => ({ picture: png }),
      toModelOutput: () => ({
        type: 'content',
        value: [picture],
      }),
    }),
    book: ai.tool({ inputSchema, needsApproval: true, execute: () => 'Booked.' }),
  };
  const model = createProvider({ name: 'scripted', baseURL })('m');
  const question: UIMessage = { id: 'q', role: 'user', parts: [{ type: 'text', text: 'Book it.' }] };
  const messages: ModelMessage[] = await ai.convertToModelMessages([question]);
  let reply: UIMessage | undefined;
  const step = async () => {
    const result = ai.streamText({ model, tools, messages });
    const stream = result.toUIMessageStream({ onError: (error) => (error as Error).message });
    for await (const message of ai.readUIMessageStream({ stream, message: reply })) reply = message;
    const { responseMessages } = result as { responseMessages?: PromiseLike<ModelMessage[]> };
    messages.push(...((await responseMessages) ?? (await result.response).messages));
  };

  await step();
  const { approval } = reply!.parts.find(({ type }) => type === 'tool-book') as { approval: { id: string } };
  // As `useChat` records the user's answer.
  const answer = { approved: false, reason: 'Too dear.' };
  Object.assign(approval, answer);
  messages.push({
    role: 'tool',
    content: [{ type: 'tool-approval-response', approvalId: approval.id, ...answer }],
  });
  await step();
  reply!.parts.push(
    { type: 'source-url', sourceId: 's1', url: 'https://ferry.example/times', title: 'Timetable' },
    { type: 'data-weather', data: { wind: 6 } },
  );
  return { model: { format: 'ai-sdk', messages }, ui: { format: 'ai-sdk', messages: [question, reply!] } };
}
