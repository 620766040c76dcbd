// These packages need a newer `@langchain/core` than the oldest that test/adapters runs on.
import { isDeepStrictEqual } from 'node:util';
import { ChatAnthropic } from '@langchain/anthropic';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { ChatDeepSeek } from '@langchain/deepseek';
import { ChatGoogle } from '@langchain/google';
import { ChatGoogleGenerativeAI } from '@langchain/google-genai';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, initChatModel, modelFallbackMiddleware } from 'langchain';
import {
  TurnlogChatHistory,
  type TurnlogChatHistoryOptions,
  turnlogMiddleware,
  withReasoning,
} from 'turnlog/langchain';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { problemsOf } from '../../libs/messages/src/testing/index.js';
import { pixel, useAdapterWorld } from '../adapters/fixtures.js';
import { useOutages } from '../adapters/outage.js';
import { ThinkingModels } from './thinking-models.js';

const world = useAdapterWorld();
const outage = useOutages(world);
let models: ThinkingModels;
beforeAll(async () => void (models = await ThinkingModels.start()));
beforeEach(() => void (models.requests.length = 0));
afterAll(() => models.close());

const weather = tool(({ city }) => `Rain in ${city}.`, {
  name: 'weather',
  description: 'The weather.',
  schema: z.object({ city: z.string() }),
});
const common = { apiKey: 'none', maxRetries: 0 };
const viaOpenAI = () => ({ ...common, configuration: { baseURL: models.url } });
const gemini = 'gemini-3-pro-preview';
const call = (city: string) => ({ name: 'weather', args: { city } });
const chatCall = (city: string) => ({
  id: `call_${city}`,
  type: 'function',
  function: { name: 'weather', arguments: `{"city":"${city}"}` },
});
const thinking = (step: number) => [
  { type: 'thinking', thinking: `Thought ${step}.`, signature: `signed${step}` },
  { type: 'redacted_thinking', data: `hidden${step}` },
];
const reasoning = (step: number) => ({
  type: 'reasoning',
  id: `rs_${step}`,
  summary: [{ type: 'summary_text', text: `Thought ${step}.` }],
  encrypted_content: `signed${step}`,
});
const geminiReplies = (answer: object) => [
  [
    { text: 'Thought 1.', thought: true },
    { functionCall: call('Oslo'), thoughtSignature: 'signed1' },
    { functionCall: call('Bergen') },
  ],
  [{ text: 'Thought 2.', thought: true }, answer],
];
const ofRole = (list: any[], role: string) => list.filter((message) => message.role === role);
const chatRepliesIn = ({ messages }: any) =>
  ofRole(messages, 'assistant').map((reply) => ({
    ...reply,
    content: reply.content[0]?.text ?? reply.content,
  }));

interface Provider {
  readonly name: string;
  readonly model: (fields?: object) => BaseChatModel;
  /** The model's earlier replies in a request, and what they must be after a tool loop. */
  readonly repliesIn: (request: any) => unknown;
  readonly replies: unknown;
  readonly isChat?: boolean;
  readonly signsEvents?: boolean;
}

const claude: Provider = {
  name: 'Anthropic',
  signsEvents: true,
  model: (fields) =>
    new ChatAnthropic({
      ...common,
      model: 'claude-sonnet-4-5',
      anthropicApiUrl: models.url,
      maxTokens: 2000,
      thinking: { type: 'enabled', budget_tokens: 1024 },
      ...fields,
    }),
  repliesIn: ({ messages }) => ofRole(messages, 'assistant').map(({ content }) => content),
  replies: [
    [
      ...thinking(1),
      ...['Oslo', 'Bergen'].map((city) => ({
        type: 'tool_use',
        id: `call_${city}`,
        name: 'weather',
        input: { city },
      })),
    ],
    [...thinking(2), { type: 'text', text: 'It rains.' }],
  ],
};
const google: Provider = {
  name: '@langchain/google',
  model: (fields) => new ChatGoogle({ ...common, model: gemini, endpoint: models.url, ...fields }),
  repliesIn: ({ contents }) => ofRole(contents, 'model').map(({ parts }) => parts),
  replies: geminiReplies({ text: 'It rains.', thoughtSignature: 'signed2' }),
};
const responses: Provider = {
  name: "OpenAI's Responses",
  model: (fields) => new ChatOpenAI({ ...viaOpenAI(), model: 'gpt-5', useResponsesApi: true, ...fields }),
  repliesIn: ({ input }) => input.filter(({ id }: any) => id),
  replies: [
    reasoning(1),
    ...['Oslo', 'Bergen'].map((city) => ({
      type: 'function_call',
      id: `fc_call_${city}`,
      call_id: `call_${city}`,
      ...chatCall(city).function,
    })),
    reasoning(2),
    { type: 'web_search_call', id: 'ws_2', status: 'completed', action: { type: 'search', query: 'rain' } },
    {
      type: 'message',
      id: 'msg_2',
      role: 'assistant',
      status: 'completed',
      phase: 'final_answer',
      content: [{ type: 'output_text', text: 'It rains.', annotations: [] }],
    },
  ],
};
const providers: Provider[] = [
  claude,
  google,
  responses,
  {
    name: '@langchain/google-genai',
    model: (fields) =>
      new ChatGoogleGenerativeAI({ ...common, model: gemini, baseUrl: models.url, ...fields }),
    repliesIn: google.repliesIn,
    // This package never reads a text's signature, and gives a call that has none a stand-in.
    replies: geminiReplies({ text: 'It rains.' }).map((parts, index) =>
      index === 0
        ? parts.with(2, { functionCall: call('Bergen'), thoughtSignature: expect.any(String) })
        : parts,
    ),
  },
  {
    name: 'DeepSeek',
    signsEvents: true,
    isChat: true,
    model: (fields) => new ChatDeepSeek({ ...viaOpenAI(), model: 'deepseek-reasoner', ...fields }),
    repliesIn: chatRepliesIn,
    replies: [
      {
        role: 'assistant',
        content: '',
        reasoning_content: 'Thought 1.',
        tool_calls: [chatCall('Oslo'), chatCall('Bergen')],
      },
      { role: 'assistant', content: 'It rains.', reasoning_content: 'Thought 2.' },
    ],
  },
  {
    name: "Gemini's Chat Completions",
    isChat: true,
    model: (fields) => new ChatOpenAI({ ...viaOpenAI(), model: gemini, ...fields }),
    repliesIn: chatRepliesIn,
    replies: [
      {
        role: 'assistant',
        content: '',
        tool_calls: [
          { ...chatCall('Oslo'), extra_content: { google: { thought_signature: 'signed1' } } },
          chatCall('Bergen'),
        ],
      },
      { role: 'assistant', content: 'It rains.' },
    ],
  },
];

function agentWith(model: BaseChatModel) {
  return createAgent({
    model,
    tools: [weather],
    systemPrompt: 'Be brief.',
    middleware: [turnlogMiddleware(world.options)],
  });
}

async function askAgent(model: BaseChatModel, content: any, stream = false) {
  const agent = agentWith(model);
  const input = { messages: [new HumanMessage({ content })] };
  if (!stream) await agent.invoke(input);
  else for await (const _ of await agent.stream(input, { streamMode: 'messages' }));
}

/** A tool loop as an app writes it around the history class, with a new object for each step. */
async function askWithHistory(
  model: BaseChatModel,
  question: string,
  stream: boolean,
  options: TurnlogChatHistoryOptions = world.options,
) {
  const bound = model.bindTools!([weather]);
  let input: BaseMessage[] = [new HumanMessage(question)];
  while (input.length > 0) {
    const history = new TurnlogChatHistory(options);
    const prompt = [...(await history.getMessages()), ...input];
    let reply = stream ? undefined : await bound.invoke(prompt);
    if (stream) for await (const chunk of await bound.stream(prompt)) reply = reply?.concat(chunk) ?? chunk;
    await history.addMessages([...input, reply!]);
    input = (reply!.tool_calls ?? []).map(({ id, args }) => new ToolMessage(`Rain in ${args.city}.`, id!));
  }
}

/** Another client can go on with the conversation, and sends only the fields of Chat Completions. */
async function expectPlainChat() {
  const { messages } = await world.chat.buildContext({ budget: 5000 });
  expect(problemsOf('openai', { messages })).toEqual([]);
  const keys = new Set<string>();
  JSON.stringify([messages, (await world.stored()).map(({ message }) => message)], (key, value) => {
    keys.add(key === 'type' ? value : key);
    return value;
  });
  const chatWords =
    /^(?:\d*|role|content|text|id|name|arguments|function|tool_calls|tool_call_id|reasoning_content|extra_content|google|thought_signature|image_url|url|detail)$/;
  expect([...keys].filter((key) => !chatWords.test(key))).toEqual([]);
}

const transcript = [
  'user: Weather?',
  'assistant: weather({"city":"Oslo"})weather({"city":"Bergen"})',
  'tool: Rain in Oslo.',
  'tool: Rain in Bergen.',
  'assistant: It rains.',
  'user: Thanks.',
  'assistant: It rains.',
];

describe.each(providers)(
  '$name gets its reasoning back',
  ({ model, repliesIn, replies, isChat, signsEvents }) => {
    async function expectRoundTrip(ask: (question: string) => Promise<void>) {
      await ask('Weather?');
      await ask('Thanks.');
      expect(repliesIn(models.requests.at(-1))).toEqual(replies);
      expect(await world.transcript()).toEqual(transcript);
      await expectPlainChat();
    }

    it.each([false, true])('from the middleware, with stream: %s', (stream) =>
      expectRoundTrip((question) => askAgent(model(), question, stream)),
    );

    it.each([false, true])('from a history in the ai-sdk format, with stream: %s', (stream) =>
      expectRoundTrip((question) =>
        askWithHistory(isChat ? withReasoning(model()) : model(), question, stream, {
          ...world.options,
          format: 'ai-sdk',
        }),
      ),
    );

    it('from a run that is read as events, where its package passes it on', async () => {
      for (const messages of ['Weather?', 'Thanks.'])
        await (
          await agentWith(model()).streamEvents({ messages }, { version: 'v3' })
        ).output;
      expect(isDeepStrictEqual(repliesIn(models.requests.at(-1)), replies)).toBe(signsEvents ?? false);
      expect(await world.transcript()).toEqual(transcript);
      await expectPlainChat();
    });
  },
);

describe.each(providers.filter((provider) => provider !== responses))('$name', (provider) => {
  it.each([false, true])(
    'gets its reasoning back from a history in the openai format, with stream: %s',
    async (stream) => {
      const { model, repliesIn, replies, isChat } = provider;
      for (const question of ['Weather?', 'Thanks.'])
        await askWithHistory(isChat ? withReasoning(model()) : model(), question, stream);
      // This package keeps the signature of a streamed text outside the content. Gemini does not require it.
      const isUnsigned = provider === google && stream;
      expect(repliesIn(models.requests.at(-1))).toEqual(
        isUnsigned ? geminiReplies({ text: 'It rains.' }) : replies,
      );
      const { turns } = await world.chat.listTurns();
      expect(new Set(turns.flatMap(({ messages }) => messages.map(({ format }) => format)))).toEqual(
        new Set(['openai']),
      );
    },
  );
});

// With these blocks, `@langchain/google` itself lists each call twice.
it.each(providers.filter((provider) => provider !== google))(
  "$name gets its reasoning back from LangChain's standard blocks",
  async ({ model, repliesIn, replies }) => {
    for (const question of ['Weather?', 'Thanks.']) await askAgent(model({ outputVersion: 'v1' }), question);
    expect(repliesIn(models.requests.at(-1))).toEqual(replies);
    await expectPlainChat();
  },
);

it('gives signed thinking back while Turnlog is unreachable', async () => {
  const options = { ...outage.options, format: 'ai-sdk' } as const;
  await askWithHistory(claude.model(), 'Weather?', false, options);
  outage.begin();
  await askWithHistory(claude.model(), 'Thanks.', false, options);
  expect(claude.repliesIn(models.requests.at(-1))).toEqual(claude.replies);
  await outage.recover();
  expect(await world.transcript()).toEqual(transcript);
});

describe('the LangChain middleware', () => {
  it.each([
    [claude, google],
    [google, claude],
    [responses, claude],
    [claude, responses],
  ])("sends one provider's calls to another, without its signatures: %#", async (first, second) => {
    await askAgent(first.model(), 'Weather?');
    await askAgent(second.model(), 'Thanks.');
    const sent = JSON.stringify(models.requests.at(-1));
    expect(sent).toMatch(/city.*Oslo.*city.*Bergen.*Rain in Oslo.*It rains.*Thanks/);
    expect(sent).not.toMatch(/signed|hidden|Thought|ws_2/);
  });

  it("keeps a user's blocks for the provider that reads them, and from any other client", async () => {
    const document = {
      type: 'document',
      source: { type: 'text', media_type: 'text/plain', data: 'Oslo is wet.' },
    };
    const question = { type: 'text', text: 'Weather?', cache_control: { type: 'ephemeral' } };
    await askAgent(claude.model(), [
      document,
      { type: 'image', data: pixel, mimeType: 'image/png' },
      question,
    ]);
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: pixel } };
    expect(models.requests.at(-1)?.messages[0].content).toEqual([document, image, question]);
    await expectPlainChat();
  });

  it('shapes the prompt for a fallback model that is given by its name', async () => {
    world.model.next({ status: 400 }, { status: 400 });
    const failing = new ChatOpenAI({
      ...common,
      model: 'gpt-4o',
      configuration: { baseURL: world.model.baseUrl },
    });
    const named = await initChatModel('deepseek:deepseek-reasoner', viaOpenAI());
    const middleware = [modelFallbackMiddleware(named), turnlogMiddleware(world.options)];
    await createAgent({ model: failing, tools: [weather], middleware }).invoke({ messages: 'Weather?' });
    expect(chatRepliesIn(models.requests.at(-1))).toMatchObject([{ reasoning_content: 'Thought 1.' }]);
    expect(await world.transcript()).toEqual(transcript.slice(0, 5));
  });

  it('drops signed thinking that a redaction has hit', async () => {
    await askAgent(claude.model(), 'Weather?');
    await world.chat.redact({ text: 'Thought 1', reason: 'Asked for.' });
    await askAgent(claude.model(), 'Thanks.');
    expect(JSON.stringify(models.requests.at(-1))).not.toMatch(/signed1|Thought 1|redacted\]/);
  });

  it('tells a Claude that binds its thinking to drop it, when the prompt has changed during a tool loop', async () => {
    const bulky = tool(() => 'Rain, then more rain. '.repeat(1000), weather);
    const model = claude.model({ model: 'claude-opus-5-5', thinking: undefined });
    const middleware = [turnlogMiddleware({ ...world.options, budget: 5000 })];
    await createAgent({ model, tools: [bulky], middleware }).invoke({ messages: 'Weather?' });
    expect(models.requests.map((request) => request.thinking?.block_binding)).toEqual([
      undefined,
      { prefix_mismatch_behavior: 'drop_block' },
    ]);
  });
});
